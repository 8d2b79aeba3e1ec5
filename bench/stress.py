"""Ten times the usual size, and the largest sizes. It needs 12 GB: make bench ONLY=stress."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

import devmetrics as dm
from detection import generated_images
from harness import print_table
from language import texts

Make = Callable[[int], tuple[Any, ...]]


def kilobytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def measure(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, the seconds, and the peak megabytes added."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = kilobytes("VmRSS"), time.perf_counter()
    result = work()
    return result, time.perf_counter() - start, (kilobytes("VmHWM") - before) / 1e3


def numbers(*shape: int) -> Make:
    return lambda scale: tuple(torch.rand(2, scale * shape[0], *shape[1:]))


def scored(rows: int, classes: int, labels: int = 0) -> Make:
    return lambda scale: (
        torch.rand(scale * rows, classes),
        torch.randint(labels or classes, (scale * rows,)),
    )


FAMILIES: list[tuple[Any, str, Make]] = [
    (dm.SSIM, "8×3×512×512", numbers(8, 3, 512, 512)),
    (dm.Precision, "10,000×1000", scored(10_000, 1000)),
    (dm.ROC_AUC, "4 million", scored(4_000_000, 1, 2)),
    (dm.MeanSquaredError, "16 million", numbers(16_000_000)),
    (dm.R2Score, "16 million", numbers(16_000_000)),
    (dm.KendallRankCorrelation, "1 million", numbers(1_000_000)),
    (dm.Average, "4 million", numbers(4_000_000)),
    (dm.Perplexity, "512×50257", scored(512, 50257)),
    (dm.FID, "5,000×512", numbers(5000, 512)),
    (dm.NDCG, "256×10,000", lambda scale: tuple(2 * torch.rand(2, 256 * scale, 10_000))),
    (dm.SilhouetteScore, "4,000×32", scored(4000, 32, 10)),
    (
        dm.DemographicParityDifference,
        "1 million",
        lambda scale: tuple(torch.randint(2, (3, 1_000_000 * scale))),
    ),
    (dm.Bleu, "10,000×25", lambda scale: tuple(torch.randint(50, (2, 10_000 * scale, 25)))),
    (dm.SacreBLEU, "10,000×25", lambda scale: texts(10_000 * scale, 25)),
    (dm.ChrF, "10,000×25", lambda scale: texts(10_000 * scale, 25)),
    (
        partial(dm.Rouge, convention="rouge_score"),
        "10,000×25",
        lambda scale: texts(10_000 * scale, 25),
    ),
    (dm.CharacterErrorRate, "10,000×25", lambda scale: texts(10_000 * scale, 25)),
    (
        partial(dm.CharacterErrorRate, details=True),
        "one pair of 3,000 words, whose work is quadratic",
        lambda scale: texts(1, 3000 * scale),
    ),
    (
        dm.RetrievalMAP,
        "2,000×1,000",
        lambda scale: (torch.rand(2000 * scale, 1000), torch.rand(2000 * scale, 1000) < 0.01),
    ),
    (dm.SI_SDR, "32×64,000", numbers(32, 64_000)),
    (
        dm.AdjustedRandScore,
        "1 million",
        lambda scale: tuple(torch.randint(100, (2, 1_000_000 * scale))),
    ),
    (
        partial(dm.CommonObjectDetectionMetrics, box_format="xywh"),
        "5,000 images",
        lambda scale: tuple(generated_images(5000 * scale, 50, "bbox")),
    ),
]


def score(kind: Any, batch: tuple[Any, ...]) -> tuple[Any, float, float]:
    return measure(lambda: kind().update(*batch).compute())


def scaling() -> None:
    rows: list[dict[str, str | float]] = []
    for kind, size, make in FAMILIES:
        batch = make(1)
        usual = min(score(kind, batch)[1] for _ in range(3))
        _, seconds, megabytes = score(kind, make(10))
        rows.append(
            {
                "metric": type(kind()).__name__,
                "usual size": size,
                "ms": 1e3 * usual,
                "time ×": seconds / usual,
                "MB added at 10×": megabytes,
            }
        )
    print_table("update() and compute() at the usual size, and at ten times as many samples", rows)


def extremes() -> None:
    rows: list[dict[str, str | float]] = []

    def check(name: str, work: Callable[[], float], expected: float, tolerance: float) -> None:
        value, seconds, megabytes = measure(work)
        if not math.isclose(value, expected, rel_tol=tolerance):
            raise SystemExit(f"{name} gave {value}, not {expected}")
        rows.append({"work": name, "seconds": seconds, "MB added": megabytes})

    size = 2**31 + 1000
    ones, zeros = (
        torch.zeros(size, dtype=torch.uint8),
        torch.zeros(1, dtype=torch.uint8).expand(size),
    )
    ones[-500:] = 1
    check(
        "MeanError, 2³¹ + 1000 elements",
        lambda: dm.MeanError().update(zeros, ones).compute(),
        500 / size,
        1e-12,
    )
    check(
        "Accuracy, the same",
        lambda: 1 - dm.Accuracy().update(zeros, ones).compute(),
        500 / size,
        1e-8,
    )
    check(
        "PSNR, the same",
        lambda: dm.PSNR().update(zeros[None], ones[None]).compute(),
        10 * math.log10(255**2 * size / 500),
        1e-12,
    )

    flat = (2 * 0.25 * 0.5 + 1e-4) / (0.25**2 + 0.5**2 + 1e-4)  # the SSIM of two constants
    for name, shape in {
        "an 8K image": (1, 3, 4320, 7680),
        "a 512³ volume": (1, 1, 512, 512, 512),
    }.items():
        pair = torch.full(shape, 0.25), torch.full(shape, 0.5)
        metric = dm.SSIM(ndims=len(shape) - 2)
        check(f"SSIM, {name}", lambda m=metric, p=pair: m.update(p).compute(), flat, 1e-6)  # type: ignore[misc]

    def many_updates() -> Any:
        metric = dm.MeanSquaredError()
        for _ in range(1_000_000):
            metric.update(tiny)
        return metric.compute()

    tiny = tuple(torch.rand(2, 32))
    check(
        "a million tiny updates", many_updates, dm.MeanSquaredError().update(tiny).compute(), 1e-9
    )
    scores = torch.rand(100_000_000)
    labels = torch.rand(len(scores)) < scores
    check(
        "ROC_AUC, 100 million scores",
        lambda: dm.ROC_AUC().update(scores, labels).compute(),
        5 / 6,
        1e-3,
    )
    print_table("The largest sizes; each value was checked", rows)


def run(build: Path) -> None:
    scaling()
    extremes()
