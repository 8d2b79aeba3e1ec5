"""Copies of a module's tensors on other devices, which follow their originals."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from devmetrics import _native


class _Replica(NamedTuple):
    tensor: Tensor
    version: int
    snapshot: Tensor  # on the host, of the values that it has


class Replicas:
    """A write through `.data` or NumPy leaves no trace, so each use compares the values themselves.
    That would wait for an accelerator, so a tensor that lives on one is copied every time."""

    def __init__(self, arbiter: _native.DeviceArbiter) -> None:
        self._arbiter = arbiter
        self._known: dict[torch.device, dict[int, _Replica]] = {}

    def on(self, device: torch.device, originals: list[Tensor]) -> list[Tensor]:
        """Gradients flow from the results to the originals."""
        before = self._known.get(device, {})
        known = self._known[device] = {
            id(each): before[id(each)]
            for each in originals
            if _is_current(before.get(id(each)), each)
        }
        stale = [each for each in originals if id(each) not in known]
        with torch.inference_mode(False):  # a later call may need them for a backward pass
            made = self._arbiter.to([each.detach() for each in stale], device)
            for original, replica in zip(stale, made, strict=True):
                if _can_compare(original):
                    known[id(original)] = _Replica(
                        replica, replica._version, original.detach().clone()
                    )
        copies = {key: each.tensor for key, each in known.items()}
        copies.update(zip(map(id, stale), made, strict=True))
        tracked = [each for each in originals if each.requires_grad and torch.is_grad_enabled()]
        if tracked:
            linked = _Linked.apply(self._arbiter, [copies[id(each)] for each in tracked], *tracked)
            copies.update(zip(map(id, tracked), linked, strict=True))
        return [copies[id(each)] for each in originals]


def _can_compare(tensor: Tensor) -> bool:
    is_plain = type(tensor) in (Tensor, torch.nn.Parameter) and not tensor.is_quantized
    return is_plain and tensor.is_cpu and tensor.layout == torch.strided


def _is_current(replica: _Replica | None, original: Tensor) -> bool:
    return (
        replica is not None
        and replica.tensor._version == replica.version
        and _can_compare(original)
        and _native._has_same_bits(replica.snapshot, original)
    )


class _Linked(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, arbiter: _native.DeviceArbiter, replicas: list[Tensor], *originals: Tensor
    ) -> tuple[Tensor, ...]:
        context.set_materialize_grads(False)
        context.arbiter, context.homes = arbiter, [each.device for each in originals]
        return tuple(each.detach() for each in replicas)

    @staticmethod
    def backward(context: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        moved: dict[int, Tensor | None] = {}
        for home in set(context.homes):
            own = {i: each for i, each in enumerate(gradients) if context.homes[i] == home}
            moved |= context.arbiter.to(own, home)
        return None, None, *(moved[i] for i in range(len(gradients)))
