"""What weights and a mask add to an update."""

from functools import partial
from pathlib import Path

import torch

import devmetrics as dm
from catalogue import scored
from harness import best_seconds, print_goal, print_microseconds
from workloads import noisy_pair


def run(build: Path) -> None:
    rows = {
        "Accuracy, 4096×1000": (dm.Accuracy, scored(4096, 1000)),
        "F1Score, 4096×1000": (dm.F1Score, scored(4096, 1000)),
        "Perplexity, 4096×1000": (dm.Perplexity, scored(4096, 1000)),
        "MeanSquaredError, 1 million": (dm.MeanSquaredError, noisy_pair((1_000_000,))),
        "SSIM, 8×3×512×512": (dm.SSIM, noisy_pair((8, 3, 512, 512))),
    }
    results = {}
    for name, (kind, batch) in rows.items():
        weights = torch.rand(len(batch[1]))
        results[name] = best_seconds(
            {
                "plain": partial(kind().update, *batch),
                "mask": partial(kind().update, *batch, mask=weights > 0.1),
                "weights": partial(kind().update, *batch, weights=weights),
            },
            rounds=5,
        )
    print_microseconds("Microseconds an update, with a mask or a weight for each sample", results)
    print()
    times = results["Accuracy, 4096×1000"]
    print_goal("Accuracy, 4096×1000, weights / plain", times["weights"] / times["plain"], most=1.5)
