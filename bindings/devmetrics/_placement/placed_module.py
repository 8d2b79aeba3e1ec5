"""What `DeviceArbiter.place` makes of a module."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from devmetrics import _native
from devmetrics._placement.ops import running_statistics
from devmetrics._placement.reach import MODULE_BOOKKEEPING
from devmetrics._placement.replicas import Replicas


class PlacedModule(nn.Module):
    """Calls `module` on the device that the policy picks, with copies of its tensors if need be.

    Saved pickles name this class.
    """

    def __init__(self, arbiter: _native.DeviceArbiter, module: nn.Module) -> None:
        super().__init__()
        self.module, self.training = module, module.training
        self._caller = _Caller(arbiter)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._caller.call(self.module, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "module":
            return super().__getattr__(name)
        return getattr(self.module, name)


class _Caller:
    """Saved pickles name this class too."""

    def __init__(self, arbiter: _native.DeviceArbiter) -> None:
        self._arbiter, self._replicas = arbiter, Replicas(arbiter)
        self._lock = threading.RLock()  # during a call, the module holds the copies

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._arbiter,)

    def call(self, module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self._lock:
            held = {id(x): x for table in _tables_of(module) for x in _tensors_in(table)}
            if not held:
                return _native.call_placed(self._arbiter, module, args, kwargs)
            home = next(iter(held.values())).device
            run = functools.partial(self._run, module, list(held.values()))
            return _native._call_at_home(self._arbiter, home, run, args, kwargs)

    def _run(
        self,
        module: nn.Module,
        held: list[Tensor],
        device: torch.device,
        /,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        originals = [each for each in held if each.device != device]
        if not originals:
            return module(*args, **kwargs)
        replicas = self._replicas.on(device, originals)
        versions = [each._version for each in replicas]
        homes = {
            (id(x), name): b.device
            for x in module.modules()
            for name, b in x._buffers.items()
            if b is not None
        }
        writes = _UnseenWrites()
        _swap(module, originals, replicas)
        try:
            with writes if module.training and homes else contextlib.nullcontext():
                return module(*args, **kwargs)
        finally:
            _swap(module, replicas, originals)
            self._bring_home(module, homes)
            self._write_back(
                [
                    (original, replica)
                    for original, replica, version in zip(
                        originals, replicas, versions, strict=True
                    )
                    if replica._version != version or id(replica) in writes.ids
                ]
            )

    def _bring_home(self, module: nn.Module, homes: dict[tuple[int, str], torch.device]) -> None:
        """The call may have bound a buffer's name to a new tensor."""
        for each in module.modules():
            for name, buffer in each._buffers.items():
                if buffer is not None and (home := homes.get((id(each), name))):
                    each._buffers[name] = self._arbiter.to(buffer, home)

    def _write_back(self, changed: list[tuple[Tensor, Tensor]]) -> None:
        for home in {original.device for original, _ in changed}:
            own = [pair for pair in changed if pair[0].device == home]
            values = self._arbiter.to([replica.detach() for _, replica in own], home)
            for (original, _), value in zip(own, values, strict=True):
                original.data.copy_(value)


class _UnseenWrites(torch.overrides.TorchFunctionMode):
    """Notes the tensors that may be written with no change to their version."""

    def __init__(self) -> None:
        super().__init__()
        self.ids: set[int] = set()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if getattr(func, "__self__", None) is Tensor.data:
            self.ids.add(id(args[0]))
        self.ids.update(map(id, running_statistics(func, args, kwargs or {})))
        return func(*args, **(kwargs or {}))


def _tables_of(root: nn.Module) -> Iterator[Any]:
    """The dicts and lists that hold its tensors, with the parameters first."""
    modules = list(root.modules())
    yield from (module._parameters for module in modules)
    for module in modules:
        yield from (module._buffers, vars(module))
        for name, value in vars(module).items():
            if type(value) in (dict, list) and name not in MODULE_BOOKKEEPING:
                yield value


def _entries_of(table: Any) -> list[tuple[Any, Any]]:
    return list(enumerate(table) if isinstance(table, list) else table.items())


def _tensors_in(table: Any) -> Iterator[Tensor]:
    for _, value in _entries_of(table):
        yield from (
            x for x in (value if type(value) is tuple else [value]) if isinstance(x, Tensor)
        )


def _swap(module: nn.Module, old: list[Tensor], new: list[Tensor]) -> None:
    swaps = dict(zip(map(id, old), new, strict=True))
    for table in _tables_of(module):
        for key, value in _entries_of(table):
            if id(value) in swaps:
                table[key] = swaps[id(value)]
            elif type(value) is tuple and any(id(each) in swaps for each in value):
                table[key] = tuple(swaps.get(id(each), each) for each in value)
