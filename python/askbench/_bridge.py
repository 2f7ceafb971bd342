"""What the engine calls in order to use classes written in Python."""

import copy
import dataclasses
import enum
import functools
import inspect
import os
import re
import traceback
import types
import warnings
from pathlib import Path
from typing import Any, Literal

import numpy as np


class Signal(enum.Enum):
    """What `act` can return in place of an action."""

    WAIT = "ask nothing until another answer has come"
    PASS = "let a stream's point go by"
    DONE = "ask nothing ever again"


@dataclasses.dataclass(frozen=True)
class Series:
    """Declares an attribute that is recorded at each checkpoint, and how it may be judged."""

    name: str
    help: str = ""
    better: Literal["neither", "lower", "higher"] = "neither"
    """Learners are ranked only by a series that says which way it improves."""
    accrual: Literal["none", "total", "mean", "goal"] = "none"
    """Whether it describes the present, sums or averages the rounds so far, or is the step at which
    something first happened."""
    least: float | str | None = None
    most: float | str | None = None
    """Its range, as numbers or as formulas over `step`."""


KINDS = {bool: "bool", int: "int", float: "float", str: "str", Path: "path"}


def name_of(component: type) -> str:
    """Its own `name`, or else my-learner for MyLearner."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", component.__name__).lower()
    return str(vars(component).get("name", words))


def parameters_of(component: type) -> dict[str, type]:
    """The annotated attributes that users' classes add, if a scenario can hold their kind."""
    found: dict[str, type] = {}
    for base in reversed(component.__mro__):
        if base.__module__ != "askbench.components":
            hints = inspect.get_annotations(base, eval_str=True)
            found |= {key: kind for key, kind in hints.items() if kind in KINDS and key[0] != "_"}
    return found


def describe(component: Any) -> dict[str, Any]:
    missing = object()
    parameters = []
    for key, kind in parameters_of(component).items():
        if key in {"type", "name", "monitors", "match", "tune", "horizon"}:
            raise TypeError(f"{component.__name__} cannot have a parameter called {key}")
        default = getattr(component, key, missing)
        plain = os.fspath(default) if isinstance(default, Path) else default
        changeable = key in getattr(component, "changeable", ())
        parameters.append(
            (
                key,
                KINDS[kind],
                default is missing,
                None if default is missing else plain,
                changeable,
            )
        )
    if isinstance(component.series, str | Series):
        raise TypeError(f"{component.__name__}.series must be a list of names")
    series = [each if isinstance(each, Series) else Series(each) for each in component.series]
    usual_help = f"recorded by {name_of(component)}"
    return {
        "name": name_of(component),
        "summary": inspect.cleandoc(vars(component).get("__doc__") or "Written in Python."),
        "role": component.role,
        "family": component.family,
        "parameters": parameters,
        "series": [dataclasses.replace(each, help=each.help or usual_help) for each in series],
    }


def create(component: type, values: dict[str, Any], seed: int) -> Any:
    instance = component()
    for key, kind in parameters_of(component).items():
        setattr(instance, key, None if values[key] is None else kind(values[key]))
    instance.rng = np.random.default_rng(seed)
    return instance


def copy_oracle(oracle: Any) -> Any:
    """The samples have been read and cannot change, so every learner's copy shares them."""
    names = ["source", "target", "test"]
    if not getattr(oracle, "repeats", False):
        names.append("features")
    samples = (getattr(oracle, name, None) for name in names)
    return copy.deepcopy(oracle, {id(sample): sample for sample in samples})


def has_own_answer(oracle: Any) -> bool:
    """Only then can a search oracle's attributes change during a trial."""
    return getattr(oracle.answer, "__module__", None) != "askbench.components"


def freeze_features(oracle: Any) -> Any:
    """Makes an edit of a pool's features an error, as it would reach no learner."""
    if isinstance(oracle.features, np.ndarray):
        oracle.features = oracle.features.view()
        oracle.features.flags.writeable = False
    return oracle.features


# For each plugin, the modules beside it that it imported when it was last loaded.
def describe_error(error: BaseException, trace: types.TracebackType | None) -> str:
    return "".join(traceback.format_exception(type(error), error, trace)).rstrip()


def notify(line: str) -> None:
    warnings.warn(line, stacklevel=1)


@functools.cache
def _sparse_rows() -> Any:
    import scipy.sparse

    class SparseRows(scipy.sparse.csr_array):  # type: ignore[misc]
        """One row of it is a plain vector, so code for dense features works on these too."""

        def __getitem__(self, key: Any) -> Any:
            if not isinstance(key, int | np.integer):
                return super().__getitem__(key)
            index = range(self.shape[0])[key]
            held = slice(self.indptr[index], self.indptr[index + 1])
            row = np.zeros(self.shape[1], self.dtype)
            row[self.indices[held]] = self.data[held]
            return row

    return SparseRows


def csr(values: Any, columns: Any, starts: Any, width: int) -> Any:
    return _sparse_rows()(
        (values, columns.view(np.int32), starts.view(np.int64)), shape=(len(starts) - 1, width)
    )
