import math

import numpy as np
import pytest
import torch
from torch.nn.functional import one_hot

import devmetrics as dm
import vision_formulas as vision
from checks import near

SURFACES = [
    ("HausdorffDistance", {}),
    ("HausdorffDistance", {"percentile": 95, "directed": True}),
    ("AverageSurfaceDistance", {}),
    ("AverageSurfaceDistance", {"symmetric": True}),
    ("SurfaceDice", {"tolerance": 1.4}),
]


def masks_of(labels, classes):
    return one_hot(labels, classes).movedim(-1, 1)


def square(*corners, side=4):
    """A batch with a square at each corner, or with nothing for None."""
    batch = torch.zeros(len(corners), 20, 20, dtype=torch.bool)
    for image, corner in zip(batch, corners, strict=True):
        if corner:
            image[corner[0] : corner[0] + side, corner[1] : corner[1] + side] = True
    return batch


@pytest.mark.parametrize("seed", range(12))
def test_surface_distances_are_those_of_scipys_transform(seed):
    draw = np.random.default_rng(seed)
    shape = (2, *draw.integers(2, 40, 2 + seed % 2).tolist())
    batch = vision.blobs(seed, shape, 4, coarse=[2, 5, 30][seed % 3])
    shared = {
        "num_classes": 4,
        "spacing": tuple(draw.choice([0.3, 0.7, 1, 5], len(shape) - 1).tolist()),
        "include_background": seed % 4 < 2,
    }
    metrics = [getattr(dm, name)(**own, **shared) for name, own in SURFACES]
    dm.MetricGroup(dict(zip("abcde", metrics, strict=True))).update(*batch)
    for metric, (name, own) in zip(metrics, SURFACES, strict=True):
        wanted = near(vision.surface_cases(name, *batch, **own, **shared), 1e-12)
        assert wanted == metric.samples().scores
        assert wanted == metric.reset().update(*batch).samples().scores


@pytest.mark.parametrize(
    "make",
    [dm.HausdorffDistance, lambda **options: dm.DiceCoefficient(per_sample=True, **options)],
)
@pytest.mark.parametrize("shape", [(3, 20, 24), (2, 5, 6, 7)])
def test_every_form_of_input_gives_one_value(make, shape, device):
    y_pred, y = (x.to(device) for x in vision.blobs(0, shape, 3))
    wanted = near(make(num_classes=3).update(y_pred.cpu(), y.cpu()).compute(), 1e-12)
    ours, theirs = (masks_of(x.cpu(), 3).to(device) for x in (y_pred, y))
    for options, batch in [
        ({}, (ours.float(), y)),
        ({}, (ours.half(), y[:, None])),
        ({"num_classes": 3}, (y_pred[:, None].byte(), y[:, None].float())),
        ({"num_classes": 3}, (y_pred.mT.contiguous().mT, y[:, None])),
        ({"one_hot": True}, (ours.bool(), theirs)),
        ({"one_hot": True, "threshold": 0}, (ours - 0.5, theirs.float())),
    ]:
        assert wanted == make(**options).update(*batch).compute(), options


def test_more_classes_than_a_byte_holds():
    y_pred, y = (299 * x for x in (square((2, 2)), square((5, 6))))
    scores = dm.HausdorffDistance(num_classes=300).update(y_pred, y).samples().scores[0]
    assert scores[-1] == 5
    assert scores[:-1].isnan().all()


def test_the_rule_for_an_empty_mask():
    batch = square((2, 2), None, None, (1, 1)), square((5, 6), None, (1, 1), None)
    inf, nan = math.inf, math.nan
    for metric, cases, mean in [
        (dm.HausdorffDistance(), [5, nan, inf, inf], inf),
        (dm.HausdorffDistance(missing_distance=20), [5, nan, 20, 20], 15),
        (dm.HausdorffDistance(missing_distance=nan), [5, nan, nan, nan], 5),
        (dm.SurfaceDice(tolerance=5), [1, nan, 0, 0], 1 / 3),
    ]:
        assert near(cases) == metric.update(*batch).samples().scores[:, 0]
        assert near([mean]) == metric.compute()
        unkept = type(metric)(**metric.options | {"per_sample": False})
        assert near([mean]) == unkept.update(*batch).compute()


def test_each_sample_may_have_its_spacing_and_an_id_counts_once(device):
    batch = [x.to(device) for x in (square((2, 2), (2, 2)), square((5, 2), (5, 2)))]
    metric = dm.HausdorffDistance(spacing=7)
    metric.update(*batch, spacing=torch.tensor([[2, 1], [0.5, 9]]).to(device), ids=[8, 4])
    metric.update(*batch, spacing=(2, 3), ids=[8, 5], mask=[True, False])
    assert near([3.75]) == metric.compute()
    assert [x.tolist() for x in metric.worst(1)] == [[8], [[6]]]
    with pytest.warns(UserWarning, match="same id"):
        assert near([3.75]) == metric.update(*batch, ids=[8, 4]).compute()
    sliced = dm.SubgroupMetric(dm.HausdorffDistance(), None)
    sliced.update(*batch, ["a", "b"], spacing=torch.tensor([[2, 1], [0.5, 9]]))
    assert near([[6], [1.5]]) == sliced.compute()


def test_a_tolerance_for_each_class_and_the_mean_over_classes():
    batch = vision.blobs(1, (3, 30, 30), 3)
    each = np.stack(
        [
            vision.surface_cases("SurfaceDice", *batch, 3, tolerance=t)[:, c]
            for c, t in enumerate([0, 2])
        ],
        1,
    )
    metric = dm.SurfaceDice(num_classes=3, tolerance=[0, 2], average="macro").update(*batch)
    assert near(np.nanmean(each, 1).mean(), 1e-12) == metric.compute()


@pytest.mark.parametrize(
    ("options", "change", "words"),
    [
        ({}, {"y": 2 * square((1, 1))}, "num_classes"),
        ({}, {"y_pred": 0.7 * square((1, 1))}, "set threshold"),
        ({}, {"y_pred": square((1, 1))[0], "y": square((1, 1))[0]}, "batch of images"),
        ({}, {"spacing": (1, 2, 3)}, "spacing has 3 numbers"),
        ({}, {"spacing": (1, 0)}, "spacing must be positive"),
        ({}, {"spacing": torch.ones(2, 2)}, "spacing has shape"),
        ({"tolerance": [1, 2]}, {}, "tolerance has 2 numbers"),
    ],
)
def test_bad_surfaces_leave_the_state(options, change, words):
    metric, batch = (
        dm.SurfaceDice(**options),
        {"y_pred": square((1, 1)), "y": square((1, 1))} | change,
    )
    with pytest.raises(ValueError, match=words):
        metric.update(batch.pop("y_pred"), batch.pop("y"), **batch)
    with pytest.raises(dm.NotComputableError):
        metric.compute()


def test_other_metrics_take_no_spacing():
    with pytest.raises(TypeError, match="spacing"):
        dm.IoU().update(square((1, 1)), square((1, 1)), spacing=2)


@pytest.mark.parametrize("shape", [(5, 4, 4), (5, 30, 30)])
def test_overlaps_as_a_mean_of_cases(shape, device):
    batch = vision.blobs(2, shape, 5, coarse=3)
    dice = vision.dice_cases(*batch, 5)
    assert np.isnan(dice).any()
    batch = [x.to(device) for x in batch]
    options = {"num_classes": 5, "per_sample": True, "include_background": False}
    metric = dm.DiceCoefficient(**options).update(*batch)
    assert near(dice[:, 1:], 1e-12) == metric.samples().scores
    iou = np.nanmean((dice / (2 - dice))[:, 1:], 1)
    metric = dm.mIoU(**options).update(*batch)
    assert near(iou.mean(), 1e-12) == metric.compute()
    assert metric.worst(2).ids.tolist() == iou.argsort()[:2].tolist()


def test_zero_division_scores_the_cases_that_lack_a_class():
    batch = square(None, (1, 1), (1, 1)), square(None, None, (1, 3))
    metric = dm.DiceCoefficient(per_sample=True, average="auto", zero_division=1).update(*batch)
    assert metric.samples().scores.tolist() == [1, 0, 0.5]


@pytest.mark.parametrize("average", ["none", "macro", "micro", "weighted"])
def test_the_background_can_be_left_out_of_pooled_counts(average):
    scores = pytest.importorskip("sklearn.metrics")
    y_pred, y = vision.blobs(3, (2, 12, 12), 4)
    wanted = scores.jaccard_score(
        y.flatten(),
        y_pred.flatten(),
        labels=[1, 2, 3],
        average=None if average == "none" else average,
    )
    options = {"average": average, "include_background": False}
    assert near(wanted) == dm.IoU(4, **options).update(y_pred, y).compute()
    metric = dm.IoU(one_hot=True, **options).update(masks_of(y_pred, 4), masks_of(y, 4))
    assert near(wanted) == metric.compute()
    with pytest.raises(ValueError, match="per_sample=True"):
        metric.samples()


@pytest.mark.parametrize("kind", [dm.DiceCoefficient, dm.mIoU, dm.HausdorffDistance])
def test_one_hot_masks_that_are_read_as_labels_get_a_warning(kind):
    y_pred, y = vision.blobs(0, (2, 12, 12), 3)
    with pytest.warns(UserWarning, match="set one_hot=True"):
        kind().update(masks_of(y_pred, 3), masks_of(y, 3))


@pytest.mark.parametrize("name", ["Accuracy", "ConfusionMatrix", "TopKCategoricalAccuracy"])
def test_labels_with_a_channel_axis_serve_other_metrics(name, device):
    scores, y = torch.randn(3, 6, 4, 5).to(device), torch.randint(6, (3, 4, 5)).to(device)
    for weights in (None, torch.tensor([1.0, 2, 3]).to(device)):
        values = [
            getattr(dm, name)().update(scores, each, weights=weights).compute()
            for each in (y, y[:, None])
        ]
        assert near(values[0]) == values[1]


@pytest.mark.parametrize("shape", [(70, 3), (9, 1100), (2, 17, 1500), (3, 20, 5, 7)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
@pytest.mark.parametrize("labels_last", [False, True])
def test_multilabel_counts_in_every_layout(shape, dtype, labels_last):
    generator = torch.Generator().manual_seed(0)
    scores = (torch.randint(10, shape, generator=generator) / 10).to(dtype)
    y = torch.randint(-1, 2, shape, generator=generator)
    if labels_last:
        scores = scores.movedim(1, -1).contiguous().movedim(-1, 1)
    options = {"threshold": 0.3, "ignore_index": -1}
    group = dm.MetricGroup(
        {
            "table": dm.MultiLabelConfusionMatrix(**options),
            "exact": dm.Accuracy(is_multilabel=True, **options),
        }
    )
    found, predicted = group.update(scores, y).compute(), scores.double() > 0.3
    cells = [
        [((y == a) & (predicted == b)).transpose(0, 1).flatten(1).sum(1) for b in (0, 1)]
        for a in (0, 1)
    ]
    assert near(np.array(cells).transpose(2, 0, 1), 0) == found["table"]
    exact = ((predicted == y) | (y == -1)).all(1)[(y != -1).any(1)]
    assert near(exact.double().mean()) == found["exact"]
    y.view(-1)[-1] = 2
    with pytest.raises(ValueError, match="y holds"):
        group.update(scores, y)


def test_panoptic_quality_of_each_category():
    y_pred, y = vision.panoptic(0)
    y_pred[:, :3, :, 0] = 7
    options = {"things": {2, 1}, "stuffs": {0}, "allow_unknown_preds_category": True}
    wanted = vision.panoptic_by_torchmetrics(y_pred, y, **options, return_per_class=True)
    found = dm.PanopticQuality(**options).update(y_pred.int(), y).per_class()
    assert list(found) == [1, 2, 0]
    assert list(found[1]) == ["PQ", "SQ", "RQ"]
    assert near(wanted) == found
    for options, words in [
        ({"things": [1, 2], "stuffs": [0]}, "the category 7"),
        ({}, "both empty"),
    ]:
        with pytest.raises(ValueError, match=words):
            dm.PanopticQuality(**options).update(y_pred, y)
    with pytest.raises(ValueError, match="listed twice"):
        dm.PanopticQuality(things=[1], stuffs=[1])
