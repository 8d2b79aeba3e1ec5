"""check_metric catches metrics that are wrong on purpose."""

import pytest
import torch

import devmetrics
from devmetrics.testing import check_metric
from own_examples import pair

BATCHES = [pair(size, size) for size in (20, 7, 33)]


class Mean(devmetrics.Metric):
    states = {"total": "sum"}

    def measure(self, y_pred, y):
        return {"total": self.rows(y_pred, y)}

    def rows(self, y_pred, y):
        return (y_pred.double() - y) ** 2

    def finish(self, state):
        return state["total"] / state["samples"]


def mean_with(rows):
    return type("Wrong", (Mean,), {"rows": staticmethod(rows)})


class CountsInAnAttribute(Mean):
    seen = 0

    def rows(self, y_pred, y):
        self.seen += len(y)
        return super().rows(y_pred, y)

    def finish(self, state):
        return state["total"] / self.seen


class ResetsItsAttribute(CountsInAnAttribute):
    def reset(self):
        self.seen = 0
        return super().reset()


class TakesTheLastRow(Mean):
    states = {"total": "list"}

    def finish(self, state):
        return {"last": state["total"][-1]}


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (mean_with(lambda a, b: (a - b).abs() / b.mean()), "in one batch.*other samples"),
        (mean_with(lambda a, b: (a - b).squeeze()), "batches of only 1, it raised ValueError"),
        (mean_with(lambda a, b: a.sub_(b)), "changed one of its arguments"),
        (mean_with(lambda a, b: a + torch.rand(len(a))), "second run"),
        (mean_with(lambda a, b: (1000 * (a - b)) ** 2), "torch.float16, its value is inf"),
        (CountsInAnAttribute, r"after reset\(\).*none in attributes"),
        (ResetsItsAttribute, "merged in their order.*none in attributes"),
        (TakesTheLastRow, r"reverse order, its value at \['last'\] is"),
    ],
)
def test_a_wrong_metric_is_caught(kind, words):
    with pytest.raises(AssertionError, match=words):
        check_metric(kind, BATCHES)


def test_integers_that_wrap_are_caught():
    pixels = [tuple((100 * x.abs()).byte() for x in batch) for batch in BATCHES]
    check_metric(Mean, pixels)
    with pytest.raises(AssertionError, match=r"torch\.uint8"):
        check_metric(mean_with(lambda a, b: (a - b).abs()), pixels)


@pytest.mark.parametrize(
    "rows",
    [lambda a, b: a - b, lambda a, b: (a - b) ** 2, lambda a, b: a > b, lambda a, b: a.sigmoid()],
)
def test_rounding_alone_is_no_failure(rows):
    check_metric(mean_with(rows), BATCHES)


def test_batches_may_be_dicts_or_arrays_and_a_given_metric_keeps_its_data():
    metric = Mean().update(*pair(3))
    before = metric.compute()
    check_metric(metric, ({"y_pred": a.numpy(), "y": b.numpy()} for a, b in BATCHES))
    check_metric(devmetrics.MetricGroup({"own": metric, "r2": devmetrics.R2Score()}), BATCHES)
    assert metric.compute() == before


def test_bad_arguments():
    with pytest.raises(ValueError, match="fewer than 2 samples"):
        check_metric(Mean, [])
    with pytest.raises(TypeError, match="cls must be a devmetrics metric"):
        check_metric(dict, BATCHES)
