import math
import numbers
from collections.abc import Sequence
from typing import Any

import torch

from devmetrics.ignite._adapter import Adapter, Device, Transform, as_tensor, identity


class SSIM(Adapter):
    def __init__(
        self,
        data_range: float,
        kernel_size: int | Sequence[int] = 11,
        sigma: float | Sequence[float] = 1.5,
        k1: float = 0.01,
        k2: float = 0.03,
        gaussian: bool = True,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
        ndims: int = 2,
    ) -> None:
        self.data_range = data_range
        self._options = {
            "data_range": data_range,
            "kernel_size": kernel_size,
            "sigma": sigma,
            "k1": k1,
            "k2": k2,
            "gaussian": gaussian,
            "ndims": ndims,
        }
        super().__init__(output_transform, device, skip_unrolling)


class PSNR(Adapter):
    def __init__(
        self,
        data_range: float,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self.data_range = data_range
        # ignite adds 1e-10 to the error, which gives identical images this score.
        ceiling = 100 + 20 * math.log10(data_range) if data_range > 0 else None
        self._options = {"data_range": data_range, "ceiling": ceiling}
        super().__init__(output_transform, device, skip_unrolling)


class _SummedError(Adapter):
    _options = {"sum_outputs": True}  # noqa: RUF012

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


class _Aggregate(Adapter):
    required_output_keys = None

    def __init__(
        self,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        super().__init__(output_transform, device, skip_unrolling)

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        if isinstance(output, torch.Tensor):  # a vector is one sample
            return (output if output.dim() > 1 else output.unsqueeze(0),)
        if not isinstance(output, numbers.Real):
            raise TypeError(
                f"{type(self).__name__}: the output must be a number or a tensor, "
                f"but is {type(output)}"
            )
        return (float(output),)


class Average(_Aggregate):
    def _result(self, value: Any) -> Any:
        return as_tensor(value)


class GeometricAverage(_Aggregate):
    def _result(self, value: Any) -> Any:
        return float(value) if as_tensor(value).numel() == 1 else value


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
