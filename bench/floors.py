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


def read_once(*inputs: torch.Tensor) -> Work:
    """Sums the inputs' bytes as floats, since torch sums other dtypes slower than it reads."""
    views = [
        each.view(torch.float32) if _can_view_as_floats(each) else each
        for each in map(_in_memory_order, inputs)
    ]
    return lambda: [each.sum() for each in views]


def _in_memory_order(tensor: torch.Tensor) -> torch.Tensor:
    ordered = tensor.permute(sorted(range(tensor.ndim), key=tensor.stride, reverse=True))
    return ordered.view(-1) if ordered.is_contiguous() else ordered


def _can_view_as_floats(tensor: torch.Tensor) -> bool:
    return tensor.stride(-1) == 1 and tensor.shape[-1] * tensor.element_size() % 4 == 0
