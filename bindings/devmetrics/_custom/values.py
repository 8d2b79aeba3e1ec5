"""The value of a user's metric: a number or a tensor, or a tuple, a list or a dict of values."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from devmetrics import _native
from devmetrics._estimates import gathered


def mapped(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, Mapping):
        return gathered({name: mapped(convert, each) for name, each in value.items()})
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([mapped(convert, each) for each in value])
    return convert(value)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each with the indexing that leads to it."""
    if isinstance(value, Mapping | tuple | list):
        for key, each in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(each, f"{path}[{key!r}]")
    else:
        yield path, value


def as_tensor(value: Any) -> torch.Tensor:
    """Python's floats keep all their digits."""
    if isinstance(value, torch.Tensor):
        return value
    tensor = torch.as_tensor(value, device="cpu")
    if not tensor.is_floating_point():
        return tensor
    return torch.as_tensor(value, dtype=torch.float64, device="cpu")


def as_tensors(value: Any, owner: Any, device: torch.device) -> Any:
    """In the form that compute_tensor() gives."""

    def convert(leaf: Any) -> Any:
        return leaf if leaf is None or isinstance(leaf, str) else as_tensor(leaf)

    dtype = None if _native._supports_float64(device) else torch.float32
    return owner.arbiter.to([mapped(convert, value)], device, dtype)[0]
