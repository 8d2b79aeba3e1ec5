"""Errors and divergences that are sums over the pairs."""

import functools
import math
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.pairs import (
    Of,
    are_alike,
    are_real,
    follow_dtype,
    pair_reader,
)
from devmetrics.torchmetrics._reading import (
    Reader,
    Row,
    States,
    at_least_single,
    core,
    screen,
    widest,
)

_LEAST_DIVISOR = 1.17e-6  # torchmetrics'


def _mean_of(formula: str, state: str, parameter: float = 0) -> Row:
    def reader(metric: Any) -> Reader:
        outputs = getattr(metric, "num_outputs", 1)
        is_pooled = outputs == 1 and formula != "log_cosh"
        sums = {state: Of.SUM, "total": Of.COUNT}
        return pair_reader((formula,), parameter, 0 if is_pooled else outputs, **sums)

    return Row(reader)


def _minkowski(metric: Any) -> Reader:
    formula = {1: "absolute", 2: "squared"}.get(metric.p, "power")
    return pair_reader((formula,), metric.p, minkowski_dist_sum=Of.SUM)


def _tweedie(metric: Any) -> Reader:
    power = metric.power
    formula = {0: "squared", 1: "poisson", 2: "gamma"}.get(power, "tweedie")
    total = Of.SUM if power == 0 else Of.TWICE_SUM
    read = pair_reader((formula,), power, sum_deviance_score=total, num_observations=Of.COUNT)

    def screened(into: list[States], preds: Tensor, targets: Tensor) -> bool:
        # On the host the kernel declines values outside the domain.
        if power != 0 and are_alike(into, preds, targets) and not preds.is_cpu:
            outside = preds <= 0
            if power > 0:
                outside |= targets < 0 if power < 2 else targets <= 0
            screen(into, outside, f"`preds` or `targets` was outside the domain for power={power}")
        return read(into, preds, targets)

    return screened


def _relative_entropy(p: Tensor, log_ratio: Tensor) -> Tensor:
    terms = log_ratio.mul_(p)
    # The mask costs as much as the rest, and only a probability of 0 needs it.
    if p.is_cpu and not (sums := terms.sum(1)).isnan().any():
        return sums
    return terms.masked_fill_(p == 0, 0).sum(1)


@functools.cache
def _divergence_reader(is_symmetric: bool, takes_logs: bool, keeps_each: bool) -> Reader:
    def read(into: list[States], p: Tensor, q: Tensor) -> bool:
        if not are_alike(into, p, q) or p.ndim != 2 or not are_real(p, q):
            return False
        p, q = at_least_single(p), at_least_single(q)
        if takes_logs and not is_symmetric:
            measures = (p - q).mul_(p.exp()).sum(1)
        elif takes_logs:
            middle = p.logaddexp(q) - math.log(2)
            measures = ((p - middle) * p.exp() + (q - middle) * q.exp()).sum(1) / 2
        else:
            p, q = p / p.sum(1, keepdim=True), q / q.sum(1, keepdim=True)
            if is_symmetric:
                middle = (p + q) / 2
                of_p, of_q = (_relative_entropy(x, (x / middle).log_()) for x in (p, q))
                measures = (of_p + of_q) / 2
            else:
                measures = _relative_entropy(p, (p / q).log_())
        if keeps_each:
            return bool(core.add(into, measures=measures))
        return core.add(into, measures=measures.sum(), total=len(p)) and follow_dtype(into, p, q)

    return read


def _divergence(is_symmetric: bool) -> Row:
    return Row(
        lambda metric: _divergence_reader(
            is_symmetric, metric.log_prob, metric.reduction in (None, "none")
        )
    )


def _read_ensembles(into: list[States], preds: Tensor, target: Tensor) -> bool:
    if not core.are_readable(into, preds, target) or not are_real(preds, target):
        return False
    if preds.ndim != 2 or preds.shape[:1] != target.shape or (members := preds.shape[1]) < 2:
        return False
    errors = (at_least_single(preds) - target[:, None]).sort(1).values
    # In sorted order, the distances between all pairs are a weighted sum of the members.
    weights = torch.arange(1 - members, members, 2, device=preds.device) / members
    score = errors.abs().addcmul_(errors, weights, value=-1).sum(1).sum(dtype=widest(preds.device))
    return bool(core.add(into, score=score / members, total=len(preds)))


@functools.cache
def _events_reader(threshold: float, kept_dim: int | None) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not are_alike(into, preds, target):
            return False
        dims = None if kept_dim is None else [dim for dim in range(preds.ndim) if dim != kept_dim]
        if dims is not None and not 0 < len(dims) < preds.ndim:
            return False
        said, true = preds >= threshold, target >= threshold
        counts: Any = [each.count_nonzero(dims) for each in (said & true, true, said)]
        hits, seen, forecast = map(int, counts) if preds.is_cpu and dims is None else counts
        amounts = {"hits": hits, "misses": seen - hits, "false_alarms": forecast - hits}
        suffix = "" if dims is None else "_list"
        return bool(core.add(into, **{name + suffix: each for name, each in amounts.items()}))

    return read


ROWS = {
    "MeanSquaredError": _mean_of("squared", "sum_squared_error"),
    "MeanAbsoluteError": _mean_of("absolute", "sum_abs_error"),
    "MeanSquaredLogError": _mean_of("squared_log", "sum_squared_log_error"),
    "LogCoshError": _mean_of("log_cosh", "sum_log_cosh_error"),
    "MeanAbsolutePercentageError": _mean_of("relative", "sum_abs_per_error", _LEAST_DIVISOR),
    "SymmetricMeanAbsolutePercentageError": _mean_of(
        "symmetric", "sum_abs_per_error", _LEAST_DIVISOR
    ),
    "WeightedMeanAbsolutePercentageError": Row(
        lambda metric: pair_reader(
            ("absolute", "target_size"), sum_abs_error="absolute", sum_scale="target_size"
        )
    ),
    "MinkowskiDistance": Row(_minkowski),
    "TweedieDevianceScore": Row(_tweedie),
    "KLDivergence": _divergence(is_symmetric=False),
    "JensenShannonDivergence": _divergence(is_symmetric=True),
    "ContinuousRankedProbabilityScore": Row(lambda metric: _read_ensembles),
    "CriticalSuccessIndex": Row(
        lambda metric: _events_reader(metric.threshold, metric.keep_sequence_dim)
    ),
}
