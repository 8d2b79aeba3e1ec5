from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from typing import Any, TypeAlias, TypeVar, overload

import torch
from typing_extensions import Self

from devmetrics._placement.locating import Locations
from devmetrics._placement.prefetch import Prefetched
from devmetrics._placement.repairs import Repairs
from devmetrics._samples import Samples

_Device: TypeAlias = torch.device | str | int
_Array: TypeAlias = Any  # a tensor, or anything with DLPack or the buffer protocol
_Extractor: TypeAlias = Callable[[torch.Tensor], torch.Tensor]
_Nest = TypeVar("_Nest")
_Result = TypeVar("_Result")

class NotComputableError(RuntimeError): ...

_drop_in: Any

def build_info() -> dict[str, Any]: ...
def _families() -> list[dict[str, Any]]: ...
def _owner_of(token: torch.Tensor, /) -> Metric | MetricGroup: ...
def _supports_float64(device: torch.device, /) -> bool: ...
def _has_same_bits(a: torch.Tensor, b: torch.Tensor, /) -> bool: ...
def _slots_of(
    module: torch.nn.Module,
    device: torch.device | None,
    dtype: torch.dtype | None,
    contiguous: bool,
) -> tuple[list[torch.nn.Module], list[tuple[Any, ...]]]:
    """Its submodules; and the module, table, name and value of whatever may have to move."""

def _call_at_home(
    arbiter: DeviceArbiter,
    home: torch.device,
    function: Callable[..., _Result],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    /,
) -> _Result:
    """All the arguments are inputs. The function gets their device in front of them."""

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
    same_device: Traffic
    reasons: dict[str, int]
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

class Policy:
    class Row:
        kernel: str
        inputs: str
        run_on: str
        reason: str
        warn: bool
        def __init__(
            self, kernel: str, inputs: str, run_on: str, reason: str = ..., warn: bool = False
        ) -> None: ...

    rows: list[Row]
    def __init__(self, rows: Sequence[Row] = ()) -> None: ...
    @staticmethod
    def follow_inputs() -> Policy: ...
    @staticmethod
    def strict() -> Policy: ...

class Transfers:
    op: str
    source: torch.device
    destination: torch.device
    blocking: bool
    where: str
    count: int
    bytes: int

class OpenWatch:
    def close(self) -> None: ...
    def transfers(self) -> list[Transfers]: ...
    def table(self) -> str: ...

class OpenGuard:
    def __init__(self, level: str, /) -> None: ...
    def close(self) -> None: ...
    def dismiss(self) -> None: ...

class Uploader:
    def start(self, batch: _Nest, /) -> tuple[_Nest, bool]: ...
    def deliver(self) -> None: ...

class Kernel:
    tensor: torch.Tensor
    device: torch.device

class DeviceArbiter:
    def __init__(self, policy: Policy = ...) -> None: ...
    @overload
    def place(self, kernel: Kernel | torch.Tensor, *inputs: _Array) -> tuple[torch.Tensor, ...]: ...
    @overload
    def place(self, kernel: Callable[..., _Result]) -> Callable[..., _Result]: ...
    def keep(self, tensor: _Array) -> Kernel: ...
    def replica(
        self, kernel: Kernel, device: _Device, dtype: torch.dtype | None = None
    ) -> torch.Tensor: ...
    @staticmethod
    def resolve(device: _Device) -> torch.device: ...
    def explain(
        self, kernel: Kernel | torch.Tensor | _Device, *inputs: torch.Tensor | _Device
    ) -> Decision: ...
    def to(
        self,
        x: _Nest,
        device: _Device | None = None,
        dtype: torch.dtype | None = None,
        contiguous: bool = False,
    ) -> _Nest: ...
    def will_copy(
        self,
        x: object,
        device: _Device | None = None,
        dtype: torch.dtype | None = None,
        contiguous: bool = False,
    ) -> bool: ...
    def borrow(
        self,
        x: _Array,
        device: _Device | None = None,
        dtype: torch.dtype | None = None,
        contiguous: bool = False,
    ) -> torch.Tensor: ...
    def prefetch(self, batches: Iterable[_Nest], device: _Device) -> Prefetched[_Nest]: ...
    def locate(self, x: object) -> Locations: ...
    def repair(self) -> AbstractContextManager[Repairs]: ...
    @property
    def policy(self) -> Policy: ...
    def ledger(self) -> Ledger: ...

class _Data:
    """One metric's data at one moment."""

    device: torch.device  # the accelerator last written to, or else the host

class _Stateful:
    _script: Any
    _token: torch.Tensor
    def _update(self, inputs: tuple[Any, ...], named: dict[str, Any], /) -> Self: ...
    def _read(self, inputs: tuple[Any, ...], named: dict[str, Any], /) -> Self:
        """An update that passes over the script."""

    def _placed(self, nest: _Nest, /) -> _Nest:
        """With all its tensors placed as one batch."""

    def _reduced(self, sync: bool, group: Any, /) -> Any:
        """The _Data that compute() would use. A group gives one for each member."""

    def _frozen(self) -> Any:
        """The same for compute_tensor()."""

    @overload
    def update(
        self,
        y_pred: _Array,
        y: _Array = None,
        groups: _Array = None,
        *,
        mask: _Array = None,
        ids: _Array = None,
        weights: _Array = None,
        spacing: _Array = None,
    ) -> Self: ...
    @overload
    def update(self, *inputs: Any, **named: Any) -> Self: ...
    def compute(self, *, sync: bool = True, group: Any = None) -> Any: ...
    def reset(self) -> Self: ...
    def merge(self, other: Self) -> Self: ...
    def state_dict(self, *, sync: bool = False, group: Any = None) -> dict[str, Any]: ...
    def load_state_dict(self, state_dict: Mapping[str, Any]) -> Self: ...
    def save(self, path: str | PathLike[str], *, sync: bool = False, group: Any = None) -> None: ...
    def load(self, path: str | PathLike[str]) -> Self: ...
    def clone(self) -> Self: ...
    def to(self, device: _Device) -> Self: ...
    @property
    def device(self) -> torch.device: ...
    @property
    def arbiter(self) -> DeviceArbiter: ...

class Metric(_Stateful):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None, **options: Any
    ) -> None: ...
    def compute_tensor(self) -> torch.Tensor: ...
    @property
    def options(self) -> dict[str, Any]: ...
    @property
    def _extractor(self) -> _Extractor | None: ...
    @property
    def _gives_dict(self) -> bool: ...
    @property
    def _takes_groups(self) -> bool: ...
    @property
    def _takes_spacing(self) -> bool: ...
    @property
    def _takes_clusters(self) -> bool: ...
    @property
    def _takes_two_models(self) -> bool: ...
    @property
    def _base(self) -> Metric | None:
        """The metric that this one wraps, with no data."""

    @property
    def _inputs(self) -> str: ...
    def _construct(
        self,
        script: Any,
        options: dict[str, Any],
        defaults: dict[str, Any],
        device: _Device,
        arbiter: DeviceArbiter | None,
    ) -> None: ...
    def _measure(self, measured: Metric, inputs: tuple[Any, ...], named: dict[str, Any], /) -> Any:
        """Calls measure with the arguments as self places them, without autograd or autocast."""

    def _add_rows(
        self,
        rows: list[torch.Tensor],
        rows_b: list[torch.Tensor] | None,
        samples: int,
        groups: Any = None,
        mask: Any = None,
        ids: Any = None,
        weights: Any = None,
    ) -> None:
        """Each model's rows are in the order of the states and then of the faults."""

    def _add_taken(
        self,
        take: Callable[[list[int]], _Data],
        take_b: Callable[[list[int]], _Data] | None,
        samples: int,
        groups: Any = None,
        mask: Any = None,
        ids: Any = None,
        weights: Any = None,
        *,
        device: _Device,
    ) -> None:
        """`take` gives what the samples at some indices add to the innermost metric."""

    def _measures(
        self, sync: bool | None, group: Any, /
    ) -> tuple[torch.Tensor, list[torch.Tensor], torch.Tensor, torch.device]:
        """The count of samples and the states, as compute() would find them.

        With a sync of None they are as compute_tensor() would find them. Then the last two say
        whether there is a fault, and where the value belongs.
        """

    def _taken(
        self, device: torch.device, arbiter: DeviceArbiter, work: Callable[[], object], /
    ) -> _Data:
        """What `work` adds to this metric, whose own data stays as it was."""

    def _with_data(self, data: _Data, work: Callable[[], _Result], /) -> _Result:
        """Calls `work`, to which this metric holds `data` and has no other ranks."""

    def _add_to_window(self, taken: _Data, /) -> None: ...
    def _for_each_part(self, data: _Data, work: Callable[[_Data], _Result], /) -> list[_Result]:
        """For a wrapper: calls `work` on each state of its base that its value is made from."""

    def _counts(self, data: _Data, /) -> dict[Any, int]: ...
    def _estimate(
        self, data: _Data, values: torch.Tensor, bounds: tuple[float, float] | None, /
    ) -> torch.Tensor:
        """The rows of an Interval or a Difference, from a row of values for each part."""

    def _compute(self) -> Any:
        """This rank's compute(), which passes over the script."""

class SampleMetric(Metric):
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class MetricGroup(_Stateful):
    def __init__(
        self,
        metrics: Mapping[str, Metric],
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def compute_tensor(self) -> dict[str, torch.Tensor]: ...
    @property
    def metrics(self) -> dict[str, Metric]: ...
    def _add(
        self, inputs: tuple[Any, ...], named: dict[str, Any], taken: Sequence[_Data | None], /
    ) -> None:
        """One commit, in which each member gets its entry of `taken`, or else reads the batch."""

def ssim(
    y_pred: _Array, y: _Array, mask: _Array, reduction: str, /, **options: Any
) -> torch.Tensor: ...

ms_ssim = psnr = ssim_map = ssim

# scripts/generate.py writes the rest of this file.

class Average(Metric):
    def __init__(
        self,
        *,
        nan_strategy: str | float = "error",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class GeometricAverage(Metric):
    def __init__(
        self,
        *,
        nan_strategy: str | float = "error",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Sum(Metric):
    def __init__(
        self,
        *,
        nan_strategy: str | float = "error",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Minimum(Metric):
    def __init__(
        self,
        *,
        nan_strategy: str | float = "error",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Maximum(Metric):
    def __init__(
        self,
        *,
        nan_strategy: str | float = "error",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class SNR(Metric):
    def __init__(
        self,
        *,
        zero_mean: bool = False,
        best_permutation: bool = False,
        eps: float | None = None,
        per_sample: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class SI_SDR(Metric):
    def __init__(
        self,
        *,
        zero_mean: bool = False,
        best_permutation: bool = False,
        eps: float | None = None,
        per_sample: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class Accuracy(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class BalancedAccuracy(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        adjusted: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class HammingDistance(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class TopKCategoricalAccuracy(Metric):
    def __init__(
        self,
        k: int = 5,
        *,
        ignore_index: int | None = None,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Precision(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "per_class",
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Recall(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "per_class",
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Specificity(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "per_class",
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class NegativePredictiveValue(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "per_class",
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Fbeta(Metric):
    def __init__(
        self,
        beta: float = 1.0,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "auto",
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class F1Score(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "auto",
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class IoU(Metric):
    def __init__(
        self,
        num_classes: int | None = None,
        *,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "none",
        zero_division: float | None = None,
        per_sample: bool = False,
        include_background: bool = True,
        one_hot: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class JaccardIndex(Metric):
    def __init__(
        self,
        num_classes: int | None = None,
        *,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "none",
        zero_division: float | None = None,
        per_sample: bool = False,
        include_background: bool = True,
        one_hot: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class DiceCoefficient(Metric):
    def __init__(
        self,
        num_classes: int | None = None,
        *,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        average: str | bool | None = "none",
        zero_division: float | None = None,
        per_sample: bool = False,
        include_background: bool = True,
        one_hot: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class mIoU(Metric):
    def __init__(
        self,
        num_classes: int | None = None,
        *,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        per_sample: bool = False,
        include_background: bool = True,
        one_hot: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class ConfusionMatrix(Metric):
    def __init__(
        self,
        num_classes: int | None = None,
        *,
        threshold: float | None = None,
        ignore_index: int | None = None,
        average: str | None = None,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, *, labels: Sequence[str] | None = None) -> Any: ...

class MultiLabelConfusionMatrix(Metric):
    def __init__(
        self,
        num_classes: int | None = None,
        *,
        threshold: float | None = None,
        ignore_index: int | None = None,
        normalized: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, *, labels: Sequence[str] | None = None) -> Any: ...

class CohenKappa(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        weights: str | None = None,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MatthewsCorrCoef(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ClassificationReport(Metric):
    def __init__(
        self,
        *,
        beta: float = 1.0,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        zero_division: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class CalibrationError(Metric):
    def __init__(
        self,
        *,
        bins: int = 15,
        norm: str = "l1",
        ignore_index: int | None = None,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, **line: Any) -> Any: ...

class SilhouetteScore(Metric):
    def __init__(
        self,
        *,
        metric: str = "euclidean",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class DaviesBouldinScore(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class CalinskiHarabaszScore(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class AdjustedRandScore(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class NormalizedMutualInformation(Metric):
    def __init__(
        self,
        *,
        average_method: str = "arithmetic",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class VMeasure(Metric):
    def __init__(
        self, *, beta: float = 1.0, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class ROC_AUC(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        max_fpr: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class AveragePrecision(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanAveragePrecision(Metric):
    def __init__(
        self,
        *,
        rec_thresholds: Sequence[float] | None = None,
        class_mean: str | bool | None = "macro",
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        logits: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class EqualErrorRate(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        interpolate: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RecallAtPrecision(Metric):
    def __init__(
        self,
        at_least: float = 0.9,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def threshold(self, *, sync: bool = True, group: Any = None) -> Any: ...

class PrecisionAtRecall(Metric):
    def __init__(
        self,
        at_least: float = 0.9,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def threshold(self, *, sync: bool = True, group: Any = None) -> Any: ...

class SensitivityAtSpecificity(Metric):
    def __init__(
        self,
        at_least: float = 0.9,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def threshold(self, *, sync: bool = True, group: Any = None) -> Any: ...

class SpecificityAtSensitivity(Metric):
    def __init__(
        self,
        at_least: float = 0.9,
        *,
        num_classes: int | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        average: str | bool | None = "macro",
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def threshold(self, *, sync: bool = True, group: Any = None) -> Any: ...

class RocCurve(Metric):
    def __init__(
        self,
        *,
        ignore_index: int | None = None,
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, **line: Any) -> Any: ...

class PrecisionRecallCurve(Metric):
    def __init__(
        self,
        *,
        ignore_index: int | None = None,
        bins: int | None = None,
        score_range: Sequence[float] = (0.0, 1.0),
        logits: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, **line: Any) -> Any: ...

class ObjectDetectionAvgPrecisionRecall(Metric):
    def __init__(
        self,
        *,
        iou_thresholds: Sequence[float] | None = None,
        rec_thresholds: Sequence[float] | None = None,
        num_classes: int | None = None,
        max_detections_per_image_per_class: int = 100,
        area_range: str = "all",
        iou_type: str = "bbox",
        box_format: str | None = None,
        keypoint_sigmas: Sequence[float] | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def per_class(self, *, sync: bool = True, group: Any = None) -> dict[int, Any]: ...
    def _curves(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def plot(
        self,
        ax: Any = None,
        *,
        iou: float | None = None,
        labels: Mapping[int, str] | Sequence[str] | None = None,
    ) -> Any: ...

class CommonObjectDetectionMetrics(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        max_detections_per_image_per_class: int | None = None,
        iou_type: str = "bbox",
        box_format: str | None = None,
        keypoint_sigmas: Sequence[float] | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def per_class(self, *, sync: bool = True, group: Any = None) -> dict[int, Any]: ...
    def _curves(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def plot(
        self,
        ax: Any = None,
        *,
        iou: float | None = None,
        labels: Mapping[int, str] | Sequence[str] | None = None,
    ) -> Any: ...

class Entropy(Metric):
    def __init__(
        self,
        *,
        class_dim: int = 1,
        ignore_index: int | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class KLDivergence(Metric):
    def __init__(
        self, *, class_dim: int = 1, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class JSDivergence(Metric):
    def __init__(
        self, *, class_dim: int = 1, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MutualInformation(Metric):
    def __init__(
        self,
        *,
        class_dim: int = 1,
        ignore_index: int | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Perplexity(Metric):
    def __init__(
        self,
        *,
        ignore_index: int | None = -100,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def total_loss(self, *, sync: bool = True, group: Any = None) -> Any: ...
    def bits_per_byte(self, bytes: int, *, sync: bool = True, group: Any = None) -> float: ...

class LogLoss(Metric):
    def __init__(
        self,
        *,
        logits: bool = False,
        ignore_index: int | None = None,
        class_dim: int = 1,
        eps: float | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class BrierScore(Metric):
    def __init__(
        self,
        *,
        logits: bool = False,
        ignore_index: int | None = None,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class HSIC(Metric):
    def __init__(
        self,
        *,
        sigma_x: float | None = None,
        sigma_y: float | None = None,
        ignore_invalid_batch: bool = True,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MaximumMeanDiscrepancy(Metric):
    def __init__(
        self, var: float = 1.0, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class BERTScore(Metric):
    def __init__(
        self,
        *,
        special_tokens: bool = True,
        layer: int | None = None,
        per_sample: bool = False,
        model: Any = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class MeanSquaredError(Metric):
    def __init__(
        self,
        *,
        sum_outputs: bool = False,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RootMeanSquaredError(Metric):
    def __init__(
        self,
        *,
        sum_outputs: bool = False,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanAbsoluteError(Metric):
    def __init__(
        self,
        *,
        sum_outputs: bool = False,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ManhattanDistance(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MaximumAbsoluteError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class GeometricMeanAbsoluteError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class CanberraMetric(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class WaveHedgesDistance(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class FractionalAbsoluteError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class FractionalBias(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanAbsoluteRelativeError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanAbsolutePercentageError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanNormalizedBias(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanSquaredLogError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class PinballLoss(Metric):
    def __init__(
        self,
        quantile: float = 0.5,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class TweedieDeviance(Metric):
    def __init__(
        self,
        power: float = 0.0,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class WeightedAbsolutePercentageError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanPairwiseDistance(Metric):
    def __init__(
        self, *, p: float = 2.0, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class CosineSimilarity(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class SelectionRate(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class SubgroupMetric(Metric):
    def __init__(
        self,
        base_metric: Metric | MetricGroup | str,
        groups: Sequence[int | str | tuple[int | str, ...]] | None = (0, 1),
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...
    def counts(self, *, sync: bool = True, group: Any = None) -> dict[Any, int]: ...
    def table(self, *, sync: bool = True, group: Any = None) -> list[dict[str, Any]]: ...
    def plot(self, ax: Any = None) -> Any: ...

class SubgroupDifference(Metric):
    def __init__(
        self,
        base_metric: Metric | MetricGroup | str,
        groups: Sequence[int | str | tuple[int | str, ...]] | None = (0, 1),
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...

class SubgroupAccuracyDifference(Metric):
    def __init__(
        self,
        groups: Sequence[int] = (0, 1),
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class DemographicParityDifference(Metric):
    def __init__(
        self,
        groups: Sequence[int] = (0, 1),
        *,
        num_classes: int | None = None,
        threshold: float | None = None,
        ignore_index: int | None = None,
        is_multilabel: bool = False,
        class_dim: int = 1,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class R2Score(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ExplainedVariance(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class PearsonCorrelation(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ConcordanceCorrelation(Metric):
    def __init__(
        self,
        *,
        unbiased: bool = True,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class FID(Metric):
    def __init__(
        self,
        num_features: int | None = None,
        *,
        feature_extractor: _Extractor | str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    @property
    def feature_extractor(self) -> _Extractor | None: ...
    def update_reference(self, y: _Array) -> Self: ...
    def reference(self, *, sync: bool = True, group: Any = None) -> FID: ...

class InceptionScore(Metric):
    def __init__(
        self,
        num_features: int | None = None,
        *,
        feature_extractor: _Extractor | str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    @property
    def feature_extractor(self) -> _Extractor | None: ...

class KID(Metric):
    def __init__(
        self,
        num_features: int | None = None,
        *,
        subsets: int = 100,
        subset_size: int = 1000,
        degree: int = 3,
        gamma: float | None = None,
        coef: float = 1.0,
        feature_extractor: _Extractor | str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    @property
    def feature_extractor(self) -> _Extractor | None: ...
    def spread(self, *, sync: bool = True, group: Any = None) -> Any: ...
    def update_reference(self, y: _Array) -> Self: ...

class GenerativePrecisionRecall(Metric):
    def __init__(
        self,
        num_features: int | None = None,
        *,
        nearest_k: int = 5,
        feature_extractor: _Extractor | str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    @property
    def feature_extractor(self) -> _Extractor | None: ...
    def update_reference(self, y: _Array) -> Self: ...

class SSIM(SampleMetric):
    def __init__(
        self,
        *,
        convention: str | None = None,
        data_range: float | None = None,
        kernel_size: int | Sequence[int] | None = None,
        sigma: float | Sequence[float] = 1.5,
        gaussian: bool | None = None,
        k1: float = 0.01,
        k2: float = 0.03,
        ndims: int = 2,
        border: str | None = None,
        sample_covariance: bool | None = None,
        luma: str | None = None,
        crop: int = 0,
        per_sample: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, y_pred: torch.Tensor, y: torch.Tensor, ax: Any = None) -> Any: ...

class MS_SSIM(SampleMetric):
    def __init__(
        self,
        *,
        convention: str | None = None,
        data_range: float | None = None,
        kernel_size: int | Sequence[int] | None = None,
        sigma: float | Sequence[float] = 1.5,
        gaussian: bool | None = None,
        k1: float = 0.01,
        k2: float = 0.03,
        ndims: int = 2,
        border: str | None = None,
        sample_covariance: bool | None = None,
        luma: str | None = None,
        crop: int = 0,
        per_sample: bool = False,
        weights: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
        last_border: str | None = None,
        odd_side: str | None = None,
        per_channel: bool | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class PSNR(SampleMetric):
    def __init__(
        self,
        *,
        convention: str | None = None,
        data_range: float | None = None,
        luma: str | None = None,
        crop: int = 0,
        pooled: bool = False,
        ceiling: float | None = None,
        per_sample: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Interval(Metric):
    def __init__(
        self,
        base_metric: Metric | MetricGroup | str,
        confidence: float = 0.95,
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...
    def table(self, *, sync: bool = True, group: Any = None) -> list[dict[str, Any]]: ...
    def plot(self, ax: Any = None) -> Any: ...

class Difference(Metric):
    def __init__(
        self,
        base_metric: Metric | MetricGroup | str,
        confidence: float = 0.95,
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...
    def table(self, *, sync: bool = True, group: Any = None) -> list[dict[str, Any]]: ...
    def plot(self, ax: Any = None) -> Any: ...

class MedianAbsoluteError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MedianAbsolutePercentageError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MedianRelativeAbsoluteError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class GeometricMeanRelativeAbsoluteError(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class SpearmanRankCorrelation(Metric):
    def __init__(
        self,
        *,
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class KendallRankCorrelation(Metric):
    def __init__(
        self,
        *,
        variant: str = "b",
        per_output: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class LPIPS(SampleMetric):
    def __init__(
        self,
        net: str = "alex",
        *,
        data_range: float | None = None,
        data_min: float = 0.0,
        per_sample: bool = False,
        backbone: Any = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def loss(self, y_pred: _Array, y: _Array, *, reduction: str = "mean") -> torch.Tensor: ...

class HitRate(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] = 1,
        *,
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 0.0,
        ties: str | None = None,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def _queries(self, *, sync: bool = True, group: Any = None) -> Samples: ...

class NDCG(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] = 10,
        *,
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 1.0,
        gain_function: str = "exp_rank",
        ties: str | None = None,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def _queries(self, *, sync: bool = True, group: Any = None) -> Samples: ...

class MRR(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] | None = None,
        *,
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 0.0,
        ties: str | None = None,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def _queries(self, *, sync: bool = True, group: Any = None) -> Samples: ...

class RetrievalMAP(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] | None = None,
        *,
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 0.0,
        divide_by: str = "relevant",
        ties: str | None = None,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def _queries(self, *, sync: bool = True, group: Any = None) -> Samples: ...

class RetrievalPrecision(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] = 10,
        *,
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 0.0,
        ties: str | None = None,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def _queries(self, *, sync: bool = True, group: Any = None) -> Samples: ...

class RetrievalRecall(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] = 10,
        *,
        ignore_zero_hits: bool = True,
        relevance_threshold: float = 0.0,
        ties: str | None = None,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def _queries(self, *, sync: bool = True, group: Any = None) -> Samples: ...

class HausdorffDistance(Metric):
    def __init__(
        self,
        *,
        percentile: float | None = None,
        directed: bool = False,
        missing_distance: float | None = None,
        num_classes: int | None = None,
        threshold: float | None = None,
        one_hot: bool = False,
        include_background: bool = False,
        spacing: float | Sequence[float] = (1.0,),
        average: str | bool | None = "none",
        per_sample: bool = True,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class AverageSurfaceDistance(Metric):
    def __init__(
        self,
        *,
        symmetric: bool = False,
        missing_distance: float | None = None,
        num_classes: int | None = None,
        threshold: float | None = None,
        one_hot: bool = False,
        include_background: bool = False,
        spacing: float | Sequence[float] = (1.0,),
        average: str | bool | None = "none",
        per_sample: bool = True,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class SurfaceDice(Metric):
    def __init__(
        self,
        *,
        tolerance: float | Sequence[float] = (1.0,),
        num_classes: int | None = None,
        threshold: float | None = None,
        one_hot: bool = False,
        include_background: bool = False,
        spacing: float | Sequence[float] = (1.0,),
        average: str | bool | None = "none",
        per_sample: bool = True,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

class PanopticQuality(Metric):
    def __init__(
        self,
        *,
        things: Sequence[int] = (),
        stuffs: Sequence[int] = (),
        allow_unknown_preds_category: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def per_class(self, *, sync: bool = True, group: Any = None) -> dict[int, Any]: ...

class Bleu(Metric):
    def __init__(
        self,
        ngram: int = 4,
        *,
        smooth: str = "no_smooth",
        average: str = "macro",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class SacreBLEU(Metric):
    def __init__(
        self,
        *,
        tokenize: str = "13a",
        lowercase: bool = False,
        smooth_method: str = "exp",
        smooth_value: float | None = None,
        effective_order: bool = False,
        ngram: int = 4,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def signature(self, *, sync: bool = True, group: Any = None) -> str: ...

class ChrF(Metric):
    def __init__(
        self,
        *,
        char_order: int = 6,
        word_order: int = 0,
        beta: float = 2.0,
        lowercase: bool = False,
        whitespace: bool = False,
        eps_smoothing: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def signature(self, *, sync: bool = True, group: Any = None) -> str: ...

class RougeN(Metric):
    def __init__(
        self,
        ngram: int = 4,
        *,
        multiref: str = "average",
        alpha: float = 0.5,
        tokenize: str | None = None,
        use_stemmer: bool = False,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RougeL(Metric):
    def __init__(
        self,
        *,
        multiref: str = "average",
        alpha: float = 0.5,
        tokenize: str | None = None,
        use_stemmer: bool = False,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Rouge(Metric):
    def __init__(
        self,
        variants: str | Sequence[int | str] = "1,2,4,L",
        *,
        multiref: str = "average",
        alpha: float = 0.5,
        tokenize: str | None = None,
        use_stemmer: bool = False,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class CharacterErrorRate(Metric):
    def __init__(
        self,
        *,
        details: bool = False,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def details(self, *, sync: bool = True, group: Any = None) -> dict[str, float]: ...

class WordErrorRate(Metric):
    def __init__(
        self,
        *,
        details: bool = False,
        convention: str | None = None,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def details(self, *, sync: bool = True, group: Any = None) -> dict[str, float]: ...

class MatchErrorRate(Metric):
    def __init__(
        self,
        *,
        convention: str = "jiwer",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class WordInformationLost(Metric):
    def __init__(
        self,
        *,
        convention: str = "jiwer",
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RunningWindow(Metric):
    def __init__(
        self,
        base_metric: Metric | MetricGroup | str,
        n: int = 10,
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...
