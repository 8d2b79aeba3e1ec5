"""Process groups, and sharing a data set between their ranks."""

from collections.abc import Iterator, Sized
from typing import Any

import torch.distributed as dist
from torch.utils.data import Sampler


def _group_or_default(group: Any) -> Any:
    if group is None:
        return dist.group.WORLD if dist.is_available() else None
    if not isinstance(group, dist.ProcessGroup):
        raise TypeError(
            f"group must be a process group that this rank belongs to, but is {group!r}"
        )
    return group


def group_name(group: Any) -> str | None:
    group = _group_or_default(group)
    return None if group is None else str(group.group_name)


class EvaluationSampler(Sampler[int]):
    """This rank's share of a data set's indices, in order, with none repeated and none dropped.

    Ranks may differ by one sample, so run the model itself rather than its DistributedDataParallel
    wrapper, whose forward pass may wait for the other ranks.
    """

    def __init__(self, dataset: Sized, group: Any = None) -> None:
        group = _group_or_default(group)
        rank, ranks = (0, 1) if group is None else (group.rank(), group.size())
        self._indices = range(rank, len(dataset), ranks)

    def __iter__(self) -> Iterator[int]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)
