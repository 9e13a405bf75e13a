"""Conversion of data frames, arrays and the tables of other packages."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordinate._native import Data, Labels


@dataclass(frozen=True)
class ConvertedData:
    """An input, with the original labels that its results get back."""

    data: Data
    rows: pd.Index[Any]
    columns: pd.Index[Any] | None = None
    metadata: pd.DataFrame | None = None


def convert_data(value: Any, *, keeps_types: bool) -> ConvertedData:
    """Convert an input. With `keeps_types`, a Boolean column is categorical rather than 0 and 1."""
    if isinstance(value, pd.Series):
        value = value.to_frame()
    if isinstance(value, pd.DataFrame):
        return _convert_frame(value, _convert_index(value.index), keeps_types)
    if _is_instance(value, "polars", "DataFrame"):
        frame = pd.DataFrame({column.name: _convert_polars_column(column) for column in value})
        return _convert_frame(frame, _generate_labels(len(frame)), keeps_types)
    if _is_instance(value, "anndata", "AnnData"):
        rows, columns = value.obs_names, value.var_names
        matrix = value.to_memory().X if value.isbacked else value.X
        data = _convert_matrix(matrix, _convert_index(rows), _convert_index(columns))
        return ConvertedData(data, rows, columns, value.obs)
    if _is_instance(value, "biom", "Table"):
        rows, columns = pd.Index(value.ids("sample")), pd.Index(value.ids("observation"))
        labels = _convert_index(rows), _convert_index(columns)
        data = _convert_sparse(value.matrix_data.T, *labels, is_sequence_counts=True)
        metadata = pd.DataFrame([dict(entry or {}) for entry in value.metadata() or ()], rows)
        return ConvertedData(data, rows, columns, metadata)
    if _is_instance(value, "skbio", "DistanceMatrix"):
        rows = pd.Index(value.ids)
        data = Data.from_condensed(_convert_index(rows), _to_floats(value.condensed_form()))
        return ConvertedData(data, rows)
    if _is_instance(value, "skbio", "OrdinationResults"):
        return convert_data(value.samples, keeps_types=keeps_types)
    return _convert_array(value if _is_sparse(value) else np.asarray(value))


def _is_instance(value: object, module: str, class_name: str) -> bool:
    """Check the type without importing the optional package `module`."""
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def _is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)


def _generate_labels(count: int) -> Labels:
    return Labels(list(map(str, range(count))), is_generated=True, is_persistent=False)


def _convert_index(index: pd.Index[Any]) -> Labels:
    is_row_numbers = index.name is None and index.dtype.kind in "iu"
    return Labels(list(map(str, index.tolist())), is_generated=is_row_numbers, is_persistent=True)


def _to_floats(values: Any) -> NDArray[np.float64]:
    """Return a contiguous vector, which is a view of `values` where the layout allows."""
    return np.require(values, np.float64, ["C", "A", "E"])


def _convert_array(array: Any) -> ConvertedData:
    if array.ndim == 1 and not _is_sparse(array):
        sample_count = (1 + math.isqrt(1 + 8 * len(array))) // 2
        if math.comb(sample_count, 2) != len(array):
            raise ValueError(f"expected n(n - 1)/2 condensed dissimilarities, found {len(array)}")
        data = Data.from_condensed(_generate_labels(sample_count), _to_floats(array))
        return ConvertedData(data, pd.RangeIndex(sample_count))
    if array.ndim != 2:
        raise ValueError(
            "expected a path, a data frame, a matrix, dissimilarities or a result, "
            f"found a value of {array.ndim} dimensions"
        )
    row_count, column_count = array.shape
    data = _convert_matrix(array, _generate_labels(row_count), _generate_labels(column_count))
    return ConvertedData(data, pd.RangeIndex(row_count), pd.RangeIndex(column_count))


def _convert_matrix(matrix: Any, rows: Labels, columns: Labels) -> Data:
    if matrix is None or matrix.dtype.kind not in "biufO":
        raise ValueError(f"expected real numbers, found {getattr(matrix, 'dtype', None)}")
    if _is_sparse(matrix):
        return _convert_sparse(matrix, rows, columns)
    array = np.asarray(matrix, dtype=np.float64)
    is_column_major = array.flags.f_contiguous
    values = _to_floats(array.ravel("F" if is_column_major else "C"))
    return Data.from_dense(rows, columns, values, is_column_major)


def _convert_sparse(
    matrix: Any, rows: Labels, columns: Labels, *, is_sequence_counts: bool = False
) -> Data:
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    indices = np.ascontiguousarray(matrix.indices[: matrix.nnz])
    indices = indices.view(np.uint32) if indices.dtype == np.int32 else indices.astype(np.uint32)
    arrays = matrix.indptr.astype(np.uintp), indices, _to_floats(matrix.data[: matrix.nnz])
    return Data.from_sparse(rows, columns, arrays, matrix.format == "csc", is_sequence_counts)


def _convert_frame(frame: pd.DataFrame, rows: Labels, keeps_types: bool) -> ConvertedData:
    dtypes = set(frame.dtypes.tolist())
    numeric_kinds = "iuf" if keeps_types else "biuf"
    if not all(dtype.kind in numeric_kinds for dtype in dtypes):
        columns = [(str(name), _convert_column(column)) for name, column in frame.items()]
        return ConvertedData(Data.from_frame(rows, columns), frame.index, frame.columns)
    if dtypes and all(
        isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes
    ):
        matrix = frame.sparse.to_coo()
    elif all(isinstance(dtype, np.dtype) for dtype in dtypes):
        matrix = frame.to_numpy(np.float64)
    else:
        matrix = frame.to_numpy(np.float64, na_value=np.nan)
    data = _convert_matrix(matrix, rows, _convert_index(frame.columns))
    return ConvertedData(data, frame.index, frame.columns)


def _convert_column(column: pd.Series[Any]) -> object:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return list(map(str, column.cat.categories)), column.cat.codes.to_numpy(np.int64)
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "iuf":
        return _to_floats(column.to_numpy(np.float64, na_value=np.nan))
    labels = zip(column.astype(str).tolist(), column.isna().tolist(), strict=True)
    return [None if is_missing else label for label, is_missing in labels]


def _convert_polars_column(column: Any) -> Any:
    if column.dtype.is_numeric():
        return column.cast(float).to_numpy()
    if _is_instance(column.dtype, "polars", "Enum"):
        return pd.Categorical(column.to_list(), column.dtype.categories.to_list())
    return pd.Series(column.to_list())
