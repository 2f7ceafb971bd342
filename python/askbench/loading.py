"""Turns a scenario that holds arrays and classes into one that the engine can read."""

import io
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from askbench import _core
from askbench._bridge import name_of
from askbench.components import Component

Source = str | os.PathLike[str] | Mapping[str, Any]


def _npy(values: Any) -> tuple[bytes, Any]:
    """An NPY header and the memory that it describes, copied only if it is not contiguous."""
    array = np.asarray(values)
    if array.dtype.kind in "OT":
        if not all(isinstance(each, str) for each in array.flat):
            raise _core.InputError(
                "an array must hold only numbers or only text, with none missing"
            )
        array = np.array(array.tolist())
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        array = np.ascontiguousarray(array)
    header = io.BytesIO()
    np.lib.format.write_array_header_2_0(header, np.lib.format.header_data_from_array_1_0(array))
    return header.getvalue(), array


class _Translation:
    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self.classes: list[type] = []

    def lend(self, arrays: dict[str, Any]) -> str:
        path = f"/<array {len(self.arrays)}>"
        self.arrays[path] = {name: _npy(values) for name, values in arrays.items()}
        return path

    def data_table(self, table: dict[str, Any]) -> dict[str, Any]:
        features = table.pop("X")
        arrays = {"X": features}
        if hasattr(features, "tocsr"):
            rows = features.tocsr()
            arrays = {
                "format": "csr",
                "shape": rows.shape,
                "data": rows.data,
                "indices": rows.indices,
                "indptr": rows.indptr,
            }
        table["path"] = self.lend(arrays)
        if "y" in table:
            table["labels"] = self.lend({"y": table.pop("y")})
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
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, list | tuple | range):
            return [self.plain(entry) for entry in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value


def load(source: Source, settings: Mapping[str, Any] | None) -> _core.Scenario:
    translation = _Translation()
    plain = translation.plain(source), translation.plain(settings or {})
    return _core.Scenario(*plain, translation.arrays, translation.classes)
