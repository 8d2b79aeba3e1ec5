"""Every metric as a function of one batch, which takes the options of the metric of the same name.

The value is a tensor on the inputs' device, and covers this rank alone. A float is float64 if an
input is, or else float32. A metric whose value is a dict gives that dict. The reference says which
functions have a gradient. `mask`, `weights` and `ids` are as for update(); apart from the functions
for images, a value that had any of them has no gradient.

The functions for images never wait, so a bad value gives NaN, not an error. Their `reduction` is
over images; one whose mask is empty is left out, or with "none" scores NaN.
"""

import functools
from typing import Any, Literal

import torch

from devmetrics import _functions, _native
from devmetrics._functions import *  # noqa: F403

__all__ = ["lpips", "ms_ssim", "psnr", "ssim", "ssim_map"]
__all__ += _functions.__all__

_Reduction = Literal["mean", "sum", "none"]


def ssim(
    y_pred: torch.Tensor,
    y: torch.Tensor,
    *,
    mask: torch.Tensor | None = None,
    reduction: _Reduction = "mean",
    **options: Any,
) -> torch.Tensor:
    """Structural similarity. As a loss, use `1 - ssim(y_pred, y)`."""
    if torch.compiler.is_compiling():
        return _traced(torch.ops.devmetrics.ssim, y_pred, y, mask, reduction=reduction, **options)
    return _native.ssim(y_pred, y, mask, reduction, **options)


def ms_ssim(
    y_pred: torch.Tensor,
    y: torch.Tensor,
    *,
    mask: torch.Tensor | None = None,
    reduction: _Reduction = "mean",
    **options: Any,
) -> torch.Tensor:
    """Multi-scale structural similarity."""
    if torch.compiler.is_compiling():
        return _traced(
            torch.ops.devmetrics.ms_ssim, y_pred, y, mask, reduction=reduction, **options
        )
    return _native.ms_ssim(y_pred, y, mask, reduction, **options)


def psnr(
    y_pred: torch.Tensor,
    y: torch.Tensor,
    *,
    mask: torch.Tensor | None = None,
    reduction: _Reduction = "mean",
    **options: Any,
) -> torch.Tensor:
    """Peak signal-to-noise ratio, in decibels."""
    if torch.compiler.is_compiling():
        return _traced(torch.ops.devmetrics.psnr, y_pred, y, mask, reduction=reduction, **options)
    return _native.psnr(y_pred, y, mask, reduction, **options)


def ssim_map(y_pred: torch.Tensor, y: torch.Tensor, **options: Any) -> torch.Tensor:
    """SSIM at each pixel of each channel. A crop or a valid border makes it smaller."""
    if torch.compiler.is_compiling():
        return _traced(torch.ops.devmetrics.ssim_map, y_pred, y, **options)
    return _native.ssim_map(y_pred, y, None, "none", **options)


def lpips(
    y_pred: torch.Tensor, y: torch.Tensor, *, reduction: _Reduction = "mean", **options: Any
) -> torch.Tensor:
    """Learned perceptual distance, as a loss. LPIPS.loss() is the same, and keeps its weights.

    This function keeps them between calls only if its options are plain values, such as a path.
    """
    is_plain = all(isinstance(value, str | int | float | None) for value in options.values())
    metric = (_kept_lpips if is_plain else _native.LPIPS)(**options)
    return metric.loss(y_pred, y, reduction=reduction)


@functools.lru_cache(maxsize=2)
def _kept_lpips(**options: Any) -> _native.LPIPS:
    return _native.LPIPS(**options)


def _traced(op: Any, *tensors: torch.Tensor | None, **options: Any) -> torch.Tensor:
    """The same C++ function, by way of the op that torch.compile can see."""
    for name in ("kernel_size", "sigma"):
        if isinstance(options.get(name), int | float):
            options[name] = [options[name]]
    result: torch.Tensor = op(*tensors, **options)
    return result
