"""DeviceArbiter.repair: the policy's table, for any torch op whose tensors are on two devices."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree

from devmetrics import _native
from devmetrics._placement import ops
from devmetrics._placement.repairs import Repairs

# A second try would add to the gradients twice.
_NEVER_RETRIED = (Tensor.backward, torch.autograd.backward, torch.autograd.grad)
# Their integers are the lengths of packed sequences, which belong on the host.
_RECURRENT = ("lstm", "gru", "rnn_tanh", "rnn_relu")


@contextlib.contextmanager
def repair(self: _native.DeviceArbiter) -> Iterator[Repairs]:
    """A scope in which an operation on tensors of two devices does not fail, if the policy allows
    moving them to one. It yields the record of those moves, which prints as a table."""
    repairs = Repairs()
    with _Repairing(self, repairs):
        yield repairs


class _Repairing(torch.overrides.TorchFunctionMode):
    """It works above autograd, so that gradients flow back through its copies. Each op is first
    tried as it is: only torch knows all the mixtures that it allows."""

    def __init__(self, arbiter: _native.DeviceArbiter, repairs: Repairs) -> None:
        super().__init__()
        self._arbiter, self._repairs = arbiter, repairs

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if ops.name_of(func).startswith("_foreach_") and _has_two_devices(
            _tensors_in(args, kwargs)
        ):
            return self._one_by_one(func, args, kwargs)
        return self._call(func, args, kwargs)

    def _one_by_one(self, func: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
        """An op on lists may have written to some of them by the time that it fails."""
        results = [
            self._call(
                func, [x[i : i + 1] if isinstance(x, list | tuple) else x for x in args], kwargs
            )
            for i in range(len(args[0]))
        ]
        return args[0] if ops.name_of(func).endswith("_") else [each[0] for each in results]

    def _call(self, func: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
        try:
            return func(*args, **kwargs)
        except RuntimeError as error:
            tensors = _tensors_in(args, kwargs)
            is_final = isinstance(error, torch.OutOfMemoryError) or func in _NEVER_RETRIED
            if is_final or not _has_two_devices(tensors):
                raise
        if ops.name_of(func) in _RECURRENT:
            tensors = [each for each in tensors if each.is_floating_point()]
        large = [each for each in tensors if each.dim() > 0 or not each.is_cpu]
        if len(large) < len(tensors) and _has_two_devices(large):
            with contextlib.suppress(RuntimeError):  # few ops refuse a scalar on the host
                return self._repaired(func, args, kwargs, large)
        return self._repaired(func, args, kwargs, tensors)

    def _repaired(
        self, func: Callable[..., Any], args: Any, kwargs: dict[str, Any], tensors: list[Tensor]
    ) -> Any:
        outputs = _tensors_in(ops.outputs_among(func, args, kwargs))
        device = outputs[0].device if outputs else self._decide(func, tensors)
        originals = [each for each in tensors if each.device != device]
        moved = self._arbiter.to(originals, device)
        swaps = dict(zip(map(id, originals), moved, strict=True))
        versions = [_version_of(each) for each in moved]
        placed, named = _pytree.tree_map_only(Tensor, lambda x: swaps.get(id(x), x), (args, kwargs))
        result = func(*placed, **named)
        written = set(map(id, ops.running_statistics(func, args, kwargs) + outputs))
        for original, copy, version in zip(originals, moved, versions, strict=True):
            if id(original) in written or _version_of(copy) != version:
                home = self._arbiter.to(copy.detach(), original.device)
                original.data.resize_(home.shape).copy_(home)
        self._repairs._add(ops.name_of(func), originals, device, to_output=bool(outputs))
        return result

    def _decide(self, func: Callable[..., Any], tensors: list[Tensor]) -> torch.device:
        """Parameters are the op's owned tensors, and so are later arguments on their device."""
        home = next((x.device for x in tensors if isinstance(x, torch.nn.Parameter)), None)
        inputs = [
            each.device
            for index, each in enumerate(tensors)
            if not isinstance(each, torch.nn.Parameter) and (index == 0 or each.device != home)
        ]
        others = [each.device for each in tensors if each.device != home]
        decision = self._arbiter.explain(home or "cpu", *(inputs or others))
        if decision.refused:
            raise RuntimeError(
                f"repair: the tensors of {ops.name_of(func)} are not on the same device, and the "
                f"policy refuses to move them; {decision.reason}"
            )
        return decision.device


def _tensors_in(*nests: Any) -> list[Tensor]:
    return list({id(x): x for x in _pytree.tree_leaves(nests) if isinstance(x, Tensor)}.values())


def _has_two_devices(tensors: list[Tensor]) -> bool:
    return len({each.device for each in tensors}) > 1


def _version_of(tensor: Tensor) -> int:
    return 0 if tensor.is_inference() else tensor._version
