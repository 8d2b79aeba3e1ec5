"""Retrieval metrics, with all the queries ranked in one call."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torchmetrics.retrieval.base import _retrieval_aggregate

from devmetrics.torchmetrics._families.labels import Labels
from devmetrics.torchmetrics._reading import Reader, Row, States, core, joined, moved, screen

_Items = tuple[Tensor, Tensor, Tensor]  # indexes, scores and targets


@functools.cache
def _items_reader(ignored: int | None, is_graded: bool) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor, indexes: Tensor) -> bool:
        if not core.are_readable(into, preds, target, indexes) or not preds.ndim:
            return False
        if not preds.shape == target.shape == indexes.shape or indexes.dtype != torch.long:
            return False
        is_whole = target.dtype in (torch.bool, torch.long, torch.int)
        if not preds.is_floating_point() or not (is_whole or target.is_floating_point()):
            return False
        if preds.ndim > 1:
            preds, target, indexes = preds.flatten(), target.flatten(), indexes.flatten()
        target = target.long() if is_whole else target.float()
        if preds.is_cpu and ignored is not None:
            if not len(places := (target != ignored).nonzero()[:, 0]):
                return False
            preds, target, indexes = (x.index_select(0, places) for x in (preds, target, indexes))
        if not is_graded and preds.is_cpu:
            _, least, greatest = core.summary_of(target)
            if least < 0 or greatest > 1:
                return False
        elif not is_graded:
            bad = (target < 0) | (target > 1)
            kept = True if ignored is None else target != ignored
            screen(into, bad & kept, "`target` held a value other than 0 and 1")
        return bool(core.add(into, indexes=indexes, preds=preds.float(), target=target))

    return read


def _items(metric: Any) -> Reader:
    return _items_reader(metric.ignore_index, metric.allow_non_binary_target)


def _by_query(items: _Items, is_graded: bool) -> _Items | None:
    indexes, preds, target = items
    total, least, _ = core.summary_of(target)
    if not math.isfinite(core.summary_of(preds)[0] + total) or least < 0:
        return None
    if not is_graded and target.is_floating_point() and target.frac().any():
        return None
    if not (indexes[1:] < indexes[:-1]).any():
        return items
    indexes, order = indexes.sort(stable=True)
    return indexes, preds.index_select(0, order), target.index_select(0, order)


def _row(score: Callable[[Any, _Items], Any], finish: Callable[..., Any] | None = None) -> Row:
    """`score` gives the number of relevant items of each query, and then its scores."""

    def on_host(metric: Any, items: _Items) -> Any:
        if not len(items[0]) or not (ordered := _by_query(items, metric.allow_non_binary_target)):
            return None
        relevant, *scores = score(metric, ordered)
        is_empty, action = relevant == 0, metric.empty_target_action
        if is_empty.any():
            if action == "error" or (action == "skip" and is_empty.all()):
                return None
            for each in scores:
                each[is_empty] = action == "pos"
            scores = [each[~is_empty] for each in scores] if action == "skip" else scores
        dim = 0 if finish else None
        values = [_retrieval_aggregate(each.float(), metric.aggregation, dim) for each in scores]
        return finish(metric, *values) if finish else values[0]

    def readout(metric: Any) -> Any:
        if not len(metric.indexes):
            return None
        names = ("indexes", "preds", "target")
        items: Any = [moved(joined(getattr(metric, name)), "cpu") for name in names]
        if metric.device.type == "cpu":
            return on_host(metric, items)
        if metric.ignore_index is not None:  # a device had to keep them
            items = [each[items[2] != metric.ignore_index] for each in items]
        if (value := on_host(metric, items)) is None:
            alone = metric._blank()
            vars(alone).update(zip(names, items, strict=True), _device=items[0].device)
            value = metric._original.compute(alone)
        if isinstance(value, tuple):
            return tuple(moved(each, metric.device) for each in value)
        return moved(value, metric.device)

    return Row(_items, readout)


def _ranked(items: _Items, score: str, top_k: int | None) -> Any:
    """The items, the relevant items and the score of each query."""
    return core.query_scores(*items, score, top_k).unbind(1)


def _direct(score: str, option: str = "top_k") -> Row:
    return _row(lambda metric, items: _ranked(items, score, getattr(metric, option))[1:])


def _share(items: _Items, score: str, top_k: int | None) -> tuple[Tensor, Tensor]:
    _, relevant, found = _ranked(items, score, top_k)
    return relevant, found / relevant


def _hit_rate(metric: Any, items: _Items) -> tuple[Tensor, Tensor]:
    _, relevant, found = _ranked(items, "found", metric.top_k)
    return relevant, found.clamp_max(1)


def _precision(metric: Any, items: _Items) -> tuple[Tensor, Tensor]:
    count, relevant, found = _ranked(items, "positive_found", top_k := metric.top_k)
    if top_k is None:
        return relevant, found / count
    return relevant, found / (count.clamp_max(top_k) if metric.adaptive_k else top_k)


def _auroc(metric: Any, items: _Items) -> tuple[Tensor, Tensor]:
    count, relevant, _ = _ranked(items, "found", 1)
    sizes, binary, areas = count.long().tolist(), Labels("binary", 1).native, []
    for preds, target in zip(items[1].split(sizes), items[2].split(sizes), strict=True):
        order = preds.argsort(descending=True, stable=True)[: metric.top_k]
        scores = preds[order]
        scores = scores.sigmoid() if core.looks_like_logits(scores) else scores
        areas.append(binary.curve_scores(scores, target[order], "auroc", metric.max_fpr or 1))
    return relevant, torch.cat(areas)[:, 2]


def _curves(metric: Any, items: _Items) -> tuple[Tensor, Tensor, Tensor]:
    depth = metric.max_k or int(items[0].unique_consecutive(return_counts=True)[1].max())
    table = core.query_scores(*items, "hits", depth)
    found, ranks = table[:, 2:].cumsum(1), torch.arange(1, depth + 1, device="cpu")
    retrieved = ranks.minimum(table[:, :1]) if metric.adaptive_k else ranks
    return table[:, 1], found / retrieved, found / table[:, 1:2]


def _with_ranks(metric: Any, precision: Tensor, recall: Tensor) -> Any:
    return precision, recall, torch.arange(1, len(recall) + 1, device="cpu")


def _best_recall(metric: Any, precision: Tensor, recall: Tensor) -> Any:
    allowed = recall.where(precision >= metric.min_precision, 0).flip(0)
    best, from_end = allowed.max(0)  # of equal recalls, that of the largest cut-off
    return best, len(recall) - from_end


ROWS = {
    "RetrievalMAP": _direct("average_precision", option="k"),
    "RetrievalMRR": _direct("reciprocal_rank"),
    "RetrievalNormalizedDCG": _direct("ndcg"),
    "RetrievalHitRate": _row(_hit_rate),
    "RetrievalPrecision": _row(_precision),
    "RetrievalRecall": _row(lambda metric, items: _share(items, "positive_found", metric.top_k)),
    "RetrievalRPrecision": _row(lambda metric, items: _share(items, "relevant_found", None)),
    "RetrievalFallOut": _row(
        lambda metric, items: _share((*items[:2], 1 - items[2]), "found", metric.top_k)
    ),
    "RetrievalAUROC": _row(_auroc),
    "RetrievalPrecisionRecallCurve": _row(_curves, _with_ranks),
    "RetrievalRecallAtFixedPrecision": _row(_curves, _best_recall),
}
