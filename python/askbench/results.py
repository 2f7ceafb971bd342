"""Results, as xarray and pandas."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from askbench import _core
from askbench._settings import Plugins, assignments, with_plugins
from askbench.loading import load

if TYPE_CHECKING:
    import pandas
    import xarray


@dataclass(frozen=True, repr=False)
class Findings:
    """What `check` or `compare` found. It is true if that command would exit with 0."""

    passed: bool
    table: str
    data: Any
    """The same as the command's JSON."""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.table

    def require(self) -> None:
        """Fails a test, with the whole table, unless all is as expected."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(self.table)


@dataclass(frozen=True)
class Figure:
    """A notebook shows it."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .svg, .pdf or .png."""
        _core.save_picture(self.svg, os.fspath(path))


class Results:
    def __init__(
        self, core: _core.Results, name: str, scenario: Callable[[], _core.Scenario]
    ) -> None:
        self._core, self._name, self._scenario = core, name, cache(scenario)

    def __repr__(self) -> str:
        return self._core.table()

    @cached_property
    def dataset(self) -> "xarray.Dataset":
        """Every value, with the dimensions (point, learner, trial, checkpoint)."""
        import xarray

        held = self._core.contents()
        cell = ("point", "learner", "trial")
        points, learners, trials = held["statuses"].shape
        variables: dict[str, Any] = {
            name: ((*cell, "checkpoint"), values, {"long_name": help})
            for name, (help, values) in held["metrics"].items()
        }
        variables |= {
            name: ((*cell, f"{name}_place"), values)
            for name, (_, values) in held["details"].items()
        }
        variables["status"] = (cell, np.array(held["status_names"])[held["statuses"]])
        if held["tuned"]:
            variables["tuned"] = (cell[:2], np.reshape(held["tuned"], (points, learners)))
        coordinates = {
            "point": range(points),
            "learner": held["learners"],
            "trial": range(trials),
            "step": (("point", "checkpoint"), np.reshape(held["steps"], (points, -1))),
        }
        coordinates |= {key: ("point", values) for key, values in held["sweep"].items()}
        return xarray.Dataset(variables, coordinates, held["attrs"])

    def frame(self) -> "pandas.DataFrame":
        """A row for each point, learner, trial and recorded step."""
        details = [name for name in self.dataset.dims if str(name).endswith("_place")]
        order = ["point", "learner", "trial", "checkpoint"]
        frame = (
            self.dataset.drop_dims(details)
            .to_dataframe(order)
            .reset_index()
            .drop(columns="checkpoint")
        )
        if "caveat" in self.dataset.attrs:
            frame["caveat"] = self.dataset.attrs["caveat"]
        return frame.drop_duplicates(["point", "learner", "trial", "step"], ignore_index=True)

    def summary(self, at: str = "") -> "pandas.DataFrame":
        """Each metric's mean and 95% interval: at the end, or by such a budget as "cost=100"."""
        import pandas

        return pandas.DataFrame(json.loads(self._core.summary(at, self._scenario)))

    def compare(
        self,
        baseline: "Results | None" = None,
        *,
        metric: str = "",
        at: str = "",
        alpha: float | None = None,
        reach: float | None = None,
    ) -> Findings:
        """The learners in pairs, or each against an earlier run."""
        core, scenario = (baseline._core, baseline._scenario) if baseline else (None, None)
        passed, table, data = self._core.compare(
            core, metric, at, alpha, reach, self._scenario, scenario
        )
        return Findings(passed, table, json.loads(data))

    def plot(
        self,
        metric: str = "",
        *,
        kind: str = "curve",
        x: str = "",
        log: str = "",
        learners: str | Sequence[str] = (),
        point: int = 0,
        trial: int = 0,
        check: int = 0,
        width: int = 0,
        height: int = 0,
    ) -> Figure:
        """As `askbench plot` draws it."""
        names = [learners] if isinstance(learners, str) else list(learners)
        numbers = point, trial, check, width, height
        return Figure(self._core.plot(self._scenario, kind, metric, x, log, names, numbers))

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes the page that `askbench report` does."""
        _core.write_output(os.fspath(path), self._core.report(self._name, self._scenario))


def read(
    path: str | os.PathLike[str], *, set: Mapping[str, Any] | None = None, plugins: Plugins = ()
) -> Results:
    """Opens a results file, and runs no code that it names.

    A map, a timeline and a reading between checkpoints play trials again. For those, `set` can say
    where a data file now is, and `plugins` names your copies of its plugins. Each is accepted
    only by its hash.
    """
    name, settings = os.fspath(path), with_plugins(set, plugins)
    core = _core.Results(name)
    core.refuse_other_settings(assignments(settings))
    return Results(core, name, lambda: load(name, settings))
