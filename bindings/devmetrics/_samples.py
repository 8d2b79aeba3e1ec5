from typing import NamedTuple

import torch


class Samples(NamedTuple):
    """On the host, one entry for each sample. One that was given no id has its position."""

    ids: torch.Tensor
    scores: torch.Tensor
