from typing import Any

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


class _SummedError(Adapter):
    _options = {"sum_outputs": True}

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        y_pred, y = output[:2]
        return y_pred, y.view_as(y_pred)


class MeanSquaredError(_SummedError):
    pass


class RootMeanSquaredError(_SummedError):
    pass


class MeanAbsoluteError(_SummedError):
    pass


class MeanPairwiseDistance(Adapter):
    def __init__(
        self,
        p: int = 2,
        eps: float = 1e-6,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._eps = eps
        self._options = {"p": p}
        super().__init__(output_transform, device, skip_unrolling)

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        y_pred, y = output[:2]
        return y_pred + self._eps, y


class CosineSimilarity(Adapter):
    def __init__(
        self,
        eps: float = 1e-8,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        super().__init__(output_transform, device, skip_unrolling)
