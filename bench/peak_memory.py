"""Prints the MiB that a library's first SSIM update adds to a fresh process's peak. Linux only."""

import re
import sys
from pathlib import Path

import ignite.metrics
import torch

import devmetrics


def peak_mebibytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


pair = torch.rand(1, 3, 2160, 3840), torch.rand(1, 3, 2160, 3840)
Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
before = peak_mebibytes()
metric = devmetrics.SSIM() if sys.argv[1] == "devmetrics" else ignite.metrics.SSIM(1.0)
metric.update(pair)
metric.compute()
print(peak_mebibytes() - before)
