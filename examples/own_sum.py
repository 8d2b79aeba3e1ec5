"""A metric with a sum: the share of predictions that are within a tolerance of their target."""

from typing import Any

from torch import Tensor

import devmetrics


class Within(devmetrics.Metric):
    states = {"hits": "sum"}

    def __init__(self, tolerance: float = 0.1, **placement: Any) -> None:
        super().__init__(tolerance=tolerance, **placement)

    def measure(self, y_pred: Tensor, y: Tensor) -> dict[str, Tensor]:
        return {"hits": (y_pred - y).abs() <= self.options["tolerance"]}

    def finish(self, state: dict[str, Tensor]) -> Tensor:
        return state["hits"] / state["samples"]
