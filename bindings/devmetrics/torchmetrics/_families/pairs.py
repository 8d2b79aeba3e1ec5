"""Reads pairs of numbers with the fused kernel."""

import functools
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._reading import (
    Reader,
    States,
    core,
)

Of = core.Quantity


def are_alike(into: list[States], preds: Tensor, target: Tensor) -> bool:
    return bool(core.are_readable(into, preds, target)) and preds.shape == target.shape


def has_outputs(target: Tensor, outputs: int) -> bool:
    return target.shape[1:] == (outputs,) or (target.ndim == 1 and outputs == 1)


def follow_dtype(into: list[States], preds: Tensor, target: Tensor) -> bool:
    if torch.float64 in (preds.dtype, target.dtype):
        for states in into:
            states["_result_dtype"] = torch.float64
    return True


@functools.cache
def pair_reader(
    formulas: tuple[str, ...],
    parameter: float = 0,
    outputs: int | None = 0,
    moments: tuple[str | None, ...] = (),
    **sums: Any,
) -> Reader:
    """Each of `sums` is what a state adds up: a quantity of the first formula, or a formula's name.
    `outputs` is the number of columns: 0 if all the values are pooled, and None if any will do."""
    terms = [
        (name, formulas.index(what), Of.SUM) if what in formulas else (name, 0, what)
        for name, what in sums.items()
    ]
    native = core.PairReader(formulas, parameter, terms, moments).read
    is_readable = core.are_readable
    if outputs == 0:
        return lambda into, x, y: is_readable(into, x, y) and native(into, x, y, False)
    return lambda into, x, y: (
        is_readable(into, x, y)
        and (outputs is None or has_outputs(y, outputs))
        and native(into, x, y, True)
    )


@functools.cache
def promoting(read: Reader) -> Reader:
    return lambda into, x, y: read(into, x, y) and follow_dtype(into, x, y)


def are_real(*inputs: Any) -> bool:
    return all(isinstance(each, Tensor) and each.is_floating_point() for each in inputs)
