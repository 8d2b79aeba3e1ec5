"""The script of a metric that is written in Python, as `measure` and `finish`."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import torch

from devmetrics import _masking
from devmetrics._custom import arguments, values
from devmetrics._custom.script import Inputs, Named, Script
from devmetrics._moments import Moments

_ONLY_TENSORS = {torch.Tensor}


class _State(dict[str, Any]):
    metric: str

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(
            f"{self.metric}: finish asked for the state {name!r}, which is not declared; "
            f"the states are {', '.join(self)}"
        )


class Measuring(Script):
    def __init__(self, states: dict[str, str], faults: dict[str, str]) -> None:
        self.states, self.faults = states, faults
        self._names = (states | faults).keys()
        self._parameters: arguments.Parameters | None = None

    def update(self, owner: Any, inputs: Inputs, named: Named) -> None:
        weighting = self.weighting(owner, named) if named else {}
        rows, samples = self.measured(owner, owner, inputs, named)
        if samples and weighting and "list" in self.states.values():
            rows, samples = _selected(owner, rows, samples, weighting.pop("mask"))
        if samples:
            owner._add_rows(rows, None, samples, **weighting)

    def measured(
        self, owner: Any, placer: Any, inputs: Inputs, named: Named
    ) -> tuple[list[torch.Tensor], int]:
        """The rows of each state and their count, on the device that `placer` picks."""
        if not named and set(map(type, inputs)) == _ONLY_TENSORS:  # the usual case, kept short
            lengths = {shape[0] for each in inputs if (shape := each.shape)}
        else:
            inputs, named = arguments.borrowed(placer, self._spread(owner, inputs, named), named)
            lengths = set(arguments.lengths_in((*inputs, *named.values())))
        if lengths == {0}:
            return [], 0
        rows = self._rows(owner, placer._measure(owner, inputs, named))
        if not lengths:  # the arguments are single values
            rows = [torch.atleast_1d(each) for each in rows]
        return rows, self._samples_in(owner, rows, lengths)

    def compute(self, owner: Any, sync: bool, group: Any) -> Any:
        samples, states, _, _ = owner._measures(sync or False, group)
        return values.mapped(_scalar_as_float, self._finished(owner, samples, states))

    def compute_tensor(self, owner: Any) -> Any:
        samples, states, is_spoilt, device = owner._measures(None, None)
        value = values.as_tensors(self._finished(owner, samples, states), owner, device)
        is_spoilt = owner.arbiter.to(is_spoilt, device)

        def masked(leaf: Any) -> Any:
            is_float = isinstance(leaf, torch.Tensor) and leaf.is_floating_point()
            return leaf.masked_fill(is_spoilt, torch.nan) if is_float else leaf

        return values.mapped(masked, value)

    def check_merges(self, owner: Any, other: Any) -> None:
        name = type(owner).__name__
        if type(other).__name__ != name:
            return  # the core says so
        if type(other) is not type(owner):
            raise TypeError(
                f"{name}: other has the same name, but is of another class; "
                "only metrics of one class merge"
            )
        if getattr(owner, "_fingerprint", None) != getattr(other, "_fingerprint", None):
            raise ValueError(
                f"{name}: other was made from another function; only metrics of one function merge"
            )

    def takes(self, owner: Any, keyword: str) -> bool:
        parameters = self._parameters_of(owner)
        return parameters.takes_any_name or keyword in parameters.names

    def weighting(self, owner: Any, named: Named) -> Named:
        """Takes the mask and the weights out of `named`, unless measure names them itself."""
        own = self._parameters_of(owner).names
        taken = {name: named.pop(name, None) for name in ("mask", "weights") if name not in own}
        if taken.get("weights") is not None and "list" in self.states.values():
            raise TypeError(
                f"{type(owner).__name__} keeps a list, and so takes no weights; to use them, give "
                "measure a parameter named weights, and keep them in a list too"
            )
        return {name: each for name, each in taken.items() if each is not None}

    def _spread(self, owner: Any, inputs: Inputs, named: Named) -> Inputs:
        """One tuple is the whole batch, unless measure could take it as its one argument."""
        parameters = self._parameters_of(owner)
        return (
            tuple(inputs[0])
            if arguments.is_one_sequence(inputs) and len(parameters.required - named.keys()) > 1
            else inputs
        )

    def _parameters_of(self, owner: Any) -> arguments.Parameters:
        if self._parameters is None:
            measure: Callable[..., Any] = getattr(owner, "_function", owner.measure)
            self._parameters = arguments.parameters_of(measure)
        return self._parameters

    def _rows(self, owner: Any, measured: Any) -> list[torch.Tensor]:
        is_mapping = type(measured) is dict or isinstance(measured, Mapping)
        if not is_mapping or measured.keys() != self._names:
            self._refuse_names(owner, measured)
        return [_as_rows(owner, name, measured[name]) for name in self._names]

    def _refuse_names(self, owner: Any, measured: Any) -> NoReturn:
        metric, declared = type(owner).__name__, ", ".join(map(repr, self._names))
        if not isinstance(measured, Mapping):
            raise TypeError(
                f"{metric}: measure returned a {type(measured).__name__}; "
                f"return a dict with the keys {declared}"
            )
        for name in measured:
            if name not in self._names:
                raise ValueError(
                    f"{metric}: measure returned {name!r}, which is not declared; "
                    f"add it to states, or return only {declared}"
                )
        missing = next(name for name in self._names if name not in measured)
        raise ValueError(
            f"{metric}: measure did not return {missing!r}, which is declared; "
            f"return all of {declared} for every batch"
        )

    def _samples_in(self, owner: Any, rows: list[torch.Tensor], lengths: set[int]) -> int:
        samples = None
        for name, each in zip(self.states, rows, strict=False):
            shape = each.shape
            if samples is None and shape and (shape[0] in lengths or not lengths):
                samples = shape[0]
            if not shape or shape[0] != samples:
                wanted = sorted(lengths) if samples is None else [samples]
                raise ValueError(
                    f"{type(owner).__name__}: measure gave {name!r} the shape {tuple(shape)}, but "
                    f"the batch has {' or '.join(map(str, wanted))} samples; give a row for each "
                    "sample, and leave it to the state to add them up"
                )
        return samples or 0

    def _finished(self, owner: Any, samples: torch.Tensor, tensors: list[torch.Tensor]) -> Any:
        state = _State(samples=samples)
        state.metric = type(owner).__name__
        for (name, kind), tensor in zip(self.states.items(), tensors, strict=True):
            state[name] = _moments_in(tensor) if kind == "moments" else tensor
        with torch.no_grad(), torch.autocast(samples.device.type, enabled=False):
            value = owner.finish(state)
        if value is None:
            raise TypeError(f"{state.metric}: finish returned None; return the metric's value")
        return value


def _as_rows(owner: Any, name: str, rows: Any) -> torch.Tensor:
    if isinstance(rows, torch.Tensor):
        return rows
    try:
        is_array = arguments.is_foreign_array(rows)
        tensor: torch.Tensor = owner.arbiter.borrow(rows) if is_array else values.as_tensor(rows)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(
            f"{type(owner).__name__}: measure gave {name!r} as a {type(rows).__name__} that is no "
            "table of numbers; give a tensor, an array or a list of numbers"
        ) from error
    return tensor


def _selected(
    owner: Any, rows: list[torch.Tensor], samples: int, mask: Any
) -> tuple[list[torch.Tensor], int]:
    """The rows of a list reach finish as they are, so masked ones must go first."""
    name = type(owner).__name__
    flags = _masking.kept_flags(name, _masking.as_numbers(name, "mask", mask), samples)
    kept = [index for index, flag in enumerate(flags) if flag]
    return [arguments.rows_at(each, samples, kept, owner.arbiter) for each in rows], len(kept)


def _moments_in(table: torch.Tensor) -> Moments:
    """See StateKind::kMoments."""
    if table.dim() == 2:
        variance = table[1, 1] / table[0, 0]
        return Moments(table[0, 1], variance, variance)
    covariance = table[0, 1:, 1:] / table[0, 0, 0]
    return Moments(table[0, 0, 1:], covariance.diagonal(), covariance)


def _scalar_as_float(value: Any) -> Any:
    return value.item() if getattr(value, "ndim", None) == 0 else value
