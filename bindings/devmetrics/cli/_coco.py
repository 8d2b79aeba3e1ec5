"""`devmetrics coco`, from its options to its lines."""

import math
import sys
import warnings
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import devmetrics
from devmetrics.cli._coco_files import Entry, by_id, entries_in, id_in, objects_of, read_json
from devmetrics.cli._text import printable

_IMAGES_AT_ONCE = 256
_AREAS = {"S": "small", "M": "medium", "L": "large"}


class _Evaluation:
    def __init__(self, options: Namespace) -> None:
        truth, results = read_json(options.truth), read_json(options.results)
        objects = entries_in(options.truth, truth, "annotations")
        self._images = by_id(entries_in(options.truth, truth, "images"))
        categories = by_id(entries_in(options.truth, truth, "categories"))
        self._labels = {category: label for label, category in enumerate(categories)}
        if isinstance(results, list):
            detections = entries_in(options.results, {"results": results}, "results")
        else:
            detections = entries_in(options.results, results, "annotations")
        if not self._images:
            raise ValueError(f"{options.truth} lists no images")
        self.iou_type = options.iou_type or _iou_type_of(detections)
        self.limit = options.max_detections or (20 if self.iou_type == "keypoints" else 100)
        self._sides = self._by_image(detections), self._by_image(objects)

    def _by_image(self, entries: list[Entry]) -> dict[Any, list[Entry]]:
        grouped: dict[Any, list[Entry]] = defaultdict(list)
        strays: list[Entry] = []
        for entry in entries:
            image = id_in(entry, "image_id")
            if image not in self._images:
                raise ValueError(
                    f"{entry.place}: 'image_id' is {image!r}, and no image has that id; check that "
                    "both files are for the same data, and that both have numbers or strings as ids"
                )
            is_listed = id_in(entry, "category_id") in self._labels
            (grouped[image] if is_listed else strays).append(entry)
        if strays:
            first = strays[0]
            warning = (
                f"warning: {first.place}: 'category_id' is {first.fields['category_id']!r}, "
                f"and no category has that id; {len(strays)} such entries are left out"
            )
            print(printable(warning), file=sys.stderr)
        return grouped

    def _metric(self) -> Any:
        return devmetrics.CommonObjectDetectionMetrics(
            iou_type=self.iou_type, box_format="xywh", max_detections_per_image_per_class=self.limit
        )

    def _objects(self, image: Any, side: int, entries: list[Entry]) -> dict[str, Any]:
        return objects_of(
            entries, self._images[image], self._labels, self.iou_type, are_true=side == 1
        )

    def figures(self) -> dict[str, float]:
        metric, images = self._metric(), list(self._images)
        for first in range(0, len(images), _IMAGES_AT_ONCE):
            some = images[first : first + _IMAGES_AT_ONCE]
            batch = [
                [self._objects(image, side, entries[image]) for image in some]
                for side, entries in enumerate(self._sides)
            ]
            try:
                metric.update(*batch)
            except (ValueError, TypeError):
                self._blame_an_entry(some)
                raise
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*NaN")  # the lines say -1, as pycocotools' do
            return dict(metric.compute(sync=False))

    def _blame_an_entry(self, images: list[Any]) -> None:
        """The metric names only the image, so each entry is tried alone."""
        for image in images:
            for side, entries in enumerate(self._sides):
                for entry in entries[image]:
                    batch = [[self._objects(image, i, [entry] * (i == side))] for i in (0, 1)]
                    try:
                        self._metric().update(*batch)
                    except (ValueError, TypeError) as error:
                        raise ValueError(f"{entry.place}: {error}") from None


def _iou_type_of(detections: list[Entry]) -> str:
    first = detections[0].fields if detections else {}
    keys = {"bbox": "bbox", "segmentation": "segm", "keypoints": "keypoints"}
    return next((iou_type for key, iou_type in keys.items() if first.get(key)), "bbox")


def _lines(figures: dict[str, float], limit: int) -> Iterator[str]:
    for name, value in figures.items():
        kind, detail = name[:2], name[3:]
        title = "Average Precision" if kind == "AP" else "Average Recall"
        iou = f"0.{detail}" if name[2] == "@" and detail.isdigit() else "0.50:0.95"
        most = int(detail) if name[2] == "-" and detail.isdigit() else limit
        yield (
            f" {title:<18} ({kind}) @[ IoU={iou:<9} | area={_AREAS.get(detail, 'all'):>6} | "
            f"maxDets={most:>3} ] = {-1 if math.isnan(value) else value:.3f}"
        )


def coco(options: Namespace) -> int:
    evaluation = _Evaluation(options)
    print("\n".join(_lines(evaluation.figures(), evaluation.limit)))
    return 0
