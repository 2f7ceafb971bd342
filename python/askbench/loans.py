"""Lends arrays and tables in memory to the engine, which reads them as it would files."""

import io
import mmap
from typing import Any, Literal, NamedTuple

import numpy as np

from askbench import _core

_MOST_COPIED_BYTES = 32 << 20


class Column(NamedTuple):
    name: str
    holds: Literal["numbers", "categories", "text"] = "numbers"
    levels: tuple[str, ...] = ()
    """Unless the column holds numbers, each of its cells is an index into these."""


class Loan(NamedTuple):
    arrays: dict[str, tuple[bytes, Any]]
    """By name, an NPY header and the memory that it describes."""
    columns: tuple[Column, ...] = ()
    """For a DataFrame, the columns of its one array."""


def _maps_a_file(array: Any) -> bool:
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return isinstance(array, mmap.mmap)


def npy(values: Any) -> tuple[bytes, Any]:
    """An NPY header and the memory that it describes."""
    array = np.asarray(values)
    contiguous = array.flags.c_contiguous or array.flags.f_contiguous
    # A copy cannot change during a run. A large array is used in place, unless another process
    # could change it through its file.
    if array.nbytes <= _MOST_COPIED_BYTES or _maps_a_file(array) or not contiguous:
        array = array.copy()
    header = io.BytesIO()
    np.lib.format.write_array_header_2_0(header, np.lib.format.header_data_from_array_1_0(array))
    return header.getvalue(), array


def _is_frame(values: Any) -> bool:
    """Whether it is a table or column of pandas, Polars or Arrow, and not an array of xarray."""
    return hasattr(values, "iloc") or hasattr(values, "to_pandas") and not hasattr(values, "dims")


def _loan(name: str, values: Any) -> Loan:
    if hasattr(values, "tocsr"):
        rows = values.tocsr()
        parts = ("format", "shape", "data", "indices", "indptr")
        return Loan({part: npy(getattr(rows, part)) for part in parts})
    if not _is_frame(values):
        # NumPy would turn a NaN in a list of words into the word "nan".
        mixed = isinstance(values, list | tuple) and len(set(map(type, values))) > 1
        values = np.asarray(values, object if mixed else None)
        if values.dtype.kind not in "OT":
            return Loan({name: npy(values)})
        if values.ndim not in (1, 2):
            raise _core.InputError(f"{name} must be a table, or an array of numbers")
        values = values.astype(object)
    from askbench import frames  # Only now, as pandas takes a while to import.

    return frames.frame_loan(frames.as_frame(values))


def table_loans(features: Any, labels: Any) -> tuple[Loan, Loan | None]:
    """The X of a data table, and its y unless that is None."""
    if hasattr(features, "iloc") and hasattr(labels, "iloc"):
        from askbench import frames

        labels = frames.in_row_order(labels, features.index)
    if getattr(labels, "dtype", None) == np.dtype(np.float32):
        labels = np.asarray(labels)  # In an array, the class that is stored as 0.1 keeps that name.
    return _loan("X", features), None if labels is None else _loan("y", labels)
