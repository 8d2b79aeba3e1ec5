"""Classification, curves and regression beside their peers, on the CPU."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ignite.metrics as ig
import torch
import torchmetrics as tm
from ignite.metrics.regression import R2Score

import devmetrics as dm
from floors import read_once
from harness import Work, best_seconds, print_goal, print_microseconds
from peers import import_torcheval
from workloads import noisy_pair


@dataclass
class Row:
    name: str
    batch: tuple[torch.Tensor, torch.Tensor]
    metrics: tuple[Any, Any, Any, Any]  # ours, ignite's, torchmetrics's, torcheval's
    goal: float = 1  # times ignite
    computes: bool = False

    def work(self, metric: Any, takes_pair: bool) -> Work:
        y_pred, y = self.batch
        update = metric.update
        once: Work = (lambda: update(self.batch)) if takes_pair else (lambda: update(y_pred, y))
        return (lambda: (metric.reset(), once(), metric.compute())) if self.computes else once


def scored(batch: int, classes: int, *rest: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.randn(batch, classes, *rest), torch.randint(classes, (batch, *rest))


def rows() -> list[Row]:
    te, logits, many = import_torcheval(), scored(256, 1000), 4_000_000

    def multiclass(kind: Any, classes: int, **options: Any) -> Any:
        return kind(task="multiclass", num_classes=classes, validate_args=False, **options)

    return [
        Row(
            "Accuracy, 32×10",
            scored(32, 10),
            (dm.Accuracy(), ig.Accuracy(), multiclass(tm.Accuracy, 10), te.MulticlassAccuracy()),
            6,
        ),
        Row(
            "Accuracy, 256×1000",
            logits,
            (dm.Accuracy(), ig.Accuracy(), multiclass(tm.Accuracy, 1000), te.MulticlassAccuracy()),
            4,
        ),
        Row(
            "top-5, 256×1000",
            logits,
            (
                dm.TopKCategoricalAccuracy(),
                ig.TopKCategoricalAccuracy(),
                multiclass(tm.Accuracy, 1000, top_k=5),
                te.MulticlassAccuracy(k=5),
            ),
        ),
        Row(
            "macro Precision, 256×1000",
            logits,
            (
                dm.Precision(average="macro"),
                ig.Precision(average="macro"),
                multiclass(tm.Precision, 1000, average="macro"),
                te.MulticlassPrecision(num_classes=1000, average="macro"),
            ),
            40,
        ),
        Row(
            "ConfusionMatrix, 4×19×512×1024",
            scored(4, 19, 512, 1024),
            (
                dm.ConfusionMatrix(19),
                ig.ConfusionMatrix(19),
                multiclass(tm.ConfusionMatrix, 19),
                None,
            ),
            30,
        ),
        Row(
            "MeanSquaredError, 32",
            noisy_pair((32,)),
            (
                dm.MeanSquaredError(),
                ig.MeanSquaredError(),
                tm.MeanSquaredError(),
                te.MeanSquaredError(),
            ),
        ),
        Row(
            "R2Score, 4 million",
            noisy_pair((many,)),
            (dm.R2Score(), R2Score(), tm.R2Score(), te.R2Score()),
            2,
        ),
        Row(
            "ROC_AUC, 4 million, with compute",
            (torch.rand(many), torch.randint(2, (many,))),
            (
                dm.ROC_AUC(),
                ig.ROC_AUC(),
                tm.AUROC(task="binary", validate_args=False),
                te.BinaryAUROC(),
            ),
            5,
            computes=True,
        ),
    ]


def run(build: Path) -> None:
    libraries = ("devmetrics", "ignite", "torchmetrics", "torcheval")
    results = []
    for row in rows():
        works = {
            name: row.work(metric, name == "ignite")
            for name, metric in zip(libraries, row.metrics, strict=True)
            if metric is not None
        }
        results.append(
            (row, best_seconds({**works, "read floor": read_once(*row.batch)}, rounds=5))
        )
    print_microseconds(
        "Microseconds an update, float32", {row.name: times for row, times in results}
    )
    print()
    for row, times in results:
        print_goal(
            f"{row.name}, ignite / ours", times["ignite"] / times["devmetrics"], least=row.goal
        )
    for row, times in results:
        if row.batch[0].numel() > 1000 and not row.computes:
            print_goal(
                f"{row.name}, ours / read floor",
                times["devmetrics"] / times["read floor"],
                most=1.5,
            )
    margins = [
        times[name] / times["devmetrics"]
        for _, times in results
        for name in libraries[2:]
        if name in times
    ]
    print_goal("The closest other peer / ours", min(margins), least=1)
