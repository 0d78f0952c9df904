"""Rows go to and from the binary as NumPy's structured arrays, so that no number is rounded and no text is guessed at."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plica._command import PlicaError

Array = NDArray[Any]
Columns = dict[str, Array]


def has_names(rows: Any) -> bool:
    """Whether rows are a mapping or a data frame, whose columns all have texts for names."""
    names = rows if isinstance(rows, Mapping) else getattr(rows, "columns", [0])
    return all(isinstance(name, str) for name in names)


def columns_of(rows: Any, names: Sequence[str] | None = None) -> Columns:
    """Splits a data frame, a mapping or a matrix. Columns without names get the given ones, or x0, x1, …"""
    if has_names(rows):
        own = list(rows if isinstance(rows, Mapping) else rows.columns)
        if len(set(own)) < len(own):
            raise PlicaError("two columns have the same name")
        return {name: column_of(rows[name]) for name in own}
    matrix = np.asarray(rows, dtype=None if isinstance(rows, np.ndarray) else object)
    if matrix.ndim != 2 or (names is not None and matrix.shape[1] != len(names)):
        wanted = "(rows, columns)" if names is None else f"(rows, {len(names)})"
        raise PlicaError(f"rows without names need the shape {wanted}, not {matrix.shape}")
    names = names or [f"x{i}" for i in range(matrix.shape[1])]
    return {name: column_of(column) for name, column in zip(names, matrix.T, strict=True)}


def column_of(values: Any) -> Array:
    """Returns float64, where NaN is missing, or UTF-8, where an empty text is."""
    if hasattr(values, "factorize"):  # pandas
        if values.dtype.kind in "fiub":
            return np.asarray(values.to_numpy(dtype=float, na_value=np.nan))
        codes, levels = values.factorize()
        if values.dtype == object and all(map(is_number, levels)):
            return np.asarray(np.array([*levels, np.nan], dtype=float)[codes])
        return np.asarray(np.array([*(str(level).encode() for level in levels), b""])[codes])
    array = np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
    if array.ndim != 1:
        raise PlicaError(f"a column needs one dimension, not the shape {array.shape}")
    if array.dtype.kind in "fiub" or all(value is None or is_number(value) for value in array):
        return np.asarray(array, dtype=float)
    return np.array([b"" if is_missing(value) else text_of(value) for value in array])


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and np.isnan(value))


def text_of(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()


def write(path: Path, columns: Columns) -> str:
    """Returns the file's name."""
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1:
        raise PlicaError(f"the columns need one length, and have {sorted(lengths)}")
    table = np.empty(lengths.pop(), dtype=[(name, column.dtype) for name, column in columns.items()])
    block = 8192  # rows that stay in the cache while their columns are filled in
    for start in range(0, len(table), block):
        for name, column in columns.items():
            table[name][start : start + block] = column[start : start + block]
    with path.open("wb") as file:
        np.lib.format.write_array(file, table, version=(3, 0))
    return path.name


def read(path: Path) -> Columns:
    table = np.load(path, max_header_size=1 << 24)
    return {name: table[name] for name in table.dtype.names}
