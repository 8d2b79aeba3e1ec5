from typing import NamedTuple

import torch


class Moments(NamedTuple):
    """What `finish` gets for a state of the kind "moments".

    For rows of D variables the mean and the variance are (D,), and the covariance is (D, D). For
    rows that are single numbers, so are these. Variances divide by the count, not by one less.
    """

    mean: torch.Tensor
    variance: torch.Tensor
    covariance: torch.Tensor
