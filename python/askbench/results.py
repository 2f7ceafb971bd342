"""Results, as xarray and pandas."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from askbench import _core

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


class Results:
    def __init__(self, core: _core.Results) -> None:
        self._core = core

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

        return pandas.DataFrame(json.loads(self._core.summary(at)))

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
        passed, table, data = self._core.compare(
            baseline._core if baseline else None, metric, at, alpha, reach
        )
        return Findings(passed, table, json.loads(data))


def read(path: str | os.PathLike[str]) -> Results:
    return Results(_core.Results(os.fspath(path)))
