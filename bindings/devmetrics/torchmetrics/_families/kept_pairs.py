"""Metrics of numbers for which torchmetrics keeps every pair."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.pairs import (
    are_alike,
    are_real,
    has_outputs,
)
from devmetrics.torchmetrics._reading import (
    Reader,
    Row,
    States,
    core,
    joined,
    moved,
)


@functools.cache
def _keeping_reader(dtype: torch.dtype | None, outputs: int | None) -> Reader:
    """With no `outputs` it takes any matrix. With no `dtype` it keeps a vector as one column."""

    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not are_alike(into, preds, target):
            return False
        if dtype is None:
            if target.shape[1:] != ((outputs,) if outputs != 1 else ()):
                return False
            if outputs == 1:
                preds, target = preds.unsqueeze(1), target.unsqueeze(1)
        elif not (has_outputs(target, outputs) if outputs else target.ndim == 2):
            return False
        elif preds.dtype != dtype or target.dtype != dtype:
            if outputs and not are_real(preds, target):
                return False
            preds, target = preds.to(dtype), target.to(dtype)
        return bool(core.add(into, preds=preds, target=target))

    return read


def _cosine(metric: Any) -> Any:
    sides = [each if isinstance(each, list) else [each] for each in (metric.preds, metric.target)]
    if not sides[0] or not all(
        x.is_cpu and x.dtype == torch.float32 and x.numel() for x in sides[0]
    ):
        return None
    each = joined(list(map(core.cosines_of, *sides)))
    return (
        getattr(each, metric.reduction)() if metric.reduction in ("sum", "mean") else each
    ).float()


def _of_columns(score: Callable[[Any, Tensor, Tensor], float | None]) -> Callable[[Any], Any]:
    def readout(metric: Any) -> Any:
        if not len(metric.preds):
            return None
        x, y = (moved(joined(each), "cpu").double() for each in (metric.preds, metric.target))
        if math.isnan(core.summary_of(x)[0] + core.summary_of(y)[0]):
            return None
        columns = zip(*(each.view(len(each), -1).unbind(1) for each in (x, y)), strict=True)
        scores = [score(metric, one, other) for one, other in columns]
        if None in scores:
            return None
        follows_dtype = getattr(metric, "variant", None) == "c"
        dtype = (
            torch.promote_types(metric.preds[0].dtype, torch.float32)
            if follows_dtype
            else torch.float32
        )
        return moved(torch.tensor(scores, dtype=dtype, device="cpu"), metric.device)

    return readout


def _spearman(metric: Any, x: Tensor, y: Tensor) -> float:
    totals = core.pair_totals("moments", core.ranks_of(x), core.ranks_of(y), 1)
    count, _, _, xx, xy, yy = map(float, totals)
    return xy / (math.sqrt(xx * yy) + 1e-6 * count)  # torchmetrics' guard against 0


def _kendall(metric: Any, x: Tensor, y: Tensor) -> float | None:
    if metric.alternative is not None or metric.variant == "a":
        return None
    return float(core.kendall_tau(x, y, metric.variant == "c"))


ROWS = {
    "CosineSimilarity": Row(lambda metric: _keeping_reader(torch.float32, None), _cosine),
    "SpearmanCorrCoef": Row(
        lambda metric: _keeping_reader(metric.dtype, metric.num_outputs), _of_columns(_spearman)
    ),
    "KendallRankCorrCoef": Row(
        lambda metric: _keeping_reader(None, metric.num_outputs), _of_columns(_kendall)
    ),
}
