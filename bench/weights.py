"""What weights, a mask, slices and an interval add to an update."""

from functools import partial
from pathlib import Path

import torch
import torchmetrics

import devmetrics as dm
from catalogue import scored
from harness import best_seconds, print_goal, print_microseconds
from workloads import noisy_pair

SLICES = 100


def _beside_plain() -> None:
    rows = {
        "Accuracy, 4096×1000": (dm.Accuracy, scored(4096, 1000)),
        "F1Score, 4096×1000": (dm.F1Score, scored(4096, 1000)),
        "Perplexity, 4096×1000": (dm.Perplexity, scored(4096, 1000)),
        "MeanSquaredError, 1 million": (dm.MeanSquaredError, noisy_pair((1_000_000,))),
        "MeanSquaredError, 8×3×512×512": (dm.MeanSquaredError, noisy_pair((8, 3, 512, 512))),
        "R2Score, 1 million": (dm.R2Score, noisy_pair((1_000_000,))),
        "SSIM, 8×3×512×512": (dm.SSIM, noisy_pair((8, 3, 512, 512))),
    }
    results = {}
    for name, (kind, batch) in rows.items():
        weights, groups = torch.rand(len(batch[1])), torch.randint(SLICES, (len(batch[1]),))
        results[name] = best_seconds(
            {
                "plain": partial(kind().update, *batch),
                "mask": partial(kind().update, *batch, mask=weights > 0.1),
                "weights": partial(kind().update, *batch, weights=weights),
                "100 slices": partial(
                    dm.SubgroupMetric(kind(), range(SLICES)).update, *batch, groups
                ),
                "interval": partial(dm.Interval(kind()).update, *batch),
            },
            rounds=5,
        )
    print_microseconds(
        "Microseconds an update, with a mask, weight or slice for each sample", results
    )
    print()
    times = results["Accuracy, 4096×1000"]
    for what in ("weights", "100 slices", "interval"):
        print_goal(f"Accuracy, 4096×1000, {what} / plain", times[what] / times["plain"], most=1.5)


def _beside_bincount() -> None:
    hits, totals = torch.zeros(2, SLICES, dtype=torch.int64)

    def by_bincount(y_pred: torch.Tensor, y: torch.Tensor, groups: torch.Tensor) -> None:
        counts = torch.bincount(2 * groups + (y_pred == y), minlength=2 * SLICES).view(-1, 2)
        hits.add_(counts[:, 1])
        totals.add_(counts.sum(1))

    results = {}
    for samples in (4096, 1_000_000):
        batch = *torch.randint(1000, (2, samples)), torch.randint(SLICES, (samples,))
        metric = dm.SubgroupMetric(dm.Accuracy(num_classes=1000), range(SLICES))
        results[f"{samples:,} labels"] = best_seconds(
            {
                "devmetrics": partial(metric.update, *batch),
                "torch.bincount": partial(by_bincount, *batch),
            },
            rounds=5,
        )
    print_microseconds("Microseconds for the accuracy of predicted labels in 100 slices", results)
    print()
    for name, times in results.items():
        print_goal(
            f"{name}, bincount / ours", times["torch.bincount"] / times["devmetrics"], least=1
        )


def _beside_bootstrap() -> None:
    batch = scored(4096, 1000)
    ours = dm.Interval(dm.Accuracy())
    theirs = torchmetrics.wrappers.BootStrapper(
        torchmetrics.Accuracy("multiclass", num_classes=1000, validate_args=False),
        num_bootstraps=100,
        quantile=torch.tensor([0.025, 0.975]),
        compute_with_cache=False,
    )
    both = {"Interval": ours, "BootStrapper, 100 resamples": theirs}
    results = {
        "update": best_seconds({name: partial(x.update, *batch) for name, x in both.items()}),
        "compute": best_seconds({name: x.compute for name, x in both.items()}),
    }
    print_microseconds("Microseconds for an interval of Accuracy, 4096×1000", results)


def run(build: Path) -> None:
    _beside_plain()
    _beside_bincount()
    _beside_bootstrap()
