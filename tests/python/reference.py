"""Textbook formulas in float64 NumPy, which share nothing with the library."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def as_float64(tensor):
    return tensor.detach().cpu().double().numpy()


def ssim_map(
    y_pred, y, data_range=1.0, kernel_size=11, sigma=1.5, k1=0.01, k2=0.03, gaussian=True, ndims=2
):
    a, b = as_float64(y_pred) / data_range, as_float64(y) / data_range
    sizes, sigmas = np.broadcast_to(kernel_size, ndims), np.broadcast_to(sigma, ndims)

    def mean(values):
        for axis, (size, spread) in enumerate(zip(sizes, sigmas, strict=True), start=2):
            offsets = np.arange(size) - size // 2
            weights = np.exp(-(offsets**2) / (2 * spread**2)) if gaussian else np.ones(size)
            padding = [(size // 2 * (dim == axis),) * 2 for dim in range(values.ndim)]
            windows = sliding_window_view(np.pad(values, padding, "reflect"), size, axis)
            values = windows @ (weights / weights.sum())
        return values

    mean_a, mean_b = mean(a), mean(b)
    variances = mean(a * a) - mean_a**2 + mean(b * b) - mean_b**2
    covariance = mean(a * b) - mean_a * mean_b
    luminance = (2 * mean_a * mean_b + k1**2) / (mean_a**2 + mean_b**2 + k1**2)
    return luminance * (2 * covariance + k2**2) / (variances + k2**2)


def ssim(y_pred, y, **options):
    return ssim_map(y_pred, y, **options).mean()


def psnr(y_pred, y, data_range=1.0):
    errors = ((as_float64(y_pred) - as_float64(y)) ** 2).reshape(len(y), -1).mean(axis=1)
    return np.mean(10 * np.log10(data_range**2 / errors))
