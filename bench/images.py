"""SSIM and PSNR beside their peers, on the CPU."""

import math
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import ignite.metrics
import pytorch_msssim
import torch
import torchmetrics.image
from skimage.metrics import structural_similarity

import devmetrics
from floors import SSIM_MULTIPLY_ADDS, fma_peak, read_once
from harness import Work, best_seconds, milliseconds, print_goal, print_table, shape_name
from peers import import_torcheval, optional_peer
from workloads import noisy_pair, with_backward

LARGE_SHAPES = [(12, 4, 256, 256), (8, 3, 512, 512), (1, 3, 1080, 1920)]
SMALL_SHAPE = (4, 3, 32, 32)


def ssim_contenders(y_pred: torch.Tensor, y: torch.Tensor) -> dict[str, Work]:
    ours, ignites = devmetrics.SSIM(), ignite.metrics.SSIM(1.0)
    torchmetric = torchmetrics.image.StructuralSimilarityIndexMeasure(data_range=1.0)
    planes = y_pred.flatten(0, 1).numpy(), y.flatten(0, 1).numpy()
    return {
        "devmetrics": lambda: ours.update(y_pred, y),
        "ignite": lambda: ignites.update((y_pred, y)),
        "torchmetrics": lambda: torchmetric.update(y_pred, y),
        "pytorch-msssim": lambda: pytorch_msssim.ssim(y_pred, y, data_range=1.0),
        "scikit-image": lambda: structural_similarity(
            *planes, data_range=1, channel_axis=0, gaussian_weights=True
        ),
    }


def bench_ssim(build: Path) -> None:
    peak, multiply_adds = fma_peak(build)
    rows: list[dict[str, str | float]] = []
    speedups, over_floor = [], []
    for shape in [*LARGE_SHAPES, SMALL_SHAPE]:
        times = best_seconds(
            {"FMA floor": peak, **ssim_contenders(*noisy_pair(shape))}, rounds=5, seconds=0.3
        )
        floor = times.pop("FMA floor") * math.prod(shape) * SSIM_MULTIPLY_ADDS / multiply_adds
        speedups.append(times["ignite"] / times["devmetrics"])
        over_floor.append(times["devmetrics"] / floor)
        rows.append(
            {
                "work": f"SSIM, {shape_name(shape)}",
                **milliseconds(times),
                "FMA floor": 1e3 * floor,
                "ignite / ours": speedups[-1],
                "ours / floor": over_floor[-1],
            }
        )
    print_table("SSIM, float32, milliseconds an update", rows)
    print_goal("\nLarge shapes, ignite / ours", geometric_mean(speedups[:-1]), least=100)
    print_goal("Large shapes, ours / FMA floor", geometric_mean(over_floor[:-1]), most=1.6)


def bench_layouts() -> None:
    batch = noisy_pair(LARGE_SHAPES[1])
    as_bytes = [(255 * x).byte() for x in batch]
    inputs = {
        "float32": batch,
        "uint8": as_bytes,
        "float32, channels last": [x.contiguous(memory_format=torch.channels_last) for x in batch],
        "uint8, channels last": [x.contiguous(memory_format=torch.channels_last) for x in as_bytes],
        "as one image": [x.view(1, 1, 3072, 2048) for x in batch],
    }
    works: dict[str, Work] = {
        name: partial(devmetrics.SSIM().update, pair) for name, pair in inputs.items()
    }
    times = best_seconds(works, rounds=25, seconds=0.05)
    print_table(f"SSIM of {shape_name(LARGE_SHAPES[1])}, milliseconds", [milliseconds(times)])


def psnr_contenders(y_pred: torch.Tensor, y: torch.Tensor) -> dict[str, Work]:
    ours, ignites = devmetrics.PSNR(), ignite.metrics.PSNR(1.0)
    torchmetric = torchmetrics.image.PeakSignalNoiseRatio(data_range=1.0)
    torchevals = import_torcheval().PeakSignalNoiseRatio(data_range=1.0)
    return {
        "devmetrics": lambda: ours.update(y_pred, y),
        "ignite": lambda: ignites.update((y_pred, y)),
        "torchmetrics": lambda: torchmetric.update(y_pred, y),
        "torcheval": lambda: torchevals.update(y_pred, y),
        "read floor": read_once(y_pred, y),
    }


def bench_psnr() -> None:
    rows: list[dict[str, str | float]] = []
    over_floor = []
    for shape in LARGE_SHAPES:
        times = best_seconds(psnr_contenders(*noisy_pair(shape)), rounds=6)
        over_floor.append(times["devmetrics"] / times["read floor"])
        rows.append(
            {
                "work": f"PSNR, {shape_name(shape)}",
                **milliseconds(times),
                "ours / floor": over_floor[-1],
            }
        )
    print_table("PSNR, float32, milliseconds an update", rows)
    print_goal("\nWorst shape, ours / read floor", max(over_floor), most=1.5)


def bench_losses() -> None:
    y_pred, y = noisy_pair(LARGE_SHAPES[-1])
    ms_ssim = devmetrics.MS_SSIM(convention="pytorch_msssim")
    works = {
        "SSIM, forward and backward": (
            with_backward(partial(devmetrics.functional.ssim, convention="wang"), y_pred, y),
            with_backward(partial(pytorch_msssim.ssim, data_range=1.0), y_pred, y),
        ),
        "MS-SSIM": (
            lambda: ms_ssim.update(y_pred, y),
            lambda: pytorch_msssim.ms_ssim(y_pred, y, data_range=1.0),
        ),
    }
    times = {
        name: best_seconds({"devmetrics": ours, "pytorch-msssim": theirs})
        for name, (ours, theirs) in works.items()
    }
    rows: list[dict[str, str | float]] = [
        {"work": name, **milliseconds(each)} for name, each in times.items()
    ]
    print_table(f"{shape_name(y.shape)}, float32, milliseconds", rows)
    print()
    for name, each in times.items():
        print_goal(f"{name}, theirs / ours", each["pytorch-msssim"] / each["devmetrics"], least=40)


def bench_box() -> None:
    fast_ssim = optional_peer("fast_ssim")
    if fast_ssim is None:
        return
    decoded = [
        (255 * x[0]).byte().permute(1, 2, 0).contiguous() for x in noisy_pair(LARGE_SHAPES[-1])
    ]
    arrays, batch = [x.numpy() for x in decoded], [x.permute(2, 0, 1)[None] for x in decoded]
    ours = devmetrics.SSIM(convention="skimage")
    times = best_seconds(
        {"devmetrics": lambda: ours.update(batch), "Fast-SSIM": lambda: fast_ssim.ssim(*arrays)}
    )
    print_table(
        "convention='skimage' on a channels-last uint8 1080p pair, milliseconds",
        [milliseconds(times)],
    )
    print_goal("\nFast-SSIM / ours", times["Fast-SSIM"] / times["devmetrics"], least=1)


def bench_memory() -> None:
    script = Path(__file__).with_name("peak_memory.py")
    added = {
        library: float(subprocess.check_output([sys.executable, script, library]))
        for library in ("devmetrics", "ignite")
    }
    print_table("Peak memory added by SSIM on one 4K pair, MiB", [added])
    print_goal("\nOurs, MiB", added["devmetrics"], most=16)


def run(build: Path) -> None:
    bench_ssim(build)
    bench_layouts()
    bench_psnr()
    bench_losses()
    bench_box()
    bench_memory()
