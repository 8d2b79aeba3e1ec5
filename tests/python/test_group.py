import copy
import math

import pytest
import torch

import devmetrics as dm
from checks import near
from registry import ENTRIES, classified

MEMBERS = [entry for entry in ENTRIES if entry.data is classified]
pytestmark = pytest.mark.skipif(not MEMBERS, reason="needs scikit-learn")


def make(**options):
    return dm.MetricGroup({str(entry): entry.make() for entry in MEMBERS}, **options)


def holds(values, data):
    assert list(values) == [str(entry) for entry in MEMBERS]
    return all(near(entry.expected(*data)) == values[str(entry)] for entry in MEMBERS)


def test_a_group_keeps_the_contract(device, tmp_path):
    data = classified(4)
    first, second = ([x[part].to(device) for x in data] for part in (slice(1), slice(1, 4)))
    group = make().update(*second).reset().update(first)
    group.save(tmp_path / "state")
    for resumed in (group.clone(), copy.deepcopy(group), make().load(tmp_path / "state"), group):
        resumed.merge(make().update(*second))
        assert holds(resumed.compute(), data)
        assert holds(resumed.compute_tensor(), data)
    assert holds(group.to("cpu").compute(), data)


def test_a_batch_is_placed_once(accelerator):
    group = make(device=accelerator.device(0))
    with pytest.warns(UserWarning, match="a copy a batch"):
        group.update(*classified(2))
    assert group.arbiter.ledger().copies == 2
    batch = [x.to(accelerator.type) for x in classified(2)]
    with accelerator.forbid_waits(and_copies=True):
        group.update(*batch)


@pytest.mark.parametrize("picky", [dm.CalibrationError(), dm.CalibrationError(bins=10_000)])
def test_all_members_are_updated_or_none(picky):
    y_pred, y = classified(3)
    members = {
        "recall": dm.Recall(),
        "area": dm.ROC_AUC(),
        "picky": picky,
        "matrix": dm.ConfusionMatrix(),
    }
    group = dm.MetricGroup(members).update(y_pred / 16, y)
    before = group.state_dict()["checksum"]
    for bad in (y_pred, y_pred * math.nan, y_pred[:, :3]):
        with pytest.raises(ValueError, match=r"y_pred holds|number of classes"):
            group.update(bad, y)
        assert group.state_dict()["checksum"] == before


def test_a_metric_listed_twice_is_updated_once():
    total = dm.Sum()
    group = dm.MetricGroup({"a": total, "b": total}).update(2.0)
    assert (group.merge(group.clone()).compute(), group.metrics["a"] is total) == (
        {"a": 4, "b": 4},
        True,
    )


def test_another_groups_state_changes_nothing():
    group = dm.MetricGroup({"a": dm.Sum(), "b": dm.Minimum()}).update(torch.ones(2))
    for members in ({"a": dm.Sum()}, {"a": dm.Sum(), "b": dm.Maximum()}):
        other = dm.MetricGroup(members).update(-5.0)
        with pytest.raises(ValueError, match="saved state"):
            group.load_state_dict(other.state_dict())
        with pytest.raises((TypeError, ValueError), match="merge"):
            group.merge(other)
    assert group.compute() == {"a": 2, "b": 1}


def test_autograd_is_back_on_after_an_update():
    values = torch.ones(3, requires_grad=True)
    dm.MetricGroup({"sum": dm.Sum(), "least": dm.Minimum()}).update(values)
    assert (2 * values).requires_grad


def test_targets_never_pass_for_weights():
    with pytest.raises(ValueError, match="would take y for weights"):
        dm.MetricGroup({"accuracy": dm.Accuracy(), "mean": dm.Average()})
