"""The least time that a kernel could take on this CPU."""

import ctypes
from pathlib import Path

import torch

import devmetrics
from harness import Work

SSIM_MULTIPLY_ADDS = 88  # a pixel: four moments, two passes, eleven taps


def fma_peak(build: Path) -> tuple[Work, int]:
    """Work at the peak rate of the SIMD level in use, and how many multiply-adds it does."""
    multiply_adds = ctypes.CDLL(str(build / "bench/libfma_peak.so")).multiply_adds
    multiply_adds.restype = ctypes.c_int64
    width = {"avx512": 64, "avx2": 32, "portable": 16}[devmetrics.build_info()["simd"]]
    threads = torch.get_num_threads()
    return lambda: multiply_adds(width, threads), multiply_adds(width, threads)


def read_once(y_pred: torch.Tensor, y: torch.Tensor) -> Work:
    return lambda: (y_pred.sum(), y.sum())
