"""Subclasses that override update, compute or reset, and how others call them."""

import functools
import sys
import warnings
from typing import Any

from devmetrics import _native
from devmetrics._custom import arguments, values


def overrides(owner: Any, method: str) -> bool:
    base = _native.Metric if isinstance(owner, _native.Metric) else _native.MetricGroup
    return _definer(type(owner), method) is not base


def updates_in_python(metric: _native.Metric) -> bool:
    if overrides(metric, "update"):
        return True
    base = getattr(metric._script, "base", None)
    return metric._script is not None and (base is None or updates_in_python(base))


def is_custom(metric: _native.Metric) -> bool:
    methods = ("update", "compute", "compute_tensor", "reset")
    return metric._script is not None or any(overrides(metric, each) for each in methods)


def takes(metric: _native.Metric, keyword: str) -> bool:
    """Whether a user's code in the metric's update() names this keyword."""
    for kind in type(metric).__mro__:
        if kind is not _native.Metric and "update" in vars(kind):
            parameters = arguments.parameters_of(vars(kind)["update"])
            if keyword in parameters.names or not parameters.takes_any_name:
                return keyword in parameters.names
    return metric._script is not None and bool(metric._script.takes(metric, keyword))


def value_of(metric: _native.Metric, data: _native._Data, sync: bool, group: Any) -> Any:
    """What the metric's compute() makes of `data`, which is reduced over ranks already."""
    return metric._with_data(data, _compute_with(metric, sync, group))


def computed(owner: Any, sync: bool, group: Any = None) -> Any:
    """compute(sync=sync, group=group), also where an override does not pass those on."""
    if isinstance(owner, _native.Metric) and overrides(owner, "compute"):
        return value_of(owner, owner._reduced(sync, group), sync, group)
    return _compute_with(owner, sync, group)()


def _compute_with(owner: Any, sync: bool, group: Any) -> functools.partial[Any]:
    options = {} if sync is True else {"sync": sync}
    options |= {} if group is None else {"group": group}
    if options and overrides(owner, "compute"):
        parameters = arguments.parameters_of(owner.compute)
        if not parameters.takes_any_name:
            options = {name: options[name] for name in options.keys() & parameters.names}
    return functools.partial(owner.compute, **options)


def _definer(kind: type, method: str) -> type:
    return next(each for each in kind.__mro__ if method in vars(each))


def _init_subclass(kind: Any, /, **keywords: Any) -> None:
    super(_native.Metric, kind).__init_subclass__(**keywords)
    order = kind.__mro__
    if order.index(_definer(kind, "compute")) < order.index(_definer(kind, "compute_tensor")):
        kind.compute_tensor = _compute_tensor_by_compute(kind)
    built_in = next(each for each in order if each.__module__ == _native.__name__)
    if built_in not in (_native.Metric, _native.SampleMetric) and hasattr(kind, "finish"):
        warnings.warn(
            f"{kind.__name__}: {built_in.__name__} never calls measure or finish; override update "
            "or compute instead, or derive from devmetrics.Metric",
            stacklevel=2,
        )


def _compute_tensor_by_compute(kind: Any) -> Any:
    def compute_tensor(self: _native.Metric) -> Any:
        """This rank's value by the class's own compute(), as tensors. It waits as that does."""
        if _is_computing(self):
            return super(kind, self).compute_tensor()
        data = self._frozen()
        return values.as_tensors(value_of(self, data, False, None), self, data.device)

    return compute_tensor


def _is_computing(metric: _native.Metric) -> bool:
    """An override of compute() may itself be written on compute_tensor()."""
    frame = sys._getframe().f_back
    while frame is not None:
        code = frame.f_code
        is_method = code.co_name == "compute" and code.co_argcount > 0
        if is_method and frame.f_locals.get(code.co_varnames[0]) is metric:
            return True
        frame = frame.f_back
    return False


def watch_subclasses() -> None:
    _native.Metric.__init_subclass__ = classmethod(_init_subclass)  # type: ignore[assignment, method-assign]
