import math
import warnings
from collections.abc import Sequence
from typing import Any

import torch

import devmetrics
from devmetrics.ignite._adapter import (
    Adapter,
    Device,
    EpochAdapter,
    Transform,
    as_list,
    as_tensor,
    identity,
)


class _Ranking(Adapter):
    def _value(self) -> Any:
        """A batch of one class must not stop a run that logs a running average."""
        try:
            return super()._value()
        except devmetrics.NotComputableError as error:
            if "only one class" not in str(error):
                raise
            warnings.warn(str(error), stacklevel=1)
            return math.nan


class _Area(_Ranking, EpochAdapter):
    """Every kind of input is read as labels, each against the rest."""

    _options = {"is_multilabel": True, "average": None}

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        y_pred, y = (x.unsqueeze(1) if x.dim() == 1 else x for x in output)
        if y_pred.dim() == y.dim() == 2 and y.shape[1] == 1 < y_pred.shape[1]:
            y = torch.nn.functional.one_hot(y[:, 0].long(), y_pred.shape[1])
        return y_pred, y

    def _result(self, value: Any) -> Any:
        return as_tensor(value).mean().item()


class ROC_AUC(_Area):
    pass


class AveragePrecision(_Area):
    _undefined = 0.0


class MeanAveragePrecision(_Ranking):
    _undefined = 0.0

    def __init__(
        self,
        rec_thresholds: Sequence[float] | torch.Tensor | None = None,
        class_mean: str | None = "macro",
        is_multilabel: bool = False,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self.class_mean = class_mean
        self._options = {
            "rec_thresholds": None if rec_thresholds is None else sorted(as_list(rec_thresholds)),
            "class_mean": None if class_mean == "macro" else class_mean,
            "is_multilabel": is_multilabel,
        }
        super().__init__(output_transform, device, skip_unrolling)

    def _result(self, value: Any) -> Any:
        if isinstance(value, float):
            return as_tensor(value) if self.class_mean in ("micro", "weighted") else value
        return value.mean() if self.class_mean else value


class RocCurve(EpochAdapter):
    def _result(self, value: Any) -> Any:
        # As scikit-learn does, drop each point that lies midway between its neighbours.
        kept = torch.ones(value.shape[1], dtype=torch.bool)
        kept[2:-1] = value[:2, 1:].diff(n=2).abs().gt(1e-13).any(0)
        return tuple(value[:, kept])


class PrecisionRecallCurve(EpochAdapter):
    def _result(self, value: Any) -> Any:
        return value[0], value[1], value[2, :-1]
