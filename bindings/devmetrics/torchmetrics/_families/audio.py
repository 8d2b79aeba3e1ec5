"""Ratios of signal to noise."""

import functools

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.pairs import (
    are_alike,
    are_real,
)
from devmetrics.torchmetrics._reading import (
    Reader,
    Row,
    States,
    core,
)


@functools.cache
def _signals_reader(state: str, centres: bool, scales: bool) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not are_alike(into, preds, target) or not are_real(preds, target) or not preds.ndim:
            return False
        x, y = preds.reshape(1, -1, preds.shape[-1]), target.reshape(1, -1, preds.shape[-1])
        total = core.total_decibels(x, y, centres, scales, torch.finfo(preds.dtype).eps)
        return total is not None and core.add(into, total=x.shape[1], **{state: total})

    return read


ROWS = {
    "SignalNoiseRatio": Row(lambda metric: _signals_reader("sum_snr", metric.zero_mean, False)),
    "ScaleInvariantSignalDistortionRatio": Row(
        lambda metric: _signals_reader("sum_si_sdr", metric.zero_mean, True)
    ),
    "ScaleInvariantSignalNoiseRatio": Row(lambda metric: _signals_reader("sum_si_snr", True, True)),
}
