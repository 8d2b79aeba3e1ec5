"""Intervals of the mean scores, and of the gap between two models."""

import math
import warnings
from typing import Any

import torch

import devmetrics

Scores = dict[str, dict[str, float]]  # by image, then metric
Figures = dict[str, dict[str, float]]  # by metric, then the name of a part of an estimate

FEWEST_IMAGES = 8  # with fewer, an interval is the whole range
_BOUNDS = {
    "psnr": (-math.inf, math.inf),
    "ssim": (-1, 1),
    "ms_ssim": (0, 1),
    "lpips": (0, math.inf),
}


def intervals(scores: Scores, metrics: list[str]) -> Figures:
    return {name: _estimated(devmetrics.Interval, name, list(scores), scores) for name in metrics}


def gaps(scores: Scores, others: Scores, metrics: list[str]) -> Figures:
    """On the images that both have."""
    images = [image for image in scores if image in others]
    return {
        name: _estimated(devmetrics.Difference, name, images, scores, others)
        for name in metrics
        if images
    }


def _estimated(kind: Any, metric: str, images: list[str], *models: Scores) -> dict[str, float]:
    mean: Any = devmetrics.mean_of(lambda score: score)
    mean.bounds = _BOUNDS[metric]
    columns = [[scores[image][metric] for image in images] for scores in models]
    with warnings.catch_warnings():  # the table says so in its own words
        warnings.filterwarnings("ignore", ".* is the whole range")
        estimate = kind(mean).update(*torch.tensor(columns, dtype=torch.float64))
        return dict(estimate.compute(sync=False)._asdict())
