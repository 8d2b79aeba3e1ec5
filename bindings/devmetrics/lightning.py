"""Any devmetrics metric as a torchmetrics.Metric, for Lightning's `self.log`.

Wrap one, `Metric(devmetrics.SSIM())`, or take it from here by its name: `SSIM()`.
"""

import copy
import io
import math
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch

import devmetrics
from devmetrics import _gradients, _native, _scoring
from devmetrics._custom import overrides
from devmetrics._estimates import gathered
from devmetrics._extras import require
from devmetrics._recomputing import with_gradient_of

if TYPE_CHECKING:
    import torchmetrics
else:
    torchmetrics = require("torchmetrics", extra="lightning")

_FRAMEWORK_OPTIONS = ("dist_sync_on_step", "process_group", "sync_on_compute", "compute_with_cache")
_KEYWORDS = {"preds": "y_pred", "target": "y"}
_IS_HIGHER_BETTER = {
    each["name"]: {"higher": True, "lower": False}.get(each["better"])
    for family in _native._families()
    for each in family["definitions"]
}
_IMAGE_FUNCTIONS = ("SSIM", "MS_SSIM", "PSNR")


class Metric(torchmetrics.Metric):
    """Holds a devmetrics metric as `core`. Values are tensors, or dicts of them.

    It declares no torchmetrics state, so that a MetricCollection never takes two for the same.
    """

    is_differentiable = False
    full_state_update = False
    _update_count: int
    _is_one_batch = False

    def __init__(self, core: devmetrics.Metric | devmetrics.MetricGroup, **options: Any) -> None:
        if not isinstance(core, devmetrics.Metric | devmetrics.MetricGroup):
            raise TypeError(f"Metric: core must be a devmetrics metric, but is {type(core)}")
        super().__init__(**options)
        self.core: Any = core
        self._batch: Any = core.clone()
        self._saves_state = False
        if type(self).higher_is_better is None:  # torchmetrics refuses to have these assigned
            self.__dict__["higher_is_better"] = _IS_HIGHER_BETTER.get(type(core).__name__)
        self.__dict__["is_differentiable"] = _has_gradient(core)

    def update(self, *inputs: Any, **named_inputs: Any) -> None:
        self.core.update(*inputs, **self._renamed(named_inputs))
        self._offer_data()

    def compute(self) -> Any:
        """NaN, with a warning, where the data so far leaves the value undefined."""
        if self._is_one_batch:
            return self._value_of_batch()
        try:
            return self._as_tensors(self._computed_by(self.core, self.sync_on_compute))
        except devmetrics.NotComputableError as error:
            if not self.update_called:
                raise
            warnings.warn(f"{error}. Its value is NaN for now", stacklevel=3)
            return self._as_tensors(self._where_defined(self.core, self.sync_on_compute))

    def forward(self, *inputs: Any, **named_inputs: Any) -> Any:
        """Adds the batch, and gives its own value; NaN if it alone has none."""
        if type(self).update is not Metric.update or type(self).compute is not Metric.compute:
            self._forward_cache = self._forward_through_overrides(inputs, named_inputs)
            return self._forward_cache
        named_inputs = self._renamed(named_inputs)
        self._batch.reset()
        self._batch.update(*inputs, **named_inputs)
        if _update_is_a_merge(self.core):
            self.core.merge(self._batch)
        else:
            self.core.update(*inputs, **named_inputs)
        self._offer_data()
        self.__dict__.update(_update_count=self._update_count + 1, _computed=None)
        value = self._with_gradient(self._value_of_batch(), inputs, named_inputs)
        self.__dict__["_forward_cache"] = value
        return value

    def reset(self) -> None:
        if "batches" in self._defaults:
            self.batches: list[_Data] = []  # a Running wrapper keeps the old list
        super().reset()
        self.core.reset()

    def plot(self, val: Any = None, ax: Any = None, **options: Any) -> Any:
        """Draws the metric's own plot if it has one, and otherwise `val` or the current value.
        Returns matplotlib's figure and axes."""
        if (
            val is not None
            or not hasattr(self.core, "plot")
            or isinstance(self.core, devmetrics.SSIM)
        ):
            return self._plot(val, ax)
        ax = self.core.plot(ax, **options)
        return getattr(ax, "flat", [ax])[0].figure, ax

    def merge_state(self, incoming_state: Any) -> None:
        self.core.merge(incoming_state.core)
        self._update_count += incoming_state.update_count
        self._computed = None

    def persistent(self, mode: bool = False) -> None:
        """Puts the data of all ranks in state_dict(), which every rank must then call."""
        self._saves_state = mode

    def extra_repr(self) -> str:
        return repr(self.core)

    def _renamed(self, named_inputs: dict[str, Any]) -> dict[str, Any]:
        """With our keywords for torchmetrics', unless a user's own update() may take those."""
        if not named_inputs or overrides.overrides(self.core, "update"):
            return named_inputs
        return {_KEYWORDS.get(name, name): each for name, each in named_inputs.items()}

    def _forward_through_overrides(self, inputs: Any, named_inputs: dict[str, Any]) -> Any:
        """A subclass's update() and compute() run once for the total, and once for the batch."""
        self.update(*inputs, **named_inputs)
        kept = {name: getattr(self, name) for name in ("core", *self._defaults)}
        blank = {name: copy.deepcopy(default) for name, default in self._defaults.items()}
        self.__dict__.update(blank, core=self._batch.reset(), _is_one_batch=True)
        try:
            type(self).update(self, *inputs, **named_inputs)
            return type(self).compute(self)
        finally:
            self.__dict__.update(kept, _is_one_batch=False)

    def _value_of_batch(self) -> Any:
        syncs = self.dist_sync_on_step
        waits = syncs or getattr(self.core, "_gives_dict", False)
        try:
            if waits or overrides.overrides(self.core, "compute"):
                return self._as_tensors(self._computed_by(self._batch, syncs))
            return self._as_tensors(self._batch.compute_tensor())
        except devmetrics.NotComputableError:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".* is undefined")
                return self._as_tensors(self._where_defined(self._batch, syncs))

    def _where_defined(self, metric: Any, sync: bool) -> Any:
        """Each member of a group on its own, so that an undefined one leaves the others' values."""
        if isinstance(metric, devmetrics.MetricGroup):
            return {name: self._where_defined(each, sync) for name, each in metric.metrics.items()}
        try:
            return self._computed_by(metric, sync)
        except devmetrics.NotComputableError:
            return math.nan

    def _with_gradient(self, value: Any, inputs: Any, named_inputs: dict[str, Any]) -> Any:
        if not self.is_differentiable or not torch.is_grad_enabled():
            return value
        named = dict(named_inputs)
        batch = (*inputs, *(named.pop(name) for name in _KEYWORDS.values() if name in named))
        if not any(getattr(each, "requires_grad", False) for each in batch):
            return value
        name, options = type(self.core).__name__, self.core.options

        def formula(*batch: Any) -> Any:
            if name not in _IMAGE_FUNCTIONS:
                return _scoring.score(name, batch, options | named)
            function = getattr(devmetrics.functional, name.lower())
            return function(*batch, **options | named | {"per_sample": False})

        return with_gradient_of(formula, value, batch) if isinstance(value, torch.Tensor) else value

    def _offer_data(self) -> None:
        if "batches" in self._defaults:
            self.batches = [_Data(self.core.clone())]

    def _reduce_states(self, incoming_state: dict[str, Any]) -> None:
        for each in incoming_state.get("batches", ()):
            self.core.merge(each.core)

    def _computed_by(self, metric: Any, sync: bool) -> Any:
        return overrides.computed(metric, sync, self.process_group if sync else None)

    def _as_tensors(self, value: Any) -> Any:
        if (
            type(value) is torch.Tensor
            and value.is_floating_point()
            and value.device == self._device
        ):
            return value.to(dtype=torch.get_default_dtype())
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


class _Data:
    """Stands in a list of torchmetrics' states, whose entries it moves as if they were tensors."""

    def __init__(self, core: Any) -> None:
        self.core = core

    def to(self, *args: Any, **kwargs: Any) -> "_Data":
        return self

    cpu = cuda = xpu = is_floating_point = to


def _fit_into(parent: Any, name: str, child: Any) -> None:
    """Two of torchmetrics' containers pass states around, where ours holds its data in `core`."""
    if not isinstance(child, Metric):
        return
    if isinstance(parent, torchmetrics.wrappers.Running) and "batches" not in child._defaults:
        child.add_state("batches", [])
    groups = getattr(parent, "_enable_compute_groups", None)
    if isinstance(groups, list):  # only the first member of a group would be updated
        others = ([each for each in group if each != name] for group in groups)
        parent._enable_compute_groups = [*filter(None, others), [name]]


torch.nn.modules.module.register_module_module_registration_hook(_fit_into)


def _has_gradient(core: Any) -> bool:
    name = type(core).__name__
    is_built_in = getattr(devmetrics, name, None) is type(core)
    return is_built_in and (name in _IMAGE_FUNCTIONS or name in _gradients.FORMULAS)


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
        {
            "__init__": construct,
            "__doc__": kind.__doc__,
            "__module__": __name__,
            "higher_is_better": _IS_HIGHER_BETTER.get(kind.__name__),
        },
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
