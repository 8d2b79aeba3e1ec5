"""devmetrics.lightning, which needs torchmetrics alone."""

import importlib
import pickle

import pytest
import torch

import devmetrics
from batch_registry import BATCH_ENTRIES
from checks import as_array, near
from registry import ENTRIES

torchmetrics = pytest.importorskip("torchmetrics")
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


def test_calling_a_subclass_runs_its_overrides():
    class Scaled(lightning.MeanAbsoluteError):
        def __init__(self):
            super().__init__()
            self.add_state("batches_seen", torch.tensor(0), "sum")

        def update(self, y_pred, y):
            super().update(y_pred / 100, y / 100)
            self.batches_seen += 1

        def compute(self):
            return super().compute() + self.batches_seen

    metric = Scaled()
    assert metric(torch.tensor([300.0]), torch.tensor([100.0])) == 2 + 1
    assert metric(torch.tensor([700.0]), torch.tensor([100.0])) == 6 + 1
    assert metric.compute() == 4 + 2


def test_an_undefined_value_is_nan_and_leaves_the_other_members():
    members = {"auc": devmetrics.ROC_AUC(), "accuracy": devmetrics.Accuracy(threshold=0.5)}
    metric = lightning.Metric(devmetrics.MetricGroup(members))
    of_batch = metric(torch.tensor([0.9, 0.2]), torch.tensor([1, 1]))
    with pytest.warns(UserWarning, match="only one class"):
        total = metric.compute()
    for value in of_batch, total:
        assert value["auc"].isnan()
        assert value["accuracy"] == 0.5


def test_torchmetrics_containers_see_every_batch():
    window = torchmetrics.wrappers.Running(lightning.Sum(), window=2)
    for value in 1.0, 2.0, 4.0:
        window.update(torch.tensor(value))
    assert window(torch.tensor(8.0)) == 8
    assert window.to("cpu").compute() == 12
    members = {"p": lightning.Precision(threshold=0.5), "r": lightning.Recall(threshold=0.5)}
    both = torchmetrics.MetricCollection(members, compute_groups=[["p", "r"]])
    both.update(preds=torch.tensor([0.9, 0.3, 0.4, 0.1]), target=torch.tensor([1, 1, 1, 1]))
    assert both.compute() == {"p": 1, "r": 0.25}


def test_a_tracker_knows_which_way_is_better():
    tracker = torchmetrics.MetricTracker(lightning.Metric(devmetrics.MeanAbsoluteError()))
    for error in 3.0, 1.0, 2.0:
        tracker.increment()
        tracker.update(preds=torch.tensor([error]), target=torch.zeros(1))
    assert tracker.best_metric() == 1
    assert lightning.Accuracy.higher_is_better is True


@pytest.mark.parametrize("name", ["SSIM", "PSNR", "MeanSquaredError"])
def test_a_call_has_the_gradient_of_the_function(name):
    y_pred, y = torch.rand(2, 2, 1, 16, 16).unbind()
    y_pred.requires_grad_()
    function = getattr(
        devmetrics.functional, name.lower(), devmetrics.functional.mean_squared_error
    )
    found, expected = (
        torch.autograd.grad(score(y_pred, y), y_pred)
        for score in (getattr(lightning, name)(), function)
    )
    torch.testing.assert_close(found, expected)


def test_plots():
    matrix, accuracy = lightning.ConfusionMatrix(num_classes=2), lightning.Accuracy()
    for metric in matrix, accuracy:
        metric.update(torch.eye(2), torch.arange(2))
    assert matrix.plot()[1].get_xlabel() == "predicted"
    assert accuracy.plot()[1].lines[0].get_ydata() == [1]
