"""The decorator form of `DeviceArbiter.place`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from devmetrics import _native
from devmetrics._placement.placed_module import PlacedModule

Result = TypeVar("Result")


def wrap(arbiter: _native.DeviceArbiter, function: Callable[..., Result]) -> Callable[..., Result]:
    """A plain function, so that it binds as a method and keeps its name and docstring."""
    if isinstance(function, torch.nn.Module):
        return PlacedModule(arbiter, function)

    @functools.wraps(function, updated=())
    def placed(*args: Any, **kwargs: Any) -> Result:
        return _native.call_placed(arbiter, function, args, kwargs)

    return placed
