"""The fused kernels of scores, values and rows, at sizes that cross vectors and tiles."""

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn import metrics as sk

import devmetrics as dm
from checks import formula_of, near

pytestmark = pytest.mark.filterwarnings("ignore:.*undefined")


def drawn(*shape, seed=0):
    return torch.rand(shape, generator=torch.Generator().manual_seed(seed))


def labels_for(scores, ignored):
    y = (drawn(*scores[:, 0].shape, seed=1) * scores.shape[1]).long()
    return y if ignored is None else y.masked_fill(drawn(*y.shape, seed=2) < 0.2, ignored)


SCORES = {
    "few classes": lambda: drawn(700, 3),
    "many classes": lambda: drawn(37, 1030),
    "ties": lambda: (drawn(90, 41) * 8).floor() / 8,
    "maps": lambda: drawn(2, 5, 23, 31),
    "channels last": lambda: drawn(2, 9, 11, 35).movedim(-1, 1),
    "few, channels last": lambda: drawn(2, 9, 67, 19).movedim(-1, 1),
    "bfloat16, channels last": lambda: drawn(2, 9, 37, 7).bfloat16().movedim(-1, 1),
    "float16 maps": lambda: drawn(1, 23, 36, 32).half(),
    "some of the channels": lambda: drawn(1, 9, 33, 12).movedim(-1, 1)[:, 2:8],
    "maps of many classes": lambda: drawn(1, 90, 9, 35),
    "a crop": lambda: drawn(2, 3, 70, 80)[..., 2:-2, 5:-4],
    "bfloat16": lambda: drawn(70, 50).bfloat16(),
    "float64": lambda: drawn(70, 50).double(),
}


@pytest.mark.parametrize("ignored", [None, -1, 1])
@pytest.mark.parametrize("form_of_scores", SCORES)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CalibrationError", {}),
        ("LogLoss", {"eps": 1e-3}),
        ("BrierScore", {}),
        ("BrierScore", {"logits": True}),
        ("ROC_AUC", {"bins": 9}),
        ("AveragePrecision", {}),
        ("TopKCategoricalAccuracy", {"k": 2}),
    ],
)
def test_class_scores_agree_with_the_tensor_ops(name, options, form_of_scores, ignored, device):
    """Weights of 1 take the other path, which the contract holds to the formulas."""
    scores = SCORES[form_of_scores]()
    y = labels_for(scores, ignored)
    if options.get("logits"):
        scores = 30 * scores - 40
    if ignored is not None:
        scores.movedim(1, -1)[y == ignored] = torch.nan
    fused, by_ops = (getattr(dm, name)(**options, ignore_index=ignored) for _ in range(2))
    by_ops.update(scores, y, weights=torch.ones(len(y)))
    assert near(by_ops.compute(), 1e-11) == fused.update(scores.to(device), y.to(device)).compute()


@pytest.mark.parametrize("form_of_scores", SCORES)
@pytest.mark.parametrize(
    "name",
    [
        "ConfusionMatrix",
        "Perplexity",
        "Entropy",
        "MutualInformation",
        "KLDivergence",
        "JSDivergence",
    ],
)
def test_logits_in_any_layout_agree_with_the_formulas(name, form_of_scores, device):
    logits = SCORES[form_of_scores]().mul_(8)
    y = logits.flip(1) if "Divergence" in name else labels_for(logits, None)
    batch = (logits,) if name in ("Entropy", "MutualInformation") else (logits, y)
    metric = getattr(dm, name)().update(*(each.to(device) for each in batch))
    assert near(formula_of(name)(*batch), 2e-6) == metric.compute()


def test_a_log_loss_keeps_its_digits_at_both_ends():
    y = torch.zeros(500)
    assert dm.LogLoss().update(torch.full((500,), 2.0**-70), y).compute() == pytest.approx(
        2.0**-70, rel=1e-12, abs=0
    )
    smallest = torch.full((500,), 2.0**-149)
    assert near(149 * np.log(2), 1e-12) == dm.LogLoss().update(smallest, y + 1).compute()
    assert dm.GeometricAverage().update(smallest).compute() == pytest.approx(
        2.0**-149, rel=1e-12, abs=0
    )


@pytest.mark.parametrize("bad", [torch.nan, torch.inf])
@pytest.mark.parametrize("name", ["BrierScore", "LogLoss"])
@pytest.mark.parametrize("classes", [5, 40])
def test_a_bad_logit_is_found_but_minus_infinity_rules_a_class_out(name, classes, bad, device):
    logits = drawn(70, classes)
    y = labels_for(logits[:, :4], None)
    expected = formula_of(name)(logits[:, :4], y, logits=True)
    logits[:, 4:] = -torch.inf
    metric = getattr(dm, name)(logits=True)
    assert near(expected, 1e-6) == metric.update(logits.to(device), y.to(device)).compute()
    logits[66, -1] = bad
    with pytest.raises(ValueError, match="y_pred"):
        metric.update(logits.to(device), y.to(device)).compute()


@pytest.mark.parametrize("name", ["CalibrationError", "LogLoss", "BrierScore", "ROC_AUC"])
@pytest.mark.parametrize("fault", ["NaN", "label", "range"])
def test_a_bad_value_is_found_anywhere(name, fault, device):
    scores = drawn(600, 40)
    y = labels_for(scores, None)
    if fault == "label":
        y[577] = 40
    else:
        scores[577, 39] = torch.nan if fault == "NaN" else -0.1
    metric = dm.ROC_AUC(bins=5) if name == "ROC_AUC" else getattr(dm, name)()
    with pytest.raises(ValueError, match="y holds" if fault == "label" else "y_pred"):
        metric.update(scores.to(device), y.to(device)).compute()


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_many_binary_scores(layout):
    scores = (
        (drawn(4, 3, 130, 131) * 1000).floor().add(0.5).div(1000).contiguous(memory_format=layout)
    )
    y = (drawn(*scores.shape, seed=1) < scores).long().contiguous(memory_format=layout)
    flat = y.flatten().numpy(), scores.flatten().double().numpy()
    for metric, expected in [
        (dm.ROC_AUC(), sk.roc_auc_score(*flat)),
        (dm.ROC_AUC(bins=1000), sk.roc_auc_score(*flat)),
        (dm.LogLoss(), sk.log_loss(*flat)),
        (dm.BrierScore(), sk.brier_score_loss(*flat)),
        (dm.F1Score(threshold=0.5), sk.f1_score(flat[0], flat[1] > 0.5)),
    ]:
        assert near(expected, 1e-10) == metric.update(scores, y).compute()


@pytest.mark.parametrize("shape", [(1100, 7), (5, 1100), (3, 4, 150), (9001, 19), (2500, 40)])
def test_multilabel_counts(shape, device):
    scores, y = drawn(*shape), (drawn(*shape, seed=1) < 0.3).long()
    scores[0] = y[0]
    rows = [each.movedim(1, -1).flatten(0, -2).numpy() for each in (y, scores > 0.5)]
    batch = scores.to(device), y.to(device)
    matrices = dm.MultiLabelConfusionMatrix(threshold=0.5).update(*batch).compute()
    assert near(sk.multilabel_confusion_matrix(*rows), 0) == matrices
    accuracy = dm.Accuracy(threshold=0.5, is_multilabel=True).update(*batch).compute()
    assert near(sk.accuracy_score(*rows), 1e-12) == accuracy


@pytest.mark.parametrize("weighs", [False, True])
@pytest.mark.parametrize("shape", [(5000,), (300, 3), (9, 5, 211)])
@pytest.mark.parametrize("name", ["Average", "Sum", "GeometricAverage", "Minimum", "Maximum"])
def test_aggregates(name, shape, weighs, device):
    values = drawn(*shape) + 0.5
    weights = (drawn(shape[0], seed=1) * 3).floor() if weighs else torch.ones(shape[0])
    expected = formula_of(name)(values, weights)
    values[weights == 0] = torch.nan
    batch = (values, weights) if weighs else (values,)
    metric = getattr(dm, name)().update(*(each.to(device) for each in batch))
    assert near(expected, 1e-12) == metric.compute()


def test_a_bad_weight_is_named():
    with pytest.raises(ValueError, match="weights holds NaN"):
        dm.Average().update(torch.ones(2), weights=torch.tensor([1, torch.nan]))


@pytest.mark.parametrize("shape", [(300, 5), (7, 1061), (3, 4, 9, 10)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CosineSimilarity", {}),
        *(("MeanPairwiseDistance", {"p": p}) for p in (0.5, 1, 2, 3, 5.5, 40, np.inf)),
    ],
)
def test_terms_of_rows(name, options, shape, device):
    pair = [(drawn(*shape, seed=seed) - 0.3).movedim(-1, 1) for seed in (0, 1)]
    metric = getattr(dm, name)(**options).update(*(each.to(device) for each in pair))
    assert near(formula_of(name)(*pair, **options), 1e-12) == metric.compute()


@pytest.mark.parametrize(
    "name", ["mIoU", "Accuracy", "MeanAbsoluteError", "MaximumAbsoluteError", "R2Score"]
)
def test_a_crop_is_read_in_place(name):
    y_pred = drawn(2, 3, 80, 90)
    y = labels_for(y_pred, None) if name in ("mIoU", "Accuracy") else drawn(2, 3, 80, 90, seed=1)
    crops = [each[..., 3:-3, 5:-4] for each in (y_pred, y)]
    assert near(formula_of(name)(*crops), 1e-12) == getattr(dm, name)().update(*crops).compute()


def test_interleaved_outputs_of_several_tiles():
    pair = [drawn(2, 150, 160, 3, seed=seed).movedim(-1, 1) for seed in (0, 1)]
    pair[1] += pair[0] * torch.arange(3.0).view(3, 1, 1)
    assert near(formula_of("R2Score")(*pair), 1e-12) == dm.R2Score().update(*pair).compute()


@pytest.mark.parametrize("count", [70_000, 70_001])
@pytest.mark.parametrize("kind", ["floats", "ties", "doubles", "sorted"])
def test_order_statistics_of_many_values(kind, count):
    x, y = drawn(count) - 0.5, drawn(count, seed=1) * 100
    x, y = {
        "floats": (x, x + y),
        "ties": (x.mul(4).round(), y.div(50).round()),
        "doubles": (x.double() / 3, y.double() / 7),
        "sorted": (x.sort().values, y.sort().values),
    }[kind]
    errors = (y.double() - x.double()).abs().numpy()
    assert dm.MedianAbsoluteError().update(x, y).compute() == np.median(errors)
    assert (
        near(stats.spearmanr(x, y)[0], 1e-12) == dm.SpearmanRankCorrelation().update(x, y).compute()
    )
    assert (
        near(sk.roc_auc_score(y > y.mean(), x), 1e-12)
        == dm.ROC_AUC().update(x, y > y.mean()).compute()
    )
