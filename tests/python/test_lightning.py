"""devmetrics.lightning, which needs torchmetrics alone."""

import importlib
import pickle

import pytest
import torch

import devmetrics
from batch_registry import BATCH_ENTRIES
from checks import as_array, near
from registry import ENTRIES

pytest.importorskip("torchmetrics")
lightning = importlib.import_module("devmetrics.lightning")


@pytest.mark.parametrize("entry", ENTRIES + BATCH_ENTRIES, ids=str)
def test_any_metric_is_a_torchmetrics_metric(entry):
    batches = [entry.data(3, seed) if entry in ENTRIES else entry.batch(seed) for seed in (0, 1)]
    metric = getattr(lightning, entry.name)(**entry.options)
    metric.update(*batches[0])
    metric = pickle.loads(pickle.dumps(metric)).half()
    assert near(entry.make().update(*batches[1]).compute()) == metric(*batches[1])
    assert near(entry.make().update(*batches[0]).update(*batches[1]).compute()) == metric.compute()


def test_a_module_takes_its_metric_along(accelerator):
    metric, device = lightning.Accuracy().to(accelerator.device(0)), accelerator.device(0)
    batch = torch.eye(3).to(device), torch.arange(3).to(device)
    metric(*batch)
    with accelerator.forbid_waits(and_copies=True):
        metric(*batch)
    assert metric.compute().device == metric.core.device == device
    assert as_array(metric.cpu().compute()) == 1


def test_intervals_and_slices_do_not_depend_on_the_steps():
    def make():
        return devmetrics.SubgroupMetric(devmetrics.Interval(devmetrics.Average()), groups=None)

    values, labels, metric = torch.rand(60), ["a", "b"] * 30, lightning.Metric(make())
    for step in (slice(0, 20), slice(20, 60)):
        batch = make().update(values[step], groups=labels[step]).compute()
        assert near(batch) == metric(values[step], groups=labels[step])
    assert near(make().update(values, groups=labels).compute().low) == metric.compute().low
