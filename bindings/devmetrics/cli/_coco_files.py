"""COCO's JSON files, checked entry by entry."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch


class Entry(NamedTuple):
    """One object or one detection."""

    place: str  # for messages
    fields: dict[str, Any]


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not one JSON document in Unicode: {error}") from None


def entries_in(path: Path, document: Any, key: str) -> list[Entry]:
    listed = document.get(key) if isinstance(document, dict) else None
    if not isinstance(listed, list):
        raise ValueError(
            f"{path} has no list '{key}'; give the annotations first, and then the results"
        )
    entries = [Entry(f"{path}: {key}[{index}]", fields) for index, fields in enumerate(listed)]
    for place, fields in entries:
        if not isinstance(fields, dict):
            raise ValueError(f"{place} is {_brief(fields)}, but must be an object")
    return entries


def _brief(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _field(entry: Entry, key: str, is_good: Callable[[Any], bool], wanted: str) -> Any:
    if key not in entry.fields:
        raise ValueError(f"{entry.place} has no '{key}', which must be {wanted}")
    value = entry.fields[key]
    if not is_good(value):
        raise ValueError(f"{entry.place}: '{key}' is {_brief(value)}, but must be {wanted}")
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _are_numbers(value: Any, count: int) -> bool:
    return isinstance(value, list) and len(value) == count and all(map(_is_number, value))


def id_in(entry: Entry, key: str) -> int | float | str:
    found: int | float | str = _field(
        entry, key, lambda x: _is_number(x) or isinstance(x, str), "a number or a string"
    )
    return found


def by_id(entries: list[Entry]) -> dict[Any, Entry]:
    """In the order of the ids, which breaks ties between scores."""
    named = {id_in(entry, "id"): entry for entry in entries}
    return {key: named[key] for key in sorted(named, key=lambda x: (isinstance(x, str), x))}


def _box(entry: Entry) -> list[float]:
    box: list[float] = _field(entry, "bbox", lambda x: _are_numbers(x, 4), "[x, y, width, height]")
    return box


def _mask(entry: Entry, image: Entry) -> dict[str, Any]:
    wanted = "a list of polygons, or an object with 'size' and 'counts'"
    mask = _field(entry, "segmentation", lambda x: isinstance(x, list | dict), wanted)
    if isinstance(mask, dict) and not {"height", "width"} <= image.fields.keys():
        return mask
    size = [int(_field(image, side, _is_number, "a number")) for side in ("height", "width")]
    if isinstance(mask, list):
        return {"size": size, "polygons": mask}
    _field(entry, "segmentation", lambda x: x.get("size") == size, f"of its image's size {size}")
    return {**mask, "size": size}


def objects_of(
    entries: list[Entry], image: Entry, labels: dict[Any, int], iou_type: str, *, are_true: bool
) -> dict[str, Any]:
    """One image's entries as the detection metrics take them."""

    def numbers(values: list[Any], *shape: int) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float64).reshape(len(values), *shape)

    def column(key: str) -> torch.Tensor:
        return numbers([_field(entry, key, _is_number, "a finite number") for entry in entries])

    objects: dict[str, Any] = {
        "labels": numbers([labels[x.fields["category_id"]] for x in entries])
    }
    has_boxes = iou_type == "bbox" or any(entry.fields.get("bbox") for entry in entries)
    if has_boxes:
        objects["boxes"] = numbers(list(map(_box, entries)), 4)
    if iou_type == "segm":
        objects["masks"] = [_mask(entry, image) for entry in entries]
    elif iou_type == "keypoints":
        wanted = "x, y and visibility for each of 17 keypoints"
        points = [_field(x, "keypoints", lambda x: _are_numbers(x, 51), wanted) for x in entries]
        objects["keypoints"] = numbers(points, 17, 3)
    if not are_true:
        objects["scores"] = column("score")
        if has_boxes:  # pycocotools then sizes a mask by its box too
            objects["area"] = objects["boxes"][:, 2:].prod(1)
        return objects
    crowds = [
        _field(x, "iscrowd", lambda x: x in (0, 1), "0 or 1") if "iscrowd" in x.fields else 0
        for x in entries
    ]
    objects["iscrowd"] = numbers(crowds)
    if any("area" in entry.fields for entry in entries):
        objects["area"] = column("area")
    return objects
