"""Mirrors ignite.metrics.regression."""

from typing import Any

from ignite.exceptions import NotComputableError

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


class _Regression(Adapter):
    def _inputs(self, output: Any) -> tuple[Any, ...]:
        y_pred, y = output[:2]
        if y_pred.shape != y.shape or y.dim() == 0 or y.shape[1:] not in ((), (1,)):
            raise ValueError(
                f"{type(self).__name__}: y_pred and y must both be (N,) or both (N, 1), "
                f"but are {tuple(y_pred.shape)} and {tuple(y.shape)}"
            )
        return y_pred, y


class _Relative(_Regression):
    def update(self, output: Any) -> None:
        try:
            super().update(output)
        except ValueError as error:
            if "a y of 0" not in str(error):
                raise
            raise NotComputableError(*error.args) from None


class _Median(_Regression):
    def __init__(self, output_transform: Transform = identity, device: Device = "cpu") -> None:
        super().__init__(output_transform, device)


class CanberraMetric(_Regression):
    pass


class FractionalAbsoluteError(_Regression):
    pass


class FractionalBias(_Regression):
    pass


class GeometricMeanAbsoluteError(_Regression):
    pass


class GeometricMeanRelativeAbsoluteError(_Regression):
    pass


class ManhattanDistance(_Regression):
    pass


class MaximumAbsoluteError(_Regression):
    pass


class MeanError(_Regression):
    pass


class R2Score(_Regression):
    pass


class WaveHedgesDistance(_Regression):
    pass


class MeanAbsoluteRelativeError(_Relative):
    pass


class MeanNormalizedBias(_Relative):
    pass


class MedianAbsoluteError(_Median):
    pass


class MedianAbsolutePercentageError(_Median):
    pass


class MedianRelativeAbsoluteError(_Median):
    pass


class PearsonCorrelation(_Regression):
    _undefined = 0.0

    def __init__(
        self, eps: float = 1e-8, output_transform: Transform = identity, device: Device = "cpu"
    ) -> None:
        super().__init__(output_transform, device)


class SpearmanRankCorrelation(_Regression):
    def __init__(
        self,
        output_transform: Transform = identity,
        check_compute_fn: bool = True,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        super().__init__(output_transform, device, skip_unrolling)


class KendallRankCorrelation(_Regression):
    def __init__(
        self,
        variant: str = "b",
        output_transform: Transform = identity,
        check_compute_fn: bool = True,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._options = {"variant": variant}
        super().__init__(output_transform, device, skip_unrolling)
