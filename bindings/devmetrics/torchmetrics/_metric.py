"""The base of the native classes: torchmetrics' life cycle without its overhead."""

import functools
import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import torch
import torchmetrics
from torch.compiler import is_compiling

from devmetrics._recomputing import with_gradient_of
from devmetrics.torchmetrics._reading import Reader, Row, States, core, moved, widest

OWN_STATE = "centred_moments"
"""The one state that torchmetrics lacks. It only adds precision, so checkpoints go without it."""


def decline(into: list[States], *batch: Any) -> bool:
    return False


def needs_gradient(batch: Sequence[Any]) -> bool:
    for each in batch:  # noqa: SIM110, a generator would be felt in a small update
        if getattr(each, "requires_grad", False):
            return True
    return False


def detached(batch: Sequence[Any]) -> Sequence[Any]:
    return [each.detach() if isinstance(each, torch.Tensor) else each for each in batch]


def finished(value: Any, dtype: torch.dtype | None, is_own: bool) -> Any:
    """With each tensor as torchmetrics gives it. float64 becomes `dtype`, if that is given."""
    if isinstance(value, torch.Tensor):
        return core.finished(value, dtype, is_own)
    if isinstance(value, dict):
        return {name: finished(each, dtype, is_own) for name, each in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(finished(each, dtype, is_own) for each in value)
    return value


class NativeMetric(torchmetrics.Metric):
    """It follows torchmetrics' class in the order of bases. `_classes` derives the class itself."""

    _original: ClassVar[Any]
    _row: ClassVar[Row]
    _input_names: ClassVar[tuple[str, ...]]
    _uses_core: ClassVar[bool]
    """False for a subclass that overrides one of the original's private methods."""
    _is_plain: ClassVar[bool]
    """False too for one that overrides a public step, which must then see every call."""

    _reader: Reader | None = None
    _widened: tuple[str, ...] = ()
    _result_dtype: torch.dtype | None = None
    """Set by a reader where torchmetrics' states would have become float64."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        ours = next(kind for kind in cls.__mro__ if "_row" in vars(kind))
        changed = {
            name
            for name in dir(ours)
            if inspect.isfunction(own := getattr(ours, name, None))
            and getattr(cls, name) is not own
        }
        cls._uses_core = all(hasattr(NativeMetric, name) or name[0] != "_" for name in changed)
        steps = {"update", "compute", "forward", "reset", "sync", "_sync_dist", "_reduce_states"}
        cls._is_plain = cls._uses_core and not changed & steps

    def _become_native(self) -> None:
        """Ends the construction."""
        self._row.extend(self)
        self._faults: dict[str | Warning, torch.Tensor] = {}
        self._widened = tuple(
            name
            for name, default in self._defaults.items()
            if isinstance(default, torch.Tensor)
            and default.is_floating_point()
            and (default.dtype == self.dtype or name in self._widened)
        )
        self._widen(self.__dict__, self._defaults)

    def _widen(self, states: States, defaults: States) -> None:
        """Sums are kept in float64 wherever the device has it."""
        for name in self._widened if self.device.type != "meta" else ():
            for kept, given in (self.__dict__, states), (self._defaults, defaults):
                if not given[name].is_meta:
                    dtype = widest(kept[name].device)
                    kept[name] = moved(given[name].to(dtype), kept[name].device)

    def _reader_now(self) -> Reader:
        if self._reader is None:
            reader = self._row.reader(self) if self._uses_core and not self.compute_on_cpu else None
            self.__dict__["_reader"] = reader or decline
        return self.__dict__["_reader"]

    def _in_order(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...] | None:
        """The inputs of update(), all by position."""
        names = self._input_names[len(args) : len(args) + len(kwargs)]
        return (*args, *map(kwargs.get, names)) if kwargs.keys() == set(names) else None

    def _read(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        batch = None if is_compiling() else self._in_order(args, kwargs)
        # torchmetrics' own forward() wants the gradient of what it adds.
        if batch is None or (torch.is_grad_enabled() and needs_gradient(batch)):
            return False
        return self._has_arity(batch) and self._reader_now()([self.__dict__], *detached(batch))

    def _has_arity(self, batch: Sequence[Any]) -> bool:
        return 0 <= len(self._input_names) - len(batch) <= (self._input_names[-1] == "weight")

    def _value(self, kind: Any) -> Any:
        """What `kind`, which is this class or one of its bases, makes of the states."""
        dtype = (self._result_dtype or self._dtype) if self._widened else None
        is_in_graph = self._enable_grad and self.is_differentiable is not False
        value = kind._row.readout(self) if self._uses_core and not is_in_graph else None
        if value is None:
            self.__dict__.update(kind._row.unkept(self))
            return finished(kind._original.compute(self), dtype, is_own=False)
        return finished(value, dtype, is_own=True)

    def _report_faults(self) -> None:
        for message, found in self._faults.items():
            if not moved(found, "cpu"):
                continue
            if not isinstance(message, Warning):
                raise RuntimeError(
                    f"{type(self).__name__}: {message}. On a device this is found only by "
                    "compute(); mend the input, and call reset()"
                )
            warnings.warn(message, stacklevel=3)

    def _blank(self) -> Any:
        """A stand-in with this metric's options and no data."""
        blank = object.__new__(type(self))
        states = self.__dict__.copy()
        object.__setattr__(blank, "__dict__", states)
        core.clear_states(states, self._defaults, True)
        states["_faults"] = {}
        return blank

    def _wrap_update(self, update: Callable[..., None]) -> Callable[..., None]:
        general: Callable[..., None] = super()._wrap_update(update)
        if not self._is_plain:
            return general
        original = super()._wrap_update(functools.partial(self._original.update, self))
        states = self.__dict__
        into = [states]
        arity = len(self._input_names)

        @functools.wraps(update)
        def direct(*args: Any, **kwargs: Any) -> None:
            batch: Any = self._in_order(args, kwargs) if kwargs else args
            if is_compiling() or not batch or (len(batch) != arity and not self._has_arity(batch)):
                return original(*args, **kwargs)
            if needs_gradient(batch):
                if self._enable_grad:
                    return original(*args, **kwargs)
                batch = detached(batch)
            if not (states.get("_reader") or self._reader_now())(into, *batch):
                return original(*args, **kwargs)
            states["_computed"] = None
            states["_update_count"] += 1
            return None

        return direct

    def _wrap_compute(self, compute: Callable[[], Any]) -> Callable[[], Any]:
        general: Callable[[], Any] = super()._wrap_compute(compute)
        if not self._is_plain:
            return general

        @functools.wraps(compute)
        def direct() -> Any:
            syncs = self._is_synced or (self._to_sync and self.distributed_available_fn())
            if self._computed is not None or not self._update_count or syncs or is_compiling():
                return general()
            self._report_faults()
            value = self._value(self)
            if self.compute_with_cache:
                self.__dict__["_computed"] = value
            return value

        return direct

    def _can_skip_forward(self) -> bool:
        """Whether a batch's value needs none of what torchmetrics' forward() does."""
        return self._is_plain and not self._is_synced and not self.dist_sync_on_step

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if is_compiling():
            return super().forward(*args, **kwargs)
        before = self.__dict__.copy()
        try:
            return self._forward(args, kwargs)
        except Exception:
            self.__dict__.update(before)  # torchmetrics' own forward() would have lost the totals
            raise

    def _forward(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        batch = self._in_order(args, kwargs) if kwargs else args
        if not batch or not self._can_skip_forward() or not self._has_arity(batch):
            return super().forward(*args, **kwargs)
        states, alone = self.__dict__, self._blank()
        core.unshare_states(states, self._defaults)
        has_graph = needs_gradient(batch)
        keeps_graph = has_graph and torch.is_grad_enabled() and self.is_differentiable is not False
        records = keeps_graph and self._row.records_gradient
        inputs = detached(batch) if has_graph and not records else batch
        if not self._reader_now()([vars(alone)] if records else [vars(alone), states], *inputs):
            return super().forward(*args, **kwargs)
        if records:
            self._add_detached(alone)
        value = self._end_forward(alone)
        if keeps_graph and not records:
            value = states["_forward_cache"] = with_gradient_of(self._by_formula, value, batch)
        return value

    def _by_formula(self, *batch: Any) -> Any:
        alone = self._blank()
        self._original.update(alone, *batch)
        return self._original.compute(alone)

    def _end_forward(self, alone: Any) -> Any:
        states = self.__dict__
        states["_computed"] = None
        states["_update_count"] += 1
        value = states["_forward_cache"] = alone._value(alone)
        return value

    def _add_detached(self, other: Any) -> None:
        for name in self._defaults:
            state = getattr(other, name)
            for part in state if isinstance(state, list) else [state]:
                core.add([self.__dict__], **{name: part.detach()})
        self._faults = self._faults | {
            message: found | self._faults.get(message, False)
            for message, found in other._faults.items()
        }

    def reset(self) -> None:
        if is_compiling():
            return super().reset()
        states = self.__dict__
        states.update(_update_count=0, _forward_cache=None, _computed=None, _cache=None)
        states.update(_is_synced=False, _result_dtype=None)
        # torchmetrics' forward() resets the metric for a moment, with this flag off.
        if states["_should_unsync"]:
            states["_faults"] = {}
        core.clear_states(states, self._defaults, False)
        return None

    def _reduce_states(self, incoming_state: States) -> None:
        if OWN_STATE in self._defaults:
            own = getattr(self, OWN_STATE)
            other = incoming_state.get(OWN_STATE, self._defaults[OWN_STATE])
            self.__dict__[OWN_STATE], other = torch.broadcast_tensors(own, other)
            incoming_state = {**incoming_state, OWN_STATE: other}
        super()._reduce_states(incoming_state)

    def merge_state(self, incoming_state: Any) -> None:
        is_original = isinstance(incoming_state, self._original) and self._is_plain
        super().merge_state(incoming_state.metric_state if is_original else incoming_state)
        self._computed = None

    def persistent(self, mode: bool = False) -> None:
        super().persistent(mode)
        if OWN_STATE in self._persistent:
            self._persistent[OWN_STATE] = False

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        if any(self._persistent.values()):
            self.__dict__.update(self._row.unkept(self))
        return super().state_dict(*args, **kwargs)

    def _load_from_state_dict(self, state_dict: States, prefix: str, *args: Any) -> None:
        names = [name for name in self._defaults if prefix + name in state_dict]
        super()._load_from_state_dict(state_dict, prefix, *args)
        if not names:
            return
        states = self.__dict__
        core.unshare_states(states, dict.fromkeys(names))  # they are added to in place
        if OWN_STATE in self._defaults:
            core.clear_states(states, {OWN_STATE: self._defaults[OWN_STATE]}, False)
        self._widen(states, self._defaults)
        self._computed = None

    def _apply(self, fn: Callable[..., Any], exclude_state: Sequence[str] = "") -> Any:
        states, defaults = self.__dict__.copy(), self._defaults.copy()
        for name in self._widened:  # the new device may lack float64
            for kept in self.__dict__, self._defaults:
                kept[name] = kept[name].to(self.dtype)
        super()._apply(fn, exclude_state)
        self._widen(states, defaults)
        self._faults = {message: fn(found) for message, found in self._faults.items()}
        self._reader = None
        return self

    def __getstate__(self) -> States:
        return {**super().__getstate__(), "_reader": None}

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name[0] != "_" and name not in self.__dict__.get("_defaults", ()):
            self.__dict__["_reader"] = None  # it was made for the old options
