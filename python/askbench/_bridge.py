"""What the engine calls in order to use classes written in Python."""

import copy
import dataclasses
import enum
import inspect
import os
import re
import sys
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
_imported: dict[Path, list[str]] = {}


def load_plugin(path: Path) -> tuple[list[type], list[Path]]:
    """Runs a file afresh. Returns the classes that it defines, and the files that it is made of."""
    for name in _imported.pop(path, []):
        sys.modules.pop(name, None)
    module = types.ModuleType(f"askbench_plugin_{path.stem}")
    module.__file__ = str(path)
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    folder = path.parent.resolve()
    sys.path.insert(0, str(folder))
    # Cached bytecode is checked by the second, which a quick edit can slip through.
    caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = caching
    beside = {
        name: file
        for name, each in list(sys.modules.items())
        if (file := _own_file(name, each, folder))
    }
    _imported[path] = [name for name in beside if name not in before]
    classes = [
        each
        for each in vars(module).values()
        if inspect.isclass(each)
        and each.__module__ == module.__name__
        and hasattr(each, "family")
        and not inspect.isabstract(each)
        and not each.__name__.startswith("_")
    ]
    return list(dict.fromkeys(classes)), [path, *sorted(set(beside.values()))]


def _own_file(name: str, module: object, folder: Path) -> Path | None:
    """A module's file, if it is found by its name from this folder."""
    file = getattr(module, "__dict__", {}).get("__file__")
    place = folder.joinpath(*name.split("."))
    return Path(file) if file in (f"{place}.py", str(place / "__init__.py")) else None


def describe_error(error: BaseException, trace: types.TracebackType | None) -> str:
    return "".join(traceback.format_exception(type(error), error, trace)).rstrip()


def notify(line: str) -> None:
    warnings.warn(line, stacklevel=1)


def csr(values: Any, columns: Any, starts: Any, width: int) -> Any:
    import scipy.sparse

    return scipy.sparse.csr_array(
        (values, columns.view(np.int32), starts.view(np.int64)), shape=(len(starts) - 1, width)
    )
