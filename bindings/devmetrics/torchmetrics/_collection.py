"""A MetricCollection whose native members share their reads."""

import collections
from typing import Any

import torch
import torchmetrics
from torch.compiler import is_compiling

from devmetrics.torchmetrics._metric import NativeMetric, decline, detached, needs_gradient
from devmetrics.torchmetrics._reading import Reader, core


class _Plan:
    """The members, by their readers. Each keeps states of its own, so none is copied later."""

    def __init__(self, members: list[Any]) -> None:
        self.members = members
        self.states = [member.__dict__ for member in members]
        self.readers = [member._reader_now() for member in members]
        sharing: dict[Reader, list[Any]] = collections.defaultdict(list)
        for member, reader in zip(members, self.readers, strict=True):
            core.unshare_states(vars(member), member._defaults)
            sharing[reader].append(member)
        self.groups = [
            (reader, group, [each.__dict__ for each in group]) for reader, group in sharing.items()
        ]

    def is_for(self, members: Any) -> bool:
        if len(members) != len(self.members):
            return False
        for member, own, reader in zip(members, self.members, self.readers, strict=False):
            if member is not own or own._reader is not reader:
                return False
        return True


class MetricCollection(torchmetrics.MetricCollection):
    __doc__ = torchmetrics.MetricCollection.__doc__
    __module__ = "devmetrics.torchmetrics.collections"
    _plan: _Plan | None = None

    def _plan_now(self) -> _Plan | None:
        """None unless all the members are native. Then torchmetrics' compute groups do the work."""
        if is_compiling():
            return None
        members: Any = self._modules.values()
        if self._plan is None or not self._plan.is_for(members):
            is_possible = self._enable_compute_groups and all(
                isinstance(member, NativeMetric) and member._is_plain for member in members
            )
            self.__dict__["_plan"] = _Plan(list(members)) if is_possible else None
        return self._plan

    def update(self, *args: Any, **kwargs: Any) -> None:
        plan = self._plan_now()
        if plan is None:
            return super().update(*args, **kwargs)
        for reader, members, into in plan.groups:
            batch = _batch_for(members[0], args, kwargs)
            if batch and reader(into, *(detached(batch) if needs_gradient(batch) else batch)):
                for states in into:
                    states["_computed"] = None
                    states["_update_count"] += 1
                continue
            for member in members:
                member.update(*args, **member._filter_kwargs(**kwargs))
        return None

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        plan = self._plan_now()
        if plan is None or any(member._row.gives_dict for member in plan.members):
            return super().forward(*args, **kwargs)
        for reader, members, into in plan.groups:
            batch = _batch_for(members[0], args, kwargs)
            if not batch or not _call_together(reader, members, into, batch):
                for member in members:
                    value = member(*args, **member._filter_kwargs(**kwargs))
                    vars(member)["_forward_cache"] = value
        return {
            self._set_name(name): states["_forward_cache"]
            for name, states in zip(self._modules, plan.states, strict=True)
        }

    @property
    def compute_groups(self) -> dict[int, list[str]]:
        """The members whose states are the same."""
        if self._plan is None or isinstance(self._enable_compute_groups, list):
            return super().compute_groups
        groups = collections.defaultdict(list)
        for name, member in self._modules.items():
            groups[_likeness(member)].append(name)
        return dict(enumerate(groups.values()))

    def _compute_groups_create_state_ref(self, copy: bool = False) -> None:
        if self._plan is None:
            super()._compute_groups_create_state_ref(copy)

    @staticmethod
    def _equal_metric_states(metric1: Any, metric2: Any) -> bool:
        """Equal states after one batch may be chance, as for two thresholds."""
        are_native = isinstance(metric1, NativeMetric), isinstance(metric2, NativeMetric)
        if any(are_native) and not (all(are_native) and _likeness(metric1) == _likeness(metric2)):
            return False
        return torchmetrics.MetricCollection._equal_metric_states(metric1, metric2)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_plan": None}


def _likeness(member: Any) -> Any:
    reader = member._reader_now()
    shapes = [(name, getattr(each, "shape", None)) for name, each in member._defaults.items()]
    return id(member) if reader is decline else (reader, type(member)._is_plain, *shapes)


def _batch_for(member: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    batch = member._in_order(args, member._filter_kwargs(**kwargs)) if kwargs else args
    return batch if batch and member._has_arity(batch) else None


def _call_together(reader: Reader, members: list[Any], into: list[Any], batch: Any) -> bool:
    has_graph = needs_gradient(batch)
    for member in members:
        if not member._can_skip_forward() or member._forward_hooks or member._forward_pre_hooks:
            return False
        if has_graph and torch.is_grad_enabled() and member.is_differentiable is not False:
            return False
    alone = [member._blank() for member in members]
    if not reader([*into, *map(vars, alone)], *(detached(batch) if has_graph else batch)):
        return False
    for member, own in zip(members, alone, strict=True):
        member._end_forward(own)
    return True
