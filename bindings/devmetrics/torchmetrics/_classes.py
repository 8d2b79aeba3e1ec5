"""Derives a native class from each of torchmetrics' classes that has a row."""

import functools
import inspect
from typing import Any

import torchmetrics
from torch.compiler import is_compiling
from torchmetrics.classification.base import _ClassificationTaskWrapper

from devmetrics.torchmetrics._families import ROWS
from devmetrics.torchmetrics._metric import NativeMetric


class MakesNativeMetrics:
    """Marks a class that builds native metrics, such as `Accuracy(task=...)`."""


@functools.cache
def class_for(original: Any) -> Any:
    if not original.__module__.startswith("torchmetrics."):
        return original
    if _ClassificationTaskWrapper in original.__bases__:
        return _by_task(original)
    if original in (torchmetrics.RunningMean, torchmetrics.RunningSum):
        return _running(original)
    # The aliases in torchmetrics' top module are subclasses whose names begin with an underscore.
    return _with_row(original) if original.__name__.lstrip("_") in ROWS else original


def _derived(original: type, base: type, **members: Any) -> Any:
    own = {"__module__": f"devmetrics.{original.__module__}", "__doc__": original.__doc__}
    return type(original)(original.__name__, (original, base), own | members)


def _made_native(metric: Any) -> Any:
    """Changes the class of a metric that torchmetrics has just built."""
    states = metric.__getstate__()
    vars(metric).clear()
    metric.__class__ = class_for(metric.__class__)
    metric.__setstate__(states)
    metric._become_native()
    return metric


def _with_row(original: Any) -> Any:
    @functools.wraps(original.__init__)
    def construct(self: Any, *args: Any, **kwargs: Any) -> None:
        original.__init__(self, *args, **kwargs)
        self._become_native()

    @functools.wraps(original.update)
    def update(self: Any, *args: Any, **kwargs: Any) -> None:
        if self._original.update is not original.update or not self._read(args, kwargs):
            original.update(self, *args, **kwargs)

    @functools.wraps(original.compute)
    def compute(self: Any) -> Any:
        if is_compiling():
            self.__dict__.update(kind._row.unkept(self))
            value = original.compute(self)
            return value.to(self.dtype) if self._widened and hasattr(value, "to") else value
        self._report_faults()
        return self._value(kind)

    # Our classes derive from each other as torchmetrics' do.
    parent = class_for(original.__bases__[0])
    kind = _derived(
        original,
        parent if issubclass(parent, NativeMetric) else NativeMetric,
        __init__=construct,
        update=update,
        compute=compute,
        _original=original,
        _row=ROWS[original.__name__.lstrip("_")],
        _input_names=tuple(inspect.signature(original.update).parameters)[1:],
    )
    return kind


def _by_task(original: Any) -> Any:
    @functools.wraps(original.__new__)
    def construct(cls: type, *args: Any, **kwargs: Any) -> Any:
        return _made_native(original.__new__(cls, *args, **kwargs))

    return _derived(original, MakesNativeMetrics, __new__=construct)


def _running(original: Any) -> Any:
    @functools.wraps(original.__init__)
    def construct(self: Any, *args: Any, **kwargs: Any) -> None:
        original.__init__(self, *args, **kwargs)
        _made_native(self.base_metric)

    return _derived(original, MakesNativeMetrics, __init__=construct)
