"""Columns and tables of pandas, polars and Arrow, as arrays or lists.

Numbers are borrowed where their library can show them as one NumPy array. Rows are paired by
position, and an index of pandas is never looked at.
"""

from typing import Any

import torch

_LIBRARIES = ("pandas", "polars", "pyarrow")
_OF_LABELS = ("groups", "ids")


def is_column(value: Any) -> bool:
    return _library_of(value) is not None


def _library_of(value: Any) -> str | None:
    roots = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((root for root in roots if root in _LIBRARIES), None)


def converted(metric: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments, with arrays or lists in place of columns."""
    mask = arguments.get("mask")
    if is_column(mask):
        mask = _values(metric, "mask", mask, None)
    return {
        name: mask
        if name == "mask"
        else _values(metric, name, each, mask)
        if is_column(each)
        else each
        for name, each in arguments.items()
    }


def _values(metric: str, name: str, given: Any, mask: Any) -> Any:
    import numpy as np  # each of these libraries needs it to give an array

    values, missing = _table(given) if hasattr(given, "columns") else _column(given)
    if name in _OF_LABELS and values.dtype.kind == "f":
        # pandas turns integers into floats once one is missing.
        missing = np.isnan(values)
        if np.all(missing | ((values == np.floor(values)) & (abs(values) < 2**53))):
            values = np.where(missing, 0, values).astype(np.int64)
    if missing is not None and missing.any():
        _check_masked(metric, name, missing, mask)
        present = values[~missing]
        values = values.copy()
        values[missing] = present[:1] if len(present) else 0
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind in "mM":
        if name not in _OF_LABELS:
            raise TypeError(f"{metric}: {name} holds dates or durations; convert them to numbers")
        return values.astype(str).tolist()
    listed = values.tolist()
    first = next(iter(values.flat), 0)
    is_of_floats = isinstance(first, list | np.ndarray) and np.asarray(first).dtype.kind == "f"
    if is_of_floats and len({len(each) for each in listed}) == 1:
        return np.array(listed)
    return (
        np.array(listed) if isinstance(first, bool | int | float | np.number | np.bool_) else listed
    )


def _column(given: Any) -> tuple[Any, Any]:
    """Its values, and which are missing, or None. A NaN among floats is left to the metric."""
    import numpy as np

    library = _library_of(given)
    missing: Any
    if library == "pandas":
        if isinstance(given.dtype, np.dtype) and given.dtype.kind in "biuf":
            return np.asarray(given), None
        missing = np.asarray(given.isna())
        present = np.asarray(given[~missing] if missing.any() else given)
    elif library == "polars":
        missing = given.is_null().to_numpy() if given.null_count() else None
        present = given.drop_nulls().to_numpy()
    else:
        missing = np.asarray(given.is_null()) if given.null_count else None
        present = np.asarray(given.drop_null() if given.null_count else given)
    if missing is None or not missing.any():
        return present, None
    # The rest keep their dtype, which the library would have made float to hold a NaN.
    values = np.zeros((len(missing), *present.shape[1:]), present.dtype)
    values[~missing] = present
    return values, missing


def _table(given: Any) -> tuple[Any, Any]:
    """The same with a column for each of its columns."""
    import numpy as np

    library = _library_of(given)
    if library == "pandas" and len(set(given.dtypes)) == 1:
        dtype = given.dtypes.iloc[0]
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return given.to_numpy(), None
    if library == "pandas":
        columns = [column for _, column in given.items()]
    else:
        columns = given.get_columns() if library == "polars" else given.columns
    values, missing = zip(*map(_column, columns), strict=True)
    filled = [np.zeros(len(given), bool) if each is None else each for each in missing]
    return np.stack(values, 1), np.stack(filled, 1)


def _check_masked(metric: str, name: str, missing: Any, mask: Any) -> None:
    import numpy as np

    advice = "drop that row, fill it in, or leave it out with mask"
    if isinstance(mask, torch.Tensor) and not mask.is_cpu:
        advice = "to leave it out, give the mask on the host"
    elif mask is not None:
        kept = np.asarray(mask) != 0
        kept = kept.reshape(kept.shape + (1,) * (missing.ndim - kept.ndim))
        if kept.shape[0] != len(missing):
            advice = f"mask has {kept.shape[0]} rows, but must have {len(missing)}"
        else:
            missing = missing & (
                kept if kept.ndim == missing.ndim else kept.reshape(len(kept), -1).any(1)
            )
    if missing.any():
        raise ValueError(
            f"{metric}: {name} has a missing value in row {np.argwhere(missing)[0, 0]}; {advice}"
        )
