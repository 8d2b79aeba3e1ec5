"""The contract, saving included, for the metrics in batch_registry.py."""

import copy
import io
import math
import pickle

import pytest
import torch

import devmetrics
from batch_registry import BATCH_ENTRIES, batch_on, detected, of_tensors, stays_on_device
from checks import near


def each(keep=lambda entry: True):
    return pytest.mark.parametrize("entry", list(filter(keep, BATCH_ENTRIES)), ids=str)


def takes_floats(entry):
    return of_tensors(entry) and entry.batch(0)[0].is_floating_point()


def expected(entry, *seeds):
    return near(entry.expected(*seeds), entry.tolerance)


@each()
def test_batches_add_up_and_computing_changes_nothing(entry, device):
    metric = entry.make().update(*batch_on(device, entry, 0))
    assert expected(entry, 0) == metric.compute_tensor()
    metric.compute_tensor().zero_()
    batch = batch_on(device, entry, 1)
    metric.update(batch if len(batch) > 1 else batch[0])
    assert expected(entry, 0, 1) == metric.compute()


@each(lambda entry: entry.name not in ("HSIC", "MaximumMeanDiscrepancy", "RunningWindow"))
def test_it_passes_the_check_that_users_have(entry):
    """The three that are left out depend on the batches by their definition."""
    devmetrics.testing.check_metric(entry.make, map(entry.batch, range(3)))


@each()
def test_no_data_is_not_computable(entry):
    for metric in (entry.make().update(*(x[:0] for x in entry.batch(0))), entry.fed(0).reset()):
        with pytest.raises(devmetrics.NotComputableError, match=entry.name):
            metric.compute()
        assert expected(entry, 1) == metric.update(*entry.batch(1)).compute()


@each()
def test_merge_and_clone(entry, device):
    first = entry.fed(0)
    merged = (
        first.clone().merge(entry.make()).merge(entry.make().update(*batch_on(device, entry, 1)))
    )
    assert expected(entry, 0, 1) == merged.compute()
    assert expected(entry, 0) == first.compute()


@each()
@pytest.mark.parametrize("sync", [False, True])
def test_every_way_of_saving_resumes(entry, sync, tmp_path):
    metric, file = entry.fed(0), io.BytesIO()
    metric.save(tmp_path / "state", sync=sync)
    torch.save(metric.state_dict(sync=sync), file)
    file.seek(0)
    rebuilt = eval(repr(metric), vars(devmetrics))
    for resumed in [
        rebuilt.load_state_dict(torch.load(file, weights_only=True)),
        entry.fed(2).load(tmp_path / "state"),
        pickle.loads(pickle.dumps(metric)),
        copy.deepcopy(metric),
    ]:
        assert expected(entry, 0, 1) == resumed.update(*entry.batch(1)).compute()


@each(lambda entry: len(entry.batch(0)) > 1)
def test_in_a_group(entry):
    group = devmetrics.MetricGroup({"one": entry.fed(0), "other": entry.make()})
    values = group.update(*entry.batch(1)).compute()
    assert expected(entry, 0, 1) == values["one"]
    assert expected(entry, 1) == values["other"]


@each(stays_on_device)
def test_a_warm_update_never_waits(entry, accelerator):
    batch = batch_on(accelerator.device(0), entry, 0)
    metric = entry.make().update(*batch)
    with accelerator.forbid_waits(and_copies=True):
        metric.reset().update(*batch)
    assert expected(entry, 0) == metric.compute()


@each(lambda entry: entry.batch is detected or entry.downloads)
def test_scoring_on_the_host_costs_one_wait(entry, sim):
    batch = batch_on("sim", entry, 0)
    sim.take_counts()
    entry.make().update(*batch)
    assert sim.take_counts().waits == 1


@each(takes_floats)
def test_bad_values_leave_the_state_or_raise_in_compute(entry, device):
    metric, (y_pred, *rest) = entry.fed(0), batch_on(device, entry, 1)
    y_pred[2] = math.nan
    with pytest.raises(ValueError, match="NaN"):
        metric.update(y_pred, *rest).compute()
    if device == "cpu":
        assert expected(entry, 0) == metric.compute()


@each(takes_floats)
def test_dtypes_layouts_and_autograd_change_nothing(entry):
    y_pred, *rest = entry.batch(0)
    odd = y_pred.double().movedim(0, -1).contiguous().movedim(-1, 0).requires_grad_()
    with torch.autocast("cpu", torch.bfloat16):
        metric = entry.make().update(odd, *rest)
    with torch.inference_mode():
        metric.update(*entry.batch(1))
    assert expected(entry, 0, 1, 2) == metric.update(*entry.batch(2)).compute()
    assert not metric.compute_tensor().requires_grad


@each(lambda entry: entry.weighs)
def test_a_whole_weight_is_that_many_copies_in_a_slice_too(entry, device):
    counts, groups = torch.tensor([2, 0, 1, 3, 1, 1, 0, 2, 1]), torch.arange(9) % 2
    batch, weights = batch_on(device, entry, 0), counts.to(device)

    def of_copies(counts):
        copies = [x.repeat_interleave(counts, 0) for x in entry.batch(0)]
        return near(entry.formula([copies], **entry.options), entry.tolerance)

    assert of_copies(counts) == entry.make().update(*batch, weights=weights).compute()
    sliced = devmetrics.SubgroupMetric(entry.make(), [1])
    sliced.update(*batch, groups.to(device), weights=weights)
    assert of_copies(counts * groups) == sliced.compute()[1]
