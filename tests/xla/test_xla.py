"""The library on real XLA, judged by torch_xla's own counters. `make xla-check` runs it."""

import contextlib
import copy
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import ignite.distributed
import numpy as np
import pytest
import torch
import torch_xla
from torch_xla.debug import metrics as counters

import devmetrics as dm
from batch_registry import BATCH_ENTRIES, stays_on_device
from checks import near
from devmetrics.ignite import Adapted
from own_examples import FORMULAS, expected, pair
from registry import ENTRIES, classified

XLA, HOST = torch_xla.device(), torch.device("cpu")


def up(x):
    return dm.DeviceArbiter().to(x, XLA)


def count_of(name):
    return (counters.metric_data(name) or [0])[0]


@contextlib.contextmanager
def no_download():
    counters.clear_all()
    yield
    on_host = [name for name in counters.counter_names() if name.startswith("aten::")]
    assert (count_of("TransferFromDeviceTime"), on_host) == (0, [])


def run_steadily(metric, batch, **named):
    """Five steps, of which the last two must compile nothing."""
    batch, named = up((batch, named))
    torch_xla.sync()
    for step in range(5):
        with no_download():
            metric.update(*batch, **named)
            torch_xla.sync()
        assert step < 3 or count_of("CompileTime") == 0
    return metric


@pytest.mark.parametrize("entry", ENTRIES + list(filter(stays_on_device, BATCH_ENTRIES)), ids=str)
def test_the_contract(entry):
    batch = entry.data(3) if entry in ENTRIES else entry.batch(0)
    make = (
        entry.make if entry.name != "RunningWindow" else lambda: dm.RunningWindow(dm.R2Score(), 1)
    )
    metric, on_host = run_steadily(make(), batch), make()
    for _ in range(5):
        on_host.update(*batch)
    assert near(on_host.compute()) == metric.compute()
    resumed = copy.deepcopy(metric).merge(metric.update(*batch))
    assert near(on_host.clone().merge(on_host.update(*batch)).compute()) == resumed.compute()
    spoilt = [batch[0].clone(), *batch[1:]]
    spoilt[0][tuple(size // 2 for size in batch[0].shape)] = math.nan
    with pytest.raises(ValueError, match="NaN"):
        metric.update(*up(spoilt)).compute()
    value = metric.reset().update(*up(batch)).compute_tensor()
    assert near(make().update(*batch).compute()) == value


@pytest.mark.parametrize("kind", FORMULAS)
def test_users_metrics(kind):
    assert near(expected(kind, *[pair(9)] * 5)) == run_steadily(kind(), pair(9)).compute()


@pytest.mark.parametrize("base", [dm.Accuracy, dm.F1Score, dm.ROC_AUC])
def test_weights_slices_and_intervals(base):
    ids = torch.arange(32)
    named = {"groups": ids % 2, "ids": ids, "weights": ids / 8}
    metric, on_host = (dm.SubgroupMetric(dm.Interval(base())) for _ in range(2))
    for _ in range(5):
        on_host.update(*classified(32), **named)
    assert near(on_host.compute()) == run_steadily(metric, classified(32), **named).compute()


def test_the_table():
    arbiter, here, there = dm.DeviceArbiter(), torch.ones(3), up(torch.ones(3))
    kernel = arbiter.keep(here)
    assert {x.device for _ in range(3) for x in arbiter.place(kernel, there)} == {XLA}
    assert arbiter.ledger().host_to_device.copies == 1
    assert {x.device for x in arbiter.place(here, here, there)} == {XLA}
    with pytest.warns(UserWarning, match="move up"):
        assert arbiter.place(there, here)[1].device == XLA
    assert dm.DeviceArbiter(dm.Policy.follow_inputs()).place(there, here)[0].device == HOST
    with pytest.raises(ValueError, match="strict"):
        dm.DeviceArbiter(dm.Policy.strict()).place(there, here)


def test_training_goes_on_after_a_move():
    def step(model, optimizer, x):
        optimizer.zero_grad()
        model(x).square().sum().backward()
        optimizer.step()

    model = torch.nn.Linear(3, 2)
    setup = model, torch.optim.Adam(model.parameters()), torch.ones(3)
    step(*setup)
    moved = up(copy.deepcopy(setup))
    assert set(dm.DeviceArbiter().locate(moved).values()) == {XLA}
    step(*moved)
    step(*setup)
    torch.testing.assert_close(dm.DeviceArbiter().to(moved[0], HOST).weight, model.weight)


@pytest.mark.parametrize("size", [1, 8, 4_000_000])
@pytest.mark.parametrize(
    "send",
    [
        lambda array: up(torch.from_numpy(array)),
        lambda array: dm.DeviceArbiter().borrow(array, XLA),
        lambda array: next(dm.DeviceArbiter().prefetch([torch.from_numpy(array)], XLA)),
        lambda array: dm.DeviceArbiter().place(up(torch.ones(1)), up(torch.ones(1)), array)[2],
    ],
)
def test_a_host_buffer_is_free_when_the_call_returns(send, size):
    array = torch.ones(size).numpy()
    sent = send(array)
    array[:] = 7
    assert (sent.device, sent.max().item()) == (XLA, 1)


@pytest.mark.parametrize("kind", [dm.MeanAbsoluteError, dm.MedianAbsoluteError])
def test_so_is_one_that_update_uploads(kind):
    y = np.ones(1000, np.float32)
    metric = kind().update(up(torch.zeros(1000)), y)
    y[:] = 7
    assert metric.compute() == 1


def test_a_watch_sees_transfers_and_none_in_update():
    batch = up(classified(3))
    metric = dm.Accuracy().update(*batch)
    with dm.watch(quiet=True) as seen:
        metric.update(*batch)
        up(torch.ones(3)).cpu()
    assert [(x.destination.type, x.bytes) for x in seen.transfers] == [("xla", 12), ("cpu", 12)]


def test_ignite_on_two_ranks(monkeypatch):
    """Threads stand in for the ranks: XLA's own collectives fail between two CPU devices."""
    barrier, given = threading.Barrier(2, timeout=60), {}

    def all_gather(tensor):
        assert tensor.device == XLA
        given[threading.get_ident()] = tensor.cpu()
        barrier.wait()
        everyones = torch.cat([given[key] for key in sorted(given)])
        barrier.wait()
        return everyones.to(XLA)

    def on_one_rank(errors):
        metric, resumed = (Adapted(dm.MedianAbsoluteError()) for _ in range(2))
        metric.update(up([errors, 0 * errors]))
        resumed.load_state_dict(metric.state_dict())
        return [metric.compute(), metric.compute(), resumed.compute()]

    monkeypatch.setattr(ignite.distributed, "all_gather", all_gather)
    monkeypatch.setattr(ignite.distributed, "get_world_size", lambda: 2)
    monkeypatch.setattr(ignite.distributed, "device", lambda: XLA)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(on_one_rank, torch.arange(9.0).split([2, 7]))) == [[4, 4, 4]] * 2
