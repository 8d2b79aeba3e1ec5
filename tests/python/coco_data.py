"""Seeded data in COCO's own format, and what pycocotools makes of it."""

import contextlib
import copy
import io

import numpy as np
import pytest
import torch

masks = pytest.importorskip("pycocotools.mask")
KEYS = {"bbox": "bbox", "segm": "segmentation", "keypoints": "keypoints"}


def runs_of(mask):
    """Uncompressed, as COCO stores crowds."""
    changes = np.flatnonzero(np.diff(mask.flatten("F").astype(int), prepend=0, append=2))
    return {"size": list(mask.shape), "counts": np.diff(changes, prepend=0).tolist()}


def compressed(encoded):
    return encoded | {"counts": encoded["counts"].decode()}


def coco_files(seed, iou_type, images=12, most=6, size=(150, 210)):
    """The annotations and the results, with polygons, crowds, hidden keypoints and tied scores."""
    draw = np.random.default_rng(seed)
    ids = draw.permutation(10 * images)[:images].tolist()
    objects, results = [], []

    def shape_of(outline):
        encoded = masks.merge(masks.frPyObjects([outline.flatten().tolist()], *size))
        return encoded, masks.toBbox(encoded).tolist()

    for image in ids:
        for _ in range(draw.integers(most)):
            angles, radius = np.sort(draw.uniform(0, 2 * np.pi, 17)), draw.choice([9, 30, 80])
            outline = draw.uniform(0, size[::-1]) + radius * np.stack(
                [np.cos(angles), np.sin(angles)], 1
            ) * draw.uniform(0.7, 1, (17, 1))
            (encoded, box), is_crowd = shape_of(outline), draw.random() < 0.15
            seen = draw.integers(3, size=17) * (draw.random() < 0.85)
            shared = {"image_id": image, "category_id": draw.choice([3, 8, 90]).item()}
            objects.append(
                shared
                | {"id": len(objects) + 1, "bbox": box, "area": float(masks.area(encoded))}
                | {"iscrowd": int(is_crowd), "num_keypoints": int(np.count_nonzero(seen))}
                | {
                    "keypoints": (np.column_stack([outline, seen]) * (seen > 0)[:, None])
                    .flatten()
                    .tolist()
                }
                | {
                    "segmentation": runs_of(masks.decode(encoded))
                    if is_crowd
                    else [outline.flatten().tolist()]
                }
            )
            for _ in range(draw.integers(4)):
                moved = outline + radius * draw.uniform(0, 0.2) * draw.normal(size=(17, 2))
                encoded, box = shape_of(moved)
                points = np.column_stack([moved, np.ones(17)]).flatten().tolist()
                found = {"bbox": box, "segm": compressed(encoded), "keypoints": points}[iou_type]
                results.append(
                    shared | {KEYS[iou_type]: found, "score": int(draw.integers(20)) / 20}
                )
    truth = {
        "images": [{"id": image, "height": size[0], "width": size[1]} for image in ids],
        "categories": [{"id": category} for category in (90, 3, 8, 5)],
        "annotations": objects,
    }
    return truth, results


def evaluated(truth, results, iou_type):
    """pycocotools' evaluation, and the lines that it prints."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        wanted = COCO()
        wanted.dataset = copy.deepcopy(truth) | {"info": {}}
        wanted.createIndex()
        evaluation = COCOeval(wanted, wanted.loadRes(copy.deepcopy(results)), iou_type)
        evaluation.evaluate()
        evaluation.accumulate()
    with contextlib.redirect_stdout(io.StringIO()) as lines:
        evaluation.summarize()
    return evaluation, lines.getvalue()


def figures_of(evaluation):
    return np.where(evaluation.stats < 0, np.nan, evaluation.stats)


def as_batch(truth, results):
    """The arguments of update(), with box_format="xywh"."""

    def objects(image, entries):
        own = [entry for entry in entries if entry["image_id"] == image["id"]]
        names = {"category_id": "labels", "score": "scores", "bbox": "boxes"}
        found = {
            names.get(key, key): torch.tensor([entry[key] for entry in own], dtype=torch.float64)
            for key in (*names, "iscrowd", "area", "keypoints")
            if key in entries[0]
        }
        if "keypoints" in found:
            found["keypoints"] = found["keypoints"].view(-1, 17, 3)
        outlines = [entry.get("segmentation") for entry in own]
        size = [image["height"], image["width"]]
        return found | {
            "masks": [{"size": size, "polygons": x} if isinstance(x, list) else x for x in outlines]
        }

    images = sorted(truth["images"], key=lambda image: image["id"])
    return [[objects(image, side) for image in images] for side in (results, truth["annotations"])]
