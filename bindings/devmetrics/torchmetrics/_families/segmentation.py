"""Overlaps and distances between segmentation maps."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import devmetrics
from devmetrics.torchmetrics._families.counts import Counter
from devmetrics.torchmetrics._families.labels import BAD_LABELS, Labels
from devmetrics.torchmetrics._reading import Reader, Row, States, core, screen, widest

_counter = functools.cache(lambda task, classes: Counter(Labels(task, classes)))


def _which_have_classes(metric: Any, preds: Tensor, target: Tensor) -> tuple[bool, bool] | None:
    """For each input, whether it has a dimension of classes. None if they do not fit."""
    sides = {
        "index": (False, False),
        "one-hot": (True, True),
        "mixed": (preds.ndim > target.ndim, preds.ndim < target.ndim),
    }[metric.input_format]
    shapes = set()
    for each, has_classes in zip((preds, target), sides, strict=True):
        if each.shape[1:2] != (metric.num_classes,) if has_classes else each.dtype != torch.long:
            return None
        shapes.add(each.shape[:1] + each.shape[1 + has_classes :])
    is_usual = len(shapes) == 1 and len(shapes.pop()) > 1 and metric.num_classes > 1
    return sides if is_usual and (metric.input_format != "mixed" or any(sides)) else None


def _best(scores: Tensor) -> Tensor:
    if not scores.is_cpu:
        return scores.argmax(1)
    best: Tensor = core.best_classes(scores, scores[:, 0])
    return scores.argmax(1) if best.isnan().any() else best.long()


def _one_hot(into: list[States], maps: Tensor, has_classes: bool, classes: int) -> Tensor | None:
    if has_classes and not maps.is_floating_point():
        return maps
    labels = _best(maps) if has_classes else maps
    if not has_classes and not screen(into, labels != labels.clamp(0, classes - 1), BAD_LABELS):
        return None
    each = torch.arange(classes, device=maps.device).view(-1, *[1] * (labels.ndim - 1))
    return labels.unsqueeze(1) == each


def _overlaps(metric: Any, into: list[States], preds: Tensor, target: Tensor) -> Any:
    """For each sample and class: the size of the intersection, the prediction and the target."""
    if not core.are_readable(into, preds, target):
        return None
    if (sides := _which_have_classes(metric, preds, target)) is None:
        return None
    pairs = list(zip((preds, target), sides, strict=True))
    if any(has_classes and not each.is_floating_point() for each, has_classes in pairs):
        task, maps = "multilabel", [_one_hot(into, *pair, metric.num_classes) for pair in pairs]
    else:
        task, maps = "multiclass", [preds, _best(target) if sides[1] else target]
    if maps[0] is None or maps[1] is None:
        return None
    if (counts := _counter(task, metric.num_classes).of_samples(into, maps[0], maps[1])) is None:
        return None
    tp, fp, _, fn = (counts if metric.include_background else counts[..., 1:]).unbind()
    return tp, tp + fp, tp + fn


def _of_overlaps(amounts: Callable[..., States]) -> Row:
    def reader(metric: Any) -> Reader:
        def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
            # MeanIoU may learn its classes from the first batch, and takes a bare image as a batch.
            if not getattr(metric, "_is_initialized", True) or (
                hasattr(metric, "num_batches")
                and min(getattr(x, "ndim", 0) for x in (preds, target)) < 3
            ):
                return False
            found = _overlaps(metric, into, preds, target)
            return found is not None and core.add(into, **amounts(metric, *found))

        return read

    return Row(reader)


def _dice(metric: Any, shared: Tensor, predicted: Tensor, actual: Tensor) -> States:
    return {"numerator": 2 * shared, "denominator": predicted + actual, "support": actual}


def _mean_iou(metric: Any, shared: Tensor, predicted: Tensor, actual: Tensor) -> States:
    union = predicted + actual - shared
    scores = shared.to(widest(shared.device)) / union.clamp_min(1)
    dim = 0 if metric.per_class else None
    return {"score": scores.sum(dim), "num_batches": union.count_nonzero(dim)}


def _generalized_dice(metric: Any, shared: Tensor, predicted: Tensor, actual: Tensor) -> States:
    power = {"linear": 0, "simple": -1, "square": -2}[metric.weight_type]
    weights = actual.to(widest(actual.device)) ** power
    is_absent = weights.isinf()
    # torchmetrics fills in the classes' largest weights in this order, which is not the cells'.
    largest = weights.masked_fill(is_absent, 0).amax(0).repeat_interleave(len(weights))
    weights = largest.view_as(weights).where(is_absent, weights)
    top, bottom = 2 * shared * weights, (predicted + actual) * weights
    scores = top / bottom if metric.per_class else top.sum(1) / bottom.sum(1)
    return {"score": scores.nansum(0), "samples": len(actual)}


def _hausdorff(metric: Any) -> Reader | None:
    if metric.distance_metric != "euclidean" or isinstance(metric.spacing, Tensor):
        return None
    distances = devmetrics.HausdorffDistance(
        directed=metric.directed, one_hot=True, include_background=True, spacing=metric.spacing or 1
    )

    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        sides = core.are_readable(into, preds, target) and _which_have_classes(
            metric, preds, target
        )
        if not sides or preds.ndim - sides[0] != 3:
            return False
        pairs = zip((preds, target), sides, strict=True)
        maps = [_one_hot(into, *pair, metric.num_classes) for pair in pairs]
        kept = [each[:, int(not metric.include_background) :] for each in maps if each is not None]
        # torchmetrics has values and errors of its own for an empty mask.
        if len(kept) < 2 or not all((each.amax((2, 3)) == 1).all() for each in kept):
            return False
        count = kept[0].shape[:2].numel()
        mean = distances.reset().update(*kept).compute(sync=False).mean().item()
        return bool(core.add(into, score=mean * count, total=count))

    return read


ROWS = {
    "DiceScore": _of_overlaps(_dice),
    "GeneralizedDiceScore": _of_overlaps(_generalized_dice),
    "MeanIoU": _of_overlaps(_mean_iou),
    "HausdorffDistance": Row(_hausdorff),
}
