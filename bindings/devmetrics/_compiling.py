"""update(), which inside torch.compile becomes one op that makes the same call when the graph runs.

The op claims to write to the metric's token, so the compiler keeps every update, in their order.
"""

import ast
import functools
from collections.abc import Iterator
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from devmetrics import _native

_library = torch.library.Library("devmetrics", "FRAGMENT")
_library.define("_update(Tensor(a!) token, Tensor[] tensors, str layout) -> ()")


def update(self: Any, /, *inputs: Any, **named: Any) -> Any:
    """Adds a batch, given as arguments or as one tuple. Never waits for queued device work.

    A built-in metric takes (y_pred, y=None, groups=None, *, mask=None, ids=None, weights=None).
    A surface distance also takes `spacing`.
    A Difference takes y_pred_a and y_pred_b in place of y_pred.
    """
    if is_dynamo_compiling():
        tensors: list[torch.Tensor] = []
        layout = _layout_of((inputs, named), tensors)
        torch.ops.devmetrics._update(self._token, tensors, layout)
        return self
    return self._update(inputs, named)


def _layout_of(value: Any, tensors: list[torch.Tensor]) -> str:
    """A Python literal, with `...` for each tensor and 0 for each number. Both join `tensors`, so
    that a number may change from step to step without a new graph."""
    if isinstance(value, torch.Tensor):
        tensors.append(value.detach())
        return "..."
    if value is None or isinstance(value, (bool, str)):
        return repr(value)
    if isinstance(value, (int, float)):
        dtype = torch.int64 if isinstance(value, int) else torch.float64
        tensors.append(torch.ones((), dtype=dtype, device="cpu") * value)
        return "0"
    if type(value) is dict:
        entries = [repr(key) + ":" + _layout_of(each, tensors) for key, each in value.items()]
        return "{" + ",".join(entries) + "}"
    if type(value) is list or type(value) is tuple:
        items = "".join([_layout_of(each, tensors) + "," for each in value])
        return "[" + items + "]" if type(value) is list else "(" + items + ")"
    raise TypeError(
        f"update: an argument is a {type(value).__name__}, but inside torch.compile it takes only "
        "tensors, numbers, strings, and lists, tuples and dicts of them"
    )


_parsed = functools.lru_cache(maxsize=256)(ast.literal_eval)


def _filled(layout: Any, tensors: Iterator[torch.Tensor]) -> Any:
    if isinstance(layout, dict):
        return {key: _filled(each, tensors) for key, each in layout.items()}
    if isinstance(layout, list | tuple):
        return type(layout)([_filled(each, tensors) for each in layout])
    if layout is Ellipsis:
        return next(tensors)
    return next(tensors).item() if type(layout) is int else layout


def _run(token: torch.Tensor, tensors: list[torch.Tensor], layout: str) -> None:
    _native._owner_of(token)._update(*_filled(_parsed(layout), iter(tensors)))


_library.impl("_update", _run, "CompositeExplicitAutograd")
_library.impl("_update", lambda token, tensors, layout: None, "Meta")


def add_update_methods() -> None:
    _native.Metric.update = _native.MetricGroup.update = update  # type: ignore[assignment, method-assign]
