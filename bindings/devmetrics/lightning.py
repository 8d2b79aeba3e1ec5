"""Any devmetrics metric as a torchmetrics.Metric, for Lightning's `self.log`.

Wrap one, `Metric(devmetrics.SSIM())`, or take it from here by its name: `SSIM()`.
"""

import io
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch

import devmetrics
from devmetrics._custom import overrides
from devmetrics._estimates import gathered
from devmetrics._extras import require

if TYPE_CHECKING:
    import torchmetrics
else:
    torchmetrics = require("torchmetrics", extra="lightning")

_FRAMEWORK_OPTIONS = ("dist_sync_on_step", "process_group", "sync_on_compute", "compute_with_cache")


class Metric(torchmetrics.Metric):
    """Holds a devmetrics metric as `core`. Values are tensors, or dicts of them.

    It declares no torchmetrics state, so that a MetricCollection never takes two for the same.
    """

    is_differentiable = False
    full_state_update = False
    _update_count: int

    def __init__(self, core: devmetrics.Metric | devmetrics.MetricGroup, **options: Any) -> None:
        if not isinstance(core, devmetrics.Metric | devmetrics.MetricGroup):
            raise TypeError(f"Metric: core must be a devmetrics metric, but is {type(core)}")
        super().__init__(**options)
        self.core: Any = core
        self._batch: Any = core.clone()
        self._saves_state = False

    def update(self, *inputs: Any, **named_inputs: Any) -> None:
        self.core.update(*inputs, **named_inputs)

    def compute(self) -> Any:
        return self._as_tensors(self._computed_by(self.core, self.sync_on_compute))

    def forward(self, *inputs: Any, **named_inputs: Any) -> Any:
        """Adds the batch, and gives its own value; NaN if it alone has none."""
        self._batch.reset()
        self._batch.update(*inputs, **named_inputs)
        if _update_is_a_merge(self.core):
            self.core.merge(self._batch)
        else:
            self.core.update(*inputs, **named_inputs)
        self._update_count += 1
        self._computed = None
        try:
            waits = (
                self.dist_sync_on_step
                or getattr(self.core, "_gives_dict", False)
                or overrides.overrides(self.core, "compute")
            )
            value = (
                self._computed_by(self._batch, self.dist_sync_on_step)
                if waits
                else self._batch.compute_tensor()
            )
        except devmetrics.NotComputableError:
            value = math.nan
        self._forward_cache = self._as_tensors(value)
        return self._forward_cache

    def reset(self) -> None:
        super().reset()
        self.core.reset()

    def merge_state(self, incoming_state: Any) -> None:
        self.core.merge(incoming_state.core)
        self._update_count += incoming_state.update_count
        self._computed = None

    def persistent(self, mode: bool = False) -> None:
        """Puts the data of all ranks in state_dict(), which every rank must then call."""
        self._saves_state = mode

    def extra_repr(self) -> str:
        return repr(self.core)

    def _computed_by(self, metric: Any, sync: bool) -> Any:
        return overrides.computed(metric, sync, self.process_group if sync else None)

    def _as_tensors(self, value: Any) -> Any:
        if isinstance(value, dict):
            return gathered({str(name): self._as_tensors(each) for name, each in value.items()})
        if isinstance(value, tuple | list):
            return getattr(value, "_make", type(value))(map(self._as_tensors, value))
        tensor = torch.as_tensor(value, device=None if isinstance(value, torch.Tensor) else "cpu")
        dtype = torch.get_default_dtype() if tensor.is_floating_point() else None
        return self.core.arbiter.to(tensor, self.device if tensor.is_cpu else None, dtype)

    def _apply(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        before = self.device
        super()._apply(fn, *args, **kwargs)
        if self.device != before and self.device.type != "meta":
            self.core.to(self.device)
            self._batch.reset()
            self._batch.to(self.device)
        return self

    def _save_to_state_dict(
        self, destination: dict[str, Any], prefix: str, keep_vars: bool
    ) -> None:
        if self._saves_state:  # as bytes, since much code takes every entry for a tensor
            file = io.BytesIO()
            torch.save(self.core.state_dict(sync=True, group=self.process_group), file)
            destination[prefix + "core"] = torch.frombuffer(
                file.getbuffer(), dtype=torch.uint8
            ).clone()

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any) -> None:
        if (saved := state_dict.pop(prefix + "core", None)) is not None:
            data = self.core.arbiter.to(saved, "cpu")
            self.core.load_state_dict(torch.load(io.BytesIO(data.numpy()), weights_only=True))
            self._update_count = max(self._update_count, 1)
            self._computed = None
        super()._load_from_state_dict(state_dict, prefix, *args)


def _update_is_a_merge(core: Any) -> bool:
    """A window moves on only in update(), and so does the position that picks a sample's bucket for
    an interval. An override may do more there than add the batch."""
    if overrides.overrides(core, "update") or isinstance(core, devmetrics.RunningWindow):
        return False
    if isinstance(core, devmetrics.MetricGroup):
        return all(map(_update_is_a_merge, core.metrics.values()))
    return not core._takes_clusters


def _by_name(kind: type) -> type[Metric]:
    def construct(self: Metric, *arguments: Any, **options: Any) -> None:
        own = {name: options.pop(name) for name in _FRAMEWORK_OPTIONS if name in options}
        Metric.__init__(self, kind(*arguments, **options), **own)

    return type(
        kind.__name__,
        (Metric,),
        {"__init__": construct, "__doc__": kind.__doc__, "__module__": __name__},
    )


_KINDS = {
    name: kind
    for name in devmetrics.__all__
    if isinstance(kind := getattr(devmetrics, name), type)
    and issubclass(kind, devmetrics.Metric | devmetrics.MetricGroup)
    and name not in ("Metric", "SampleMetric")
}
__all__ = ["Metric", *_KINDS]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _KINDS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, _by_name(_KINDS[name]))
