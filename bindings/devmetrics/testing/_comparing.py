"""Compares values of any form, with a margin for each of their numbers."""

from collections.abc import Iterable
from typing import Any

import torch

from devmetrics import _native
from devmetrics._custom import values

_ARBITER = _native.DeviceArbiter()


class Expected:
    def __init__(self, value: Any, tolerance: float = 0, neighbours: Iterable[Any] = ()) -> None:
        """`neighbours` are values of inputs that differ by a rounding error. They show how much the
        value may move, also where it is near 0 or jumps at a threshold."""
        self._numbers = _numbers_in(value)
        self._margins = {path: tolerance * each.abs() for path, each in self._numbers.items()}
        for neighbour in map(_numbers_in, neighbours):
            for path, each in self._numbers.items():
                if path in neighbour and neighbour[path].shape == each.shape:
                    moved = (neighbour[path] - each).abs().nan_to_num(0, 0)
                    self._margins[path] = self._margins[path].maximum(2 * moved)

    def difference(self, value: Any) -> str | None:
        """In words that follow "its value", if there is one."""
        numbers = _numbers_in(value)
        if numbers.keys() != self._numbers.keys():
            return f"has the entries {list(numbers)}, and not {list(self._numbers)}"
        for path, expected in self._numbers.items():
            got, where = numbers[path], f"at {path} " if path else ""
            if got.shape != expected.shape:
                return f"{where}has the shape {tuple(got.shape)}, and not {tuple(expected.shape)}"
            is_near = ((got - expected).abs() <= self._margins[path]) & expected.isfinite()
            is_same = is_near | (got == expected) | (got.isnan() & expected.isnan())
            if not is_same.all():
                index = tuple(is_same.logical_not().nonzero()[0].tolist())
                where = f"at {path}{list(index)} " if index else where
                return f"{where}is {got[index].item():.9g}, and not {expected[index].item():.9g}"
        return None


def _numbers_in(value: Any) -> dict[str, torch.Tensor]:
    return {
        path: _ARBITER.to(values.as_tensor(leaf), "cpu").double().clone()
        for path, leaf in values.leaves(value)
        if leaf is not None and not isinstance(leaf, str)
    }
