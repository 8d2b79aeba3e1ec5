from typing import Any

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


class _OfLogits(Adapter):
    def _inputs(self, output: Any) -> tuple[Any, ...]:
        return (output[0],)


class Entropy(_OfLogits):
    pass


class MutualInformation(_OfLogits):
    pass


class KLDivergence(Adapter):
    pass


class JSDivergence(Adapter):
    pass


class HSIC(Adapter):
    def __init__(
        self,
        sigma_x: float = -1,
        sigma_y: float = -1,
        ignore_invalid_batch: bool = True,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._options = {
            "sigma_x": None if sigma_x < 0 else sigma_x,
            "sigma_y": None if sigma_y < 0 else sigma_y,
            "ignore_invalid_batch": ignore_invalid_batch,
        }
        super().__init__(output_transform, device, skip_unrolling)

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        return tuple(x.unsqueeze(1) if x.dim() == 1 else x for x in output[:2])


class MaximumMeanDiscrepancy(Adapter):
    def __init__(
        self,
        var: float = 1.0,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._options = {"var": var}
        super().__init__(output_transform, device, skip_unrolling)
