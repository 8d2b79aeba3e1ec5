import functools
import types
from collections.abc import Callable
from typing import Any

import torch

from devmetrics import _native


class MeanOf(_native.Metric):
    """What `mean_of` makes. Saved pickles name this class."""

    states = {"total": "sum"}

    def __init__(self, function: Callable[..., Any], **placement: Any) -> None:
        if not callable(function):
            raise TypeError(f"mean_of: function must be callable, but is {function!r}")
        named = function.func if isinstance(function, functools.partial) else function
        super().__init__(function=getattr(named, "__name__", type(named).__name__), **placement)
        self._function = function

    def measure(self, *inputs: Any, **named: Any) -> dict[str, Any]:
        return {"total": self._function(*inputs, **named)}

    def finish(self, state: dict[str, torch.Tensor]) -> torch.Tensor:
        return state["total"] / state["samples"]

    @property
    def _fingerprint(self) -> Any:
        """Tells two lambdas apart, although they have the same name."""
        return _fingerprint_of(self._function)


def _fingerprint_of(value: Any) -> Any:
    if isinstance(value, functools.partial):
        keywords = sorted(value.keywords.items())
        return _fingerprint_of(value.func), _plain([*value.args, *(v for _, v in keywords)])
    if not isinstance(value, types.FunctionType):
        return type(value)
    code, cells = value.__code__, (cell.cell_contents for cell in value.__closure__ or ())
    constants = [*code.co_consts, *(value.__defaults__ or ()), *cells]
    return code.co_code, code.co_names, _plain(constants)


def _plain(constants: list[Any]) -> list[str]:
    return [repr(each) for each in constants if isinstance(each, int | float | str)]


def mean_of(
    function: Callable[..., Any],
    *,
    device: torch.device | str | int = "cpu",
    arbiter: _native.DeviceArbiter | None = None,
) -> _native.Metric:
    """A metric whose value is the mean of what `function` gives for each sample.

    The function gets the arguments of update(), and returns a row for each sample.

    >>> within = devmetrics.mean_of(lambda y_pred, y: (y_pred - y).abs() <= 0.1)
    >>> value = within.update(torch.rand(16), torch.rand(16)).compute()
    """
    return MeanOf(function, device=device, arbiter=arbiter)
