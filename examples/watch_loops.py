"""Watches an ignite loop and ours on the same data: watch_loops.py [DEVICE]."""

import sys
from typing import Any

import ignite.metrics
import torch

import devmetrics


def evaluate(metrics: list[Any], batches: list[tuple[torch.Tensor, torch.Tensor]]) -> None:
    with devmetrics.watch():
        for batch in batches:
            for metric in metrics:
                metric.update(batch)
        scores = [metric.compute() for metric in metrics]
    print("SSIM {:.4f}, PSNR {:.2f} dB\n".format(*scores))


def main(device: torch.device | str) -> None:
    torch.manual_seed(0)
    targets = [torch.rand(4, 3, 32, 32).to(device) for _ in range(50)]
    batches = [(0.9 * y, y) for y in targets]
    print("ignite")
    evaluate([ignite.metrics.SSIM(1.0), ignite.metrics.PSNR(1.0)], batches)
    print("devmetrics")
    evaluate([devmetrics.SSIM(), devmetrics.PSNR()], batches)


if __name__ == "__main__":
    found = torch.accelerator.current_accelerator(check_available=True)
    main(sys.argv[1] if len(sys.argv) > 1 else found or "cpu")
