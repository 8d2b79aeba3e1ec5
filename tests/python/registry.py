"""Every metric, with data and an independent formula. The contract suite runs over this list."""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch

import devmetrics
import reference

FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
INTEGERS = (torch.uint8, torch.int16, torch.uint16, torch.int32, torch.int64)


def image_pair(shape, seed=0, noise=0.2, scale=1.0, offset=0.0, dtype=torch.float32):
    """A smooth target and a noisy copy, both within offset + scale * [0, 1]."""
    generator = torch.Generator().manual_seed(seed)
    steps = torch.arange(torch.Size(shape).numel(), dtype=torch.float64).reshape(shape)
    y = 0.5 + 0.3 * torch.sin(0.41 * steps + seed) * torch.cos(0.013 * steps)
    strength = torch.linspace(1, 0.3, shape[0]).reshape(-1, *[1] * (len(shape) - 1))
    y_pred = y + noise * strength * (torch.rand(shape, generator=generator) - 0.5)
    return tuple((offset + scale * image).to(dtype) for image in (y_pred, y))


def images(*shape):
    """Whole numbers up to 255, which every dtype holds exactly."""

    def make(samples, seed=0):
        return tuple(x.round() for x in image_pair((samples, *shape), seed, scale=255))

    return make


@dataclass
class Entry:
    name: str
    options: dict
    data: Callable  # (samples, seed) -> (y_pred, y)
    formula: Callable  # (y_pred, y, **options) -> value
    other_options: dict = field(default_factory=lambda: {"data_range": 300.0})
    dtypes: tuple = FLOATS + INTEGERS
    label: str = ""

    def make(self, **extra):
        return getattr(devmetrics, self.name)(**{**self.options, **extra})

    def expected(self, y_pred, y):
        return self.formula(y_pred, y, **self.options)

    def __str__(self):
        return self.name + self.label


BYTE = {"data_range": 255.0}
VOLUME = {**BYTE, "ndims": 3, "kernel_size": (3, 5, 7), "sigma": (0.6, 1.0, 1.5)}

ENTRIES = [
    Entry("SSIM", BYTE, images(3, 14, 19), reference.ssim),
    Entry("SSIM", VOLUME, images(2, 4, 7, 9), reference.ssim, label="-3d"),
    Entry(
        "SSIM",
        {**BYTE, "luma": "y_rounded", "border": "zero", "crop": 1},
        images(3, 14, 19),
        reference.ssim,
        label="-luma",
    ),
    Entry(
        "MS_SSIM",
        {**BYTE, "kernel_size": 5, "weights": (0.4, 0.6)},
        images(2, 11, 14),
        reference.ms_ssim,
    ),
    Entry("PSNR", BYTE, images(3, 6, 7), reference.psnr),
    Entry(
        "PSNR",
        {**BYTE, "pooled": True, "per_sample": True},
        images(3, 6, 7),
        reference.psnr,
        label="-kept",
    ),
]
