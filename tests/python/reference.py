"""Textbook formulas in float64 NumPy, which share nothing with the library."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


def as_float64(x):
    return x if isinstance(x, np.ndarray) else x.detach().cpu().double().numpy()


def cropped(values, margins):
    margins = np.broadcast_to(margins, values.ndim - 2)
    return values[(..., *(slice(m, n - m) for m, n in zip(margins, values.shape[2:], strict=True)))]


def unit_planes(image, data_range=1.0, luma="none", crop=0):
    values = cropped(as_float64(image), crop)
    if luma == "none" or values.shape[1] == 1:
        return values / data_range
    r, g, b = np.split(values * (255 / data_range), 3, axis=1)
    if luma.startswith("gray"):
        level = 0.298936021293775 * r + 0.587043074451121 * g + 0.114020904255103 * b
    else:
        level = 16 + (65481 * r + 128553 * g + 24966 * b) / 255_000
    return (np.floor(level + 0.5) if luma.endswith("rounded") else level) / 255


def ssim_terms(
    a,
    b,
    kernel_size=11,
    sigma=1.5,
    k1=0.01,
    k2=0.03,
    gaussian=True,
    ndims=2,
    border="reflect",
    sample_covariance=False,
):
    """The luminance map and the contrast-structure map of two arrays with a range of 1."""
    sizes, sigmas = np.broadcast_to(kernel_size, ndims), np.broadcast_to(sigma, ndims)

    def mean(values):
        for axis, (size, spread) in enumerate(zip(sizes, sigmas, strict=True), start=2):
            offsets = np.arange(size) - size // 2
            weights = np.exp(-(offsets**2) / (2 * spread**2)) if gaussian else np.ones(size)
            if border != "valid":
                padding = [(size // 2 * (dim == axis),) * 2 for dim in range(values.ndim)]
                values = np.pad(values, padding, "reflect" if border == "reflect" else "constant")
            values = sliding_window_view(values, size, axis) @ (weights / weights.sum())
        return values

    correction = sizes.prod() / (sizes.prod() - 1) if sample_covariance else 1
    mean_a, mean_b = mean(a), mean(b)
    variances = correction * (mean(a * a) - mean_a**2 + mean(b * b) - mean_b**2)
    covariance = correction * (mean(a * b) - mean_a * mean_b)
    luminance = (2 * mean_a * mean_b + k1**2) / (mean_a**2 + mean_b**2 + k1**2)
    return luminance, (2 * covariance + k2**2) / (variances + k2**2)


def ssim_map(y_pred, y, data_range=1.0, luma="none", crop=0, **window):
    a, b = (unit_planes(image, data_range, luma, crop) for image in (y_pred, y))
    return np.multiply(*ssim_terms(a, b, **window))


def masked_sums(values, mask):
    """Each image's sum and count. A mask is centred on the values, and cut to their size."""
    kept = np.ones(values.shape)
    if mask is not None:
        margins = (np.array(mask.shape[2:]) - values.shape[2:]) // 2
        kept = kept * cropped(as_float64(mask) != 0, margins)
    return (values * kept).reshape(len(kept), -1).sum(1), kept.reshape(len(kept), -1).sum(1)


def ssim(y_pred, y, mask=None, per_sample=False, **options):
    sums, counts = masked_sums(ssim_map(y_pred, y, **options), mask)
    return np.mean(sums[counts > 0] / counts[counts > 0])


def halved(values, odd_side):
    for axis in range(2, values.ndim):
        lines = np.moveaxis(values, axis, 0)
        if len(lines) % 2:
            lines = {
                "repeat": np.concatenate([lines, lines[-1:]]),
                "zero": np.concatenate([0 * lines[:1], lines]),
                "drop": lines[:-1],
            }[odd_side]
        values = np.moveaxis((lines[0::2] + lines[1::2]) / 2, 0, axis)
    return values


def ms_ssim(
    y_pred,
    y,
    data_range=1.0,
    luma="none",
    crop=0,
    weights=WEIGHTS,
    border="valid",
    last_border="valid",
    odd_side="repeat",
    per_channel=True,
    **window,
):
    a, b = (unit_planes(image, data_range, luma, crop) for image in (y_pred, y))
    product = 1
    for scale, weight in enumerate(weights, start=1):
        is_last = scale == len(weights)
        luminance, rest = ssim_terms(a, b, border=last_border if is_last else border, **window)
        term = luminance * rest if is_last else rest
        means = term.reshape(*term.shape[: 2 if per_channel else 1], -1).mean(-1)
        product = product * np.maximum(means, 0) ** weight
        a, b = halved(a, odd_side), halved(b, odd_side)
    return product.mean()


def psnr(y_pred, y, mask=None, pooled=False, ceiling=np.inf, per_sample=False, **options):
    sums, counts = masked_sums(
        (unit_planes(y_pred, **options) - unit_planes(y, **options)) ** 2, mask
    )
    errors = sums.sum() / counts.sum() if pooled else sums[counts > 0] / counts[counts > 0]
    with np.errstate(divide="ignore"):
        return np.mean(np.minimum(-10 * np.log10(errors), ceiling))
