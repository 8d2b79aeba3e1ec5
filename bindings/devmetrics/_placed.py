"""The decorator form of `DeviceArbiter.place`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from devmetrics import _native

Result = TypeVar("Result")


def wrap(arbiter: _native.DeviceArbiter, function: Callable[..., Result]) -> Callable[..., Result]:
    """A plain function, so that it binds as a method and keeps its name and docstring."""

    # Not the __dict__: for a module, that is its parameters.
    @functools.wraps(function, updated=())
    def placed(*args: Any, **kwargs: Any) -> Result:
        return _native.call_placed(arbiter, function, args, kwargs)

    return placed
