"""The scripts of RunningWindow and the metrics of subgroups around a metric with a user's code."""

import contextlib
import functools
import math
from collections.abc import Sequence
from typing import Any

import torch

from devmetrics import _native
from devmetrics._custom import arguments, overrides, values
from devmetrics._custom.script import Inputs, Named, Script


def script_for(wrapper: str, base: _native.Metric) -> Script | None:
    if not overrides.is_custom(base):
        return None
    for name, value in getattr(base, "__dict__", {}).items():
        if isinstance(value, _native.Metric | _native.MetricGroup):
            raise TypeError(
                f"{wrapper}: base_metric keeps another metric as its attribute {name!r}, whose "
                "data could not be split; wrap each of the two, and combine their values"
            )
    blank = base.clone()
    blank.reset()
    if wrapper == "RunningWindow":
        return _Window(blank)
    return _Gap(blank) if wrapper == "SubgroupDifference" else _Subgroups(blank)


class _Wrapping(Script):
    def __init__(self, base: _native.Metric) -> None:
        self.base = base  # it holds no data

    def check_merges(self, owner: Any, other: Any) -> None:
        theirs = getattr(other._script, "base", None)
        if self.base._script is not None and theirs is not None:
            self.base._script.check_merges(self.base, theirs)

    def takes(self, owner: Any, keyword: str) -> bool:
        return overrides.takes(self.base, keyword)

    def _taken(self, owner: Any, inputs: Inputs, named: Named) -> _native._Data:
        update = functools.partial(self.base.update, *inputs, **named)
        return self.base._taken(owner.device, owner.arbiter, update)


class _Window(_Wrapping):
    def update(self, owner: Any, inputs: Inputs, named: Named) -> None:
        owner._add_parts([self._taken(owner, inputs, named)])

    def compute(self, owner: Any, sync: bool, group: Any) -> Any:
        [window] = owner._parts(owner._reduced(sync, group))
        return overrides.value_of(self.base, window, sync, group)

    def compute_tensor(self, owner: Any) -> Any:
        [window] = owner._parts(owner._frozen())
        return self.base._with_data(window, self.base.compute_tensor)


class _Subgroups(_Wrapping):
    def update(self, owner: Any, inputs: Inputs, named: Named) -> None:
        if not overrides.updates_in_python(self.base):
            owner._read(inputs, named)
            return
        inputs, named, labels = _apart_from_groups(owner, inputs, named)
        inputs, named = owner._placed(arguments.borrowed(owner, inputs, named))
        lengths = set(arguments.lengths_in((*inputs, *named.values()))) or {1}
        if len(labels) not in lengths:
            raise ValueError(
                f"{type(owner).__name__}: groups has {len(labels)} entries, but the batch has "
                f"{max(lengths)} samples; give one for each sample"
            )
        members: dict[int, list[int]] = {group: [] for group in owner.options["groups"]}
        for sample, label in enumerate(labels):
            members.get(label, []).append(sample)

        def taken(indices: list[int]) -> _native._Data:
            rows = functools.partial(
                arguments.rows_at, samples=len(labels), indices=indices, arbiter=owner.arbiter
            )
            return self._taken(owner, tuple(map(rows, inputs)), rows(named))

        owner._add_parts([taken(indices) if indices else None for indices in members.values()])

    def compute(self, owner: Any, sync: bool, group: Any) -> Any:
        return self._value(owner, owner._reduced(sync, group), sync, group)

    def compute_tensor(self, owner: Any) -> Any:
        data = owner._frozen()
        value = values.as_tensors(self._value(owner, data, False, None), owner, data.device)
        is_table = isinstance(value, dict) and all(map(torch.is_tensor, value.values()))
        return torch.stack([each.double() for each in value.values()]) if is_table else value

    def _value(self, owner: Any, data: _native._Data, sync: bool, group: Any) -> Any:
        known = {}
        for label, part in zip(owner.options["groups"], owner._parts(data), strict=True):
            with contextlib.suppress(_native.NotComputableError):
                known[label] = overrides.value_of(self.base, part, sync, group)
        if not known:
            raise _native.NotComputableError(
                f"{type(owner).__name__}: no group has data that gives "
                f"{type(self.base).__name__} a value"
            )
        missing = values.mapped(_nan_like, next(iter(known.values())))
        return {label: known.get(label, missing) for label in owner.options["groups"]}


class _Gap(_Subgroups):
    def _value(self, owner: Any, data: _native._Data, sync: bool, group: Any) -> Any:
        table = torch.stack(
            [
                torch.cat([values.as_tensor(leaf).double().flatten() for _, leaf in leaves])
                for leaves in map(values.leaves, super()._value(owner, data, sync, group).values())
            ]
        )
        known = [column[~column.isnan()] for column in table.T]
        gaps = (float(column.max() - column.min()) for column in known if len(column) > 1)
        return max(gaps, default=math.nan)


def _nan_like(value: Any) -> Any:
    is_tensor = isinstance(value, torch.Tensor)
    return torch.full_like(value, math.nan, dtype=torch.float64) if is_tensor else math.nan


def _apart_from_groups(owner: Any, inputs: Inputs, named: Named) -> tuple[Inputs, Named, list[int]]:
    name, named = type(owner).__name__, dict(named)
    if (given := named.pop("groups", None)) is None:
        inputs = tuple(inputs[0]) if arguments.is_one_sequence(inputs) else inputs
        if len(inputs) != 3:
            raise TypeError(f"{name}: groups is missing; give each sample's group")
        inputs, given = inputs[:-1], inputs[-1]
    if isinstance(given, torch.Tensor) and not given.is_cpu:
        raise ValueError(
            f"{name}: groups is on {given.device}, and splitting by it would wait for that device; "
            "leave it on the host"
        )
    labels = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(labels, Sequence) or not all(isinstance(each, int) for each in labels):
        raise TypeError(f"{name}: groups must hold one integer for each sample")
    return inputs, named, list(labels)
