"""ignite's factories. Each child appears once, as MetricsLambda.update feeds each appearance."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import torch
from ignite.metrics import MetricsLambda

from devmetrics.ignite._adapter import Device, Transform, identity
from devmetrics.ignite._classes import ConfusionMatrix, Precision, Recall


def _quotient(numerator: torch.Tensor, denominator: torch.Tensor) -> torch.Tensor:
    return (numerator / denominator).masked_fill(denominator == 0, 0)


def _f_score(precision: torch.Tensor, recall: torch.Tensor, beta: float) -> torch.Tensor:
    return _quotient((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def _check_beta(beta: float) -> None:
    if not beta > 0:
        raise ValueError(f"beta must be positive, but is {beta}")


def _of_each_class(
    cm: ConfusionMatrix, ignore_index: int | None, score: Callable[..., torch.Tensor]
) -> MetricsLambda:
    if not isinstance(cm, ConfusionMatrix):
        raise TypeError(f"cm must be a devmetrics.ignite.ConfusionMatrix, but is {type(cm)}")
    if cm.average not in (None, "samples"):
        raise ValueError(f"cm's average must be None or 'samples', but is {cm.average!r}")
    if ignore_index is not None and ignore_index not in range(cm.num_classes):
        raise ValueError(f"ignore_index must be a class of cm, but is {ignore_index!r}")
    kept = [index for index in range(cm.num_classes) if index != ignore_index]

    def scores(matrix: torch.Tensor) -> torch.Tensor:
        counts = matrix.double()
        return score(counts.diag(), counts.sum(0) + counts.sum(1))[kept]

    return MetricsLambda(scores, cm)


def IoU(cm: ConfusionMatrix, ignore_index: int | None = None) -> MetricsLambda:
    """Of each class but `ignore_index`; 0 for one that is absent."""
    return _of_each_class(cm, ignore_index, lambda hits, both: _quotient(hits, both - hits))


def JaccardIndex(cm: ConfusionMatrix, ignore_index: int | None = None) -> MetricsLambda:
    """IoU by its other name."""
    return IoU(cm, ignore_index)


def mIoU(cm: ConfusionMatrix, ignore_index: int | None = None) -> MetricsLambda:
    """The mean of IoU."""
    return IoU(cm, ignore_index).mean()


def DiceCoefficient(cm: ConfusionMatrix, ignore_index: int | None = None) -> MetricsLambda:
    """Of each class but `ignore_index`; 0 for one that is absent."""
    return _of_each_class(cm, ignore_index, lambda hits, both: _quotient(2 * hits, both))


def Fbeta(
    beta: float,
    average: bool = True,
    precision: Precision | None = None,
    recall: Recall | None = None,
    output_transform: Transform | None = None,
    device: Device | None = None,
) -> MetricsLambda:
    """Of each class, or with `average` their mean."""
    _check_beta(beta)
    given = [metric for metric in (precision, recall) if metric is not None]
    if given and (output_transform is not None or device is not None):
        raise ValueError("with precision or recall, set output_transform and device on those")
    if any(metric._average for metric in given):
        raise ValueError("precision and recall must have average=False")
    options: dict[str, Any] = {
        "output_transform": output_transform or identity,
        "device": given[0]._device if given else device or "cpu",
    }

    def score(precisions: torch.Tensor, recalls: torch.Tensor) -> Any:
        each = _f_score(precisions, recalls, beta)
        return each.mean().item() if average else each

    return MetricsLambda(
        score,
        Precision(**options) if precision is None else precision,
        Recall(**options) if recall is None else recall,
    )


def ClassificationReport(
    beta: int = 1,
    output_dict: bool = False,
    output_transform: Transform = identity,
    device: Device = "cpu",
    is_multilabel: bool = False,
    labels: Sequence[str] | None = None,
    metrics_result_mode: str = "both",
) -> MetricsLambda:
    """Precision, recall and F-score by class, as JSON or with `output_dict` as a dict."""
    _check_beta(beta)

    def report(precisions: torch.Tensor, recalls: torch.Tensor) -> Any:
        table = torch.stack([precisions, recalls, _f_score(precisions, recalls, beta)], 1)
        names = [labels[i] if labels else str(i) for i in range(len(table))]
        rows = zip([*names, "macro avg"], [*table.tolist(), table.mean(0).tolist()], strict=True)
        columns = ("precision", "recall", f"f{beta}-score")
        result = {name: dict(zip(columns, row, strict=True)) for name, row in rows}
        return result if output_dict else json.dumps(result)

    children = (kind(output_transform, None, is_multilabel, device) for kind in (Precision, Recall))
    return MetricsLambda(report, *children, metrics_result_mode=metrics_result_mode)
