"""Metrics for PyTorch that make no needless copy, never wait in `update`, and read inputs once."""

import torch  # noqa: F401  (loads the libraries that _native links to)

from devmetrics import functional
from devmetrics._native import (
    MS_SSIM,
    PSNR,
    SSIM,
    Decision,
    DeviceArbiter,
    Kernel,
    Ledger,
    Metric,
    NotComputableError,
    Policy,
    SampleMetric,
    Traffic,
    Transfers,
    build_info,
)
from devmetrics._ranks import EvaluationSampler
from devmetrics._samples import Samples
from devmetrics._watch import Watch, transfer_guard, watch

__version__: str = build_info()["version"]

__all__ = [
    "MS_SSIM",
    "PSNR",
    "SSIM",
    "Decision",
    "DeviceArbiter",
    "EvaluationSampler",
    "Kernel",
    "Ledger",
    "Metric",
    "NotComputableError",
    "Policy",
    "SampleMetric",
    "Samples",
    "Traffic",
    "Transfers",
    "Watch",
    "build_info",
    "functional",
    "transfer_guard",
    "watch",
]
