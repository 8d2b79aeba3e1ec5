"""Metrics of ROC and precision-recall curves, exact or at fixed thresholds, and calibration."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torchmetrics.functional.classification.average_precision import _reduce_average_precision
from torchmetrics.functional.classification.precision_recall_curve import (
    _binary_precision_recall_curve_compute,
)
from torchmetrics.functional.classification.roc import _binary_roc_compute

from devmetrics.torchmetrics._families.labels import TASKS, Labels
from devmetrics.torchmetrics._reading import Reader, Row, States, core, joined, moved, widest


@functools.cache
def _keeping_reader(labels: Labels) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        rows = labels.rows(into, preds, target)
        return rows is not None and core.add(into, preds=rows[0], target=rows[1])

    return read


def _thresholded_table(labels: Labels, scores: Tensor, target: Tensor, levels: Tensor) -> Tensor:
    """(thresholds, classes, 2, 2) by tensor ops."""
    scores, target = scores.reshape(len(scores), -1), target.reshape(len(scores), -1)
    classes = torch.arange(labels.count, device=scores.device)
    is_positive = target == (classes if labels.task == "multiclass" else 1)
    rising = levels.sort().values
    cells = (torch.bucketize(scores.contiguous(), rising, right=True) * labels.count + classes) * 2
    kept = labels.kept(target).expand_as(scores).long()
    counts = cells.new_zeros((len(levels) + 1) * labels.count * 2)
    counts.scatter_add_(0, (cells + is_positive).flatten(), kept.flatten())
    reached = counts.view(-1, labels.count, 2).cumsum(0)
    below = reached.index_select(0, torch.bucketize(levels, rising))
    return torch.stack([below, reached[-1] - below], -1)


@functools.cache
def _thresholding_reader(labels: Labels, same_levels: Any) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if (rows := labels.rows(into, preds, target)) is None:
            return False
        levels = into[0]["_buffers"]["thresholds"]
        if preds.is_cpu:
            return bool(labels.native.add_thresholded(into, *rows, levels))
        table = _thresholded_table(labels, *rows, levels)
        return bool(core.add(into, confmat=table.view_as(into[0]["confmat"])))

    return read


def _scores(metric: Any) -> Reader | None:
    labels, levels = Labels.of(metric), metric.thresholds
    if labels.task == "multiclass" and metric.average == "micro":
        return None
    if levels is None:
        return _keeping_reader(labels)
    if levels.is_cpu and len(levels) <= 1000:
        return _thresholding_reader(labels, tuple(levels.tolist()))
    return _thresholding_reader.__wrapped__(labels, None)


def _kept_rows(metric: Any, scores: Any, target: Any) -> tuple[Labels, Tensor, Tensor]:
    """On the host, and without the ignored rows that a device had to keep."""
    labels = Labels.of(metric)
    scores, target = (moved(joined(each), "cpu") for each in (scores, target))
    if labels.ignored is not None and labels.task != "multilabel":
        kept = labels.kept(target)
        scores, target = (scores, target) if kept.all() else (scores[kept], target[kept])
    return labels, scores, target


def _on_host(readout: Callable[..., Any]) -> Callable[[Any], Any]:
    """Runs `readout(metric, labels, scores, target)`, or else torchmetrics' code, on the host."""

    def read_out(metric: Any) -> Any:
        if metric.thresholds is not None or not len(metric.preds):
            return None
        labels, scores, target = _kept_rows(metric, metric.preds, metric.target)
        value = readout(metric, labels, scores, target)
        if metric.device.type == "cpu":
            return value
        if value is None:
            on_host = metric._blank()
            vars(on_host).update(preds=[scores], target=[target], _device=scores.device)
            value = metric._original.compute(on_host)
        return _at(metric.device, value)

    return read_out


def _at(device: torch.device, value: Any) -> Any:
    if isinstance(value, Tensor):
        return moved(value, device)
    return type(value)(_at(device, each) for each in value)


def _warn_of_missing_classes(labels: Labels, table: Tensor, is_roc: bool) -> bool:
    """Gives torchmetrics' own warnings, which users filter by their text. It returns False for the
    cases that torchmetrics scores in ways of its own."""
    if core.summary_of(table[:, :2])[1] > 0:
        return True
    positives, negatives = table[:, 0], table[:, 1]
    if not (positives + negatives).all() or (labels.task == "multiclass" and not negatives[0]):
        return False
    for label, counts in enumerate([positives, negatives]):
        sample = torch.zeros(1), torch.full((1,), label)
        if is_roc and not counts.all():
            _binary_roc_compute(sample, None)
        elif labels.task != "multiclass" and not counts.all():
            _binary_precision_recall_curve_compute(sample, None)
    return True


def _table(labels: Labels, scores: Tensor, target: Tensor, score: str, parameter: float) -> Any:
    table = labels.native.curve_scores(scores, target, score, parameter)
    is_roc = "precision" not in score
    return table if table is not None and _warn_of_missing_classes(labels, table, is_roc) else None


def _area(score: str, metric: Any, labels: Labels, scores: Tensor, target: Tensor) -> Any:
    average = "macro" if labels.task == "binary" else metric.average
    if average == "micro":
        labels, scores, target = (
            Labels("binary", 1, labels.ignored),
            scores.flatten(),
            target.flatten(),
        )
    table = _table(labels, scores, target, score, getattr(metric, "max_fpr", None) or 1)
    if table is None:
        return None
    areas = table[:, 2].float()
    if labels.task != "multiclass" and score != "auroc":
        areas = areas.nan_to_num()
    if labels.task == "binary" or average in (None, "none"):
        return areas
    if math.isnan(core.summary_of(areas)[0]):
        undefined = [torch.full((2,), math.nan)]
        _reduce_average_precision(undefined, undefined, average, torch.ones(1))  # for its warning
    if average == "macro":
        return areas.nanmean()
    return ((areas * table[:, 0]).nansum() / table[:, 0].sum().clamp_min(1)).float()


def _equal_error_rate(metric: Any, labels: Labels, scores: Tensor, target: Tensor) -> Any:
    if getattr(metric, "average", None) not in (None, "none"):
        return None
    table = _table(labels, scores, target, "eer", 0)
    return None if table is None else table[:, 2].float()


def _operating_point(
    score: str, metric: Any, labels: Labels, scores: Tensor, target: Tensor
) -> Any:
    least = getattr(metric, f"min_{score.rpartition('_')[2]}")
    table = _table(labels, scores, target, score, least)
    if table is None or (least == 0 and not table[:, 0].all()):
        return None
    return table[:, 2].float(), table[:, 3].to(scores.dtype).contiguous()


def _points(is_roc: bool, metric: Any, labels: Labels, scores: Tensor, target: Tensor) -> Any:
    if getattr(metric, "average", None) not in (None, "none"):
        return None
    curves = labels.native.curve_points(scores, target, is_roc)
    # The rates at the lowest threshold are 1 unless a class has no positives or no negatives.
    ends = [[c[1][-1].item(), c[0][-1].item()] if is_roc else [c[1][0].item(), 1] for c in curves]
    if not curves or not all(end == [1, 1] for end in ends):
        counts = _table(labels, scores, target, "auroc" if is_roc else "average_precision", 1)
        if counts is None or (not is_roc and labels.task != "multiclass"):
            return None
    elif not is_roc and labels.task == "multiclass" and not target.any():
        return None
    return tuple(curves[0] if labels.task == "binary" else map(list, zip(*curves, strict=True)))


@functools.cache
def _confidences_reader(labels: Labels) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if (rows := labels.rows(into, preds, target)) is None:
            return False
        scores, target = rows
        if labels.task == "binary":
            return bool(core.add(into, confidences=scores, accuracies=target))
        if not scores.is_cpu or scores.numel() < 512:
            highest, best = scores.max(1)
        elif math.isnan(core.summary_of(best := core.best_classes(scores, target))[0]):
            return False
        else:
            highest = scores.gather(1, best.long()[:, None])[:, 0]
        accuracies = (best == target).float()
        if labels.ignored is not None and not scores.is_cpu:
            accuracies = accuracies.masked_fill(target == labels.ignored, math.nan)
        return bool(core.add(into, confidences=highest.float(), accuracies=accuracies))

    return read


def _calibration_error(metric: Any) -> Any:
    if not len(metric.confidences):
        return None
    confidences, accuracies = joined(metric.confidences), joined(metric.accuracies)
    real, device = widest(confidences.device), confidences.device
    edges = torch.linspace(0, 1, metric.n_bins + 1, dtype=confidences.dtype, device=device)
    bins = torch.bucketize(confidences, edges[1:], right=True)
    gaps = accuracies.to(real) - confidences
    weights = gaps.new_ones(()).expand_as(gaps)
    if metric.ignore_index is not None and not gaps.is_cpu:
        is_binary = Labels.of(metric).task == "binary"
        kept = accuracies != metric.ignore_index if is_binary else ~accuracies.isnan()
        gaps, weights = gaps.where(kept, 0), kept.to(real)
    gaps, counts = (
        gaps.new_zeros(len(edges)).scatter_add_(0, bins, each) for each in (gaps, weights)
    )
    if metric.norm == "l1":
        return (gaps.abs().sum() / counts.sum()).to(confidences.dtype)
    means = gaps / counts.clamp_min(1)
    error = means.abs().max() if metric.norm == "max" else (means @ gaps / counts.sum()).sqrt()
    return error.to(confidences.dtype)


_READOUTS: dict[str, Callable[..., Any]] = {
    "PrecisionRecallCurve": functools.partial(_points, False),
    "ROC": functools.partial(_points, True),
    "AUROC": functools.partial(_area, "auroc"),
    "AveragePrecision": functools.partial(_area, "average_precision"),
    "EER": _equal_error_rate,
    "RecallAtFixedPrecision": functools.partial(_operating_point, "recall_at_precision"),
    "PrecisionAtFixedRecall": functools.partial(_operating_point, "precision_at_recall"),
    "SensitivityAtSpecificity": functools.partial(_operating_point, "sensitivity_at_specificity"),
    "SpecificityAtSensitivity": functools.partial(_operating_point, "specificity_at_sensitivity"),
}

ROWS = {
    **{
        task + name: Row(_scores, _on_host(readout))
        for task in TASKS
        for name, readout in _READOUTS.items()
    },
    # torchmetrics takes this area from the ROC of the base class, which is ours.
    **{f"{task}LogAUC": Row(_scores) for task in TASKS},
    **{
        f"{task}CalibrationError": Row(
            lambda metric: _confidences_reader(Labels.of(metric)), _calibration_error
        )
        for task in ("Binary", "Multiclass")
    },
}
