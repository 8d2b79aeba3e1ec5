"""Mirrors ignite.metrics.gan."""

from typing import Any

import torch
from ignite.metrics.gan.utils import InceptionModel

import devmetrics
from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


class _OfFeatures(Adapter):
    def __init__(
        self,
        num_features: int | None = None,
        feature_extractor: torch.nn.Module | None = None,
        output_transform: Transform = identity,
        device: Device = "cpu",
    ) -> None:
        if (
            num_features is None and feature_extractor is None
        ):  # ignite's, whose weights torchvision downloads
            num_features, feature_extractor = (
                1000,
                InceptionModel(return_features=False, device=device),
            )
        if num_features is None:
            raise ValueError(
                f"{type(self).__name__}: with feature_extractor, give num_features too"
            )
        if not isinstance(feature_extractor, torch.nn.Module | None):
            raise TypeError(
                f"{type(self).__name__}: feature_extractor must be a torch.nn.Module, "
                f"but is {type(feature_extractor)}"
            )
        self._feature_extractor = devmetrics.DeviceArbiter().to(feature_extractor, device)
        self._options = {"num_features": num_features}
        super().__init__(output_transform, device)

    @torch.no_grad()
    def _features(self, inputs: torch.Tensor) -> Any:
        if self._feature_extractor is None:
            return inputs
        return self._feature_extractor(self.core.arbiter.to(inputs, self._device))


class FID(_OfFeatures):
    def _inputs(self, output: Any) -> tuple[Any, ...]:
        train, test = output
        return self._features(train), self._features(test)


class InceptionScore(_OfFeatures):
    def _inputs(self, output: Any) -> tuple[Any, ...]:
        return (self._features(output).log(),)  # ignite takes probabilities
