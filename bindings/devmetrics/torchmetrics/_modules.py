"""A module here for each of torchmetrics' modules, made when it is first imported."""

import importlib
import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

import torchmetrics

from devmetrics.torchmetrics import _classes, _functions
from devmetrics.torchmetrics._collection import MetricCollection
from devmetrics.torchmetrics._metric import NativeMetric

_OURS = "devmetrics."


def is_native(kind: Any) -> bool:
    """Whether a metric, its class or a function runs on devmetrics."""
    if isinstance(kind, FunctionType):
        return kind.__module__.startswith(f"{_OURS}torchmetrics.functional")
    kinds = (NativeMetric, MetricCollection, _classes.MakesNativeMetrics)
    return issubclass(kind if isinstance(kind, type) else type(kind), kinds)


def counterpart(original: Any) -> Any:
    """What stands here for one of torchmetrics' objects."""
    if isinstance(original, ModuleType) and original.__name__.partition(".")[0] == "torchmetrics":
        return importlib.import_module(_OURS + original.__name__)
    if original is torchmetrics.MetricCollection:
        return MetricCollection
    if isinstance(original, type):
        return _classes.class_for(original)
    return _functions.function_for(original) if isinstance(original, FunctionType) else original


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(f"{_OURS}torchmetrics.") or name.split(".")[2].startswith("_"):
            return None
        original = importlib.util.find_spec(name.removeprefix(_OURS))
        return original and ModuleSpec(
            name, self, is_package=original.submodule_search_locations is not None
        )

    def exec_module(self, module: ModuleType) -> None:
        original = importlib.import_module(module.__name__.removeprefix(_OURS))
        names = vars(module)
        names["__doc__"] = original.__doc__
        names["__dir__"] = lambda: dir(original)
        names["__all__"] = getattr(
            original, "__all__", [name for name in dir(original) if not name.startswith("_")]
        )
        names["__getattr__"] = lambda name: names.setdefault(
            name, counterpart(getattr(original, name))
        )
        module.__class__ = _Mirror


class _Mirror(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        # Importing `functional.classification.accuracy` must not hide the function of that name.
        original = sys.modules[self.__name__.removeprefix(_OURS)]
        if not isinstance(value, ModuleType) or not callable(getattr(original, name, None)):
            super().__setattr__(name, value)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
