from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypeVar, overload

import torch
from typing_extensions import Self

from devmetrics._samples import Samples

_Device: TypeAlias = torch.device | str | int
_Array: TypeAlias = Any  # a tensor, or anything with DLPack or the buffer protocol
_Extractor: TypeAlias = Callable[[torch.Tensor], torch.Tensor]
_Nest = TypeVar("_Nest")
_Result = TypeVar("_Result")

class NotComputableError(RuntimeError): ...

def build_info() -> dict[str, Any]: ...
def _supports_float64(device: torch.device, /) -> bool: ...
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
    def prefetch(self, batches: Iterable[_Nest], device: _Device) -> Iterator[_Nest]: ...
    @property
    def policy(self) -> Policy: ...
    def ledger(self) -> Ledger: ...

class _Stateful:
    def update(
        self,
        y_pred: _Array,
        y: _Array = None,
        groups: _Array = None,
        *,
        mask: _Array = None,
        ids: _Array = None,
        weights: _Array = None,
    ) -> Self: ...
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
    def compute_tensor(self) -> torch.Tensor: ...
    @property
    def options(self) -> dict[str, Any]: ...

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

class Average(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class GeometricAverage(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class Sum(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class Minimum(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class Maximum(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class Accuracy(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class TopKCategoricalAccuracy(Metric):
    def __init__(
        self,
        k: int = ...,
        *,
        ignore_index: int | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Precision(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Recall(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Specificity(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Fbeta(Metric):
    def __init__(
        self,
        beta: float = ...,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class F1Score(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class IoU(Metric):
    def __init__(
        self,
        num_classes: int | None = ...,
        *,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class JaccardIndex(Metric):
    def __init__(
        self,
        num_classes: int | None = ...,
        *,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class DiceCoefficient(Metric):
    def __init__(
        self,
        num_classes: int | None = ...,
        *,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        zero_division: float | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class mIoU(Metric):
    def __init__(
        self,
        num_classes: int | None = ...,
        *,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ConfusionMatrix(Metric):
    def __init__(
        self,
        num_classes: int | None = ...,
        *,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        average: str | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, *, labels: Sequence[str] | None = None) -> Any: ...

class MultiLabelConfusionMatrix(Metric):
    def __init__(
        self,
        num_classes: int | None = ...,
        *,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        normalized: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, *, labels: Sequence[str] | None = None) -> Any: ...

class CohenKappa(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        weights: str | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MatthewsCorrCoef(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ClassificationReport(Metric):
    def __init__(
        self,
        *,
        beta: float = ...,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class CalibrationError(Metric):
    def __init__(
        self,
        *,
        bins: int = ...,
        norm: str = ...,
        ignore_index: int | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, **line: Any) -> Any: ...

class ROC_AUC(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        bins: int | None = ...,
        score_range: Sequence[float] = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class AveragePrecision(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        average: str | bool | None = ...,
        bins: int | None = ...,
        score_range: Sequence[float] = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanAveragePrecision(Metric):
    def __init__(
        self,
        *,
        rec_thresholds: Sequence[float] | None = ...,
        class_mean: str | bool | None = ...,
        num_classes: int | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RocCurve(Metric):
    def __init__(
        self,
        *,
        ignore_index: int | None = ...,
        bins: int | None = ...,
        score_range: Sequence[float] = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, **line: Any) -> Any: ...

class PrecisionRecallCurve(Metric):
    def __init__(
        self,
        *,
        ignore_index: int | None = ...,
        bins: int | None = ...,
        score_range: Sequence[float] = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    def plot(self, ax: Any = None, **line: Any) -> Any: ...

class MeanSquaredError(Metric):
    def __init__(
        self,
        *,
        sum_outputs: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RootMeanSquaredError(Metric):
    def __init__(
        self,
        *,
        sum_outputs: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MeanAbsoluteError(Metric):
    def __init__(
        self,
        *,
        sum_outputs: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class ManhattanDistance(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MeanError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MaximumAbsoluteError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class GeometricMeanAbsoluteError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class CanberraMetric(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class WaveHedgesDistance(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class FractionalAbsoluteError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class FractionalBias(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MeanAbsoluteRelativeError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MeanAbsolutePercentageError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MeanNormalizedBias(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MeanPairwiseDistance(Metric):
    def __init__(
        self, *, p: float = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class CosineSimilarity(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class R2Score(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class ExplainedVariance(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class PearsonCorrelation(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MedianAbsoluteError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MedianAbsolutePercentageError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MedianRelativeAbsoluteError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class GeometricMeanRelativeAbsoluteError(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class SpearmanRankCorrelation(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class KendallRankCorrelation(Metric):
    def __init__(
        self, *, variant: str = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class SampleMetric(Metric):
    def samples(self, *, sync: bool = True, group: Any = None) -> Samples: ...
    def worst(self, k: int, *, sync: bool = True, group: Any = None) -> Samples: ...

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
        weights: Sequence[float] = ...,
        last_border: str | None = None,
        odd_side: str | None = None,
        per_channel: bool | None = None,
        luma: str | None = None,
        crop: int = 0,
        per_sample: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class PSNR(SampleMetric):
    def __init__(
        self,
        *,
        convention: str | None = None,
        data_range: float | None = None,
        pooled: bool = False,
        ceiling: float | None = None,
        luma: str | None = None,
        crop: int = 0,
        per_sample: bool = False,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

def ssim(
    y_pred: _Array, y: _Array, mask: _Array, reduction: str, /, **options: Any
) -> torch.Tensor: ...

ms_ssim = psnr = ssim_map = ssim

class SilhouetteScore(Metric):
    def __init__(
        self, *, metric: str = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class DaviesBouldinScore(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class CalinskiHarabaszScore(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class ObjectDetectionAvgPrecisionRecall(Metric):
    def __init__(
        self,
        *,
        iou_thresholds: Sequence[float] | None = ...,
        rec_thresholds: Sequence[float] | None = ...,
        num_classes: int | None = ...,
        max_detections_per_image_per_class: int = ...,
        area_range: str = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class CommonObjectDetectionMetrics(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Entropy(Metric):
    def __init__(
        self, *, class_dim: int = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class KLDivergence(Metric):
    def __init__(
        self, *, class_dim: int = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class JSDivergence(Metric):
    def __init__(
        self, *, class_dim: int = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class MutualInformation(Metric):
    def __init__(
        self, *, class_dim: int = ..., device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class Perplexity(Metric):
    def __init__(
        self,
        *,
        ignore_index: int | None = ...,
        class_dim: int = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class HSIC(Metric):
    def __init__(
        self,
        *,
        sigma_x: float | None = ...,
        sigma_y: float | None = ...,
        ignore_invalid_batch: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class MaximumMeanDiscrepancy(Metric):
    def __init__(
        self, var: float = ..., *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class SelectionRate(Metric):
    def __init__(
        self,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class SubgroupMetric(Metric):
    def __init__(
        self,
        base_metric: Metric | str,
        groups: Sequence[int] = ...,
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...

class SubgroupDifference(Metric):
    def __init__(
        self,
        base_metric: Metric | str,
        groups: Sequence[int] = ...,
        *,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
        **base_options: Any,
    ) -> None: ...

class SubgroupAccuracyDifference(Metric):
    def __init__(
        self,
        groups: Sequence[int] = ...,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class DemographicParityDifference(Metric):
    def __init__(
        self,
        groups: Sequence[int] = ...,
        *,
        num_classes: int | None = ...,
        threshold: float | None = ...,
        ignore_index: int | None = ...,
        is_multilabel: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class FID(Metric):
    def __init__(
        self,
        num_features: int | None = ...,
        *,
        feature_extractor: _Extractor | None = ...,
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
        num_features: int | None = ...,
        *,
        feature_extractor: _Extractor | None = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...
    @property
    def feature_extractor(self) -> _Extractor | None: ...

class HitRate(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] = ...,
        *,
        ignore_zero_hits: bool = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class NDCG(Metric):
    def __init__(
        self,
        top_k: int | Sequence[int] = ...,
        *,
        ignore_zero_hits: bool = ...,
        relevance_threshold: float = ...,
        gain_function: str = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Bleu(Metric):
    def __init__(
        self,
        ngram: int = ...,
        *,
        smooth: str = ...,
        average: str = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RougeN(Metric):
    def __init__(
        self,
        ngram: int = ...,
        *,
        multiref: str = ...,
        alpha: float = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class RougeL(Metric):
    def __init__(
        self,
        *,
        multiref: str = ...,
        alpha: float = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class Rouge(Metric):
    def __init__(
        self,
        variants: str | Sequence[int | str] = ...,
        *,
        multiref: str = ...,
        alpha: float = ...,
        device: _Device = "cpu",
        arbiter: DeviceArbiter | None = None,
    ) -> None: ...

class CharacterErrorRate(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...

class WordErrorRate(Metric):
    def __init__(
        self, *, device: _Device = "cpu", arbiter: DeviceArbiter | None = None
    ) -> None: ...
