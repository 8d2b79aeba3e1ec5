"""Classes, curves and regression: every average and kind of input, and the known faults."""

import math

import numpy as np
import pytest
import torch
from torch import tensor

import devmetrics as dm
from checks import formula_of, near

KINDS = ["scores", "pixels", "labels", "binary", "logits", "multilabel"]


def classes_case(kind, seed):
    """Class 4 is absent, and class 3 is never predicted."""
    torch.manual_seed(seed)
    shape = (3, 5, 7) if kind == "pixels" else (90,)
    y, scores = torch.randint(4, shape), torch.randn(shape[0], 5, *shape[1:]).round()
    scores[:, 3:] = -math.inf
    ignoring = {"ignore_index": [None, 1, 255][seed % 3]}
    if ignoring["ignore_index"] == 255:
        y[0] = 255
    return {
        "scores": (scores, y, ignoring),
        "pixels": (scores.half(), y.byte(), ignoring),
        "labels": (scores.argmax(1).int(), y, {"num_classes": 5, **ignoring}),
        "binary": (scores[:, 0] > 0, y % 2 == 1, {}),
        "logits": (scores[:, 0], (y % 2).float(), {"threshold": 0.0}),
        "multilabel": (
            torch.rand(40, 4),
            torch.rand(40, 4) < 0.3,
            {"threshold": 0.6, "is_multilabel": True},
        ),
    }[kind]


def check(name, y_pred, y, options, device="cpu", tolerance=1e-12):
    metric = getattr(dm, name)(**options)
    for batch in zip(y_pred.chunk(2), y.chunk(2), strict=True):
        metric.update(*(x.to(device) for x in batch))
    assert near(formula_of(name)(y_pred, y, **options), tolerance) == metric.compute(), options


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "name",
    [
        "Precision",
        "Recall",
        "Specificity",
        "Fbeta",
        "F1Score",
        "IoU",
        "JaccardIndex",
        "DiceCoefficient",
    ],
)
def test_every_average(name, kind, device):
    averages = ["per_class", "none", "auto", "macro", "weighted", "micro"]
    for seed, average in enumerate(
        2 * (averages + ["samples"] * (kind == "multilabel")), start=KINDS.index(kind)
    ):
        y_pred, y, options = classes_case(kind, seed + seed // 6)
        options |= {"average": average} | ({"beta": 0.5} if name == "Fbeta" else {})
        check(name, y_pred, y, options | ({"zero_division": seed % 2} if seed > 7 else {}), device)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_the_other_class_metrics(kind, seed, device):
    y_pred, y, options = classes_case(kind, seed)
    others = [("Accuracy", {}), ("mIoU", {})]
    if options.get("ignore_index") != 1:
        others += [("ClassificationReport", {"beta": 2})]
    if kind == "multilabel":
        check(
            "MultiLabelConfusionMatrix",
            y_pred,
            y,
            {"threshold": 0.6, "normalized": seed == 1},
            device,
        )
    else:
        others += [("CohenKappa", {"weights": w}) for w in (None, "linear", "quadratic")]
        others += [
            ("MatthewsCorrCoef", {}),
            *(("ConfusionMatrix", {"average": a}) for a in (None, "samples")),
        ]
    if kind == "binary":
        others += [("ConfusionMatrix", {"average": a}) for a in ("recall", "precision")]
    for name, extra in others:
        check(name, y_pred, y, options | extra, device)
    if kind in ("scores", "pixels"):
        check("TopKCategoricalAccuracy", y_pred, y, options | {"k": 2 + seed}, device)


@pytest.mark.parametrize("name", ["ROC_AUC", "AveragePrecision"])
@pytest.mark.parametrize("bins", [None, 16])
def test_curves(name, bins, device):
    torch.manual_seed(0)
    scores, y = (torch.rand(6000, 3) * 500).round() / 500, torch.randint(3, (6000,))
    void = y.masked_fill(scores[:, 1] < 0.1, 255)
    check(
        name,
        scores[:, 0].double() ** 3,
        void % 253 % 2 + 9 * (void == 255),
        {"bins": bins, "ignore_index": 9},
        device,
    )
    for average in ("macro", "weighted", "micro", "none"):
        options = {"average": average, "bins": bins}
        check(name, scores, void, options | {"ignore_index": 255}, device)
        check(name, scores, torch.rand(6000, 3) < scores, options | {"is_multilabel": True}, device)


def test_curves_of_signed_and_infinite_scores():
    torch.manual_seed(0)
    scores, y = torch.randn(9000), torch.randint(2, (9000,))
    scores[:4] = tensor([0.0, -0.0, 1e30, -1e30])
    for name in ("ROC_AUC", "RocCurve", "PrecisionRecallCurve"):
        check(name, scores, y, {})
    infinite = scores.masked_fill(scores.abs() > 1e20, math.inf).copysign(scores)
    assert dm.ROC_AUC().update(infinite, y).compute() == dm.ROC_AUC().update(scores, y).compute()


def test_precision_sampled_at_recalls():
    metric = dm.MeanAveragePrecision(rec_thresholds=[0.25, 1.0])
    metric.update(tensor([0.9, 0.8, 0.7, 0.6]), tensor([1, 0, 0, 1]))
    assert metric.compute() == near(0.25 * 1 + 0.75 * 0.5)


@pytest.mark.parametrize("norm", ["l1", "l2", "max"])
def test_calibration(norm, device):
    torch.manual_seed(0)
    scores, y = torch.randn(200, 3).double().softmax(1), torch.randint(3, (200,))
    check("CalibrationError", scores, y, {"norm": norm}, device)
    check("CalibrationError", scores[:, 0], y == 0, {"norm": norm, "bins": 7}, device)


@pytest.mark.parametrize(
    "name",
    [
        "R2Score",
        "ExplainedVariance",
        "PearsonCorrelation",
        "MeanSquaredError",
        "CosineSimilarity",
        "MeanNormalizedBias",
    ],
)
@pytest.mark.parametrize(("scale", "offset"), [(10, 1e5), (1e-4, 0), (1e-25, 0), (1e25, 0)])
def test_large_means_and_extreme_scales(name, scale, offset, device):
    torch.manual_seed(0)
    y = torch.rand(100, 2) + 0.1
    y_pred, y = (offset + scale * x for x in (y + 0.2 * torch.rand(100, 2), y))
    value = getattr(dm, name)().update(y_pred.to(device), y.to(device)).compute()
    assert value == pytest.approx(formula_of(name)(y_pred, y), rel=1e-9, abs=0)


@pytest.mark.parametrize("name", ["MeanSquaredError", "MaximumAbsoluteError", "R2Score"])
def test_pairs_that_are_channels_last(name, device):
    torch.manual_seed(0)
    y_pred, y = torch.rand(2, 4, 5, 7, 3).movedim(-1, 2)
    check(name, y_pred, y, {}, device)
    check(name, y_pred.contiguous(), y, {}, device)


@pytest.mark.parametrize("seed", range(5))
def test_rank_correlations_with_ties(seed):
    torch.manual_seed(seed)
    y = torch.randint(3 + 20 * seed, (300 + seed,))
    y_pred = y // 2 + torch.randint(5, y.shape)
    check("SpearmanRankCorrelation", y_pred, y, {})
    check("MedianAbsoluteError", y_pred, y, {})
    for variant in "bc":
        check("KendallRankCorrelation", y_pred, y, {"variant": variant})


def test_sums_do_not_stall_and_bytes_do_not_wrap(device):
    metric = dm.MeanSquaredError().update(tensor([4096.0]).to(device), tensor([0.0]).to(device))
    one, zero = torch.ones(1, 1, device=device), torch.zeros(1, device=device)
    for _ in range(200):
        metric.update(one, zero)
    assert metric.compute() == (4096**2 + 200) / 201
    low, high = (tensor([x], dtype=torch.uint8).to(device) for x in (3, 250))
    assert dm.MeanError().update(high, low).compute() == -247
    labels = torch.arange(21, dtype=torch.uint8).to(device)
    assert torch.equal(
        dm.ConfusionMatrix(21).update(labels, labels).compute(), torch.eye(21).long()
    )


def test_ties_go_to_the_lowest_class_and_batches_of_one_stay_batches(device):
    zeros, y = torch.zeros(4, 40, device=device), tensor([0, 0, 1, 2]).to(device)
    assert dm.TopKCategoricalAccuracy(2).update(zeros, y).compute() == 0.75
    accuracy = dm.Accuracy()
    for batch in zip(zeros.split(1), y.split(1), strict=True):
        accuracy.update(*batch)
    assert accuracy.compute() == 0.5


def test_absent_and_void_classes_are_left_out(device):
    y_pred, y = tensor([0, 1, 2, 1, 0]).to(device), tensor([0, 1, 2, 2, 255]).to(device)
    assert dm.mIoU(5, ignore_index=255).update(y_pred, y).compute() == near(2 / 3)


def test_many_classes_need_no_matrix():
    y = torch.arange(0, 100_000, 7)
    metric = dm.Precision(num_classes=100_000, average=True).update(y, y)
    assert metric.compute() == 1
    assert sum(x.numel() for x in metric.state_dict()["state"].values()) < 400_000
    with pytest.raises(ValueError, match=r"GB.*num_classes"):
        dm.ConfusionMatrix(10**7)


@pytest.mark.parametrize(
    ("metric", "y_pred", "y", "words"),
    [
        (dm.Accuracy(), [0.2, 0.9], [0, 1], "set threshold"),
        (dm.Precision(), [0, 2], [0, 1], "set num_classes"),
        (dm.Accuracy(), [[0.1, 0.9]], [2], "not a class"),
        (dm.ConfusionMatrix(3), [0, 1], [0, -1], "not a class"),
        (dm.Recall(), [0, 1], [0, 0.5], "not a class"),
        (dm.ROC_AUC(bins=4), [-0.1, 0.5], [0, 1], "outside the range"),
        (dm.CalibrationError(), [[2.0, -1.0]], [0], "pass probabilities"),
        (dm.MeanAbsolutePercentageError(), [1.0], [0.0], "a y of 0"),
        (dm.CosineSimilarity(), [[0.0, 0.0]], [[1.0, 0.0]], "all zeros"),
        (dm.Average(), [1.0], [-1.0], "negative weight"),
        (dm.GeometricAverage(), [-1.0], [1.0], "negative value"),
    ],
)
def test_bad_values(metric, y_pred, y, words, device):
    with pytest.raises(ValueError, match=words):
        metric.clone().update(tensor(y_pred).to(device), tensor(y).to(device)).compute()


def test_the_task_and_the_classes_may_not_change_until_a_reset():
    y = tensor([0, 1])
    metric = dm.Accuracy().update(torch.eye(2, 3), y)
    for y_pred, words in [(torch.eye(2, 4), "classes is 4"), (y, "the task")]:
        with pytest.raises(ValueError, match=words):
            metric.update(y_pred, y)
    assert metric.reset().update(y + 5, y + 5).compute() == 1


def test_what_is_undefined_says_so():
    ones = torch.ones(3)
    for kind in (dm.ROC_AUC, dm.AveragePrecision, dm.RocCurve):
        with pytest.raises(dm.NotComputableError, match="only one class"):
            kind().update(ones / 2, ones).compute()
    for kind in (
        dm.Precision,
        dm.R2Score,
        dm.PearsonCorrelation,
        dm.KendallRankCorrelation,
        dm.MatthewsCorrCoef,
    ):
        metric = kind().update(0 * ones, ones)
        with pytest.warns(UserWarning, match="undefined"):
            assert math.isnan(metric.compute())
        assert math.isnan(metric.compute())


def test_aggregates_take_numbers_and_weights():
    average = dm.Average().update(1.0).update(tensor([2.0, 3.0])).update(10, weights=2)
    assert average.update(np.array([99.0]), weights=np.array([0])).compute() == 26 / 5
    assert dm.GeometricAverage().update(tensor([0.0, 4.0])).compute() == 0
    with pytest.raises(TypeError, match="y_pred must be"):
        dm.Sum().update([1.0, 2.0])
    with pytest.raises(TypeError, match="y is missing"):
        dm.Accuracy().update(tensor([1]))


def test_a_report_is_a_table_and_a_dict():
    report = (
        dm.ClassificationReport(num_classes=3)
        .update(tensor([0, 1, 1]), tensor([0, 0, 1]))
        .compute()
    )
    assert report["0"] == {"precision": 1, "recall": 0.5, "f1-score": 2 / 3, "support": 2}
    assert str(report).splitlines() == [
        "               precision      recall     f-score     support",
        "           0      1.0000      0.5000      0.6667           2",
        "           1      0.5000      1.0000      0.6667           1",
        "           2           -           -           -           0",
        "   macro avg      0.7500      0.7500      0.6667           3",
        "weighted avg      0.8333      0.6667      0.6667           3",
    ]


@pytest.mark.parametrize("name", ["Accuracy", "IoU", "ConfusionMatrix"])
def test_many_pixels_of_few_classes(name):
    torch.manual_seed(0)
    scores, y = torch.randn(4, 5, 50, 47).round(), torch.randint(6, (4, 50, 47))
    check(name, scores, y, {"ignore_index": 5})
    check(name, scores.argmax(1), y, {"ignore_index": 5, "num_classes": 5})
    metric = getattr(dm, name)()
    with pytest.raises(ValueError, match="not a class"):
        metric.update(scores, y)
    scores[3, 4, 49, 46] = math.nan
    with pytest.raises(ValueError, match="NaN"):
        metric.update(scores, y % 5)
    with pytest.raises(dm.NotComputableError):
        metric.compute()
