"""Masks, keypoints and COCO's files, against pycocotools."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

import devmetrics as dm
from checks import near
from coco_data import KEYS, as_batch, coco_files, evaluated, figures_of, masks
from devmetrics.cli import main


def metric_for(iou_type):
    return dm.CommonObjectDetectionMetrics(iou_type=iou_type, box_format="xywh")


@pytest.mark.parametrize("iou_type", KEYS)
@pytest.mark.parametrize("seed", range(3))
def test_the_figures_of_all_classes_and_of_each(iou_type, seed):
    files = coco_files(seed, iou_type, images=30, most=[6, 6, 50][seed])
    evaluation, _ = evaluated(*files, iou_type)
    metric = metric_for(iou_type).update(*as_batch(*files))
    assert near(figures_of(evaluation), 1e-12) == metric.compute()
    of_each = evaluation.eval["precision"][:, :, [0, 2, 3], 0, -1].mean((0, 1))
    found = {label: figures["AP@50..95"] for label, figures in metric.per_class().items()}
    assert list(found) == [3, 8, 90]
    assert near(of_each, 1e-12) == found


@pytest.mark.filterwarnings("ignore:__array__ implementation")  # in pycocotools
@pytest.mark.parametrize(
    "stored", [torch.Tensor.bool, lambda x: x.mT.contiguous().mT, lambda x: x[:, None].float()]
)
def test_masks_as_tensors(stored, device):
    files = coco_files(0, "segm", size=(61, 83))
    batch = as_batch(*files)

    def decoded(mask):
        if not isinstance(mask.get("counts"), str):
            mask = masks.frPyObjects(mask.get("polygons", mask), *mask["size"])
        return masks.decode(masks.merge(mask) if isinstance(mask, list) else mask)

    for image in (*batch[0], *batch[1]):
        pixels = np.array(list(map(decoded, image["masks"])), np.uint8).reshape(-1, 61, 83)
        image["masks"] = stored(torch.from_numpy(pixels)).to(device)
    wanted = figures_of(evaluated(*files, "segm")[0])
    assert near(wanted, 1e-12) == metric_for("segm").update(*batch).compute()


def test_box_formats_and_their_warnings():
    files = coco_files(0, "bbox")
    wanted = near(figures_of(evaluated(*files, "bbox")[0]), 1e-12)

    def changed(key, change):
        sides = as_batch(*files)
        return [
            [{key: change(*x.pop("boxes").view(-1, 4).split(2, 1)), **x} for x in side]
            for side in sides
        ]

    centred = changed("bbox", lambda at, size: torch.hstack([at + size / 2, size]))
    assert wanted == dm.CommonObjectDetectionMetrics(box_format="cxcywh").update(*centred).compute()
    corners = changed("bbox", lambda at, size: torch.hstack([at, at + size]))
    with pytest.warns(UserWarning, match="in COCO it holds x, y, width and height"):
        assert wanted == dm.CommonObjectDetectionMetrics().update(*corners).compute()
    y_pred, y = (
        as_batch(*files)[0],
        changed("boxes", lambda at, size: torch.hstack([at, at + size]))[1],
    )
    with pytest.warns(UserWarning, match="end before they start"):
        dm.CommonObjectDetectionMetrics().update(y_pred, y)


def test_the_plot_has_each_classes_curve():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    files = coco_files(0, "bbox")
    metric = metric_for("bbox").update(*as_batch(*files))
    ax = metric.plot(figure.subplots(), iou=0.75, labels={8: "$cat_$"})
    wanted = evaluated(*files, "bbox")[0].eval["precision"][5, :, [0, 2, 3], 0, -1]
    assert near(wanted, 1e-12) == [line.get_ydata() for line in ax.lines]
    assert ax.get_legend().get_texts()[1].get_text() == f"$cat_$ (AP {wanted[1].mean():.3f})"
    with pytest.raises(ValueError, match="one of the thresholds"):
        metric.plot(iou=0.33)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(truth, results, *flags, encoding="utf-8"):
        for name, document in {"truth.json": truth, "results.json": results}.items():
            Path(name).write_text(json.dumps(document, indent=1), encoding, newline="\r\n")
        return main(["coco", "truth.json", "results.json", *flags]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("iou_type", KEYS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_prints_pycocotools_lines(iou_type, encoding, run):
    files = coco_files(1, iou_type)
    assert run(*files, encoding=encoding) == (0, evaluated(*files, iou_type)[1], "")


def test_results_with_both_boxes_and_masks_or_with_nothing(run):
    truth, results = coco_files(2, "segm")
    for entry in results:
        entry["bbox"] = masks.toBbox(entry["segmentation"]).tolist()
    assert run(truth, results, "--iou-type", "segm")[1] == evaluated(truth, results, "segm")[1]
    as_floats = [
        each | {"segmentation": mask | {"size": [float(side) for side in mask["size"]]}}
        for each in results
        for mask in [each["segmentation"]]
    ]
    assert run(truth, as_floats, "--iou-type", "segm")[1] == evaluated(truth, results, "segm")[1]
    results[3]["category_id"] = 77
    _, lines, errors = run(truth, {"annotations": results})
    assert lines == evaluated(truth, results, "bbox")[1]
    assert "annotations[3]: 'category_id' is 77" in errors
    assert run(truth, [])[1].splitlines()[0].endswith("= 0.000")
    assert "give the annotations first" in run(results, truth)[2]


@pytest.mark.parametrize(
    ("iou_type", "side", "change", "words"),
    [
        ("bbox", "results", {"image_id": 999}, "no image has that id"),
        ("bbox", "results", {"score": "high"}, """'score' is "high\""""),
        ("bbox", "results", {"bbox": [1, 2, float("nan"), 4]}, "[x, y, width, height]"),
        ("bbox", "annotations", {"bbox": [1, 2, -3, 4]}, "negative"),
        ("bbox", "annotations", {"iscrowd": 2}, "0 or 1"),
        ("segm", "results", {"segmentation": {"size": [9, 9], "counts": "a"}}, "image's size"),
        ("segm", "results", {"segmentation": {"size": [150, 210], "counts": [5]}}, "mask"),
        ("segm", "annotations", {"segmentation": [[1, 2, "x"]]}, "polygons"),
        ("keypoints", "results", {"keypoints": [1, 2, 3]}, "17 keypoints"),
    ],
)
def test_a_malformed_entry_is_named(iou_type, side, change, words, run):
    truth, results = coco_files(0, iou_type)
    (results if side == "results" else truth["annotations"])[4] |= change
    status, lines, errors = run(truth, results)
    assert (status, lines) == (2, "")
    assert f"{side}[4]" in errors
    assert words in errors
