"""Fits and correlations, from the moments of the pairs."""

import functools
import math
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.pairs import (
    Of,
    are_real,
    follow_dtype,
    pair_reader,
    promoting,
)
from devmetrics.torchmetrics._metric import OWN_STATE
from devmetrics.torchmetrics._reading import (
    Reader,
    Row,
    States,
    core,
    moved,
    widest,
)


def _merge_moments(stacked: Tensor) -> Tensor:
    def merge(one: Tensor, other: Tensor) -> Tensor:
        both = torch.stack(core.merged_moments(one.unbind(), other.unbind()))
        return one.where(other[0] == 0, both)

    return functools.reduce(merge, stacked)


def _add_moments(metric: Any) -> None:
    """torchmetrics keeps raw sums of squares, which cancel if the mean is far from 0."""
    metric.add_state(OWN_STATE, torch.zeros(6, 1, device=metric.device), _merge_moments)


def _determination(metric: Any) -> Reader:
    read = pair_reader(
        ("residual_moments",),
        outputs=getattr(metric, "num_outputs", None),
        moments=(OWN_STATE,),
        residual=Of.SQUARES_OF_A,
        sum_error=Of.SUM_OF_B,
        sum_squared_error=Of.SQUARES_OF_B,
        total=Of.COUNT,
    )
    return read if hasattr(metric, "num_outputs") else promoting(read)


def _explained(metric: Any) -> Reader:
    sums = {
        "sum_error": Of.SUM_OF_A,
        "sum_squared_error": Of.SQUARES_OF_A,
        "sum_target": Of.SUM_OF_B,
        "sum_squared_target": Of.SQUARES_OF_B,
        "num_obs": Of.COUNT,
    }
    return promoting(pair_reader(("residual_moments",), outputs=None, moments=(OWN_STATE,), **sums))


def _whole_moments(metric: Any, count: Tensor) -> list[list[float]] | None:
    """Our own moments, unless some of the data went only into torchmetrics' sums."""
    moments: list[list[float]] = moved(getattr(metric, OWN_STATE), "cpu").tolist()
    return moments if moments[0][0] == moved(count, "cpu").item() > 1 else None


def _as_result(metric: Any, value: float | list[float]) -> Tensor:
    return moved(torch.tensor(value, dtype=widest(metric.device), device="cpu"), metric.device)


def _share_explained(metric: Any, left: list[float], whole: list[float], scale: float = 1) -> Any:
    scores = [
        1 - scale * (rest / total if total else float(rest > 0))
        for rest, total in zip(left, whole, strict=True)
    ]
    if metric.multioutput == "raw_values":
        return _as_result(metric, scores)
    weights = whole if metric.multioutput == "variance_weighted" else [1.0] * len(whole)
    if not any(weights):
        return None
    return _as_result(metric, sum(map(float.__mul__, weights, scores)) / sum(weights))


def _r2(metric: Any) -> Any:
    if (moments := _whole_moments(metric, metric.total)) is None:
        return None
    count = moments[0][0]
    if metric.adjusted >= count - 1:
        return None
    left = [squares + count * mean**2 for mean, squares in zip(moments[1], moments[3], strict=True)]
    return _share_explained(metric, left, moments[5], (count - 1) / (count - 1 - metric.adjusted))


def _explained_variance(metric: Any) -> Any:
    moments = _whole_moments(metric, metric.num_obs)
    return moments and _share_explained(metric, moments[3], moments[5])


def _relative_squared_error(metric: Any) -> Any:
    if (moments := _whole_moments(metric, metric.total)) is None:
        return None
    shares = [
        (squares + count * mean**2) / (whole or torch.finfo(metric.dtype).eps)
        for count, mean, _, squares, _, whole in zip(*moments, strict=True)
    ]
    return _as_result(
        metric, sum(shares if metric.squared else map(math.sqrt, shares)) / len(shares)
    )


_PEARSON_STATES = ("n_total", "mean_x", "mean_y", "var_x", "corr_xy", "var_y")


@functools.cache
def _pearson_reader(outputs: int) -> Reader:
    read = pair_reader(("moments",), outputs=outputs, moments=_PEARSON_STATES)
    return lambda into, x, y: (
        are_real(x, y) and read(into, x, y) and (x.ndim == 1 or follow_dtype(into, x, y))
    )


def _correlation(metric: Any, is_concordance: bool) -> Any:
    moments = torch.stack([getattr(metric, name) for name in _PEARSON_STATES])
    # After a sync, each state has a row for each rank.
    moments = _merge_moments(moments.transpose(0, 1)) if moments.ndim > 2 else moments
    scores = []
    for count, mean_x, mean_y, xx, xy, yy in moved(moments, "cpu").T.tolist():
        if not (xx > 0 and yy > 0):
            scores.append(math.nan)
        elif is_concordance:
            scores.append(2 * xy / (xx + yy + (count - 1) * (mean_x - mean_y) ** 2))
        else:
            scores.append(max(-1, min(1, xy / math.sqrt(xx) / math.sqrt(yy))))
    if any(map(math.isnan, scores)):
        metric._original.compute(metric._blank())  # for torchmetrics' warning of a constant input
    return _as_result(metric, scores)


def _spreads(metric: Any) -> States:
    """torchmetrics scales its sums by the largest deviations, for which typical ones do too."""
    spreads = {}
    for side in "xy":
        typical = (getattr(metric, f"var_{side}").detach() / metric.n_total).nan_to_num().sqrt()
        spreads[f"max_abs_dev_{side}"] = getattr(metric, f"max_abs_dev_{side}").maximum(typical)
    return spreads


def _correlation_row(is_concordance: bool) -> Row:
    return Row(
        lambda metric: _pearson_reader(metric.num_outputs),
        functools.partial(_correlation, is_concordance=is_concordance),
        unkept=_spreads,
    )


@functools.cache
def _normalized_reader(outputs: int, follows_dtype: bool) -> Reader:
    moments = ("total", None, "mean_val", None, None, "var_val")
    sums = {"sum_squared_error": Of.SQUARES_OF_A, "target_squared": Of.SQUARES_OF_B}
    read = pair_reader(("residual_moments",), 0, outputs * (outputs > 1), moments, **sums)

    def with_range(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not read(into, preds, target):
            return False
        if target.is_cpu and outputs == 1:
            _, least, greatest = core.summary_of(target)
        else:
            least, greatest = target.reshape(-1, outputs).aminmax(dim=0)
        for states in into:
            states["min_val"] = states["min_val"].clamp_max(least)
            states["max_val"] = states["max_val"].clamp_min(greatest)
        return outputs == 1 or not follows_dtype or follow_dtype(into, preds, target)

    return with_range


def _normalized_error(metric: Any) -> Any:
    """Only after a sync, when each state has a row for each rank."""
    if (count := metric.total).ndim < 2:
        return None
    total = count.sum(0)
    mean = (count * metric.mean_val).sum(0) / total
    divisor = {
        "mean": mean,
        "range": metric.max_val.amax(0) - metric.min_val.amin(0),
        "std": ((metric.var_val + count * (metric.mean_val - mean) ** 2).sum(0) / total).sqrt(),
        "l2": metric.target_squared.sum(0).sqrt(),
    }[metric.normalization]
    return (metric.sum_squared_error / total).sqrt() / divisor


ROWS = {
    "R2Score": Row(_determination, _r2, _add_moments),
    "RelativeSquaredError": Row(_determination, _relative_squared_error, _add_moments),
    "ExplainedVariance": Row(_explained, _explained_variance, _add_moments),
    "PearsonCorrCoef": _correlation_row(is_concordance=False),
    "ConcordanceCorrCoef": _correlation_row(is_concordance=True),
    "NormalizedRootMeanSquaredError": Row(
        lambda metric: _normalized_reader(
            metric.num_outputs, metric.normalization in ("mean", "range")
        ),
        _normalized_error,
    ),
}
