"""COCO's figures beside their peers, on the CPU. Building the peers' data sets is not timed."""

from pathlib import Path
from typing import Any

import faster_coco_eval
import hotcoco
import numpy as np
import torch
from pycocotools import mask as masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import devmetrics as dm
from harness import Work, race

Images = list[dict[str, Any]]
HEIGHT, WIDTH = 480, 640


def generated_images(count: int, detections: int, iou_type: str) -> list[Images]:
    """The detections, and 7 objects an image. Boxes and masks are of 80 classes."""
    found: Images = []
    wanted: Images = []
    classes = 1 if iou_type == "keypoints" else 80
    for _ in range(count):
        boxes = torch.cat([300 * torch.rand(7, 2), 20 + 150 * torch.rand(7, 2)], 1).double()
        labels, picks = torch.randint(classes, (7,)), torch.randint(7, (detections,))
        guesses = labels[picks].where(
            torch.rand(detections) < 0.5, torch.randint(classes, (detections,))
        )
        moved = boxes[picks] + 16 * torch.rand(detections, 4) - 8
        wanted.append({"boxes": boxes, "labels": labels})
        found.append({"boxes": moved, "labels": guesses, "scores": torch.rand(detections)})
    turns = torch.view_as_real(torch.exp(2j * np.pi * torch.arange(17) / 17))
    for image in (*found, *wanted) if iou_type != "bbox" else ():
        outlines = image["boxes"][:, None, :2] + image["boxes"][:, None, 2:] * (turns + 1) / 2
        if iou_type == "keypoints":
            image["keypoints"] = torch.nn.functional.pad(outlines, (0, 1), value=2)
        else:
            encoded = masks.frPyObjects(outlines.flatten(1).tolist(), HEIGHT, WIDTH)
            image["masks"] = [each | {"counts": each["counts"].decode()} for each in encoded]
    return [found, wanted]


def as_dataset(images: Images) -> dict[str, Any]:
    annotations: list[dict[str, Any]] = []
    for index, image in enumerate(images):
        scores = image["scores" if "scores" in image else "labels"].tolist()
        for i, box in enumerate(image["boxes"].tolist()):
            entry = {"id": len(annotations) + 1, "image_id": index, "iscrowd": 0, "bbox": box}
            entry |= {
                "area": box[2] * box[3],
                "category_id": image["labels"][i].item(),
                "score": scores[i],
            }
            if "masks" in image:
                entry["segmentation"] = image["masks"][i]
            if "keypoints" in image:
                entry |= {
                    "keypoints": image["keypoints"][i].flatten().tolist(),
                    "num_keypoints": 17,
                }
            annotations.append(entry)
    return {
        "images": [
            {"id": i, "height": HEIGHT, "width": WIDTH, "file_name": ""} for i in range(len(images))
        ],
        "categories": [
            {"id": i, "name": str(i)} for i in sorted({x["category_id"] for x in annotations})
        ],
        "annotations": annotations,
    }


def indexed(kind: Any, dataset: dict[str, Any]) -> Any:
    coco = kind()
    coco.dataset = dataset
    coco.createIndex()
    return coco


def contenders(count: int, detections: int, iou_type: str) -> dict[str, Work]:
    batch = generated_images(count, detections, iou_type)

    def peer(load: Any, evaluator: Any) -> Work:
        sides = [load(as_dataset(side)) for side in reversed(batch)]

        def evaluate() -> None:
            evaluation = evaluator(*sides, iou_type)
            evaluation.evaluate()
            evaluation.accumulate()
            evaluation.summarize()

        return evaluate

    metric = dm.CommonObjectDetectionMetrics(iou_type=iou_type, box_format="xywh")
    works = {
        "devmetrics": lambda: metric.reset().update(*batch).compute(),
        "hotcoco": peer(hotcoco.COCO, hotcoco.COCOeval),
        "faster-coco-eval": peer(
            lambda x: indexed(faster_coco_eval.COCO, x), faster_coco_eval.COCOeval_faster
        ),
    }
    if count <= 1000:  # it would take a minute
        works["pycocotools"] = peer(lambda x: indexed(COCO, x), COCOeval)
    return works


def run(build: Path) -> None:
    race(
        {
            "boxes, 5,000 images × 50": lambda: contenders(5000, 50, "bbox"),
            "run-length masks, 200 images × 20": lambda: contenders(200, 20, "segm"),
            "keypoints, 1,000 images × 20": lambda: contenders(1000, 20, "keypoints"),
        }
    )
