"""Mirrors ignite.metrics.clustering."""

from typing import Any

from devmetrics.ignite._adapter import Adapter, Device, Transform, identity


class _Clustering(Adapter):
    required_output_keys = ("features", "labels")

    def __init__(
        self,
        output_transform: Transform = identity,
        check_compute_fn: bool = True,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        super().__init__(output_transform, device, skip_unrolling)


class CalinskiHarabaszScore(_Clustering):
    pass


class DaviesBouldinScore(_Clustering):
    pass


class SilhouetteScore(_Clustering):
    def __init__(
        self,
        output_transform: Transform = identity,
        check_compute_fn: bool = True,
        device: Device = "cpu",
        skip_unrolling: bool = False,
        silhouette_kwargs: dict[str, Any] | None = None,
    ) -> None:
        self._options = silhouette_kwargs or {}
        super().__init__(output_transform, check_compute_fn, device, skip_unrolling)
