"""Tells the native walk over a nest how to open each object that it does not know."""

import copy
import enum
import functools
import os
from typing import Any, Literal

import torch

from devmetrics import _native
from devmetrics._placement import containers, tensors
from devmetrics._placement.attributes import is_a
from devmetrics._placement.locating import MOST_SEARCHED, warn_of_strays
from devmetrics._placement.modules import open_module
from devmetrics._placement.opened import Opened, replaced_by
from devmetrics._placement.optimizers import open_optimizer
from devmetrics._placement.own_methods import OwnMethods, is_running
from devmetrics._placement.reach import reached

# Their `to` moves each of their entries, which is quicker done for all at once.
_PLAIN_MAPPINGS = ("transformers.BatchEncoding", "transformers.BatchFeature")
_UNCHANGING = (range, complex, enum.Enum, os.PathLike, torch.device, torch.dtype, type)


class Move:
    """For "place" the device is not known until all the tensors have been seen."""

    def __init__(
        self,
        arbiter: _native.DeviceArbiter,
        purpose: Literal["to", "will_copy", "place", "prefetch"],
        device: torch.device | None,
        dtype: torch.dtype | None,
        contiguous: bool,
    ) -> None:
        self._arbiter, self._purpose, self._contiguous = arbiter, purpose, contiguous
        self.device, self.dtype, self.only_asks = device, dtype, purpose == "will_copy"
        self.unopened: list[Any] = []  # whatever may still hold a stray tensor afterwards
        self.shares_with_loader = False

    @functools.cached_property
    def own_methods(self) -> OwnMethods:
        return OwnMethods(self._arbiter, self.device, self.dtype, self._contiguous)

    def open(self, value: Any, is_owned: bool) -> Opened | None:
        """An owned object belongs to a module or an optimizer."""
        if isinstance(value, torch.Tensor):
            return self._open_tensor(value)
        if isinstance(
            value, torch.nn.Module | torch.optim.Optimizer | _native.Metric | _native.MetricGroup
        ):
            # What a module keeps outside its submodules is often hidden there to stay.
            if not is_owned and self._purpose != "place":
                return self._open_in_place(value)
        elif isinstance(value, _UNCHANGING):
            return None
        elif (self._has_own_to(value) and (opened := self._open_by_own_to(value))) or (
            opened := containers.open_plainly(value)
        ):
            return opened
        elif is_running(value):
            return self._open_by_reach(value)
        elif self._purpose == "prefetch" and containers.has_buffer(value):
            return replaced_by(copy.copy(value))  # the loader may fill it again
        elif opened := containers.open_by_protocol(value):
            self.unopened.append(opened_result := [value])
            return opened._replace(
                rebuild=functools.partial(_noting, opened_result, opened.rebuild)
            )
        self.unopened.append(value)
        self.shares_with_loader = True
        return None

    def open_parameter(self, parameter: torch.Tensor) -> Opened:
        if self.only_asks or not tensors.has_own_to(parameter):
            return tensors.open_parameter(parameter)
        with torch.no_grad():
            return tensors.open_parameter(parameter, self.own_methods.of_tensor(parameter))

    def finish(self, result: Any) -> None:
        if self.unopened and self._purpose != "place":
            warn_of_strays(self._arbiter, result, self.unopened, self._is_stray)

    def _is_stray(self, tensor: torch.Tensor) -> bool:
        with torch._C.DisableTorchFunctionSubclass():
            if self.device is not None:
                return tensor.device != self.device
            return tensor.is_floating_point() and self.dtype not in (None, tensor.dtype)

    def _open_in_place(self, value: Any) -> Opened | None:
        if isinstance(value, torch.nn.Module):
            return open_module(
                value,
                self,
                functools.partial(
                    _native._slots_of,
                    device=self.device,
                    dtype=self.dtype,
                    contiguous=self._contiguous,
                ),
            )
        if isinstance(value, torch.optim.Optimizer):
            return open_optimizer(value, self._arbiter, self.device)
        if self.device in (None, value.device):
            return None
        return Opened([], lambda _: value.to(self.device), always=True)

    def _open_tensor(self, tensor: torch.Tensor) -> Opened:
        opened = tensors.open_subclass(tensor)
        if (
            not tensors.has_own_to(tensor)
            or is_running(tensor)
            or self._purpose in ("will_copy", "place")
        ):
            return opened
        alias = opened.rebuild(opened.items)  # its `to` may change it
        return replaced_by(self.own_methods.of_tensor(alias))

    def _has_own_to(self, value: Any) -> bool:
        has_method = callable(getattr(type(value), "to", None))
        is_known = is_a(value, *_PLAIN_MAPPINGS, "torch.PackedSequence")
        return has_method and not is_known and not is_running(value)

    def _open_by_own_to(self, value: Any) -> Opened | None:
        """None if the object seems to hold no tensors, since its `to` may then mean anything."""
        held = [each.value for each in reached(value, most=MOST_SEARCHED) if not each.stays]
        noted = getattr(value, "device", None) if not held else None
        if not held and not isinstance(noted, torch.device):
            return None
        self.shares_with_loader = True
        if self._purpose == "place":
            return self._open_for_place(value, [each.device for each in held] or [noted])
        crosses = any(
            self.device not in (None, x) for x in [each.device for each in held] or [noted]
        )
        if self.only_asks or not crosses:
            return self._open_by_reach(value)._replace(always=crosses)
        result = self.own_methods.of_object(containers.outer_copy(value))
        if self.dtype is not None or self._contiguous:
            cast = self._open_by_reach(result)
            result = cast.rebuild(self._arbiter.to(cast.items, None, self.dtype, self._contiguous))
        self.unopened.append(result)
        return replaced_by(result)

    def _open_by_reach(self, value: Any) -> Opened:
        held = [each.value for each in reached(value, most=MOST_SEARCHED) if not each.stays]
        return Opened(
            held,
            lambda items: containers.outer_copy(
                value, dict(zip(map(id, held), items, strict=True))
            ),
        )

    def _open_for_place(self, value: Any, devices: list[Any]) -> Opened:
        """An empty tensor represents the object to the policy, on its accelerator if it has one."""
        device = next((each for each in devices if each.type != "cpu"), devices[0])
        return Opened(
            [torch.empty(0, device=device)], lambda items: self._arbiter.to(value, items[0].device)
        )


def _noting(note: list[Any], rebuild: Any, items: list[Any]) -> Any:
    note[0] = rebuild(items)
    return note[0]
