"""SSIM, MS-SSIM and PSNR."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from devmetrics import functional
from devmetrics.torchmetrics._families.pairs import Of, are_alike, are_real, pair_reader
from devmetrics.torchmetrics._reading import Reader, Row, States, at_least_single, core

# With so large a constant the luminance term is 1, which leaves contrast and structure.
_WITHOUT_LUMINANCE = {"k1": 1e6, "border": "valid"}


def _window(metric: Any, ndims: int) -> States | None:
    """Our options for torchmetrics' window. None where it has an error or a quirk."""
    sizes, sigmas = (
        list(each) if isinstance(each, Sequence) else [each] * ndims
        for each in (metric.kernel_size, metric.sigma)
    )
    if not len(sizes) == len(sigmas) == ndims or min(sigmas) <= 0:
        return None
    if any(size <= 1 or size % 2 == 0 for size in sizes):
        return None
    taps = [2 * int(3.5 * each + 0.5) + 1 for each in sigmas] if metric.gaussian_kernel else sizes
    if min(taps) < 3 or (ndims == 3 and len({*taps, sizes[2]}) > 1):
        return None
    shape = {"kernel_size": taps, "sigma": sigmas, "gaussian": metric.gaussian_kernel}
    return {**shape, "ndims": ndims, "k1": metric.k1, "k2": metric.k2, "border": "reflect"}


def _prepared(metric: Any, into: list[States], preds: Tensor, target: Tensor) -> Any:
    if (
        not are_alike(into, preds, target)
        or preds.ndim not in (4, 5)
        or not are_real(preds, target)
    ):
        return None
    window = _window(metric, preds.ndim - 2)
    if window is None or any(map(int.__lt__, preds.shape[2:], window["kernel_size"])):
        return None
    return preds, target.to(preds.dtype), window


def _similarity(score: Any, preds: Tensor, target: Tensor, span: Any, **window: Any) -> Any:
    if isinstance(span, tuple):
        preds, target, span = preds.clamp(*span), target.clamp(*span), span[1] - span[0]
    if span is None and preds.is_cpu and not (preds.requires_grad or target.requires_grad):
        span = max(high - low for _, low, high in map(core.summary_of, (preds, target)))
    if not span or not math.isfinite(span):
        # Scaling the images instead needs no wait, and keeps the range's share of the gradient.
        preds, target = at_least_single(preds), at_least_single(target)
        found = torch.maximum(preds.max() - preds.min(), target.max() - target.min())
        preds, target, span = preds / found, target / found, 1
    return score(preds, target, data_range=span, **window)


def _each_image(preds: Tensor, target: Tensor, span: Any, **window: Any) -> Any:
    return _similarity(functional.ssim, preds, target, span, reduction="none", **window)


def _add_scores(metric: Any, into: list[States], scores: Tensor, dtype: torch.dtype) -> bool:
    if metric.reduction in ("elementwise_mean", "sum"):
        return bool(core.add(into, similarity=scores.sum(), total=len(scores)))
    return bool(core.add(into, similarity=scores.to(dtype)))


def _ssim(metric: Any) -> Reader | None:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if (prepared := _prepared(metric, into, preds, target)) is None:
            return False
        (x, y, window), span = prepared, metric.data_range
        if metric.return_full_image:
            if torch.is_grad_enabled() and (preds.requires_grad or target.requires_grad):
                return False
            whole = _similarity(functional.ssim_map, x, y, span, **window)
            core.add(into, image_return=whole.to(preds.dtype))
            return _add_scores(metric, into, whole.flatten(1).mean(1), preds.dtype)
        scores = _each_image(x, y, span, **window)
        if metric.return_contrast_sensitivity:
            contrasts = _each_image(x, y, span, **window | _WITHOUT_LUMINANCE)
            core.add(into, image_return=contrasts.to(preds.dtype))
        return _add_scores(metric, into, scores, preds.dtype)

    return None if metric.return_full_image and metric.return_contrast_sensitivity else read


def _scale_by_scale(metric: Any, preds: Tensor, target: Tensor, window: States) -> Tensor:
    halve = torch.nn.functional.avg_pool2d if preds.ndim == 4 else torch.nn.functional.avg_pool3d
    images, product = [at_least_single(preds), at_least_single(target)], preds.new_ones(1)
    for scale, beta in enumerate(metric.betas, 1):
        is_last = scale == len(metric.betas)
        options = window if is_last else window | _WITHOUT_LUMINANCE
        scores = _each_image(images[0], images[1], metric.data_range, **options)
        scores = scores.relu() if metric.normalize == "relu" else scores
        product = product * ((scores + 1) / 2 if metric.normalize == "simple" else scores) ** beta
        images = images if is_last else [halve(each, 2) for each in images]
    return product


def _ms_ssim(metric: Any) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if (prepared := _prepared(metric, into, preds, target)) is None:
            return False
        (*images, window), span, scales = prepared, metric.data_range, len(metric.betas)
        given = metric.kernel_size
        widest_window = max(
            *window["kernel_size"], *(given if isinstance(given, Sequence) else [given])
        )
        if min(preds.shape[2:]) // max(2 ** (scales - 1), (scales - 1) ** 2) < widest_window:
            return False
        if isinstance(span, float | int) and metric.normalize == "relu" and min(metric.betas) > 0:
            options = window | {"border": "valid", "convention": "torchmetrics", "data_range": span}
            scores = functional.ms_ssim(*images, reduction="none", weights=metric.betas, **options)
        else:
            scores = _scale_by_scale(metric, images[0], images[1], window)
        if metric.reduction in (None, "none"):
            core.add(into, total=len(scores))
        return _add_scores(metric, into, scores, preds.dtype)

    return read


def _psnr(metric: Any) -> Reader:
    pooled = pair_reader(("squared",), sum_squared_error=Of.SUM, total=Of.COUNT)
    clamp, given = metric.clamping_fn, metric.dim
    if clamp is None and given is None:
        return pooled

    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not are_alike(into, preds, target) or not preds.ndim:
            return False
        if clamp is not None:
            preds, target = clamp(preds), clamp(target)
        if given is None:
            return pooled(into, preds, target)
        dims = sorted(dim % preds.ndim for dim in ([given] if isinstance(given, int) else given))
        shape = preds.shape[: preds.ndim - len(dims)]
        if not dims or dims != list(range(len(shape), preds.ndim)):
            return False
        images = (each.reshape(1, shape.numel(), -1) for each in (preds, target))
        if (totals := core.pair_totals("squared", *images, shape.numel())) is None:
            return False
        dtype = torch.promote_types(torch.result_type(preds, target), torch.float32)
        count, errors = totals[0].long().view(shape), totals[1].to(dtype).view(shape)
        return bool(core.add(into, sum_squared_error=errors, total=count))

    return read


ROWS = {
    "StructuralSimilarityIndexMeasure": Row(_ssim, records_gradient=True),
    "MultiScaleStructuralSimilarityIndexMeasure": Row(_ms_ssim, records_gradient=True),
    "PeakSignalNoiseRatio": Row(_psnr),
}
