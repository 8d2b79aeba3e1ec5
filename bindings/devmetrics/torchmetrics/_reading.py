"""What the families of metrics have in common.

A native metric keeps torchmetrics' states under their names. A *reader* adds a batch to those
states, and a *readout* turns them into the value. Either may decline, and then torchmetrics' own
code runs, with its own errors and special cases.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import torch

import devmetrics
from devmetrics import _native

core = _native._drop_in

States = dict[str, Any]
"""A metric's `__dict__`."""

Reader = Callable[..., bool]
"""`reader(into, *batch)` adds the batch to all the States in `into`, or declines with False.
Metrics whose readers are the same object can share a call."""


@dataclasses.dataclass(frozen=True)
class Row:
    """How one of torchmetrics' classes runs here. Both functions take the metric, and give None to
    decline."""

    reader: Callable[[Any], Reader | None] = lambda metric: None
    readout: Callable[[Any], Any] = lambda metric: None
    extend: Callable[[Any], None] = lambda metric: None
    """Adds states of our own to a new metric."""
    unkept: Callable[[Any], States] = lambda metric: {}
    """The values of states that the reader passes over, for when torchmetrics needs them."""
    records_gradient: bool = False
    """Whether the reader works under autograd. If not, torchmetrics gives the gradient."""
    gives_dict: bool = False


_arbiter = devmetrics.DeviceArbiter()


def moved(tensor: torch.Tensor, device: torch.device | str) -> torch.Tensor:
    return tensor if tensor.device == torch.device(device) else _arbiter.to(tensor, device)


def joined(parts: Any) -> torch.Tensor:
    """A list state as one tensor. After a sync it is one already."""
    if isinstance(parts, torch.Tensor):
        return parts
    whole: torch.Tensor = parts[0] if len(parts) == 1 else torch.cat(parts)
    return whole


def widest(device: torch.device) -> torch.dtype:
    return torch.float64 if _native._supports_float64(device) else torch.float32


def at_least_single(values: torch.Tensor) -> torch.Tensor:
    return values.float() if values.dtype in (torch.float16, torch.bfloat16) else values


def screen(into: list[States], faults: torch.Tensor, message: str | Warning) -> bool:
    """Whether reading may go on. To look at `faults` on a device would wait, so compute() does."""
    if faults.is_cpu:
        return not faults.any()
    found = faults.any()
    for states in into:
        before = states["_faults"]
        states["_faults"] = before | {
            message: found | before[message] if message in before else found
        }
    return True
