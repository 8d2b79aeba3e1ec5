"""SubgroupMetric: a value for each group of samples."""

import copy
import math
import pickle

import numpy as np
import pytest
import torch

import devmetrics as dm
from batch_registry import BATCH_ENTRIES, of_tensors
from checks import near
from own_examples import FORMULAS, ErrorPercentiles, Within, expected, pair
from registry import ENTRIES, WEIGHED, classified

GROUPS = torch.tensor([7, 3, 7, 5, 3, 7, 3, 7])  # 5 is never declared
NAMES = {3: "night", 7: ("day", 2), 5: 5}
UNWRAPPED = [
    e for e in BATCH_ENTRIES if not e.make()._takes_groups and "base_metric" not in e.options
]


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=str)


def rows(batch, flags):
    return [
        x[flags] if torch.is_tensor(x) else [row for row, f in zip(x, flags, strict=True) if f]
        for x in batch
    ]


def has_one_shape(entry):
    return "Curve" not in entry.name


@each(list(filter(has_one_shape, ENTRIES)))
@pytest.mark.parametrize("found", [False, True])
def test_a_slice_is_the_metric_of_its_samples(entry, found, device):
    data, metric = entry.data(8), dm.SubgroupMetric(entry.make(), None if found else [7, 3, 9])
    for part in (slice(0, 1), slice(1, 8)):
        labels = [NAMES[x] for x in GROUPS[part].tolist()] if found else GROUPS[part]
        metric.update(*(x[part].to(device) for x in data), groups=labels)
    metric = pickle.loads(pickle.dumps(metric))
    values = metric.compute()
    assert list(values) == ([5, "night", ("day", 2)] if found else [7, 3, 9])
    for group in (3, 7):
        wanted = entry.expected(*rows(data, group == GROUPS))
        assert near(wanted) == values[NAMES[group] if found else group]


@each(UNWRAPPED)
def test_so_it_is_for_every_other_metric(entry):
    batches = [entry.batch(seed) for seed in (3, 7)]
    sides = [[i % 4 < 2 for i in range(len(batch[0]))] for batch in batches]
    metric = dm.SubgroupMetric(entry.make(), groups=None)
    for batch, flags in zip(batches, sides, strict=True):
        metric.update(*batch, groups=["in" if flag else "out" for flag in flags])
    alone = [rows(batch, flags) for batch, flags in zip(batches, sides, strict=True)]
    assert near(entry.formula(alone, **entry.options), entry.tolerance) == metric.compute()["in"]


@each([entry for entry in UNWRAPPED if not of_tensors(entry)])
def test_a_mask_of_texts_or_boxes_selects_their_groups_too(entry):
    batch = entry.batch(0)
    samples = torch.arange(len(batch[0]))
    metric = dm.SubgroupMetric(entry.make()).update(*batch, samples % 2, mask=samples != 2)
    alone = rows(batch, (samples % 2 == 0) & (samples != 2))
    assert near(entry.formula([alone], **entry.options)) == metric.compute()[0]


@each(list(filter(has_one_shape, WEIGHED)))
def test_declared_groups_and_weights_on_a_device_cost_no_wait(entry, accelerator):
    device, data = accelerator.device(0), entry.data(8)
    counts = torch.tensor([1, 2, 0, 1, 1, 3, 1, 1])
    batch, weights = [x.to(device) for x in (*data, GROUPS)], counts.to(device)
    metric = dm.SubgroupMetric(entry.make(), [7, 3]).update(*batch, weights=weights).reset()
    with accelerator.forbid_waits(and_copies=True):
        metric.update(*batch, weights=weights)
    repeated = [x.repeat_interleave(counts * (GROUPS == 7), 0) for x in data]
    assert near(entry.expected(*repeated)) == metric.compute()[7]


def test_groups_that_are_found_on_the_host_cost_no_wait(accelerator):
    batch = [x.to(accelerator.device(0)) for x in classified(4)]
    metric = dm.SubgroupMetric(dm.F1Score(), None).update(*batch, list("abab"))
    with accelerator.forbid_waits():
        metric.update(*batch, list("cbad"))
    assert metric.counts() == {"a": 24, "b": 24, "c": 8, "d": 8}
    with pytest.raises(ValueError, match="leave it on the host"):
        metric.update(*batch, torch.arange(4).to(accelerator.device(0)))


class Halved(dm.MeanAbsoluteError):
    def update(self, y_pred, y, **named):
        return super().update(y_pred / 2, y / 2, **named)


@pytest.mark.parametrize("kind", [*FORMULAS, Halved])
def test_users_metrics(kind, device):
    data, labels, mask = pair(30), list("abc") * 10, torch.arange(30) != 3
    metric = dm.SubgroupMetric(kind(), ["c", "a", "z"])
    metric.update(*(x.to(device) for x in data), labels, mask=mask)
    values = copy.deepcopy(metric).compute()
    y_pred, y = alone = rows(data, (torch.arange(30) % 3 == 0) & mask)
    wanted = (y_pred - y).abs().mean() / 2 if kind is Halved else expected(kind, alone)
    assert near(wanted) == values["a"]
    assert metric.counts() == {"c": 10, "a": 9, "z": 0}


def test_measure_is_called_once_however_many_groups_there_are():
    calls = []
    metric = dm.SubgroupMetric(dm.mean_of(lambda x: calls.append(len(x)) or x), None)
    assert metric.update(torch.arange(50.0), groups=range(50)).compute() == {
        i: i for i in range(50)
    }
    assert calls == [50]


@pytest.mark.parametrize(
    "labels",
    [
        ["猫", "", "猫", "a\0\1\2'"],
        [("x", -1), ("x", 2**63 - 1), ("x", -1), ()],
        np.array(["day", "night", "day", "dusk"]),
        np.array(["day", 4, "day", "4"], dtype=object),
        [True, False, True, 2],
    ],
)
@pytest.mark.parametrize("declared", [False, True])
def test_labels_come_back_as_they_went_in(labels, declared, tmp_path):
    def make():
        return dm.SubgroupMetric(dm.Sum(), labels[1:] if declared else None)

    make().update(torch.tensor([1, 2, 4, 8]), groups=labels).save(tmp_path / "state")
    assert make().load(tmp_path / "state").compute() == {labels[0]: 5, labels[1]: 2, labels[3]: 8}


def test_metrics_that_found_different_groups_merge():
    parts = [dm.SubgroupMetric(ErrorPercentiles(), None) for _ in range(2)]
    data, labels = pair(12), list("zzmmzmaamzaa")
    for metric, part in zip(parts, (slice(0, 6), slice(6, 12)), strict=True):
        metric.update(*(x[part] for x in data), labels[part])
    values = parts[0].merge(parts[1]).compute()
    for label in "amz":
        alone = rows(data, [each == label for each in labels])
        assert near(expected(ErrorPercentiles, alone)) == values[label]
    assert parts[0].reset().update(*pair(2), ["q", "q"]).counts() == {"q": 2}


def test_a_group_that_is_all_masked_out_is_not_found():
    metric = dm.SubgroupMetric(dm.Sum(), None)
    metric.update(torch.tensor([math.nan, 2.0]), groups=["a", "b"], mask=[False, True])
    assert (metric.compute(), metric.counts()) == ({"b": 2}, {"b": 1})


def test_a_group_of_metrics_is_sliced_as_a_whole(device):
    pandas = pytest.importorskip("pandas")
    entries = {e.name: e for e in ENTRIES if e.data is classified and not e.label}
    names, data = ["Accuracy", "mIoU", "AveragePrecision"], classified(8)
    members = {name: entries[name].make() for name in names}
    sliced = dm.SubgroupMetric(dm.MetricGroup(members), groups=None)
    sliced.update(*(x.to(device) for x in data), groups=GROUPS)
    frame = pandas.DataFrame(pickle.loads(pickle.dumps(sliced.clone())).compute())
    assert (list(frame.index), list(frame.columns)) == (names, [3, 5, 7])
    for name in names:
        assert near(entries[name].expected(*rows(data, GROUPS == 7))) == frame[7][name]
    table = pandas.DataFrame(sliced.table()).set_index(["group", "metric"])
    assert table.loc[7, "mIoU"].to_dict() == {"count": 32, "value": frame[7]["mIoU"]}


def test_a_table_has_a_row_for_each_class():
    labels = torch.tensor([0, 1, 1, 1])
    metric = dm.SubgroupMetric(dm.Recall(num_classes=2, average=None), [4])
    assert metric.update(torch.tensor([0, 1, 0, 0]), labels, [4] * 4).table() == [
        {"group": 4, "count": 4, "metric": "[0]", "value": 1},
        {"group": 4, "count": 4, "metric": "[1]", "value": 1 / 3},
    ]


def test_a_window_around_named_groups():
    window = dm.RunningWindow(dm.SubgroupMetric(dm.Sum(), ["a", "b"]), 2)
    for step in (1.0, 10.0, 100.0):
        window.update(torch.tensor([step, 2 * step]), groups=["b", "a"])
    assert copy.deepcopy(window).compute() == {"a": 220, "b": 110}


def test_the_largest_gap_between_groups_that_are_found():
    gap = dm.SubgroupDifference(dm.Average(), groups=None)
    assert gap.update(torch.tensor([1.0, 7.0, 3.0]), groups=list("abc")).compute() == 6


@pytest.mark.parametrize("name", ["SubgroupAccuracyDifference", "DemographicParityDifference"])
def test_the_fairness_gaps_take_weights(name, device):
    data, counts = (*classified(8), GROUPS), torch.tensor([1, 2, 0, 1, 1, 3, 1, 1])
    wanted = getattr(dm, name)([3, 7]).update(*(x.repeat_interleave(counts, 0) for x in data))
    batch, weights = [x.to(device) for x in data], counts.to(device) / 2
    assert (
        near(wanted.compute())
        == getattr(dm, name)([3, 7]).update(*batch, weights=weights).compute()
    )


@pytest.mark.parametrize(
    ("groups", "labels", "error", "words"),
    [
        ([0, 1], ["a", "b"], TypeError, "groups=None"),
        (None, [0.5, 1.5], TypeError, "each of groups must be an integer, a string"),
        (None, [None, "a"], TypeError, "NoneType"),
        (None, [["a"], ["b"]], TypeError, "is of type list"),
        (None, "ab", TypeError, "must be a sequence"),
        (None, [2**64, 2**65], ValueError, "64 bits"),
        (None, ["a"], ValueError, "one for each sample"),
        (None, ["a" * 2000, "b"], ValueError, "shorter names"),
        (None, None, TypeError, "groups is missing"),
    ],
)
@pytest.mark.parametrize("kind", [dm.MeanAbsoluteError, Within, Halved])
def test_bad_groups_change_nothing(kind, groups, labels, error, words):
    metric = dm.SubgroupMetric(kind(), groups).update(*pair(2), [0, 1])
    before = metric.state_dict()["checksum"]
    with pytest.raises(error, match=words):
        metric.update(*pair(2), groups=labels)
    assert metric.state_dict()["checksum"] == before


@pytest.mark.parametrize("groups", ["day", ["a", "a"], [], [0.5]])
def test_bad_declarations(groups):
    with pytest.raises((TypeError, ValueError), match="groups must"):
        dm.SubgroupMetric(dm.Accuracy(), groups)


@pytest.mark.parametrize("groups", [range(100), None])
def test_a_state_that_is_too_large_in_all_is_refused(groups):
    labels = torch.arange(100)
    with pytest.raises(ValueError, match="Use fewer groups"):
        dm.SubgroupMetric(dm.ConfusionMatrix(8000), groups).update(labels, labels, labels)
