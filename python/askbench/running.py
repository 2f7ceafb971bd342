"""Playing scenarios."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from askbench import _core
from askbench._settings import Plugins, assignments, with_plugins
from askbench.loading import Source, load
from askbench.results import Findings, Results


class TrialError(RuntimeError):
    """Some trials failed. The message has their tracebacks, and `results` has the others."""

    def __init__(self, message: str, results: Results) -> None:
        super().__init__(message)
        self.results = results


def run(
    scenario: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    plugins: Plugins = (),
    threads: int = 0,
    overwrite: bool = False,
) -> Results:
    """Plays a scenario file or dict. Trials in `output` are reused, and Ctrl-C adds to them.

    `plugins` are run in place of the scenario's own. Those that a results file lists are never run.
    """
    loaded = load(scenario, with_plugins(set, plugins))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        core = loaded.run(os.fspath(output or Path(folder) / "results.h5"), threads, overwrite)
    results = Results(core, os.fspath(output or "FILE"), lambda: loaded)
    if failures := core.failures():
        raise TrialError(failures, results)
    return results


def check(
    scenario: Source,
    *,
    set: Mapping[str, Any] | None = None,
    plugins: Plugins = (),
    threads: int = 0,
) -> Findings:
    """Judges the checks of a scenario, or of a results file, in which case nothing is played."""
    name = "SCENARIO" if isinstance(scenario, Mapping) else os.fspath(scenario)
    settings = with_plugins(set, plugins)
    words = assignments(settings)
    trace = ["askbench", "trace", name, *(part for word in words for part in ("--set", word))]
    if not isinstance(scenario, Mapping) and _core.looks_like_results(name):
        loaded = cache(lambda: load(name, settings))
        passed, table, data = _core.Results(name).check(loaded, trace, words)
    else:
        passed, table, data = load(scenario, settings).check(trace, threads)
    return Findings(passed, table, json.loads(data))


class Trial:
    """One trial's world, for a loop of your own. It is the world that a run's learners face.

    It has the attributes that a learner of its family would have, such as `features` and `closed`.
    The scenario's learners, if it has any, are not played.
    """

    ask: Callable[[Any], Any]
    """Plays an action or a signal, and lets time pass until the next move is due. Returns that
    action's answer, or None if it has not come yet."""
    answers: list[tuple[int, Any, Any]]
    """All that came in that time, as (ticket, action, answer). A query given up has None."""

    def __init__(
        self,
        scenario: Source,
        number: int = 0,
        *,
        set: Mapping[str, Any] | None = None,
        predict: Callable[[Any], Any] | None = None,
    ) -> None:
        """In a stream, `predict` is asked about each point as it comes, for `running_error`."""
        if isinstance(scenario, Mapping) and "learner" not in scenario:
            scenario = {**scenario, "learner": [{"type": _any_learner(scenario["oracle"])}]}
        self._stepper = _core.Stepper(load(scenario, set), number, self, predict)
        self.ask = self._stepper.ask

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a trial of this family has no {name}")

    @property
    def over(self) -> bool:
        return self._stepper.over()

    def metrics(self, predict: Callable[[Any], Any] | None = None) -> dict[str, float]:
        """The scores so far. In adaptation, `predict` gives a label for each row of a matrix."""
        return self._stepper.metrics(predict)


def _any_learner(oracle: Any) -> str:
    kind = oracle["type"] if isinstance(oracle, Mapping) else oracle
    families = {name: family for name, role, family, *_ in _core.components() if role == "oracle"}
    controls = _core.controls()
    # An oracle that is not known is refused by name once the scenario is loaded.
    return controls.get(getattr(kind, "family", families.get(kind, "")), "random")
