from typing import Any

import ignite.metrics
import torch

import devmetrics
from devmetrics.ignite._adapter import Adapter, Device, EpochAdapter, Transform, as_tensor, identity

_KAPPA_CLASSES = 1024  # where ignite takes the number from the data
_LEAST_LABEL = -(2**15)


class Classification(Adapter):
    get_sequence_transform = staticmethod(ignite.metrics.Accuracy.get_sequence_transform)

    def __init__(
        self,
        output_transform: Transform = identity,
        is_multilabel: bool = False,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._options = {**self._options, "is_multilabel": bool(is_multilabel)}
        super().__init__(output_transform, device, skip_unrolling)


class Accuracy(Classification):
    pass


class _Ratio(Classification):
    def __init__(
        self,
        output_transform: Transform = identity,
        average: bool | str | None = False,
        is_multilabel: bool = False,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._average = "macro" if average is True else average
        self._options = {"average": average, "zero_division": 0}
        super().__init__(output_transform, is_multilabel, device, skip_unrolling)

    def _result(self, value: Any) -> Any:
        return value if self._average else as_tensor(value)


class Precision(_Ratio):
    pass


class Recall(_Ratio):
    pass


class TopKCategoricalAccuracy(Adapter):
    def __init__(
        self,
        k: int = 5,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._options = {"k": k}
        super().__init__(output_transform, device, skip_unrolling)


class ConfusionMatrix(Adapter):
    _undefined = 0
    normalize = staticmethod(ignite.metrics.ConfusionMatrix.normalize)

    def __init__(
        self,
        num_classes: int,
        average: str | None = None,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = True,
    ) -> None:
        self.num_classes, self.average = num_classes, average
        self._examples = devmetrics.Sum()
        self._options = {
            "num_classes": num_classes,
            "ignore_index": num_classes,
            "average": None if average == "samples" else average,
        }
        super().__init__(output_transform, device, skip_unrolling)

    def update(self, output: Any) -> None:
        y_pred, y = output[:2]
        # Every target that is not a class becomes the one that is ignored.
        self.core.update(
            y_pred, y.long().clamp(-1, self.num_classes).remainder_(self.num_classes + 1)
        )
        if self.average == "samples":
            self._examples.update(len(y))

    def _cores(self) -> list[Any]:
        return [self.core, self._examples]

    def _result(self, value: Any) -> Any:
        if self.average == "samples":
            return value.float() / self._examples.compute()
        return value.float() if self.average else value


class MultiLabelConfusionMatrix(Adapter):
    def __init__(
        self,
        num_classes: int,
        output_transform: Transform = identity,
        device: Device = "cpu",
        normalized: bool = False,
        skip_unrolling: bool = False,
    ) -> None:
        self.num_classes, self.normalized = num_classes, normalized
        self._options = {"num_classes": num_classes, "normalized": normalized}
        super().__init__(output_transform, device, skip_unrolling)


class CohenKappa(Adapter):
    _undefined = 0.0

    def __init__(
        self,
        output_transform: Transform = identity,
        weights: str | None = None,
        check_compute_fn: bool = False,
        device: Device = "cpu",
        skip_unrolling: bool = False,
        num_classes: int | None = None,
    ) -> None:
        self.weights = weights
        self._options = {"weights": weights, "num_classes": num_classes or _KAPPA_CLASSES}
        super().__init__(output_transform, device, skip_unrolling)


class MatthewsCorrCoef(EpochAdapter):
    _options = {"num_classes": -2 * _LEAST_LABEL}
    _undefined = 0.0

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        def labels(given: torch.Tensor) -> torch.Tensor:
            flat = given.argmax(1) if given.dim() == 2 and given.shape[1] > 1 else given
            return flat.float() - _LEAST_LABEL

        y_pred, y = output[:2]
        return labels(y_pred), labels(y)
