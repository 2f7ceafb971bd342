"""Turns a scenario that holds arrays and classes into one that the engine can read."""

import os
from collections.abc import Mapping
from typing import Any

from askbench import _core
from askbench._bridge import name_of
from askbench.components import Component
from askbench.loans import Loan, table_loans

Source = str | os.PathLike[str] | Mapping[str, Any]


class _Translation:
    def __init__(self) -> None:
        self.loans: dict[str, Loan] = {}
        self.classes: list[type] = []

    def lend(self, loan: Loan) -> str:
        path = f"/<array {len(self.loans)}>"
        self.loans[path] = loan
        return path

    def data_table(self, table: dict[str, Any]) -> dict[str, Any]:
        features, labels = table_loans(table.pop("X"), table.pop("y", None))
        table["path"] = self.lend(features)
        if labels is not None:
            table["labels"] = self.lend(labels)
        return table

    def plain(self, value: Any, key: str = "") -> Any:
        if isinstance(value, type) and issubclass(value, Component):
            if value not in self.classes:
                self.classes.append(value)
            return name_of(value) if key == "type" else {"type": name_of(value)}
        if isinstance(value, Mapping):
            table = self.data_table(dict(value)) if hasattr(value.get("X"), "shape") else value
            return {
                name: self.plain(entry, name) for name, entry in table.items() if entry is not None
            }
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and a DataFrame's columns.
            return value.tolist()
        if isinstance(value, list | tuple | range):
            return [self.plain(entry) for entry in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value


def load(source: Source, settings: Mapping[str, Any] | None) -> _core.Scenario:
    translation = _Translation()
    plain = translation.plain(source), translation.plain(settings or {})
    return _core.Scenario(*plain, translation.loans, translation.classes)
