"""Launches each CUDA kernel once, for compute-sanitizer: every_kernel.py DEVICE."""

import sys

import pytest
import torch

import devmetrics
import reference
from registry import FLOATS, image_pair

device = sys.argv[1]
for dtype in (*FLOATS, torch.uint8, torch.int16):
    y_pred, y = image_pair((2, 2, 35, 130), scale=255, dtype=dtype)
    mixed_layouts = y_pred.contiguous(memory_format=torch.channels_last), y
    for name, options, batch in [
        *(("SSIM", {"kernel_size": size}, (y_pred, y)) for size in (7, 11, 21)),
        ("SSIM", {"ndims": 3, "kernel_size": 3}, [x.view(2, 2, 5, 7, 130) for x in (y_pred, y)]),
        ("PSNR", {}, (y_pred, y)),
        ("PSNR", {}, mixed_layouts),
    ]:
        metric = getattr(devmetrics, name)(data_range=255, **options)
        expected = getattr(reference, name.lower())(*batch, data_range=255, **options)
        score = metric.update(*(image.to(device) for image in batch)).compute()
        assert score == pytest.approx(expected, rel=1e-6), (metric, dtype)
print("every kernel ran")
