"""Turns DataFrames, and Parquet files, into the one matrix of cells that the engine reads."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from askbench import _core
from askbench.loans import Column, Loan, npy


def as_frame(table: Any) -> pd.DataFrame:
    """A table or column of pandas, Polars or Arrow, or an array of objects, as a DataFrame."""
    return pd.DataFrame(table.to_pandas() if hasattr(table, "to_pandas") else table)


def in_row_order(labels: Any, rows: pd.Index) -> Any:
    """The labels in the order of `rows`, the index of the features."""
    if labels.index.equals(rows) or len(labels) != len(rows):
        return labels
    # An index of 0, 1, 2, ... may name the rows, or may be only what pandas gives by default.
    counts = any(index.equals(pd.RangeIndex(len(rows))) for index in (rows, labels.index))
    same_rows = rows.is_unique and rows.isin(labels.index).all()
    if same_rows and not counts:
        return labels.reindex(rows)
    if counts and not same_rows:
        return labels
    raise _core.InputError(
        "X and y have different indexes; give y.loc[X.index] to pair their rows by index, or "
        "y.to_numpy() to pair them by position"
    )


def _coded(
    name: str, values: pd.Series, holds: Literal["categories", "text"]
) -> tuple[Column, Any]:
    try:
        codes, levels = pd.factorize(values)
    except TypeError:  # Lists and dicts cannot be hashed.
        codes, levels = pd.factorize(values.map(str, na_action="ignore"))
    spelled = (
        level.decode(errors="backslashreplace") if isinstance(level, bytes) else str(level)
        for level in levels
    )
    return Column(name, holds, tuple(spelled)), np.where(codes < 0, np.nan, codes)


def _too_long(whole_numbers: Any) -> bool:
    """Whether some could merge as doubles. Such numbers are nearly always ids."""
    return bool((whole_numbers >= 2.0**53).any() or (whole_numbers <= -(2.0**53)).any())


def _column(name: str, values: pd.Series) -> tuple[Column, Any]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _coded(name, values, "categories")
    kind = pd.api.types.infer_dtype(values)
    if kind == "complex":
        raise _core.InputError(f"column {name} holds complex numbers; expected real ones")
    if kind not in {"boolean", "decimal", "empty", "floating", "integer", "mixed-integer-float"}:
        return _coded(name, values, "text")
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    if kind == "integer" and _too_long(numbers):
        return _coded(name, values.astype(object), "text")
    return Column(name), numbers


def _vectors(values: pd.Series) -> Any:
    """A column whose cells are equally long vectors of numbers, as a matrix. Otherwise None."""
    if len(values) == 0 or not isinstance(values.iloc[0], list | np.ndarray):
        return None
    try:
        matrix = np.array(values.tolist())
    except ValueError:  # Their lengths differ.
        return None
    return matrix if matrix.ndim == 2 and matrix.size and matrix.dtype.kind in "biuf" else None


def _cells(frame: pd.DataFrame) -> tuple[Any, list[Column]]:
    """A matrix with NaN for each missing cell, and what its columns hold. The index is left out."""
    names = [str(name) for name in frame.columns]
    dtype, *others = set(frame.dtypes) or {None}
    if not others and isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        cells = frame.to_numpy()  # Often without a copy.
        if dtype.kind == "f" or not _too_long(cells):
            return cells, [Column(name) for name in names]
    columns: list[Column] = []
    blocks = [np.empty((len(frame), 0))]
    for name, (_, values) in zip(names, frame.items(), strict=True):
        if (block := _vectors(values)) is not None:
            columns += [Column(f"{name}[{index}]") for index in range(block.shape[1])]
        else:
            column, block = _column(name, values)
            columns.append(column)
        blocks.append(block)
    return np.column_stack(blocks), columns


def frame_loan(frame: pd.DataFrame) -> Loan:
    cells, columns = _cells(frame)
    return Loan({"X": npy(cells)}, tuple(columns))


def parquet_loan(content: memoryview) -> Loan:
    """The table in these bytes. An index that has a name becomes a column, as it does in CSV."""
    import pyarrow.parquet  # Only now, as it takes a while.

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content), pre_buffer=False)
        table = file.read(use_threads=False)
        frame = table.to_pandas(integer_object_nulls=True, use_threads=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise _core.InputError(
            f"pyarrow cannot read this Parquet file; it may be truncated or damaged ({error})"
        ) from error
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame_loan(frame.reset_index(named) if named else frame)
