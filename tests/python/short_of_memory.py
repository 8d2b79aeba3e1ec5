"""Run by test_limits.py, with 300 MB to spare: short_of_memory.py FOLDER."""

import os
import resource
import sys
from pathlib import Path

import pytest
import torch

import devmetrics as dm

torch.set_num_threads(1)
few, labels = torch.rand(8, 4), torch.arange(8) % 2
curve, fid = dm.ROC_AUC().update(few[:, 0], labels), dm.FID().update(few, few + 1)
group = dm.MetricGroup({"mean": dm.MeanError(), "median": dm.MedianAbsoluteError()}).update(
    few, few + 1
)
too_much = [
    (curve, torch.rand(1).expand(40_000_000), torch.ones(1).expand(40_000_000)),
    (fid, few, torch.rand(1, 4).expand(12_000_000, 4)),
    (group, torch.rand(1).expand(25_000_000), torch.rand(1).expand(25_000_000)),
]
before = [metric.compute() for metric, _, _ in too_much]
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300_000_000,) * 2)

for (metric, *batch), value in zip(too_much, before, strict=True):
    with pytest.raises((RuntimeError, MemoryError), match=r"allocate|bad_alloc"):
        metric.update(*batch)
    assert metric.compute() == value

vast = Path(sys.argv[1], "vast")
curve.save(vast)
os.truncate(vast, 2**42)
endless = []
endless.append(endless)
for words, work in [
    ("kernel_size", lambda: dm.SSIM(kernel_size=10**9 + 1)),
    ("num_classes", lambda: dm.Precision(num_classes=10**12)),
    ("num_classes", lambda: dm.ConfusionMatrix(10**6)),
    ("bins", lambda: dm.ROC_AUC(bins=10**12)),
    ("ngram", lambda: dm.Bleu(10**12)),
    ("fewer features", lambda: dm.FID().update(torch.zeros(1, 1).expand(2, 10**6))),
    ("memory", lambda: curve.load(vast)),
    ("deep|itself", lambda: dm.DeviceArbiter().to(endless, "cpu")),
]:
    with pytest.raises((ValueError, RecursionError), match=words):
        work()
vast.unlink()
