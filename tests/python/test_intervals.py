"""Interval and Difference."""

import copy
import math
import pickle
import warnings

import numpy as np
import pytest
import torch

import coverage_simulation
import devmetrics as dm
from batch_registry import BATCH_ENTRIES, transcribed
from checks import as_array, near
from own_examples import FORMULAS, Within, expected, pair
from registry import ENTRIES, WEIGHED, classified

stats = pytest.importorskip("scipy.stats")

REFUSED = {
    *["RocCurve", "PrecisionRecallCurve", "ClassificationReport", "CalibrationError"],
    *["MaximumAbsoluteError", "Minimum", "Maximum", "FID", "HSIC", "MaximumMeanDiscrepancy"],
    *["SubgroupAccuracyDifference", "DemographicParityDifference", "SubgroupDifference"],
    *["RunningWindow", "KID", "GenerativePrecisionRecall"],
    *["NormalizedMutualInformation", "VMeasure"],
}


def each(entries):
    return pytest.mark.parametrize("entry", [e for e in entries if e.name not in REFUSED], ids=str)


def jackknife_error(statistic, *columns):
    count = len(columns[0])
    others = np.array(
        [statistic(*(x[np.arange(count) != i] for x in columns)) for i in range(count)]
    )
    return np.sqrt((count - 1) * others.var(0))


def quietly(metric):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is the whole range")
        return metric.compute()


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize("samples", [8, 33, 64])
def test_a_mean_of_few_samples_has_students_interval(confidence, samples):
    values = pair(samples)[0].double()
    wanted = stats.ttest_1samp(values, 0).confidence_interval(confidence)
    found = dm.Interval(dm.Average(), confidence).update(values).compute()
    assert near([values.mean(), *wanted], 1e-12) == found
    assert found == (found.value, found.low, found.high)


@pytest.mark.parametrize("shift", [0, 0.05, 3])
def test_a_gap_in_a_mean_has_the_paired_t_test(shift):
    a, b = (x.double() for x in pair(40))
    wanted = stats.ttest_rel(a + shift, b)
    found = dm.Difference(dm.Average()).update(a + shift, b).compute()
    assert near([(a + shift - b).mean(), *wanted.confidence_interval()], 1e-12) == found[:3]
    assert found.p_value == pytest.approx(wanted.pvalue, rel=1e-9, abs=0)


@each(ENTRIES)
def test_a_gap_has_the_jackknife_of_every_metric(entry, device):
    (a, y), (b, _) = entry.data(9), entry.data(9, 1)
    metric = dm.Difference(entry.make())
    for part in (slice(0, 2), slice(2, 9)):
        metric.update(*(x[part].to(device) for x in (a, b, y)))
    found = quietly(pickle.loads(pickle.dumps(metric)))

    def gap(a, b, y):
        return as_array(entry.expected(a, y)) - as_array(entry.expected(b, y))

    assert near(gap(a, b, y)) == found.value
    if "Median" not in entry.name and "at_least" not in entry.options:  # those take halves
        error = jackknife_error(gap, a, b, y)
        wanted = 2 * stats.t.sf(np.abs(gap(a, b, y)) / np.maximum(error, 1e-12), 8)
        assert near(wanted[error > 1e-9], 1e-3) == as_array(found.p_value)[error > 1e-9]


@each(ENTRIES)
def test_with_ids_the_batches_and_their_order_do_not_matter(entry, device):
    data, ids = entry.data(24), torch.arange(24) // 2 * 1000003 - 50
    whole = quietly(dm.Interval(entry.make()).update(*data, ids=ids))
    assert near(entry.expected(*data)) == whole.value
    assert np.all(as_array(whole.low) <= as_array(whole.value))
    assert np.all(as_array(whole.low) < as_array(whole.high))
    metric, other = dm.Interval(entry.make()), dm.Interval(entry.make())
    for rows, into in zip(
        torch.arange(24).flip(0).split([5, 8, 11]), (metric, other, metric), strict=True
    ):
        into.update(*(x[rows].to(device) for x in data), ids=ids[rows])
    found = quietly(metric.merge(other))
    for part in ("value", "low", "high"):
        assert near(getattr(whole, part), 1e-5) == getattr(found, part)


@each([e for e in BATCH_ENTRIES if e.name != "SubgroupMetric"])
def test_every_other_metric_has_an_interval_around_its_value(entry):
    metric = dm.Interval(entry.make())
    for seed in range(3):
        metric.update(*entry.batch(seed))
    found = quietly(metric)
    assert near(entry.expected(0, 1, 2), entry.tolerance) == found.value
    low, value, high = (np.nan_to_num(as_array(x)) for x in (found.low, found.value, found.high))
    assert np.all((low <= value) & (value <= high))
    assert np.any(low < high)


@each(WEIGHED)
def test_no_wait_on_a_device(entry, accelerator):
    device = accelerator.device(0)
    batch, ids = [x.to(device) for x in entry.data(4)], torch.arange(4).to(device)
    metric = dm.Interval(dm.SubgroupMetric(entry.make())).update(*batch, ids % 2)
    with accelerator.forbid_waits(and_copies=True):
        metric.update(*batch, ids % 2).update(*batch, ids % 2, ids=ids, mask=ids > 0)


def test_without_ids_the_sizes_of_the_batches_do_not_matter():
    values, metric = pair(40_000)[0], dm.Interval(dm.Average())
    for batch in values.split([1, 100, 17_000, 22_899]):
        metric.update(batch)
    assert near(dm.Interval(dm.Average()).update(values).compute(), 1e-12) == metric.compute()


@pytest.mark.parametrize("name", [int, "patient {}".format, lambda i: ("site", i)])
def test_repeats_of_a_cluster_add_no_certainty(name):
    values, ids = pair(200)[0].double(), [name(i) for i in range(200)]
    once = dm.Interval(dm.Average()).update(values, ids=ids)
    wanted = near(once.compute(), 1e-12)
    assert wanted == once.update(values, ids=ids).update(values.flip(0), ids=ids[::-1]).compute()
    total = dm.Interval(dm.Sum()).update(values.repeat(2), ids=ids * 2).compute()
    assert near(2 * values.sum()) == total.value


def test_the_buckets_of_ids_never_change():
    """A saved state goes on with the same clusters."""
    metric = dm.Interval(dm.Sum())
    metric.update(torch.tensor([1.0, 2, 4, 8, 16]), ids=[0, 1, -5, "a", ("b", 1)])
    sums = next(x for x in metric.state_dict()["state"].values() if x.is_floating_point())
    assert sums.argsort(descending=True)[:5].tolist() == [58, 34, 45, 27, 38]


@pytest.mark.parametrize("hits", [0, 1])
def test_all_hits_or_none_has_clopper_and_pearsons_interval(hits):
    y = torch.arange(300) % 2
    wanted = stats.binomtest(300 * hits, 300).proportion_ci()
    found = dm.Interval(dm.Accuracy()).update(y if hits else 1 - y, y).compute()
    assert near([hits, *wanted], 1e-9) == found
    clustered = dm.Interval(dm.Accuracy()).update(y, y, ids=torch.arange(300) % 10).compute()
    assert near(stats.binomtest(10, 10).proportion_ci().low, 1e-9) == clustered.low


def test_an_interval_stays_inside_the_range():
    y = torch.arange(20) % 2
    found = dm.Interval(dm.Accuracy(), 0.999).update(y.where(torch.arange(20) > 0, 1), y).compute()
    assert 0 < found.low < found.value == 0.95 < found.high < 1
    errors = torch.zeros(20).index_fill(0, torch.tensor(3), 1)
    assert dm.Interval(dm.MeanSquaredError()).update(errors, 0 * errors).compute().low > 0


def test_a_users_metric_may_state_its_range():
    class Bounded(Within):
        bounds = (0, 1)

    y = torch.zeros(20)
    batch = y.index_fill(0, torch.tensor(3), 1), y
    assert dm.Interval(Within()).update(*batch).compute().high > 1
    assert dm.Interval(Bounded()).update(*batch).compute().high < 1


@pytest.mark.parametrize(
    ("samples", "ids", "why"),
    [(7, None, "fewer than 8"), (50, [1, 2] * 25, "fewer than 8"), (50, None, "do not differ")],
)
def test_no_interval_has_zero_width_in_silence(samples, ids, why):
    y = torch.arange(float(samples))
    with pytest.warns(UserWarning, match=why):
        found = dm.Interval(dm.MeanAbsoluteError()).update(y + 1, y, ids=ids).compute()
    assert found == (1, 0, math.inf)


def test_models_that_always_agree():
    y_pred, y = torch.arange(200) % 3, torch.arange(200) % 2
    found = dm.Difference(dm.Accuracy(num_classes=3)).update(y_pred, y_pred, y).compute()
    assert (found.value, found.p_value) == (0, 1)
    assert near(stats.binomtest(0, 200).proportion_ci().high) == found.high == -found.low


@pytest.mark.parametrize(
    "entry", [e for e in ENTRIES + BATCH_ENTRIES if e.name in REFUSED], ids=str
)
@pytest.mark.parametrize("kind", [dm.Interval, dm.Difference])
def test_what_has_no_sound_interval_is_refused_with_the_reason(kind, entry):
    with pytest.raises(ValueError, match=r"has no sound interval, because|cannot be wrapped"):
        kind(entry.make())


@pytest.mark.parametrize("confidence", [0, 1, 95, math.nan])
def test_a_bad_confidence(confidence):
    with pytest.raises(ValueError, match="confidence must be between 0 and 1"):
        dm.Interval(dm.Accuracy(), confidence)


class Doubled(dm.MeanError):
    def update(self, y_pred, y, **named):
        return super().update(2 * y_pred, 2 * y, **named)


class Named(dm.MeanError):
    def compute(self):
        return {"twice": 2 * super().compute(), "both": torch.full((2,), super().compute())}


def test_overrides_are_honoured(device):
    data = [x.to(device) for x in pair(100)]
    plain = np.array(dm.Interval(dm.MeanError()).update(*data).compute())
    assert near(2 * plain) == dm.Interval(Doubled()).update(*data).compute()
    assert near(2 * plain) == dm.Interval(Doubled(), 0.95).update(*data).compute_tensor()
    named = dm.Interval(Named()).update(*data).compute()
    assert near(2 * plain) == named["twice"]
    assert near(plain[[1, 1]]) == named.low["both"]
    gaps = [
        dm.Difference(kind()).update(data[0], 0 * data[0], data[1]).compute()
        for kind in (dm.MeanError, Doubled)
    ]
    assert near(np.array(gaps[0]) * [2, 2, 2, 1]) == gaps[1]


@pytest.mark.parametrize("kind", FORMULAS)
def test_users_metrics(kind, device):
    (a, y), b = pair(300), pair(300, 1)[0]
    batch = [x.to(device) for x in (a, b, y)]
    found = copy.deepcopy(dm.Difference(kind()).update(batch)).compute()
    assert near(expected(kind, (a, y)) - expected(kind, (b, y))) == found.value
    assert np.all(as_array(found.p_value) < 1e-3)


def test_a_users_mean_has_the_interval_of_the_built_in_one():
    (a, y), named = pair(500), {"ids": torch.arange(500) // 3, "weights": pair(500, 1)[1]}
    mine, labels = dm.mean_of(lambda y_pred, y: y - y_pred), list("ab") * 250
    found = [
        dm.SubgroupMetric(dm.Difference(base), None).update(a, 0 * a, y, labels, **named).compute()
        for base in (mine, dm.MeanError())
    ]
    assert near(found[0], 1e-5) == found[1]


def test_groups_slices_and_classes_nest_in_any_order(device):
    data, labels, ids = classified(60), ["day", "night", "day"] * 20, torch.arange(60)
    batch, day = [x.to(device) for x in data], ids % 3 != 1
    members = {
        "accuracy": dm.Accuracy(),
        "recall": dm.Recall(),
        "mine": dm.mean_of(lambda x, y: x[:, 0, 0]),
    }
    group = dm.MetricGroup(members)
    for metric in [
        dm.Interval(dm.SubgroupMetric(group, None), 0.9),
        dm.SubgroupMetric(dm.Interval(group, confidence=0.9), groups=["day", "night"]),
    ]:
        found = copy.deepcopy(metric.update(*batch, groups=labels, ids=ids)).compute()
        for name, member in members.items():
            alone = dm.Interval(member, 0.9).update(*(x[day] for x in data), ids=ids[day])
            assert near(torch.tensor(np.array(alone.compute()))) == np.array(found["day"][name])
        assert found.low["day"]["accuracy"] == found["day"]["accuracy"].low
        assert metric.table()[2] == {
            "group": "day",
            "count": 320,
            "metric": "recall[1]",
            **{part: x[1].item() for part, x in found["day"]["recall"]._asdict().items()},
        }


def test_two_models_texts():
    jiwer = pytest.importorskip("jiwer")
    (a, y), (b, _) = transcribed(0), transcribed(1)
    found = dm.Difference(dm.WordErrorRate()).update(a, b, y).compute()
    assert near(jiwer.wer(y, a) - jiwer.wer(y, b)) == found.value
    assert found == dm.functional.difference(a, b, y, base_metric=dm.WordErrorRate())


@pytest.mark.parametrize("kind", [dm.MeanError, Within, Doubled])
def test_a_bad_second_model_changes_nothing(kind):
    a, y = pair(10)
    metric = dm.Difference(kind()).update(a, y, y)
    before = metric.state_dict()["checksum"]
    for b, error in [(a[:9], (ValueError, RuntimeError)), (a * math.nan, ValueError)][
        : 1 if kind is Within else 2
    ]:
        with pytest.raises(error):
            metric.update(a, b, y)
    with pytest.raises(TypeError, match="y_pred_b"):
        metric.update(a)
    assert metric.state_dict()["checksum"] == before


@pytest.mark.parametrize("case", coverage_simulation.CASES, ids=lambda case: case.name)
def test_intervals_hold_the_truth(case):
    """A quick run, with bounds three standard errors from 95%. `make coverage` is the full one."""
    assert 0.90 <= coverage_simulation.coverage(case, case.samples, runs=170) <= 0.999


def test_equal_models_seldom_differ():
    assert (
        0.01
        <= coverage_simulation.false_alarms(coverage_simulation.CASES[0], 500, runs=300)
        <= 0.09
    )


def test_auc_is_close_to_delong():
    assert 0.97 < np.mean(coverage_simulation.widths_over_delong(500, runs=50)) < 1.07
