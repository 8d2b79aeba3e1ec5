"""torchmetrics' functions, as one batch read by the native class of the same name."""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any

import torch

from devmetrics.torchmetrics._classes import class_for
from devmetrics.torchmetrics._families import ROWS
from devmetrics.torchmetrics._metric import detached, needs_gradient

_DOMAINS = ("classification", "image", "regression", "text")


@functools.cache
def function_for(original: Any) -> Any:
    """The others differ from their classes in more than the number of batches."""
    *package, module = original.__module__.split(".")
    if package[:2] != ["torchmetrics", "functional"] or package[-1] not in _DOMAINS:
        return original
    name = original.__name__.replace("_", "")
    classes = vars(importlib.import_module(f"torchmetrics.{package[-1]}"))
    kind: Any = next((each for key, each in classes.items() if key.lower() == name), None)
    if original.__name__[0] == "_" or not isinstance(kind, type) or class_for(kind) is kind:
        return original
    if hasattr(kind, "feature_network") or module in ("group_fairness", "concordance"):
        return original
    constructor = getattr(kind, "__init__" if kind.__name__ in ROWS else "__new__")
    options = list(inspect.signature(original).parameters.values())[2:]
    known = {*inspect.signature(constructor).parameters, "zero_division"}
    if any(option.name not in known for option in options):
        return original
    return _through_class(original, class_for(kind), options, package[-1] != "classification")


def _through_class(
    original: Any, kind: Any, options: list[inspect.Parameter], follows_dtype: bool
) -> Callable[..., Any]:
    names = [option.name for option in options]
    defaults = {each.name: each.default for each in options if each.default is not each.empty}

    @functools.lru_cache(maxsize=64, typed=True)
    def metric_for(device: Any, dtype: Any, /, **given: Any) -> Any:
        with torch.inference_mode(False):
            return kind(**defaults | given).to(device, dtype)

    @functools.wraps(original)
    def function(*args: Any, **kwargs: Any) -> Any:
        batch, given = args[:2], dict(zip(names, args[2:], strict=False), **kwargs)
        is_usual = len(batch) == 2 and len(given) == len(args) - 2 + len(kwargs)
        if torch.compiler.is_compiling() or not is_usual or not given.keys() <= {*names}:
            return original(*args, **kwargs)
        is_real = isinstance(batch[0], torch.Tensor) and batch[0].is_floating_point()
        dtype = torch.result_type(*batch) if follows_dtype and is_real else None
        try:
            metric = metric_for(getattr(batch[0], "device", "cpu"), dtype, **given)
        except (TypeError, ValueError):  # the function has its own words for a bad option
            return original(*args, **kwargs)
        value = _value_of(metric, batch, (defaults | given).values())
        return original(*args, **kwargs) if value is None else value

    function.__module__ = f"devmetrics.{original.__module__}"
    return function


def _value_of(metric: Any, batch: Any, options: Any) -> Any:
    keeps_graph = needs_gradient(batch) and torch.is_grad_enabled()
    if keeps_graph and metric.is_differentiable is not False and not metric._row.records_gradient:
        return None
    if any(isinstance(option, torch.Tensor) for option in options):  # it may have changed
        return None
    alone = metric._blank()
    inputs = batch if keeps_graph and metric._row.records_gradient else detached(batch)
    if not metric._reader_now()([vars(alone)], *inputs):
        return None
    alone._report_faults()
    value = alone._value(alone)
    # A class drops the dimensions of a single value, and a function does not.
    is_unreduced = any(
        getattr(metric, name, "") in (None, "none", "samplewise", "raw_values")
        for name in ("average", "reduction", "multidim_average", "multioutput")
    )
    parts = value if isinstance(value, tuple) else [value]
    return None if is_unreduced and any(getattr(each, "ndim", 1) == 0 for each in parts) else value
