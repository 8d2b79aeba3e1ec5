"""The metrics of examples/own_*.py, each with its formula in NumPy, and data for them."""

import numpy as np
import torch

from own_list import ErrorPercentiles
from own_moments import Concordance
from own_sum import Within


def concordance(a, b):
    return 2 * np.cov(a, b, ddof=0)[0, 1] / (a.var() + b.var() + (a.mean() - b.mean()) ** 2)


FORMULAS = {
    Within: lambda a, b: np.mean(np.abs(a - b) <= 0.1),
    ErrorPercentiles: lambda a, b: np.percentile(np.abs(a - b), [50, 95]),
    Concordance: concordance,
}


def pair(samples, seed=0):
    generator = torch.Generator().manual_seed(seed)
    y = torch.rand(samples, generator=generator)
    return y + 0.2 * torch.randn(samples, generator=generator), y


def expected(kind, *batches):
    sides = (torch.cat(side).cpu().double().numpy() for side in zip(*batches, strict=True))
    return FORMULAS[kind](*sides)
