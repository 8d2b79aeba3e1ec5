"""Inputs one step aside from the usual ones, each against its floor or its fastest peer."""

import importlib
import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars
import torch
import torchmetrics

import devmetrics as dm
from catalogue import scored
from floors import SSIM_MULTIPLY_ADDS, fma_peak, read_once
from harness import Work, best_seconds, print_goal, race
from peers import optional_peer
from workloads import noisy_pair, with_backward

MANY, HD = 4_000_000, (1, 3, 1080, 1920)
_VOLUME_MULTIPLY_ADDS = 132
Goal = tuple[str, Work, Work, float]  # its name, our work, what that is held to, and the most


def group_of(*names: str) -> dm.MetricGroup:
    return dm.MetricGroup({name: getattr(dm, name)() for name in names})


def whole(metric: Any, *batch: Any) -> Work:
    return lambda: metric.reset().update(*batch).compute()


def reading_goals() -> Iterator[Goal]:
    def goal(name: str, metric: Any, batch: Any, most: float) -> Goal:
        return (
            f"{name}, over the read floor",
            partial(metric.update, *batch),
            read_once(*batch),
            most,
        )

    logits, maps = scored(256, 1000), scored(4, 19, 512, 1024)
    shares, pixels = (
        (logits[0].softmax(1), logits[1]),
        torch.randint(256, (2, *HD), dtype=torch.uint8),
    )
    of_labels = group_of(
        "Accuracy", "Precision", "Recall", "F1Score", "MatthewsCorrCoef", "Specificity"
    )
    yield goal("six class metrics, 256×1000", of_labels, logits, 1.5)
    of_maps = group_of("Accuracy", "mIoU", "DiceCoefficient", "ConfusionMatrix")
    yield goal("four class metrics, 4×19×512×1024", of_maps, maps, 1.3)
    errors = "MeanSquaredError", "RootMeanSquaredError", "MeanAbsoluteError"
    of_numbers = group_of(*errors, "R2Score", "PearsonCorrelation")
    yield goal("five regression metrics, 4 million", of_numbers, noisy_pair((MANY,)), 2)
    labels = torch.rand(256, 1000), torch.randint(2, (256, 1000))
    yield goal("multilabel F1, 256×1000", dm.F1Score(is_multilabel=True, threshold=0.5), labels, 2)
    queries = torch.randn(256, 10_000), (torch.rand(256, 10_000) < 0.01).float()
    yield goal("NDCG, 256×10,000", dm.NDCG(ties="first"), queries, 3)
    yield goal("calibration, 256×1000", dm.CalibrationError(), shares, 2)
    binary = torch.rand(MANY), torch.randint(2, (MANY,))
    yield goal("binned AUC, 4 million", dm.ROC_AUC(bins=200), binary, 3)
    yield goal("binned AUC, 256×1000", dm.ROC_AUC(bins=200), shares, 15)
    yield goal("Average, 4 million", dm.Average(), binary[:1], 1.5)
    yield goal("cosine similarity, 4096×768", dm.CosineSimilarity(), noisy_pair((4096, 768)), 1.5)
    yield goal("mIoU of a crop", dm.mIoU(), [each[..., 16:-16, 16:-16] for each in maps], 1.5)
    yield goal("mIoU of bfloat16", dm.mIoU(), (maps[0].bfloat16(), maps[1]), 1.5)
    last = maps[0].contiguous(memory_format=torch.channels_last)
    yield goal("mIoU of channels last", dm.mIoU(), (last, maps[1]), 1.5)
    yield goal("PSNR of uint8, 1080p", dm.PSNR(), pixels.unbind(), 1.5)
    sort = partial(np.sort, binary[0].numpy())
    yield "exact AUC, 4 million, over NumPy's sort", whole(dm.ROC_AUC(), *binary), sort, 2.5


def image_goals() -> Iterator[Goal]:
    pair = noisy_pair(HD)
    update = partial(dm.SSIM().update, *pair)
    group = group_of("SSIM", "PSNR", "MeanSquaredError", "MeanAbsoluteError")
    yield "SSIM, PSNR, MSE and MAE, over SSIM", partial(group.update, *pair), update, 1.4
    yield (
        "SSIM forward and backward, over SSIM",
        with_backward(dm.functional.ssim, *pair),
        update,
        3,
    )
    yield "MS-SSIM, over SSIM", partial(dm.MS_SSIM().update, *pair), update, 1.6
    both_ways = with_backward(dm.functional.ms_ssim, *pair)
    yield "MS-SSIM forward and backward, over SSIM", both_ways, update, 5


def small_goals() -> Iterator[Goal]:
    batch = scored(32, 10)
    update = partial(dm.Accuracy().update, *batch)
    scalar = partial(dm.Average().update, torch.rand(()))
    yield "Average of a scalar, over a 32×10 Accuracy", scalar, update, 1
    call = partial(importlib.import_module("devmetrics.lightning").Accuracy(), *batch)
    yield "calling a Lightning metric, over the same", call, update, 8


def against_the_fma_floor(build: Path) -> None:
    peak, count = fma_peak(build)
    pair, volume = noisy_pair(HD), noisy_pair((1, 1, 128, 192, 192))
    masked = partial(dm.SSIM().update, *pair, mask=torch.rand(1, 1, *HD[2:]) < 0.8)
    for name, work, multiply_adds, most in [
        (
            "SSIM, 1080p",
            partial(dm.SSIM().update, *pair),
            SSIM_MULTIPLY_ADDS * pair[0].numel(),
            1.6,
        ),
        ("SSIM with a mask", masked, SSIM_MULTIPLY_ADDS * pair[0].numel(), 2),
        (
            "SSIM of a volume",
            partial(dm.SSIM(ndims=3).update, *volume),
            _VOLUME_MULTIPLY_ADDS * volume[0].numel(),
            2.5,
        ),
    ]:
        times = best_seconds({"ours": work, "peak": peak})
        floor = times["peak"] * multiply_adds / count
        print_goal(f"{name}, over the FMA floor", times["ours"] / floor, most=most)


def peers() -> dict[str, Callable[[], dict[str, Work]]]:
    x, y = noisy_pair((1_000_000,))
    frame = polars.DataFrame({"x": x.numpy(), "y": y.numpy()})
    shares = torch.randn(256, 1000).softmax(1), torch.randint(1000, (256,))
    calibration = torchmetrics.CalibrationError("multiclass", num_classes=1000, validate_args=False)
    rows: dict[str, dict[str, Work]] = {
        "MedianAbsoluteError, 1 million": {
            "devmetrics": whole(dm.MedianAbsoluteError(), x, y),
            "NumPy": lambda: np.median(np.abs(y.numpy() - x.numpy())),
        },
        "Spearman, 1 million": {
            "devmetrics": whole(dm.SpearmanRankCorrelation(), x, y),
            "polars": lambda: frame.select(polars.corr("x", "y", method="spearman")),
        },
        "CalibrationError, 256×1000": {
            "devmetrics": whole(dm.CalibrationError(), *shares),
            "torchmetrics": lambda: (
                calibration.reset(),
                calibration.update(*shares),
                calibration.compute(),
            ),
        },
    }
    if opencv := optional_peer("cv2"):
        pixels = torch.randint(256, (2, *HD), dtype=torch.uint8)
        rows["PSNR of uint8, 1080p"] = {
            "devmetrics": partial(dm.PSNR().update, *pixels),
            "OpenCV": partial(opencv.PSNR, *pixels.view(2, -1, HD[-1]).numpy()),
        }
    if hotcoco := optional_peer("hotcoco"):
        maps = torch.randint(19, (2, 4, 512, 1024), dtype=torch.uint8)
        rows["ConfusionMatrix of uint8 maps, 4×512×1024"] = {
            "devmetrics": partial(dm.ConfusionMatrix(num_classes=19).update, *maps),
            "hotcoco": partial(hotcoco.metrics.pixel_confusion, *maps.numpy(), 19),
        }
    return {name: works.copy for name, works in rows.items()}


def _spin() -> None:
    while True:
        pass


def with_busy_cores() -> None:
    """Mean times, since it is the slow calls that matter here."""
    threads = torch.get_num_threads()
    others = [multiprocessing.Process(target=_spin, daemon=True) for _ in range(threads)]
    for each in others:
        each.start()
    works: dict[str, Work] = {
        "Accuracy, 256×1000": partial(dm.Accuracy().update, *scored(256, 1000)),
        "MeanSquaredError, 4 million": partial(dm.MeanSquaredError().update, *noisy_pair((MANY,))),
        "SSIM, 8×3×256×256": partial(dm.SSIM().update, *noisy_pair((8, 3, 256, 256))),
    }
    for name, work in works.items():
        calls = dict.fromkeys([1, threads], 0)
        for count in [*calls] * 3:
            torch.set_num_threads(count)
            deadline = time.perf_counter() + 0.5
            while time.perf_counter() < deadline:
                work()
                calls[count] += 1
        print_goal(f"{name}, on busy cores, over one thread", calls[1] / calls[threads], most=1.3)
    for each in others:
        each.kill()


def run(build: Path) -> None:
    print()
    for goals in reading_goals, image_goals, small_goals:
        for name, work, yardstick, most in goals():
            times = best_seconds({"ours": work, "yardstick": yardstick}, seconds=0.1)
            print_goal(
                f"{name} ({1e6 * times['ours']:,.1f} µs)",
                times["ours"] / times["yardstick"],
                most=most,
            )
    against_the_fma_floor(build)
    race(peers())
    with_busy_cores()
