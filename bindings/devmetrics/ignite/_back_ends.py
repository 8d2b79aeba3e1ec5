"""Ranks that ignite joins without torch.distributed, as it does for XLA."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import ignite.distributed
import torch


@contextlib.contextmanager
def over_other_back_ends(cores: list[Any]) -> Iterator[None]:
    """Inside it, each metric holds the data of all such ranks."""
    if ignite.distributed.get_world_size() == 1 or torch.distributed.is_initialized():
        yield
        return
    own = [core.state_dict() for core in cores]
    everyones = _gathered(own, cores[0].arbiter)
    try:
        for core, states in zip(cores, zip(*everyones, strict=True), strict=True):
            parts = [core.clone().load_state_dict(state) for state in states]
            core.reset()
            for part in parts:
                core.merge(part)
        yield
    finally:
        for core, state in zip(cores, own, strict=True):
            core.load_state_dict(state)


def _gathered(states: list[Any], arbiter: Any) -> list[Any]:
    def from_each_rank(values: torch.Tensor) -> torch.Tensor:
        placed = arbiter.to(values[None], ignite.distributed.device(), torch.int32)
        return arbiter.to(ignite.distributed.all_gather(placed), "cpu")  # type: ignore[no-any-return]

    torch.save(states, file := io.BytesIO())
    own = torch.frombuffer(bytearray(file.getvalue()), dtype=torch.uint8)
    sizes = from_each_rank(torch.tensor(len(own))).tolist()
    # A power of two, so that few sizes need a graph of their own.
    padded = torch.nn.functional.pad(own, (0, 2 ** max(sizes).bit_length() - len(own)))
    return [
        torch.load(io.BytesIO(row[:size].byte().numpy().tobytes()), weights_only=True)
        for row, size in zip(from_each_rank(padded), sizes, strict=True)
    ]
