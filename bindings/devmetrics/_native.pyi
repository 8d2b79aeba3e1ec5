from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, overload

import torch
from typing_extensions import Self

_Device: TypeAlias = torch.device | str | int
_Result = TypeVar("_Result")

class NotComputableError(RuntimeError): ...

def build_info() -> dict[str, Any]: ...
def call_placed(
    arbiter: DeviceArbiter,
    function: Callable[..., _Result],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    /,
) -> _Result: ...

class Traffic:
    copies: int
    bytes: int

class Ledger:
    host_to_device: Traffic
    device_to_host: Traffic
    device_to_device: Traffic
    skipped: int
    copies: int
    bytes: int

class Decision:
    device: torch.device
    moves_kernel: bool
    moves_inputs: bool
    warns: bool
    refused: bool
    reason: str

class Policy: ...

class Kernel:
    tensor: torch.Tensor
    device: torch.device

class DeviceArbiter:
    def __init__(self, policy: Policy = ...) -> None: ...
    @overload
    def place(
        self, kernel: Kernel | torch.Tensor, *inputs: Kernel | torch.Tensor
    ) -> tuple[torch.Tensor, ...]: ...
    @overload
    def place(self, kernel: Callable[..., _Result]) -> Callable[..., _Result]: ...
    def keep(self, tensor: torch.Tensor) -> Kernel: ...
    def replica(
        self, kernel: Kernel, device: _Device, dtype: torch.dtype | None = None
    ) -> torch.Tensor: ...
    @staticmethod
    def resolve(device: _Device) -> torch.device: ...
    def explain(
        self, kernel: Kernel | torch.Tensor | _Device, *inputs: torch.Tensor | _Device
    ) -> Decision: ...
    def ledger(self) -> Ledger: ...

class Metric:
    @overload
    def update(self, y_pred: torch.Tensor, y: torch.Tensor) -> Self: ...
    @overload
    def update(self, y_pred: Sequence[torch.Tensor]) -> Self: ...
    def compute(self) -> float: ...
    def compute_tensor(self) -> torch.Tensor: ...
    def reset(self) -> Self: ...
    def merge(self, other: Self) -> Self: ...
    def clone(self) -> Self: ...
    def to(self, device: _Device) -> Self: ...
    @property
    def device(self) -> torch.device: ...
    @property
    def options(self) -> dict[str, Any]: ...
    @property
    def arbiter(self) -> DeviceArbiter: ...

class SSIM(Metric):
    def __init__(
        self,
        *,
        data_range: float | None = None,
        kernel_size: int | Sequence[int] = 11,
        sigma: float | Sequence[float] = 1.5,
        k1: float = 0.01,
        k2: float = 0.03,
        gaussian: bool = True,
        ndims: int = 2,
        device: _Device = "cpu",
    ) -> None: ...

class PSNR(Metric):
    def __init__(self, *, data_range: float | None = None, device: _Device = "cpu") -> None: ...
