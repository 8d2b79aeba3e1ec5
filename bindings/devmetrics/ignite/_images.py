import math
from collections.abc import Sequence

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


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
