"""A function for each built-in learner and oracle, made from the engine's own declarations."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

from askbench import _core

Table = dict[str, Any]


def _builder(name: str, parameters: list[str], help: str) -> Callable[..., Table]:
    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.Signature(
        [inspect.Parameter(key, keyword, default=None) for key in parameters]
    )

    def build(**values: Any) -> Table:
        return {"type": name, **signature.bind(**values).arguments}

    vars(build)["__signature__"] = signature
    build.__name__, build.__doc__ = name, help
    return build


class Catalogue:
    """`learners.anda_safe(k=5)` is the table {"type": "anda-safe", "k": 5}."""

    def __init__(self, role: str, shared: list[str]) -> None:
        self._role, self._shared = role, shared

    @cached_property
    def _builders(self) -> dict[str, Callable[..., Table]]:
        keys: dict[str, list[str]] = {}
        helps = {}
        for name, role, _, parameters, help in _core.components():
            if role == self._role:
                keys[name] = list(dict.fromkeys([*keys.get(name, []), *parameters, *self._shared]))
                helps[name] = help
        return {name.replace("-", "_"): _builder(name, keys[name], helps[name]) for name in keys}

    def __dir__(self) -> list[str]:
        return list(self._builders)

    def __getattr__(self, name: str) -> Callable[..., Table]:
        if name.startswith("_") or name not in self._builders:
            raise AttributeError(f"there is no {self._role} {name}", name=name, obj=self)
        return self._builders[name]


learners = Catalogue("learner", ["name", "monitors", "match", "tune"])
oracles = Catalogue("oracle", [])
