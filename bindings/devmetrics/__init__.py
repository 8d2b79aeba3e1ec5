"""Metrics for PyTorch that make no needless copy, never wait in `update`, and read inputs once."""

import torch  # noqa: F401  (loads the libraries that _native links to)

from devmetrics._native import (
    PSNR,
    SSIM,
    Decision,
    DeviceArbiter,
    Kernel,
    Ledger,
    Metric,
    NotComputableError,
    Policy,
    Traffic,
    Transfers,
    build_info,
)
from devmetrics._watch import Watch, transfer_guard, watch

__version__: str = build_info()["version"]

__all__ = [
    "PSNR",
    "SSIM",
    "Decision",
    "DeviceArbiter",
    "Kernel",
    "Ledger",
    "Metric",
    "NotComputableError",
    "Policy",
    "Traffic",
    "Transfers",
    "Watch",
    "build_info",
    "transfer_guard",
    "watch",
]
