"""Subclasses of built-in metrics that override a method."""

import copy
import importlib
import pickle

import pytest
import torch

import devmetrics
from checks import near

SCORES, LABELS = torch.eye(4), torch.tensor([0, 1, 2, 0])


class ErrorRate(devmetrics.Accuracy):
    def compute(self):
        return 1 - super().compute()


class ErrorRateOfTensor(devmetrics.Accuracy):
    def compute(self, **options):
        return 1 - self.compute_tensor().item()


class OfShiftedLabels(devmetrics.Accuracy):
    def update(self, y_pred, y):
        super().update(y_pred, (y + 3) % 4)


class Counting(devmetrics.MeanAbsoluteError):
    def __init__(self):
        super().__init__()
        self.sizes, self.total = [], devmetrics.Sum()

    def update(self, y_pred, y, **named):
        self.sizes.append(len(y))
        self.total.update(y)
        return super().update(y_pred, y, **named)

    def reset(self):
        self.sizes.clear()
        self.total.reset()
        return super().reset()


@pytest.fixture(params=[ErrorRate, ErrorRateOfTensor, OfShiftedLabels])
def kind(request):
    """Each gives 0.25 where Accuracy gives 0.75."""
    return request.param


def test_in_copies(kind):
    metric = kind()
    metric.update(SCORES, LABELS)
    for each in (metric, metric.clone(), copy.deepcopy(metric), pickle.loads(pickle.dumps(metric))):
        assert each.compute() == each.compute_tensor() == 0.25


def test_in_groups(kind, device):
    group = devmetrics.MetricGroup({"own": kind(), "plain": devmetrics.Accuracy()})
    group.update(SCORES.to(device), LABELS.to(device))
    for each in (group, group.clone(), pickle.loads(pickle.dumps(group))):
        assert each.compute(sync=False) == {"own": 0.25, "plain": 0.75}
        assert near([0.25, 0.75]) == each.compute_tensor()


def test_in_wrappers(kind):
    window = devmetrics.RunningWindow(kind(), 1).update(SCORES, 0 * LABELS).update(SCORES, LABELS)
    assert copy.deepcopy(window).compute() == window.compute_tensor() == 0.25
    split = devmetrics.SubgroupMetric(kind()).update(SCORES, LABELS, [0, 0, 1, 1])
    assert split.clone().compute() == {0: 0, 1: 0.5}
    assert split.compute_tensor().tolist() == [0, 0.5]
    nested = devmetrics.MetricGroup({"last": devmetrics.RunningWindow(split, 1)})
    nested.update(SCORES, 0 * LABELS, [0, 0, 1, 1]).update(SCORES, LABELS, groups=[0, 0, 1, 1])
    assert copy.deepcopy(nested).compute() == {"last": {0: 0, 1: 0.5}}


def test_in_the_adapters(kind):
    pytest.importorskip("torchmetrics")
    metric = importlib.import_module("devmetrics.lightning").Metric(kind())
    assert metric(SCORES, LABELS) == metric.compute() == 0.25
    pytest.importorskip("ignite")
    metric = importlib.import_module("devmetrics.ignite").Adapted(kind())
    metric.update((SCORES, LABELS))
    assert metric.compute() == 0.25


def test_attributes_follow_updates_resets_and_clones():
    group = devmetrics.MetricGroup({"own": Counting()}).update(LABELS, LABELS)
    clone = group.clone().update(LABELS[:2], LABELS[:2]).metrics["own"]
    group.reset()
    assert (group.metrics["own"].sizes, clone.sizes, clone.total.compute()) == ([], [4, 2], 4)
    with pytest.raises(TypeError, match="attribute 'total'"):
        devmetrics.RunningWindow(Counting(), 2)


def test_a_member_that_raises_undoes_an_override_that_ran_before_it():
    group = devmetrics.MetricGroup({"own": OfShiftedLabels(), "plain": devmetrics.Accuracy()})
    before = group.update(SCORES, LABELS).compute()
    with pytest.raises(ValueError, match="y holds"):
        group.update(SCORES, LABELS + 4)
    assert group.compute() == before
