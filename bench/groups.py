"""Groups of metrics beside their own members and beside torchmetrics' MetricCollection."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torchmetrics as tm
from torchmetrics import classification
from torchmetrics.image import PeakSignalNoiseRatio, StructuralSimilarityIndexMeasure

import devmetrics as dm
from catalogue import scored
from floors import read_once
from harness import Work, best_seconds, print_goal, print_microseconds
from workloads import noisy_pair


@dataclass
class Row:
    name: str
    batch: tuple[torch.Tensor, torch.Tensor]
    members: list[tuple[dm.Metric, Any]]  # ours, and torchmetrics' match

    def times(self) -> dict[str, float]:
        ours = {type(metric).__name__: metric for metric, _ in self.members}
        theirs = tm.MetricCollection(dict(zip(ours, (m for _, m in self.members), strict=True)))
        theirs.update(*self.batch)  # it finds what it can share in the first batch
        alone: dict[str, Work] = {
            name: partial(metric.clone().update, *self.batch) for name, metric in ours.items()
        }
        together: dict[str, Work] = {
            "group": partial(dm.MetricGroup(ours).update, *self.batch),
            "MetricCollection": partial(theirs.update, *self.batch),
            "read floor": read_once(*self.batch),
        }
        times = best_seconds(together | alone, rounds=5)
        each = [times.pop(name) for name in alone]
        return times | {"slowest member": max(each), "sum of the members": sum(each)}


def multiclass(name: str, classes: int) -> Any:
    return getattr(classification, f"Multiclass{name}")(classes, validate_args=False)


def rows() -> list[Row]:
    of_labels = ["Accuracy", "Precision", "Recall", "F1Score", "MatthewsCorrCoef", "Specificity"]
    return [
        Row(
            "accuracy, precision, recall, F1, MCC, specificity; 256×1000",
            scored(256, 1000),
            [(getattr(dm, name)(), multiclass(name, 1000)) for name in of_labels],
        ),
        Row(
            "accuracy, mIoU, Dice, confusion; 4×19×512×1024",
            scored(4, 19, 512, 1024),
            [
                (dm.Accuracy(), multiclass("Accuracy", 19)),
                (dm.mIoU(), multiclass("JaccardIndex", 19)),
                (dm.DiceCoefficient(), multiclass("F1Score", 19)),
                (dm.ConfusionMatrix(), multiclass("ConfusionMatrix", 19)),
            ],
        ),
        Row(
            "MSE, RMSE, MAE, R², Pearson; 4 million",
            noisy_pair((4_000_000,)),
            [
                (dm.MeanSquaredError(), tm.MeanSquaredError()),
                (dm.RootMeanSquaredError(), tm.MeanSquaredError(squared=False)),
                (dm.MeanAbsoluteError(), tm.MeanAbsoluteError()),
                (dm.R2Score(), tm.R2Score()),
                (dm.PearsonCorrelation(), tm.PearsonCorrCoef()),
            ],
        ),
        Row(
            "SSIM, PSNR, MSE, MAE; 1080p",
            noisy_pair((1, 3, 1080, 1920)),
            [
                (dm.SSIM(), StructuralSimilarityIndexMeasure(data_range=1.0)),
                (dm.PSNR(), PeakSignalNoiseRatio(data_range=1.0)),
                (dm.MeanSquaredError(), tm.MeanSquaredError()),
                (dm.MeanAbsoluteError(), tm.MeanAbsoluteError()),
            ],
        ),
        Row(
            "two confusion matrices; 256×1000",
            scored(256, 1000),
            [
                (dm.ConfusionMatrix(), multiclass("ConfusionMatrix", 1000)),
                (dm.CohenKappa(weights="linear"), multiclass("CohenKappa", 1000)),
            ],
        ),
    ]


def run(build: Path) -> None:
    results = {row.name: row.times() for row in rows()}
    print_microseconds("Microseconds for an update of a group, float32", results, "members")
    print()
    for name, times in results.items():
        ratio = times["group"] / times["slowest member"]
        print_goal(f"{name}, group / slowest member", ratio, most=1.5)
    margins = [times["MetricCollection"] / times["group"] for times in results.values()]
    print_goal("The closest MetricCollection / ours", min(margins), least=1)
