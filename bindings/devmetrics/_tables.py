"""counts() and table(), for values by group and for estimates."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from devmetrics import _estimates, _native
from devmetrics._custom import overrides
from devmetrics._nesting import WrappedGroup


def _slicers(self: Any) -> list[Any]:
    members = self.metrics.values() if isinstance(self, WrappedGroup) else [self]
    return list(members) if all(isinstance(x, _native.SubgroupMetric) for x in members) else []


def counts(self: Any, *, sync: bool = True, group: Any = None) -> dict[Any, int]:
    """How many samples count in each group; or elements, if the metric counts those.

    For several metrics it is the first one's count. It covers the ranks as compute() does.
    """
    if not (slicers := _slicers(self)):
        raise TypeError("counts: these metrics have no groups; wrap them in a SubgroupMetric")
    found: dict[Any, int] = slicers[0]._counts(slicers[0]._reduced(sync, group))
    return found


def table(self: Any, *, sync: bool = True, group: Any = None) -> list[dict[str, Any]]:
    """The value with one row for each figure, as pandas.DataFrame takes it.

    A row has, where they apply, the keys group, count, metric, value, low, high and p_value.
    """
    value = overrides.computed(self, sync, group)
    if not _slicers(self):
        return list(_rows(value, ""))
    sizes = counts(self, sync=sync, group=group)
    return [
        {"group": label, "count": sizes.get(label, 0), **row}
        for label, each in value.items()
        for row in _rows(each, "")
    ]


def _rows(value: Any, name: str) -> Iterator[dict[str, Any]]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _rows(each, f"{name}/{key}" if name else str(key))
        return
    parts = value._asdict() if _estimates.is_estimate(value) else {"value": value}
    tensors = {
        key: torch.as_tensor(x, dtype=torch.float64, device="cpu") for key, x in parts.items()
    }
    for index in itertools.product(*map(range, tensors["value"].shape)):
        figure = f"{name}{list(index)}" if index else name
        row = {key: each[index].item() for key, each in tensors.items()}
        yield {"metric": figure, **row} if figure else row


def add_table_methods() -> None:
    kinds: list[Any] = [_native.SubgroupMetric, WrappedGroup, _native.Interval, _native.Difference]
    for kind in kinds:
        kind.table = table
    for kind in kinds[:2]:
        kind.counts = counts
