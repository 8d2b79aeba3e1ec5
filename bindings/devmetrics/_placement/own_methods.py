"""Calls an object's own `to` or `_apply`, and makes the copies that it asks for."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor

from devmetrics import _native
from devmetrics._placement import tensors

# The ids of the objects whose method is running. It may well call arbiter.to(self).
_running: ContextVar[frozenset[int]] = ContextVar("running", default=frozenset())


def is_running(value: Any) -> bool:
    return id(value) in _running.get()


@contextlib.contextmanager
def _running_for(value: Any) -> Iterator[None]:
    outer = _running.set(_running.get() | {id(value)})
    try:
        yield
    finally:
        _running.reset(outer)


class OwnMethods(torch.overrides.TorchFunctionMode):
    """While it is entered, Tensor.to goes through the arbiter, and keeps tied tensors tied."""

    def __init__(
        self,
        arbiter: _native.DeviceArbiter,
        device: torch.device | None,
        dtype: torch.dtype | None,
        contiguous: bool,
    ) -> None:
        super().__init__()
        self._arbiter, self._device, self._dtype, self._contiguous = (
            arbiter,
            device,
            dtype,
            contiguous,
        )
        self._copies: dict[tuple[Any, ...], tuple[Tensor, Tensor]] = {}

    def of_object(self, value: Any) -> Any:
        """Calls value.to(), which may change `value`. It gets the dtype only if it names one."""
        named = {"dtype": self._dtype} if self._dtype and _takes_dtype(type(value).to) else {}
        with _running_for(value), self:
            result = value.to(self._device, **named)
        return value if result is None else result

    def of_tensor(self, tensor: Tensor) -> Tensor:
        """With the arguments that Module.to would give."""
        with _running_for(tensor), self:
            return tensor.to(self._device, self._dtype_for(tensor), False)

    def of_module(self, module: Any) -> None:
        given = [each for each in (self._device, self._dtype) if each is not None]
        with _running_for(module):
            if type(module).to is torch.nn.Module.to or not given:
                module._apply(self._moved)
                return
            with self:
                module.to(*given[:1], **({"dtype": self._dtype} if given[1:] else {}))

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        is_move = func is Tensor.to and len(args) <= 4 and not {"copy", "memory_format"} & {*kwargs}
        if not is_move or type(args[0]) not in (Tensor, torch.nn.Parameter):
            return func(*args, **kwargs)
        device, dtype, *_ = torch._C._nn._parse_to(*args[1:], **kwargs)
        return self._copy(
            args[0], device, self._dtype_for(args[0]) if dtype == self._dtype else dtype
        )

    def _dtype_for(self, tensor: Tensor) -> torch.dtype | None:
        return self._dtype if tensor.is_floating_point() else None

    def _moved(self, tensor: Tensor) -> Tensor:
        if tensors.has_own_to(tensor):
            return self.of_tensor(tensor)
        if torch.nn.parameter.is_lazy(tensor) and isinstance(tensor, torch.nn.Parameter):
            tensor = tensor.data
        return self._copy(tensor, self._device, self._dtype_for(tensor))

    def _copy(
        self, tensor: Tensor, device: torch.device | None, dtype: torch.dtype | None
    ) -> Tensor:
        key = id(tensor), device, dtype
        if key not in self._copies:
            # A parameter's data is let go once it is replaced, so a module never needs room twice.
            self._copies[key] = tensor, self._arbiter.to(tensor, device, dtype, self._contiguous)
        return self._copies[key][1]


@functools.lru_cache(maxsize=256)
def _takes_dtype(method: Callable[..., Any]) -> bool:
    try:
        return "dtype" in inspect.signature(method).parameters
    except ValueError:  # it is written in C
        return False
