import math
import warnings
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeAlias

import ignite.distributed
import ignite.metrics
import torch
from ignite.exceptions import NotComputableError

import devmetrics
from devmetrics._native import _supports_float64
from devmetrics.ignite._back_ends import over_other_back_ends

Transform: TypeAlias = Callable[[Any], Any]
Device: TypeAlias = str | torch.device

_VALUE_TYPES = (torch.Tensor, float, dict, list, tuple, str)
_STATE_KEY = "__metric_state_per_rank"
_KEYWORDS = {"groups", "ids", "mask", "weights"}


def identity(output: Any) -> Any:
    return output


class Adapter(ignite.metrics.Metric):
    """An ignite metric that holds the devmetrics metric of its own name, as `core`.

    A subclass gives ignite's signature, and reshapes inputs and values to ignite's conventions.
    """

    _kind: ClassVar[Any]
    _options: Mapping[str, Any] = {}  # the core's; set them before this class's __init__
    _undefined: ClassVar[float | None] = None  # what ignite gives in place of NaN

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__.startswith("devmetrics.") and hasattr(devmetrics, cls.__name__):
            cls._kind = getattr(devmetrics, cls.__name__)
            cls.__doc__ = f"ignite's {cls.__name__}, computed by devmetrics.{cls.__name__}."

    def __init__(
        self,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
        metrics_result_mode: str = "both",
    ) -> None:
        self.core = self._make_core()
        super().__init__(output_transform, device, skip_unrolling, metrics_result_mode)

    def __getattr__(self, name: str) -> Any:
        """ignite takes any unknown name for a method of the value, which would hide a mistake."""
        if any(callable(getattr(kind, name, None)) for kind in _VALUE_TYPES):
            return super().__getattr__(name)
        raise AttributeError(
            f"{type(self).__name__} has no attribute {name!r}; it keeps its data in `core`"
        )

    def _make_core(self) -> Any:
        try:
            return self._kind(**self._options)
        except TypeError as error:  # ignite has ValueError for any bad option
            raise BadOptionError(*error.args) from None

    def reset(self) -> None:
        for core in self._cores():
            core.reset()

    def update(self, output: Any) -> None:
        self.core.update(*self._inputs(output))

    def compute(self) -> Any:
        try:
            with over_other_back_ends(self._cores()):
                result = self._result(self._value())
        except devmetrics.NotComputableError as error:
            raise NotComputableError(*error.args) from None
        dtype = None if _supports_float64(self._device) else torch.float32
        return self.core.arbiter.to(result, self._device, dtype)

    def state_dict(self) -> OrderedDict[str, Any]:
        """That of all ranks together, so that it loads on any number of them."""
        with over_other_back_ends(self._cores()):
            return OrderedDict({_STATE_KEY: [self._state_dict_per_rank(sync=True)]})

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        if isinstance(state_dict, Mapping) and len(state_dict.get(_STATE_KEY, ())) == 1:
            self._load_state_dict_per_rank(state_dict[_STATE_KEY][0])
        else:
            super().load_state_dict(state_dict)

    def _state_dict_per_rank(self, sync: bool = False) -> OrderedDict[str, Any]:
        return OrderedDict(cores=[core.state_dict(sync=sync) for core in self._cores()])

    def _load_state_dict_per_rank(self, state_dict: Mapping[str, Any]) -> None:
        if "cores" not in state_dict:
            raise ValueError(
                f"{type(self).__name__}: this state was saved by ignite's own metric; "
                "leave the metric out of the objects to load"
            )
        for core, state in zip(self._cores(), state_dict["cores"], strict=True):
            core.load_state_dict(state)

    def _cores(self) -> list[Any]:
        return [self.core]

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        return output[0], output[1]

    def _value(self) -> Any:
        if self._undefined is None:
            return self.core.compute()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* is undefined")
            return _without_nan(self.core.compute(), self._undefined)

    def _result(self, value: Any) -> Any:
        return value


class Adapted(Adapter):
    """Any devmetrics metric or group, your own included, as an ignite metric.

    It keeps its own conventions. An output that is a tuple or a list is the arguments of update().
    If its last item is a dict with only the keys groups, ids, mask and weights, they are keywords.
    """

    def __init__(
        self,
        metric: devmetrics.Metric | devmetrics.MetricGroup,
        output_transform: Transform = identity,
        device: Device = "cpu",
    ) -> None:
        if not isinstance(metric, devmetrics.Metric | devmetrics.MetricGroup):
            raise TypeError(f"Adapted: metric must be a devmetrics metric, but is {type(metric)}")
        self.core = metric
        super().__init__(output_transform, device, skip_unrolling=True)

    def _make_core(self) -> Any:
        return self.core

    def update(self, output: Any) -> None:
        *inputs, last = output if isinstance(output, tuple | list) else (output,)
        if inputs and isinstance(last, Mapping) and last.keys() <= _KEYWORDS:
            self.core.update(*inputs, **last)
        else:
            self.core.update(*inputs, last)


class BadOptionError(ValueError, TypeError):
    pass


class PlainAdapter(Adapter):
    """Has the signature of ignite's metrics that take no `metrics_result_mode`."""

    def __init__(
        self,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        super().__init__(output_transform, device, skip_unrolling)


class EpochAdapter(Adapter):
    """Has the signature of ignite's EpochMetric subclasses. There is no function to check."""

    def __init__(
        self,
        output_transform: Transform = identity,
        check_compute_fn: bool = False,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        super().__init__(output_transform, device, skip_unrolling)


def _without_nan(value: Any, fill: float) -> Any:
    if isinstance(value, dict):
        return {name: _without_nan(each, fill) for name, each in value.items()}
    if isinstance(value, torch.Tensor):
        return value.masked_fill(value.isnan(), fill)
    return fill if math.isnan(value) else value


def as_tensor(value: Any) -> torch.Tensor:
    return torch.as_tensor(value, dtype=torch.float64)


def as_list(values: Any) -> Any:
    return values.tolist() if isinstance(values, torch.Tensor) else values
