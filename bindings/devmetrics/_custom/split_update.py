"""update() of a metric that splits its samples, where a user's code reads them."""

import functools
from typing import Any

import torch

from devmetrics import _native
from devmetrics._custom import arguments, overrides, values
from devmetrics._custom.script import Inputs, Named
from devmetrics._custom.window import taken_by


def update(owner: Any, inputs: Inputs, named: Named) -> None:
    reader = owner._base
    while reader._base is not None:
        reader = reader._base
    inputs, named, splitting = _apart_from_splitting(owner, inputs, dict(named))
    batches = _for_each_model(owner, inputs, named)
    add = _add_by_update if overrides.overrides(reader, "update") else _add_by_measure
    add(owner, reader, batches, named, splitting)


def _add_by_measure(
    owner: Any, reader: Any, batches: list[Inputs], named: Named, splitting: Named
) -> None:
    """Each sample has its own rows, so the batch is measured once however it is split."""
    weighting = reader._script.weighting(reader, named)
    (rows, samples), *others = (reader._script.measured(reader, owner, x, named) for x in batches)
    rows_b, samples_b = others[0] if others else (None, samples)
    if samples_b != samples:
        raise ValueError(
            f"{type(owner).__name__}: y_pred_a has {samples} samples, but y_pred_b has "
            f"{samples_b}; give both models' predictions for the same samples"
        )
    if samples:
        owner._add_rows(rows, rows_b, samples, **splitting, **weighting)


def _add_by_update(
    owner: Any, reader: Any, batches: list[Inputs], named: Named, splitting: Named
) -> None:
    """An override may do anything with a batch, so it is called for each part alone."""
    borrowed = [arguments.borrowed(owner, each, {})[0] for each in batches]
    batches, named = owner._placed((borrowed, arguments.borrowed(owner, (), named)[1]))
    is_one_tuple = (
        arguments.is_one_sequence(batches[0])
        and all(getattr(each, "ndim", 0) > 0 for each in batches[0][0])
        and type(batches[0][0]) is tuple
    )
    batches = [each[0] for each in batches] if is_one_tuple else batches
    samples = _samples_in(owner, batches, named, splitting)

    def take(inputs: Inputs, indices: list[int]) -> _native._Data:
        rows = functools.partial(
            arguments.rows_at, samples=samples, indices=indices, arbiter=owner.arbiter
        )
        chosen = tuple(map(rows, inputs))
        return taken_by(reader, owner, (chosen,) if is_one_tuple else chosen, rows(named))

    first, second, *_ = *(functools.partial(take, each) for each in batches), None
    tensors = (leaf for _, leaf in values.leaves((batches, named)) if torch.is_tensor(leaf))
    device = next((each.device for each in tensors), "cpu")
    if samples:
        owner._add_taken(first, second, samples, **splitting, device=device)


def _samples_in(owner: Any, batches: list[Inputs], named: Named, splitting: Named) -> int:
    first, *_ = lengths = [
        list(arguments.lengths_in((*x, *named.values()))) or [1] for x in batches
    ]
    if lengths[-1][0] != first[0]:
        raise ValueError(
            f"{type(owner).__name__}: y_pred_a has {first[0]} samples, but y_pred_b has "
            f"{lengths[-1][0]}; give both models' predictions for the same samples"
        )
    # Labels say which length counts the samples. The core refuses any of another length.
    given = (len(each) for each in splitting.values() if arguments.has_rows(each))
    return next((length for length in given if length in first), first[0])


def _apart_from_splitting(owner: Any, inputs: Inputs, named: Named) -> tuple[Inputs, Named, Named]:
    splitting = {"ids": named.pop("ids", None)} if owner._takes_clusters else {}
    if owner._takes_groups:
        splitting["groups"] = named.pop("groups", None)
        if splitting["groups"] is None:
            inputs = tuple(inputs[0]) if arguments.is_one_sequence(inputs) else inputs
            if len(inputs) != 3 + owner._takes_two_models:
                raise TypeError(
                    f"{type(owner).__name__}: groups is missing; give each sample's group"
                )
            inputs, splitting["groups"] = inputs[:-1], inputs[-1]
    return inputs, named, splitting


def _for_each_model(owner: Any, inputs: Inputs, named: Named) -> list[Inputs]:
    if not owner._takes_two_models:
        return [inputs]
    if arguments.is_one_sequence(inputs) and "y_pred_b" not in named:
        inputs = tuple(inputs[0])
    inputs += tuple(named.pop(name) for name in ("y_pred_a", "y_pred_b") if name in named)
    if len(inputs) < 2:
        raise TypeError(
            f"{type(owner).__name__}: y_pred_b is missing; call update(y_pred_a, y_pred_b, y)"
        )
    return [(prediction, *inputs[2:]) for prediction in inputs[:2]]
