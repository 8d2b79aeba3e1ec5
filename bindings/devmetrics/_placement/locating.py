"""DeviceArbiter.locate, and the warning for a tensor that a move leaves behind."""

import re
import warnings
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import torch

from devmetrics import _native
from devmetrics._placement.reach import Reached, reached
from devmetrics._placement.tables import aligned
from devmetrics._warnings import level_of_user

# An object that is not opened may lead to a whole data set, and may come with every batch.
MOST_SEARCHED = 10_000
_MOST_NAMED = 5
_warned: weakref.WeakKeyDictionary[Any, set[tuple[type, str]]] = weakref.WeakKeyDictionary()


class Locations(dict[str, torch.device]):
    """A dict from each tensor's path to its device. It prints as a table.

    `staying` is a second such dict, of the tensors that a move leaves where they are on purpose,
    such as an optimizer's step count. The table shows those too.
    """

    def __init__(self, tensors: Iterable[Reached]) -> None:
        self.staying: dict[str, torch.device] = {}
        for path, tensor, stays in tensors:
            (self.staying if stays else self)["x" + path] = tensor.device

    def __str__(self) -> str:
        rows = [(path, str(device), "") for path, device in self.items()]
        rows += [
            (path, str(device), "stays there by design") for path, device in self.staying.items()
        ]
        return aligned([("tensor", "device", ""), *rows]) if rows else "no tensors"


def locate(self: _native.DeviceArbiter, x: Any) -> Locations:
    """Every tensor that can be reached from `x`, as a dict from its path to its device."""
    return Locations(reached(x, asks=True))


def warn_of_strays(
    arbiter: _native.DeviceArbiter,
    result: Any,
    unopened: list[Any],
    is_stray: Callable[[torch.Tensor], bool],
) -> None:
    """Warns of tensors that a move left behind, once for each path in each class of object."""
    known = _warned.setdefault(arbiter, set())
    strays = {
        (type(each), re.sub(r"\[\d+]", "[]", found.path))
        for each in unopened
        for found in reached(each, most=MOST_SEARCHED)
        if not found.stays and is_stray(found.value)
    }
    if strays <= known:
        return
    known |= strays
    left = [x for x in reached(result) if not x.stays and is_stray(x.value)]
    if not left:
        return
    named = ", ".join(
        f"x{each.path} ({each.value.dtype} on {each.value.device})" for each in left[:_MOST_NAMED]
    )
    more = f" and {len(left) - _MOST_NAMED} more" if len(left) > _MOST_NAMED else ""
    warnings.warn(
        f"to: left as it was: {named}{more}. If it should move too, move it yourself, or have the "
        "class that holds it move it in a to(device) method",
        stacklevel=level_of_user(),
    )
