"""Mirrors ignite.metrics.vision."""

from collections.abc import Sequence
from typing import Any

import torch

from devmetrics.ignite._adapter import Adapter, Device, Transform, as_list, identity


def _with_corners(image: dict[str, Any]) -> dict[str, Any]:
    """ignite's "bbox" holds corners, so there is nothing to warn of."""
    return {"boxes" if key == "bbox" else key: value for key, value in image.items()}


class _Detection(Adapter):
    _undefined = -1.0

    def _inputs(self, output: Any) -> tuple[Any, ...]:
        y_pred, y = output[:2]
        # ignite goes by the box's area, and not by one that is given.
        return list(map(_with_corners, y_pred)), [{**_with_corners(one), "area": None} for one in y]


class ObjectDetectionAvgPrecisionRecall(_Detection):
    def __init__(
        self,
        iou_thresholds: Sequence[float] | torch.Tensor | None = None,
        rec_thresholds: Sequence[float] | torch.Tensor | None = None,
        num_classes: int = 80,
        max_detections_per_image_per_class: int = 100,
        area_range: str = "all",
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = False,
    ) -> None:
        self._options = {
            "iou_thresholds": as_list(iou_thresholds),
            "rec_thresholds": as_list(rec_thresholds),
            "num_classes": num_classes,
            "max_detections_per_image_per_class": max_detections_per_image_per_class,
            "area_range": area_range,
        }
        super().__init__(output_transform, device, skip_unrolling)

    def _result(self, value: Any) -> Any:
        return tuple(value.tolist())


class CommonObjectDetectionMetrics(_Detection):
    def __init__(
        self,
        num_classes: int = 80,
        output_transform: Transform = identity,
        device: Device = "cpu",
        skip_unrolling: bool = True,
    ) -> None:
        self._options = {"num_classes": num_classes}
        super().__init__(output_transform, device, skip_unrolling)
