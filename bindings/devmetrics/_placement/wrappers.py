"""What a metric reads of a DTensor, and of any other tensor that wraps its values."""

from typing import Any

import torch
from torch.utils import _pytree

from devmetrics._placement.attributes import is_a
from devmetrics._placement.tensors import is_wrapper

_REFUSED = (
    "torch.FakeTensor",
    "torch.FunctionalTensor",
    "torch.MaskedTensor",
    "torch.NestedTensor",
)


def is_dtensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and is_a(value, "torch.DTensor")


def whole(value: Any) -> Any:
    return value.full_tensor() if is_dtensor(value) else value


def own_share(metric: str, inputs: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """This rank's samples of a batch, such that the ranks of the mesh have each sample once."""
    first = next((x for x in _pytree.tree_leaves((inputs, named)) if is_dtensor(x)), None)
    is_one_sequence = len(inputs) == 1 and isinstance(inputs[0], tuple | list)
    share = _unwrapped if first is None else _Share(metric, first).of
    given = tuple(map(share, inputs[0] if is_one_sequence else inputs))
    return (given,) if is_one_sequence else given, {name: share(x) for name, x in named.items()}


def _unwrapped(value: Any) -> Any:
    """A copy that a kernel can read, and whose type cannot spread to the state."""
    if not isinstance(value, torch.Tensor) or not is_wrapper(value) or is_a(value, *_REFUSED):
        return value
    plain = torch.empty(value.shape, dtype=value.dtype, device=value.device)
    plain.copy_(value.detach())
    return plain


class _Share:
    """The batch stays sharded by rows where it is. Ranks that hold the same rows divide them."""

    def __init__(self, metric: str, first: Any) -> None:
        from torch.distributed.tensor import Replicate, Shard  # a DTensor has loaded these

        self._metric, self._mesh = metric, first.device_mesh
        self._layout = [x if x == Shard(0) else Replicate() for x in first.placements]
        self._is_scalar = first.dim() == 0
        self._all = range(1 if self._is_scalar else len(first))
        place = self._mesh.get_coordinate()
        self._held = self._own = self._all if place is not None else range(0)
        for shards in (True, False):
            for axis, index in enumerate(place or ()):
                if self._layout[axis].is_shard() == shards:
                    size = -(-len(self._own) // self._mesh.size(axis))
                    self._own = self._own[index * size : (index + 1) * size]
            self._held = self._own if shards else self._held

    def of(self, value: Any) -> Any:
        if is_dtensor(value):
            if value.dim() > 0 and len(value) == len(self._all):
                local = value.detach().redistribute(self._mesh, self._layout).to_local()
                return self._rows(_arrived(local), self._held)
            value = _arrived(value.detach().full_tensor())
            if self._is_scalar:
                return self._rows(value.reshape(1), self._all)
        if (
            not hasattr(value, "__len__")
            or isinstance(value, str)
            or getattr(value, "ndim", 1) == 0
        ):
            return value
        if len(value) in (len(self._all), len(self._held)):
            return self._rows(value, self._all if len(value) == len(self._all) else self._held)
        if len(value) == 1:  # it is for every sample
            return value
        raise ValueError(
            f"{self._metric}: an argument has {len(value)} rows, but the DTensor has "
            f"{len(self._all)}, of which this rank holds {len(self._held)}; give a row for each "
            "sample of the whole batch, or for each that this rank holds"
        )

    def _rows(self, value: Any, rows: range) -> Any:
        start = self._own.start - rows.start
        return value[start : start + len(self._own)]


def _arrived(tensor: Any) -> Any:
    """This orders the stream after a collective, and does not make the host wait for a device."""
    return tensor.wait() if is_a(tensor, "torch.AsyncCollectiveTensor") else tensor
