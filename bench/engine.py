"""A whole ignite evaluation, before and after the change of import."""

from pathlib import Path
from typing import Any

import ignite.metrics
import torch
from ignite.engine import Engine

import devmetrics.ignite
from harness import Work, best_seconds, milliseconds, print_goal, print_table

BATCHES = 196  # ImageNet's validation set


def evaluation(library: Any, batches: list[tuple[torch.Tensor, torch.Tensor]]) -> Work:
    engine = Engine(lambda engine, batch: batch)
    for metric in (
        library.Accuracy(),
        library.Precision(average=True),
        library.Recall(average=True),
        library.ConfusionMatrix(1000),
    ):
        metric.attach(engine, type(metric).__name__)
    return lambda: engine.run(batches)


def run(build: Path) -> None:
    batches = [(torch.randn(256, 1000), torch.randint(1000, (256,))) for _ in range(BATCHES)]
    times = best_seconds(
        {
            "devmetrics.ignite": evaluation(devmetrics.ignite, batches),
            "ignite.metrics": evaluation(ignite.metrics, batches),
        }
    )
    print_table(f"Milliseconds for {BATCHES} batches of 256×1000", [milliseconds(times)])
    print_goal("\nignite / ours", times["ignite.metrics"] / times["devmetrics.ignite"], least=10)
