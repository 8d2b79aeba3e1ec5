"""Metrics that are written in Python, beside the same ones written for torchmetrics."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
import torchmetrics
from torch import Tensor

import devmetrics
from harness import best_seconds, print_goal, print_microseconds
from workloads import noisy_pair


def hits(y_pred: Tensor, y: Tensor) -> Tensor:
    return (y_pred - y).abs() <= 0.1


class OurWithin(devmetrics.Metric):
    states = {"hits": "sum"}

    def measure(self, y_pred: Tensor, y: Tensor) -> dict[str, Tensor]:
        return {"hits": hits(y_pred, y)}

    def finish(self, state: dict[str, Tensor]) -> Tensor:
        return state["hits"] / state["samples"]


class TheirWithin(torchmetrics.Metric):
    hits: Tensor
    total: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("hits", torch.tensor(0), dist_reduce_fx="sum")
        self.add_state("total", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, y_pred: Tensor, y: Tensor) -> None:
        self.hits += hits(y_pred, y).sum()
        self.total += y.numel()

    def compute(self) -> Tensor:
        return self.hits / self.total


class OurSquares(devmetrics.Metric):
    states = {"squares": "sum"}

    def measure(self, y_pred: Tensor, y: Tensor) -> dict[str, Tensor]:
        return {"squares": (y_pred - y).square()}

    def finish(self, state: dict[str, Tensor]) -> Tensor:
        return state["squares"] / state["samples"]


class TheirSquares(torchmetrics.Metric):
    squares: Tensor
    total: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("squares", torch.tensor(0.0), dist_reduce_fx="sum")
        self.add_state("total", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, y_pred: Tensor, y: Tensor) -> None:
        self.squares += (y_pred - y).square().sum()
        self.total += y.numel()

    def compute(self) -> Tensor:
        return self.squares / self.total


def run(build: Path) -> None:
    pairs: dict[str, tuple[Any, Any]] = {
        "share within a tolerance": (OurWithin, TheirWithin),
        "mean squared error": (OurSquares, TheirSquares),
    }
    results = {}
    for name, (ours, theirs) in pairs.items():
        for samples in (32, 1_000_000):
            batch = noisy_pair((samples,))
            results[f"{name}, {samples:,}"] = best_seconds(
                {
                    "devmetrics": partial(ours().update, *batch),
                    "torchmetrics": partial(theirs().update, *batch),
                },
                rounds=5,
            )
    print_microseconds("Microseconds for an update of a metric that is written in Python", results)
    print()
    for name, times in results.items():
        print_goal(
            f"{name}, torchmetrics / ours", times["torchmetrics"] / times["devmetrics"], least=1
        )
