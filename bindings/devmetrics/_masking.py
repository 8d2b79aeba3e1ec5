"""Masks and weights where the batch, or they themselves, are not tensors."""

import itertools
from typing import Any

import torch

from devmetrics._custom import values


def as_numbers(metric: str, name: str, given: Any) -> torch.Tensor:
    try:
        return values.as_tensor(given)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(
            f"{metric}: {name} must be a tensor, an array, a number or a list of numbers, "
            f"but is of type {type(given).__name__}"
        ) from error


def kept_flags(metric: str, mask: torch.Tensor, samples: int) -> list[bool]:
    """For a mask by which samples have to be selected."""
    if mask.is_floating_point():
        raise TypeError(
            f"{metric}: mask has dtype {mask.dtype}, but must be bool or an integer type"
        )
    if not mask.is_cpu:
        raise ValueError(
            f"{metric}: mask is on {mask.device}, and selecting by it would wait for that device; "
            "leave it on the host"
        )
    if mask.shape != (samples,):
        raise ValueError(
            f"{metric}: mask has shape {list(mask.shape)}; "
            f"give one for each of the {samples} samples"
        )
    return mask.ne(0).tolist()


def kept_entries(metric: str, samples: Any, mask: torch.Tensor) -> list[Any]:
    """Of a sequence of texts, or of images' boxes."""
    if isinstance(samples, str | dict):
        raise TypeError(f"{metric}: with a mask, y_pred and y must be lists of samples")
    return list(itertools.compress(samples, kept_flags(metric, mask, len(samples))))
