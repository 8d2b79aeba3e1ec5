"""COCO's mean average precision."""

import math
from typing import Any

import torch
from torch import Tensor
from torchmetrics.detection.helpers import _input_validator

import devmetrics
from devmetrics.torchmetrics._reading import Reader, Row, States, core, moved

_AREAS = ("small", "medium", "large")


def _as_xywh(boxes: Tensor, box_format: str) -> Tensor:
    first, second = boxes[:, :2], boxes[:, 2:]
    if box_format == "xywh":
        return boxes
    if box_format == "xyxy":
        return torch.cat([first, second - first], 1)
    low = first - 0.5 * second  # by way of the corners, as torchvision rounds them
    return torch.cat([low, first + 0.5 * second - low], 1)


def _boxes(metric: Any) -> Reader | None:
    def read(into: list[States], preds: Any, target: Any) -> bool:
        _input_validator(preds, target, iou_type="bbox")
        boxes = [image["boxes"] for image in (*preds, *target)]
        if len({(each.shape[1:], each.dtype, each.device) for each in boxes}) != 1:
            return False
        sizes, most = [each.shape[0] for each in boxes], metric.max_detection_thresholds[-1]
        if boxes[0].shape[1:] != (4,) or max(sizes[: len(preds)]) > most:
            return False
        converted = iter(_as_xywh(torch.cat(boxes).detach(), metric.box_format).split(sizes))
        for image, own in zip(preds, converted, strict=False):
            scores = image["scores"].detach()
            core.add(
                into, detection_box=own, detection_labels=image["labels"], detection_scores=scores
            )
        for image, own in zip(target, converted, strict=True):
            zeros = torch.zeros_like(image["labels"])
            core.add(
                into,
                groundtruth_box=own,
                groundtruth_labels=image["labels"],
                groundtruth_crowds=image.get("iscrowd", zeros),
                groundtruth_area=image.get("area", zeros),
            )
        return True

    return read if tuple(metric.iou_type) == ("bbox",) else None


def _images(metric: Any, side: str, **columns: str) -> list[States]:
    """One side's states as our detection metrics take them, on the host."""
    lists = {key: getattr(metric, f"{side}_{name}") for key, name in columns.items()}
    images: list[States] = [
        {key: moved(each, "cpu") for key, each in zip(lists, row, strict=True)}
        for row in zip(*lists.values(), strict=True)
    ]
    if metric.iou_type[0] == "bbox":
        for image, boxes in zip(images, getattr(metric, f"{side}_box"), strict=True):
            image["boxes"] = boxes = moved(boxes, "cpu").reshape(-1, 4).double()
            if "area" in image:
                image["area"] = (boxes[:, 2] * boxes[:, 3]).where(image["area"] <= 0, image["area"])
        return images
    for image, masks in zip(images, getattr(metric, f"{side}_mask"), strict=True):
        image["masks"] = [{"size": list(size), "counts": counts} for size, counts in masks]
        if "area" in image and not image["area"].any():
            del image["area"]
    return images


def _has_usual_masks(found: list[States], truth: list[States]) -> bool:
    """torchmetrics leaves out an image with no true mask, and fills in areas of 0 one by one."""
    return any(image["masks"] for image in found) and all(
        image["masks"] and ("area" not in image or (image["area"] > 0).all()) for image in truth
    )


def _mean_average_precision(metric: Any) -> Any:
    limits, ious = metric.max_detection_thresholds, metric.iou_thresholds
    if metric.extended_summary or len(metric.iou_type) > 1 or limits[-1] != 100:
        return None
    found = _images(metric, "detection", labels="labels", scores="scores")
    truth = _images(metric, "groundtruth", labels="labels", iscrowd="crowds", area="area")
    is_boxes = metric.iou_type[0] == "bbox"
    if not found or not (is_boxes or _has_usual_masks(found, truth)):
        return None
    labels = torch.cat([image["labels"] for image in found + truth])
    if labels.is_floating_point() or not all(each["scores"].is_floating_point() for each in found):
        return None

    def matched(is_pooled: bool = metric.average == "micro", **options: Any) -> Any:
        sides = [
            [image | {"labels": image["labels"] * 0} for image in side] if is_pooled else side
            for side in (found, truth)
        ]
        shared: States = {"iou_thresholds": ious, "rec_thresholds": metric.rec_thresholds}
        shapes: States = {"box_format": "xywh"} if is_boxes else {"iou_type": "segm"}
        return devmetrics.ObjectDetectionAvgPrecisionRecall(**shared | shapes | options).update(
            *sides
        )

    def scores(**options: Any) -> list[float]:
        try:
            return [float(each) for each in matched(**options).compute(sync=False)]
        except devmetrics.NotComputableError:
            return [math.nan] * 2

    try:
        overall, by_area = scores(), {area: scores(area_range=area) for area in _AREAS}
    except ValueError:  # input that pycocotools lets pass, such as a box with a negative side
        return None
    classes = labels.unique().tolist()
    each = matched(False).per_class(sync=False) if metric.class_metrics and classes else {}
    per_class = [each.get(label, [math.nan] * 2) for label in classes] if each else [[math.nan] * 2]
    values: dict[str, Any] = {"map": overall[0]}
    for iou in 50, 75:
        values[f"map_{iou}"] = (
            scores(iou_thresholds=[iou / 100])[0] if iou / 100 in ious else math.nan
        )
    values |= {f"map_{area}": by_area[area][0] for area in _AREAS}
    values |= {f"mar_{n}": scores(max_detections_per_image_per_class=n)[1] for n in limits[:-1]}
    values |= {"mar_100": overall[1]} | {f"mar_{area}": by_area[area][1] for area in _AREAS}
    values["map_per_class"], values["mar_100_per_class"] = zip(*per_class, strict=True)
    return {
        name: torch.tensor(value, dtype=torch.float32).nan_to_num(-1)
        for name, value in values.items()
    } | {"classes": torch.tensor(classes, dtype=torch.int32)}


ROWS = {"MeanAveragePrecision": Row(_boxes, _mean_average_precision, gives_dict=True)}
