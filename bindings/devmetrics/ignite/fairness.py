"""Mirrors ignite.metrics.fairness."""

import math
from collections.abc import Sequence
from typing import Any

from ignite.exceptions import NotComputableError
from ignite.metrics.fairness import SubgroupDifference, SubgroupMetric

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity
from devmetrics.ignite._classes import Classification

__all__ = [
    "DemographicParityDifference",
    "SelectionRate",
    "SubgroupAccuracyDifference",
    "SubgroupDifference",
    "SubgroupMetric",
]


class SelectionRate(Classification):
    def _result(self, value: Any) -> Any:
        return value.float()


class _Disparity(Adapter):
    required_output_keys = ("y_pred", "y", "group_labels")
    _undefined = math.nan

    def __init__(
        self,
        groups: Sequence[int],
        is_multilabel: bool = False,
        output_transform: Transform = identity,
        device: Device = "cpu",
    ) -> None:
        self._options = {"groups": groups, "is_multilabel": is_multilabel}
        super().__init__(output_transform, device)

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        y_pred, y, groups = output
        if groups.is_floating_point():  # a fraction is in no group
            groups = groups.long().masked_fill(groups != groups.floor(), -(2**63))
        return y_pred, y, groups

    def _result(self, value: Any) -> Any:
        if math.isnan(value):
            raise NotComputableError(f"{type(self).__name__} needs samples of at least two groups")
        return value


class SubgroupAccuracyDifference(_Disparity):
    pass


class DemographicParityDifference(_Disparity):
    pass
