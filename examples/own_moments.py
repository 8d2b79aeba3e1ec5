"""A metric with moments: Lin's concordance correlation of predictions and targets."""

import torch

import devmetrics


class Concordance(devmetrics.Metric):
    states = {"pair": "moments"}

    def measure(self, y_pred: torch.Tensor, y: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"pair": torch.stack([y_pred, y], dim=1)}

    def finish(self, state: dict[str, devmetrics.Moments]) -> torch.Tensor:
        mean, variance, covariance = state["pair"]
        return 2 * covariance[0, 1] / (variance.sum() + (mean[0] - mean[1]) ** 2)
