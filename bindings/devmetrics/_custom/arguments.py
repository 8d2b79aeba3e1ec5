"""What users' functions take, and what they are given."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import torch

from devmetrics import _columns, _native
from devmetrics._custom.script import Inputs, Named

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Parameters(NamedTuple):
    names: frozenset[str]
    takes_any_name: bool
    required: frozenset[str]  # of those that may come by position


def parameters_of(function: Callable[..., Any]) -> Parameters:
    try:
        signature = inspect.signature(
            function.forward if isinstance(function, torch.nn.Module) else function
        )
    except ValueError:  # torch's own ops have none, and are taken to need a pair
        return Parameters(frozenset(), takes_any_name=False, required=frozenset("xy"))
    every = signature.parameters.values()
    return Parameters(
        frozenset(each.name for each in every if each.kind in _BY_NAME),
        any(each.kind is each.VAR_KEYWORD for each in every),
        frozenset(p.name for p in every if p.kind in _BY_POSITION and p.default is p.empty),
    )


def is_one_sequence(inputs: Inputs) -> bool:
    """Whether the only argument may be a whole batch, as in update((y_pred, y))."""
    return len(inputs) == 1 and isinstance(inputs[0], tuple | list)


def is_foreign_array(value: Any) -> bool:
    """NumPy also has arrays of strings and objects, which no tensor can hold."""
    return (
        not isinstance(value, torch.Tensor)
        and hasattr(value, "__dlpack__")
        and getattr(getattr(value, "dtype", None), "kind", "f") in "biufc"
    )


def borrowed(
    owner: _native.Metric | _native.MetricGroup, inputs: Inputs, named: Named
) -> tuple[Inputs, Named]:
    """With each array or column of another library as a tensor over the same memory."""
    if any(map(_columns.is_column, (*inputs, *named.values()))):
        places = {f"argument {place + 1}": each for place, each in enumerate(inputs)}
        named = _columns.converted(type(owner).__name__, places | dict(named))
        inputs = tuple(named.pop(place) for place in places)

    def as_tensor(value: Any) -> Any:
        return owner.arbiter.borrow(value) if is_foreign_array(value) else value

    return tuple(map(as_tensor, inputs)), {name: as_tensor(each) for name, each in named.items()}


def has_rows(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def lengths_in(values: Any) -> Iterator[int]:
    """Each number that could be the batch's count of samples."""
    for value in values:
        if has_rows(value):
            yield len(value)
        if isinstance(value, Mapping):
            yield from lengths_in(value.values())
        elif isinstance(value, tuple):
            yield from lengths_in(value)


def rows_at(value: Any, samples: int, indices: list[int], arbiter: _native.DeviceArbiter) -> Any:
    """Some of the rows of whatever has one for each sample. Anything else stays whole."""
    if isinstance(value, Mapping):
        return {name: rows_at(each, samples, indices, arbiter) for name, each in value.items()}
    if not has_rows(value) or len(value) != samples:
        return value
    if isinstance(value, torch.Tensor):
        chosen = torch.tensor(indices, dtype=torch.int64, device="cpu")
        return value.index_select(0, arbiter.to(chosen, value.device))
    return [value[i] for i in indices] if isinstance(value, list | tuple) else value[indices]
