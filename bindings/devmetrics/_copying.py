"""The attributes of a subclass's clone."""

from contextvars import ContextVar
from typing import Any

import torch

from devmetrics import _native

# From an object's id to its copy, while a clone is being made: attributes may lead back to it.
_copies: ContextVar[dict[int, Any] | None] = ContextVar("copies", default=None)


def copy_attributes(original: Any, clone: Any) -> None:
    """What may hold data is copied: metrics, tensors and plain containers. Models are shared."""
    copies = _copies.get() or {}
    copies[id(original)] = clone
    outer = _copies.set(copies)
    try:
        vars(clone).update(_copied(vars(original), copies))
    finally:
        _copies.reset(outer)


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, _native.Metric | _native.MetricGroup) or (
        type(value) is torch.Tensor and not value.requires_grad
    ):
        copies[id(value)] = value.clone()
    elif type(value) is list:
        copies[id(value)] = []
        copies[id(value)].extend(_copied(each, copies) for each in value)
    elif type(value) is dict:
        copies[id(value)] = {}
        copies[id(value)].update((key, _copied(each, copies)) for key, each in value.items())
    elif type(value) is set:
        copies[id(value)] = set(value)
    elif type(value) is tuple:
        return tuple(_copied(each, copies) for each in value)
    return copies.get(id(value), value)
