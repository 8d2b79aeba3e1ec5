"""Sums, means, extremes and lists of plain values."""

import functools
import math
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._reading import Reader, Row, States, core, joined, screen, widest

_NAN_WAS_LEFT_OUT = UserWarning("the values held `nan`, which was left out")
_NUMBERS = (float, int)


def _add_on_host(kind: str, into: list[States], value: Any, weight: Any) -> bool:
    is_tensor = isinstance(value, Tensor)
    total, least, greatest = core.summary_of(value) if is_tensor else (value,) * 3
    if math.isnan(total):
        return False
    if kind == "sum":
        return bool(core.add(into, sum_value=total))
    if kind != "mean":
        for states in into:
            state = states[f"{kind}_value"]
            if least < state.item() if kind == "min" else greatest > state.item():
                states[f"{kind}_value"] = state.new_full((), least if kind == "min" else greatest)
        return True
    count = value.numel() if is_tensor else 1
    if isinstance(weight, Tensor):
        if not is_tensor or weight.shape != value.shape:
            return False
        if (totals := core.pair_totals("product", value.view(-1), weight.view(-1), 1)) is None:
            return False
        return bool(core.add(into, mean_value=totals[1][0], weight=core.summary_of(weight)[0]))
    return not math.isnan(weight) and core.add(
        into, mean_value=total * weight, weight=count * weight
    )


def _add_on_device(
    kind: str, strategy: Any, into: list[States], value: Tensor, weight: Any
) -> bool:
    value = value.to(widest(value.device))
    weights = (
        weight.expand_as(value) if isinstance(weight, Tensor) else torch.full_like(value, weight)
    )
    if strategy != "disable":
        missing = value.isnan() | weights.isnan()
        if strategy in ("error", "warn"):
            screen(
                into, missing, _NAN_WAS_LEFT_OUT if strategy == "warn" else "the values held `nan`"
            )
        neutral = {"min": math.inf, "max": -math.inf, "cat": math.nan}.get(kind, 0)
        is_replaced = isinstance(strategy, float)
        value = value.masked_fill(missing, strategy if is_replaced else neutral)
        weights = weights.masked_fill(missing, int(is_replaced))
    if kind == "cat":
        return bool(core.add(into, value=value.to(into[0]["_dtype"])))
    if kind == "sum":
        return bool(core.add(into, sum_value=value.sum()))
    if kind == "mean":
        return bool(core.add(into, mean_value=(value * weights).sum(), weight=weights.sum()))
    for states in into:
        state = states[f"{kind}_value"]
        extreme = state.minimum(value.min()) if kind == "min" else state.maximum(value.max())
        states[f"{kind}_value"] = extreme
    return True


@functools.cache
def _values_reader(kind: str, strategy: Any) -> Reader:
    def read(into: list[States], value: Any, weight: Any = None) -> bool:
        if weight is None or strategy == "disable":  # with which torchmetrics drops the weights
            weight = 1
        elif type(weight) not in _NUMBERS and not core.are_readable(into, weight):
            return False
        if type(value) in _NUMBERS:
            if (device := into[0]["_device"]).type == "cpu" and kind != "cat":
                return _add_on_host(kind, into, value, weight)
            value = torch.full((), value, dtype=widest(device), device=device)
        elif not core.are_readable(into, value):
            return False
        if not value.is_cpu:
            return _add_on_device(kind, strategy, into, value, weight)
        if kind == "cat":
            is_sound = not math.isnan(core.summary_of(value)[0])
            return is_sound and core.add(into, value=value.to(into[0]["_dtype"]))
        if isinstance(weight, Tensor):
            value, weight = value.contiguous(), weight.expand_as(value).contiguous()
        return _add_on_host(kind, into, value, weight)

    return read


def _listed(metric: Any) -> Any:
    """On a device, NaN stays in the list until here."""
    drops_nan = metric.nan_strategy in ("warn", "ignore") and metric.device.type != "cpu"
    if not drops_nan or not len(metric.value):
        return None
    parts = metric.value if isinstance(metric.value, list) else [metric.value]
    values = joined(list(map(torch.atleast_1d, parts)))
    return values[~values.isnan()] if values.isnan().any() else None


def _row(kind: str) -> Row:
    return Row(lambda metric: _values_reader(kind, metric.nan_strategy))


ROWS = {
    "SumMetric": _row("sum"),
    "MeanMetric": _row("mean"),
    "MinMetric": _row("min"),
    "MaxMetric": _row("max"),
    "CatMetric": Row(_row("cat").reader, _listed),
}
