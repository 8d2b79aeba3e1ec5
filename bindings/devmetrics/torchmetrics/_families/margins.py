"""Hinge losses, and scores of how the labels of each sample are ranked."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.labels import Labels
from devmetrics.torchmetrics._reading import Reader, Row, States, at_least_single, core, widest


@functools.cache
def _hinge_reader(labels: Labels, is_squared: bool, against_all: bool) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if (rows := labels.rows(into, preds, target)) is None:
            return False
        scores, target = at_least_single(rows[0]), rows[1]
        # Probabilities have margins of at most 1, so the hinge itself is never reached.
        if labels.task == "binary":
            losses = 1 + scores.where(target == 0, -scores)
        else:
            own = target.long().clamp(0, labels.count - 1)[:, None]
            if against_all:
                losses = (1 + scores).scatter_(1, own, 1 - scores.gather(1, own))
            else:
                losses = 1 - scores.gather(1, own)[:, 0] + scores.scatter(1, own, 0).amax(1)
        total: Any = len(target)
        if labels.ignored is not None and not target.is_cpu:
            kept = labels.kept(target)
            losses, total = losses.where(kept[:, None] if losses.ndim > 1 else kept, 0), kept.sum()
        measures = (losses.square_() if is_squared else losses).sum(0)
        return bool(core.add(into, measures=measures, total=total))

    return read


def _hinge(metric: Any) -> Reader:
    against_all = getattr(metric, "multiclass_mode", None) == "one-vs-all"
    return _hinge_reader(Labels.of(metric), metric.squared, against_all)


def _coverage(scores: Tensor, target: Tensor) -> tuple[Tensor, Any]:
    lowest = scores.masked_fill(target == 0, math.inf).amin(1, keepdim=True)
    return torch.count_nonzero(scores >= lowest), len(scores)


def _average_precision(scores: Tensor, target: Tensor) -> tuple[Tensor, Any]:
    falling, order = scores.sort(1, descending=True)
    relevant = (target == 1).gather(1, order)
    count = scores.shape[1]
    # Tied labels all take the last place of their tie.
    is_tied = torch.nn.functional.pad(falling[:, :-1] == falling[:, 1:], (0, 1))
    places = torch.arange(count, device=scores.device).masked_fill(is_tied, count)
    last = places.flip(1).cummin(1).values.flip(1)
    found = relevant.cumsum(1)
    precisions = found.gather(1, last).to(widest(scores.device)) / (last + 1)
    return ((precisions * relevant).sum(1) / found[:, -1]).nan_to_num(1).sum(), len(scores)


def _ranking_loss(scores: Tensor, target: Tensor) -> tuple[Tensor, Any]:
    relevant = (target == 1).gather(1, scores.argsort(dim=1, stable=True))
    below = relevant.cumsum(1)
    pairs = below[:, -1] * (scores.shape[1] - below[:, -1])
    swaps = below.masked_fill(relevant, 0).sum(1, dtype=widest(scores.device))
    # torchmetrics counts a batch that has no pair to rank as a single sample.
    return (swaps / pairs.clamp_min(1)).sum(), 1 + pairs.any() * (len(scores) - 1)


@functools.cache
def _ranking_reader(labels: Labels, measure: Callable[..., tuple[Tensor, Any]]) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if (rows := labels.rows(into, preds, target)) is None:
            return False
        scores, target = rows
        if labels.ignored is not None:  # they rank last, and are neither relevant nor irrelevant
            ignored = ~labels.kept(target)
            scores, target = scores.masked_fill(ignored, -1), target.long().masked_fill(ignored, -1)
        amount, total = measure(scores, target)
        return bool(core.add(into, measure=amount, total=total))

    return read


def _ranking(measure: Callable[..., tuple[Tensor, Any]]) -> Row:
    return Row(
        lambda metric: _ranking_reader(Labels.of(metric), measure),
        lambda metric: metric.measure / metric.total,
    )


ROWS = {
    "BinaryHingeLoss": Row(_hinge),
    "MulticlassHingeLoss": Row(_hinge),
    "MultilabelCoverageError": _ranking(_coverage),
    "MultilabelRankingAveragePrecision": _ranking(_average_precision),
    "MultilabelRankingLoss": _ranking(_ranking_loss),
}
