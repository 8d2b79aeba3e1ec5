"""The scripts of the metrics that split their samples into groups or buckets."""

import math
import warnings
from abc import abstractmethod
from typing import Any

import torch

from devmetrics import _estimates, _native
from devmetrics._custom import overrides, split_update, values
from devmetrics._custom.measuring import Measuring
from devmetrics._custom.script import Inputs, Named
from devmetrics._custom.window import Wrapping


class _Splitting(Wrapping):
    def update(self, owner: Any, inputs: Inputs, named: Named) -> None:
        if overrides.updates_in_python(self.base):
            split_update.update(owner, inputs, named)
        else:
            owner._read(inputs, named)

    def compute(self, owner: Any, sync: bool, group: Any) -> Any:
        return self._value(owner, owner._reduced(sync, group), sync, group)

    def compute_tensor(self, owner: Any) -> Any:
        data = owner._frozen()
        return values.as_tensors(
            self._as_rows(self._value(owner, data, False, None)), owner, data.device
        )

    @abstractmethod
    def _value(self, owner: Any, data: _native._Data, sync: bool, group: Any) -> Any: ...

    def _as_rows(self, value: Any) -> Any:
        """As the core gives a value: one tensor, if it can be."""
        return _stacked(value) if _estimates.is_estimate(value) else value

    def _base_value(self, part: _native._Data, sync: bool, group: Any) -> Any:
        try:
            return overrides.value_of(self.base, part, sync, group)
        except _native.NotComputableError:
            return None


class Slicing(_Splitting):
    def _value(self, owner: Any, data: _native._Data, sync: bool, group: Any) -> Any:
        if overrides.is_custom(self.base):
            found = owner._for_each_part(data, lambda part: self._base_value(part, sync, group))
            known = next((each for each in found if each is not None), None)
            if known is None:
                raise _native.NotComputableError(
                    f"{type(owner).__name__}: no group has data that gives "
                    f"{type(self.base).__name__} a value"
                )
            found = [values.mapped(_nan_like, known) if each is None else each for each in found]
        else:
            found = owner._with_data(data, owner._compute).values()
        return _estimates.gathered(dict(zip(owner._counts(data), found, strict=True)))

    def _as_rows(self, value: Any) -> Any:
        rows = _stacked([_Splitting._as_rows(self, each) for each in value.values()])
        return rows if torch.is_tensor(rows) else value


class Gap(Slicing):
    def _value(self, owner: Any, data: _native._Data, sync: bool, group: Any) -> Any:
        each = super()._value(owner, data, sync, group).values()
        table = torch.stack([_figures_in(owner, value) for value in each])
        known = [column[~column.isnan()] for column in table.T]
        gaps = (float(column.max() - column.min()) for column in known if len(column) > 1)
        return max(gaps, default=math.nan)

    def _as_rows(self, value: Any) -> Any:
        return value


class Estimating(_Splitting):
    def _value(self, owner: Any, data: _native._Data, sync: bool, group: Any) -> Any:
        with warnings.catch_warnings():  # a resample may lack what the data has
            warnings.filterwarnings("ignore", ".* is undefined")
            found = owner._for_each_part(data, lambda part: self._base_value(part, sync, group))
        whole = found[0]
        if whole is None:
            raise _native.NotComputableError(
                f"{type(owner).__name__}: the data gives {type(self.base).__name__} no value"
            )
        undefined = _figures_in(owner, whole) * math.nan
        table = [undefined if each is None else _figures_in(owner, each) for each in found]
        if any(row.shape != undefined.shape for row in table):
            raise ValueError(
                f"{type(owner).__name__}: the shape of {type(self.base).__name__}'s value depends "
                "on the samples, so it has no interval"
            )
        rows = owner._estimate(data, torch.stack(table), self._bounds())
        return _estimates.estimate_of([_in_form_of(whole, row) for row in rows])

    def _bounds(self) -> tuple[float, float] | None:
        """The range of the base metric's value, or None if the core knows it."""
        is_own = isinstance(self.base._script, Measuring) or overrides.overrides(
            self.base, "compute"
        )
        return getattr(self.base, "bounds", (-math.inf, math.inf) if is_own else None)


def _stacked(rows: Any) -> Any:
    are_plain = all(isinstance(each, torch.Tensor | float | int) for each in rows)
    return torch.stack([values.as_tensor(each).double() for each in rows]) if are_plain else rows


def _nan_like(value: Any) -> Any:
    is_tensor = isinstance(value, torch.Tensor)
    return torch.full_like(value, math.nan, dtype=torch.float64) if is_tensor else math.nan


def _figures_in(owner: Any, value: Any) -> torch.Tensor:
    figures = []
    for path, leaf in values.leaves(value):
        if leaf is None or isinstance(leaf, str):
            raise TypeError(
                f"{type(owner).__name__}: base_metric's value{path} is {leaf!r}; it needs a "
                "metric whose value holds only numbers"
            )
        figures.append(owner.arbiter.to(values.as_tensor(leaf), "cpu").double().flatten())
    return torch.cat(figures)


def _in_form_of(value: Any, figures: torch.Tensor) -> Any:
    """The inverse of _figures_in."""
    shapes = [values.as_tensor(leaf).shape for _, leaf in values.leaves(value)]
    pieces = zip(figures.split([shape.numel() for shape in shapes]), shapes, strict=True)
    leaves = (piece.view(shape) if shape else piece.item() for piece, shape in pieces)
    return values.mapped(lambda _: next(leaves), value)
