"""Inputs that could be read in more than one way, and arguments that are wrong."""

import math

import numpy as np
import pytest
import torch

import devmetrics as dm
from checks import formula_of, near
from registry import classified, measured

CURVES = ["ROC_AUC", "AveragePrecision", "MeanAveragePrecision"]


@pytest.mark.parametrize("name", ["SpearmanRankCorrelation", "KendallRankCorrelation"])
def test_a_rank_correlation_for_each_output(name, device):
    y_pred, y = measured(5)
    expected = [formula_of(name)(y_pred[:, i], y[:, i]) for i in range(2)]
    metric = getattr(dm, name)(per_output=True).update(y_pred[:2].to(device), y[:2].to(device))
    assert near(expected) == metric.update(y_pred[2:], y[2:]).compute()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CURVES)
def test_curves_of_logits(name, device):
    logits, y = classified(6)
    logits = logits + 5 * torch.rand(6, 8, 4, generator=torch.manual_seed(0)).transpose(1, 2)
    expected = formula_of(name)(logits.double().softmax(1), y)
    kind, batch = getattr(dm, name), (logits.to(device), y.to(device))
    assert near(expected) == kind(logits=True).update(*batch).compute()
    assert near(expected) == kind().update(logits.double().log_softmax(1), y).compute()
    with pytest.warns(UserWarning, match="set logits=True"):
        assert near(formula_of(name)(logits, y)) == kind().update(*batch).compute()


@pytest.mark.parametrize("junk", [math.nan, math.inf, -5.0])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in CURVES),
        ("ROC_AUC", {"bins": 16}),
        ("ROC_AUC", {"logits": True}),
        ("TopKCategoricalAccuracy", {"k": 2}),
        *((name, {}) for name in ["Accuracy", "mIoU", "CalibrationError", "Perplexity"]),
        *((name, {}) for name in ["Entropy", "MutualInformation"]),
    ],
)
def test_what_stands_at_an_ignored_position_is_never_looked_at(name, options, junk, device):
    scores, y = classified(1)
    scores, y = scores[0].T / 16, y[0].long()
    expected = getattr(dm, name)(**options).update(scores, y).compute()
    padded = torch.cat([scores, torch.full((3, 4), junk)]), torch.cat([y, torch.full((3,), -1)])
    metric = getattr(dm, name)(ignore_index=-1, **options)
    assert near(expected) == metric.update(*(x.to(device) for x in padded)).compute()


def test_masked_values_are_refused_but_an_array_with_none_is_read():
    values = np.array([1.0, -9999])
    for batch, name in [((0, 1), "y_pred"), ((1, 0), "y")]:
        arrays = [np.ma.masked_less(values, 0), values]
        with pytest.raises(TypeError, match=f": {name} has masked values"):
            dm.MeanAbsoluteError().update(*(arrays[i] for i in batch))
    assert dm.MeanAbsoluteError().update(np.ma.array(values), values + 2).compute() == 2


@pytest.mark.parametrize("shape", [(2, 5, 3, 16, 16), (40, 50, 3)], ids=["video", "HWC"])
def test_psnr_warns_once_of_a_doubtful_shape_and_keeps_the_value(shape):
    y = torch.zeros(shape)
    with pytest.warns(UserWarning, match="PSNR") as caught:
        metric = dm.PSNR().update(y + 0.1, y).update(y + 0.1, y)
    assert (len(caught), metric.compute()) == (1, near(20))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: dm.SSIM(datarange=1), "no option 'datarange'.*Did you mean 'data_range'"),
        (lambda: dm.Accuracy(threshold="high"), "threshold must be"),
        (lambda: dm.SSIM(1.0), "by keyword"),
        (lambda: dm.Accuracy().update(), "y_pred is missing"),
        (lambda: dm.Accuracy().update(ypred=1), "no argument 'ypred'.*Did you mean 'y_pred'"),
        (lambda: dm.Accuracy().compute(synced=False), "Did you mean 'sync'"),
        (lambda: dm.Accuracy().merge(3), "other must be"),
        (lambda: dm.Accuracy().save(3), "path must be"),
        (lambda: dm.MetricGroup(metric={}), "Did you mean 'metrics'"),
        (lambda: dm.DeviceArbiter().to([], devise="cpu"), "Did you mean 'device'"),
        (lambda: dm.DeviceArbiter(3), "policy must be"),
    ],
)
def test_a_wrong_argument_is_named(call, words):
    with pytest.raises(TypeError, match=words):
        call()
