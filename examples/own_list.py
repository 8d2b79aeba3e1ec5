"""A metric that keeps a list: the median and the 95th percentile of the absolute errors."""

from torch import Tensor

import devmetrics


class ErrorPercentiles(devmetrics.Metric):
    states = {"errors": "list"}

    def measure(self, y_pred: Tensor, y: Tensor) -> dict[str, Tensor]:
        return {"errors": (y_pred.double() - y).abs()}

    def finish(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        return {"p50": state["errors"].quantile(0.5), "p95": state["errors"].quantile(0.95)}
