import copy
import math
import random
import threading

import pytest
import torch

import devmetrics as dm
from batch_registry import BATCH_ENTRIES
from checks import formula_of, near
from registry import ENTRIES, classified, measured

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


def batch_maker(entry):
    return entry.data if entry in ENTRIES else entry.batch


@pytest.mark.parametrize(
    "maker",
    list(dict.fromkeys(map(batch_maker, ENTRIES + BATCH_ENTRIES))),
    ids=lambda f: f.__name__,
)
def test_a_shared_read_gives_each_member_the_state_that_it_gets_alone(maker, device):
    entries = [entry for entry in ENTRIES + BATCH_ENTRIES if batch_maker(entry) is maker]
    metrics = [entry.make() for entry in entries] + [entries[0].make()]
    metrics += [e.make(**e.other_options) for e in entries if getattr(e, "other_options", None)]
    random.Random(0).shuffle(metrics)
    group = dm.MetricGroup({str(i): metric.clone() for i, metric in enumerate(metrics)})
    for seed in range(2):
        batch = maker(3, seed) if entries[0] in ENTRIES else maker(seed)
        y_pred, y = dm.DeviceArbiter().to((*batch, None)[:2], device)
        groups = {"groups": batch[2]} if len(batch) == 3 else {}
        for metric in (group, *metrics):
            metric.update(y_pred, y, **groups)
    for alone, member in zip(metrics, group.metrics.values(), strict=True):
        states = (metric.state_dict()["state"] for metric in (member, alone))
        torch.testing.assert_close(
            *states, rtol=1e-12, atol=1e-12, msg=lambda text, alone=alone: f"{alone}: {text}"
        )


def test_more_members_than_one_kernel_serves(device):
    for kinds, data in [
        ([dm.Accuracy, dm.Recall, dm.ConfusionMatrix], classified(3)),
        ([dm.MeanError, dm.R2Score, dm.MaximumAbsoluteError], measured(3)),
    ]:
        group = dm.MetricGroup({str(i): kinds[i % 3]() for i in range(60)})
        values = group.update(*(x.to(device) for x in data)).compute()
        for i, kind in enumerate(kinds):
            expected = near(formula_of(kind.__name__)(*data))
            assert all(expected == values[str(k)] for k in range(i, 60, 3))


def test_all_members_are_seen_at_one_batch_while_another_thread_updates():
    members = {"first": dm.ManhattanDistance(), "kept": dm.MedianAbsoluteError()}
    group = dm.MetricGroup(members | {"last": dm.ManhattanDistance()})
    batch, stop = (torch.ones(1), torch.zeros(1)), threading.Event()

    def update():
        while not stop.is_set():
            group.update(*batch)

    def counts(state_dict):
        return {x.item() for name, x in state_dict["state"].items() if name.endswith("/samples")}

    (thread := threading.Thread(target=update)).start()
    try:
        for _ in range(200):
            for values in (group.update(*batch).compute(), group.compute_tensor()):
                assert values["first"] == values["last"]
            assert len(counts(group.state_dict())) == len(counts(group.clone().state_dict())) == 1
            assert len(counts(group.reset().update(*batch).state_dict())) == 1
    finally:
        stop.set()
        thread.join()
