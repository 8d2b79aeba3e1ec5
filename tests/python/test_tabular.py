"""The options of the metrics of classes, numbers and clusters that tables are scored with."""

import math

import numpy as np
import pytest
import torch

import devmetrics as dm
from checks import near
from registry import ENTRIES, classified, measured, multilabel, probable

sk = pytest.importorskip("sklearn.metrics")
theirs = pytest.importorskip("torchmetrics.functional")


def uniform(*shape, seed=0):
    return torch.rand(shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)


def binary():
    y = (uniform(500) < 0.3).long()
    return (0.3 * y + 0.7 * uniform(500, seed=1)).round(decimals=2), y


def having(option, *data):
    chosen = [
        e for e in ENTRIES if option in e.make().options and e.data in data and e.label != "-summed"
    ]
    return pytest.mark.parametrize("entry", chosen, ids=str)


@having("class_dim", classified, multilabel, probable)
def test_the_classes_may_come_last(entry, device):
    y_pred, y = entry.data(3)
    moved = [(x.movedim(1, -1) if x.dim() == 3 else x).contiguous().to(device) for x in (y_pred, y)]
    assert near(entry.expected(y_pred, y)) == entry.make(class_dim=-1).update(*moved).compute()


@having("per_output", measured)
@pytest.mark.parametrize("weighs", [False, True])
def test_each_output_scores_as_it_would_alone(entry, weighs, device):
    y_pred, y = entry.data(5)
    counts = torch.tensor([2, 0, 1, 3, 1] if weighs else [1] * 5)
    copies = [x.repeat_interleave(counts, 0) for x in (y_pred, y)]
    expected = [entry.expected(*(x[:, i].flatten() for x in copies)) for i in range(2)]
    metric = entry.make(per_output=True)
    if weighs and "Rank" not in entry.name:
        metric.update(y_pred.to(device), y.to(device), weights=counts.to(device))
    else:
        metric.update(*(x[:2].to(device) for x in copies)).update(*(x[2:] for x in copies))
    assert near(expected, 1e-9) == metric.compute()


@pytest.mark.parametrize("power", [-1.5, 0, 1, 1.01, 1.5, 2, 3])
@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_tweedie_deviance(power, scale, device):
    y_pred, y = scale * (0.01 + uniform(2, 333) ** 4)
    if power < 2:
        y[::5] = 0 if power > 0 else -scale
    value = dm.TweedieDeviance(power).update(y_pred.to(device), y.to(device)).compute()
    assert near(1, 1e-9) == value / sk.mean_tweedie_deviance(y, y_pred, power=power)


@pytest.mark.parametrize(
    ("power", "y_pred", "y"), [(1, 0, 1), (1.5, 1, -1), (2, 1, 0), (-1, -1, 1)]
)
def test_a_deviance_refuses_values_outside_its_domain(power, y_pred, y):
    with pytest.raises(ValueError, match=r"0 or less|negative"):
        dm.TweedieDeviance(power).update(*np.array([[1.0, y_pred], [1.0, y]]))


@pytest.mark.parametrize("scale", [1e-12, 0.9, 1e200])
def test_squared_log_errors_keep_their_digits(scale):
    y_pred, y = scale * uniform(2, 333)
    expected = sk.mean_squared_log_error(y, y_pred)
    assert near(1, 1e-9) == dm.MeanSquaredLogError().update(y_pred, y).compute() / expected


def test_concordance_and_weighted_percentages_are_torchmetrics():
    y_pred, y = uniform(2, 50).cumsum(0)
    for kind, peer in [
        (dm.ConcordanceCorrelation, theirs.concordance_corrcoef),
        (dm.WeightedAbsolutePercentageError, theirs.weighted_mean_absolute_percentage_error),
    ]:
        assert near(peer(y_pred, y).item(), 1e-9) == kind().update(y_pred, y).compute()


@pytest.mark.parametrize("max_fpr", [0.001, 0.1, 0.5, 1])
def test_partial_auc(max_fpr):
    y_pred, y = binary()
    expected = sk.roc_auc_score(y, y_pred, max_fpr=max_fpr)
    assert near(expected, 1e-12) == dm.ROC_AUC(max_fpr=max_fpr).update(y_pred, y).compute()


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (dm.RecallAtPrecision, "recall_at_fixed_precision"),
        (dm.PrecisionAtRecall, "precision_at_fixed_recall"),
        (dm.SensitivityAtSpecificity, "sensitivity_at_specificity"),
        (dm.SpecificityAtSensitivity, "specificity_at_sensitivity"),
    ],
)
def test_an_operating_point_and_its_threshold(kind, peer):
    y_pred, y = binary()
    value, threshold = getattr(theirs.classification, f"binary_{peer}")(y_pred, y, 0.777)
    metric = kind(0.777).update(y_pred, y)
    assert near([value, threshold]) == [metric.compute(), metric.threshold()]


def test_the_equal_error_rate():
    y_pred, y = binary()
    expected = theirs.classification.binary_eer(y_pred, y)
    assert near(expected) == dm.EqualErrorRate().update(y_pred, y).compute()
    false_alarms, hits, _ = sk.roc_curve(y, y_pred)
    crossing = np.interp(0, false_alarms + hits - 1, false_alarms)
    assert near(crossing, 1e-12) == dm.EqualErrorRate(interpolate=True).update(y_pred, y).compute()


def test_adjusted_accuracy_and_hamming_distance_of_labels():
    y_pred, y = (uniform(2, 40, 3) * 3).long()
    expected = sk.balanced_accuracy_score(y[:, 0], y_pred[:, 0], adjusted=True)
    metric = dm.BalancedAccuracy(num_classes=5, adjusted=True).update(y_pred[:, 0], y[:, 0])
    assert near(expected, 1e-12) == metric.compute()
    metric = dm.HammingDistance(is_multilabel=True).update(y_pred > 0, y > 0)
    assert near(sk.hamming_loss(y > 0, y_pred > 0), 1e-12) == metric.compute()


@pytest.mark.parametrize("zero_division", [0, 1])
def test_zero_division_in_the_report(zero_division):
    y_pred, y = np.array([[0, 0, 1, 3], [0, 2, 1, 1]])
    expected = sk.classification_report(y, y_pred, output_dict=True, zero_division=zero_division)
    report = dm.ClassificationReport(num_classes=4, zero_division=zero_division)
    for row, figures in report.update(y_pred, y).compute().items():
        assert figures == pytest.approx(expected[row]), row


@pytest.mark.parametrize("classes", [1, 2, 5])
@pytest.mark.parametrize("logits", [False, True])
def test_log_loss_and_brier_score(classes, logits, device):
    scores = (9 * uniform(60, classes) - 4).squeeze(1)
    chances = scores.softmax(1) if classes > 1 else scores.sigmoid()
    y = torch.arange(60) % max(classes, 2)
    batch = (scores if logits else chances).to(device), y.to(device)
    for kind, peer in (dm.LogLoss, sk.log_loss), (dm.BrierScore, sk.brier_score_loss):
        expected = peer(y, chances[:, 1] if classes == 2 else chances)
        assert near(expected, 1e-9) == kind(logits=logits).update(*batch).compute()


def test_a_sure_miss_costs_infinity_unless_it_is_clipped():
    assert dm.LogLoss().update(torch.zeros(1), torch.ones(1)).compute() == math.inf
    assert (
        near(math.log(1e9)) == dm.LogLoss(eps=1e-9).update(torch.zeros(1), torch.ones(1)).compute()
    )
    with pytest.raises(ValueError, match="logits"):
        dm.LogLoss().update(torch.tensor([1.5]), torch.ones(1))


def test_the_total_loss_and_bits_for_each_byte():
    metric = dm.Perplexity().update(torch.zeros(4, 8), torch.tensor([1, -100, 3, 0]))
    assert near([3 * math.log(8), 9 / 20]) == [metric.total_loss(), metric.bits_per_byte(20)]


@pytest.mark.parametrize(
    ("y_pred", "y"),
    [
        (uniform(2, 3000) * 40).long().cumsum(0) - 2**40,
        ([0, 0, 0], [1, 1, 1]),
        ([0, 1, 2], [5, 4, 3]),
        ([0, 0, 0], [0, 1, 2]),
        ([0, 1, 0, 1], [0, 0, 1, 1]),
        ([7], [7]),
    ],
)
def test_agreement_of_clusterings(y_pred, y):
    for metric, expected in [
        (dm.AdjustedRandScore(), sk.adjusted_rand_score(y, y_pred)),
        (dm.VMeasure(beta=2), sk.v_measure_score(y, y_pred, beta=2)),
        *(
            (
                dm.NormalizedMutualInformation(average_method=method),
                sk.normalized_mutual_info_score(y, y_pred, average_method=method),
            )
            for method in ("arithmetic", "geometric", "min", "max")
        ),
    ]:
        assert near(expected, 1e-12) == metric.update(y_pred, y).compute(), metric
