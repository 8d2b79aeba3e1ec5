"""What every metric promises. A metric inherits these tests by its entry in registry.py."""

import gc
import math
import random
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
import torch

import devmetrics
from checks import near
from registry import ENTRIES, weighted

pytestmark = pytest.mark.parametrize("entry", ENTRIES, ids=str)


def on(device, batch):
    return tuple(tensor.to(device) for tensor in batch)


def part(batch, start, stop):
    return tuple(tensor[start:stop] for tensor in batch)


def twice(batch):
    return tuple(torch.cat([tensor, tensor]) for tensor in batch)


def spoilt(batch, which, value=math.nan):
    batch = [tensor.clone() for tensor in batch]
    batch[which][(-1, *(size // 2 for size in batch[which].shape[1:]))] = value
    return tuple(batch)


def test_it_passes_the_check_that_users_have(entry):
    devmetrics.testing.check_metric(entry.make, [entry.data(3, 0), entry.data(2, 1)])


@pytest.mark.parametrize("seed", [0, 2, 5])
def test_any_split_into_batches(entry, device, seed):
    cuts = random.Random(seed).choices(range(8), k=seed)
    data, metric = entry.data(7, seed), entry.make()
    for start, stop in pairwise([0, *sorted(cuts), 7]):
        metric.update(*on(device, part(data, start, stop)))
    assert near(entry.expected(*data)) == metric.compute()


def test_update_takes_a_pair_or_keywords_and_returns_the_metric(entry):
    (y_pred, y), metric = entry.data(2), entry.make()
    assert metric.update((y_pred, y)).update([y_pred, y]).update(y=y, y_pred=y_pred) is metric
    assert near(entry.expected(*(torch.cat([x] * 3) for x in (y_pred, y)))) == metric.compute()
    assert (type(metric.compute()) is float) == (metric.compute_tensor().dim() == 0)


def test_no_data_is_not_computable(entry, device):
    metric = entry.make().update(*on(device, part(entry.data(2), 0, 0)))
    for compute in (metric.compute, metric.compute_tensor):
        with pytest.raises(devmetrics.NotComputableError, match=entry.name):
            compute()


def test_computing_changes_nothing_and_results_are_copies(entry, device):
    data = entry.data(4)
    metric = entry.make().update(*on(device, part(data, 0, 1)))
    first = metric.compute_tensor()
    metric.compute_tensor().zero_()
    metric.compute()
    assert near(entry.expected(*data)) == metric.update(*on(device, part(data, 1, 4))).compute()
    assert first.device == torch.device(device)
    assert near(entry.expected(*part(data, 0, 1))) == first


def test_reset(entry, device):
    metric = entry.make().update(*on(device, entry.data(2, 1))).reset()
    with pytest.raises(devmetrics.NotComputableError):
        metric.compute_tensor()
    data = entry.data(3)
    assert near(entry.expected(*data)) == metric.update(*on(device, data)).compute()


def test_merge(entry, device):
    data = entry.data(5)
    first = entry.make().update(*part(data, 0, 2))
    second = entry.make().update(*on(device, part(data, 2, 5)))
    assert (
        near(entry.expected(*data))
        == entry.make().merge(first).merge(entry.make()).merge(second).compute()
    )
    assert near(entry.expected(*twice(part(data, 2, 5)))) == second.merge(second).compute()


def test_merge_refuses_other_options_and_metrics(entry):
    data = entry.data(2)
    metric = entry.make().update(*data)
    if entry.other_options:
        with pytest.raises(ValueError, match=next(iter(entry.other_options))):
            metric.merge(entry.make(**entry.other_options).update(*data))
    stranger = next(other for other in ENTRIES if other.name != entry.name)
    with pytest.raises(TypeError, match=stranger.name):
        metric.merge(stranger.make())
    assert near(entry.expected(*data)) == metric.compute()


def test_clone_is_independent(entry, device):
    data = entry.data(5)
    metric = entry.make().update(*on(device, part(data, 0, 2)))
    clone = metric.clone().update(*on(device, part(data, 2, 5)))
    assert type(clone) is type(metric)
    assert near(entry.expected(*part(data, 0, 2))) == metric.compute()
    metric.reset()
    assert near(entry.expected(*data)) == clone.compute()


def test_repr_and_options_rebuild_it(entry):
    metric = entry.make()
    assert eval(repr(metric), vars(devmetrics)).options == metric.options
    assert repr(type(metric)(**metric.options)) == repr(metric)


def test_dtypes(entry, device):
    y_pred, y = entry.data(2)
    for first, second in [*zip(entry.dtypes, entry.dtypes, strict=True), *pairwise(entry.dtypes)]:
        metric = entry.make().update(*on(device, (y_pred.to(first), y.to(second))))
        assert near(entry.expected(y_pred, y)) == metric.compute(), (first, second)


LAYOUTS = {
    "dense": lambda x: x,
    "channels last": lambda x: x.movedim(1 % x.dim(), -1).contiguous().movedim(-1, 1 % x.dim()),
    "batch last": lambda x: x.movedim(0, -1).contiguous().movedim(-1, 0),
    "every other": lambda x: torch.stack([x, x + 1], dim=-1)[..., 0],
    "lazily negated": lambda x: torch._neg_view(-x),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(entry, device, layout):
    data = entry.data(3)
    y_pred, y = on(device, data)
    for batch in [(LAYOUTS[layout](y_pred), y), map(LAYOUTS[layout], (y_pred, y))]:
        assert near(entry.expected(*data)) == entry.make().update(*batch).compute()


def test_expanded_inputs(entry, device):
    y_pred, y = on(device, entry.data(3))
    y = y[:1].expand_as(y)
    assert near(entry.expected(y_pred, y)) == entry.make().update(y_pred, y).compute()


def test_inputs_are_neither_changed_nor_kept(entry, device):
    data = entry.data(2)
    buffers = on(device, [tensor.clone() for tensor in data])
    metric = entry.make().update(*buffers)
    for buffer, original in zip(buffers, data, strict=True):
        assert torch.equal(buffer.cpu(), original)
        buffer.zero_()
    assert near(entry.expected(*data)) == metric.compute()


def test_a_warm_update_neither_copies_nor_waits(entry, accelerator):
    batch = on(accelerator.device(0), entry.data(2))
    metric = entry.make().update(*batch)
    copies = metric.arbiter.ledger().copies
    with accelerator.forbid_waits(and_copies=True):
        metric.update(*batch).reset().update(*batch)
        if not entry.keeps_values:
            metric.compute_tensor()
    assert metric.arbiter.ledger().copies == copies
    assert near(entry.expected(*batch)) == metric.compute_tensor()


def test_a_cold_update_waits_for_no_queued_work(entry, sim):
    batch = on("sim", entry.data(2))
    sim.take_counts()
    entry.make().update(*batch)
    assert sim.take_counts().waits == 0


def test_compute_waits_once_for_each_device(entry, sim):
    data, metric = entry.data(6), entry.make()
    for index, device in enumerate(["sim:0", "cpu", "sim:1"]):
        metric.update(*on(device, part(data, 2 * index, 2 * index + 2)))
    sim.take_counts()
    lazy = metric.compute_tensor()
    assert sim.take_counts().waits == (2 if entry.keeps_values else 0)
    assert near(entry.expected(*data)) == metric.compute()
    assert sim.take_counts().waits == 2
    assert (torch.device("sim:1"), near(entry.expected(*data))) == (lazy.device, lazy)


def test_host_inputs_move_to_the_home_with_one_warning(entry, accelerator):
    data = entry.data(2)
    metric = entry.make(device=accelerator.device(0))
    with pytest.warns(UserWarning, match="a copy a batch") as caught:
        metric.update(*data).update(*data)
    assert len(caught) == 1
    assert metric.compute_tensor().device == metric.device == accelerator.device(0)
    assert near(entry.expected(*twice(data))) == metric.compute()


@pytest.mark.filterwarnings("ignore:.*a copy a batch")
def test_a_home_without_an_index_follows_the_current_device(entry, accelerator):
    metric = entry.make(device=accelerator.type).update(*entry.data(1))
    accelerator.set_device(1)
    assert metric.update(*entry.data(1)).compute_tensor().device == accelerator.device(1)
    assert metric.device == accelerator.device(1)


def test_to_gathers_the_state(entry, accelerator):
    data, device = entry.data(4), accelerator.device(0)
    metric = entry.make().update(*part(data, 0, 1)).update(*on(device, part(data, 1, 4)))
    assert metric.device == torch.device("cpu")
    for home in (torch.device("cpu"), device):
        value = metric.to(home).compute_tensor()
        assert (metric.device, value.device) == (home, home)
        assert near(entry.expected(*data)) == value
    with pytest.raises(ValueError, match="99"):
        metric.to(f"{accelerator.type}:99")
    assert metric.device == device


def test_streams_are_ordered(entry, accelerator):
    data, metric = entry.data(4), entry.make()
    batch = on(accelerator.device(0), data)
    streams = [accelerator.stream() for _ in range(3)]
    for index in range(4):
        with streams[index % 2]:
            metric.update(*part(batch, index, index + 1))
    with streams[2]:
        assert near(entry.expected(*data)) == metric.clone().compute()
        assert near(entry.expected(*data)) == metric.compute()


def test_bad_shapes_and_types_leave_the_state(entry, device):
    y_pred, y = on(device, entry.data(2))
    metric = entry.make().update(y_pred, y)
    for error, words, batch in [
        (ValueError, "shape", (y_pred, y[:1])),
        (ValueError, "shape", (y_pred.sum(), y)),
        (TypeError, "y_pred has dtype complex64", (y_pred.to(torch.complex64), y)),
        (TypeError, "y is sparse", (y_pred, y.cpu().to_sparse())),
        (ValueError, "y is on the meta", (y_pred, y.to("meta"))),
        (TypeError, "y_pred must be", ("text", y)),
    ]:
        with pytest.raises(error, match=words):
            metric.update(*batch)
    assert near(entry.expected(y_pred, y)) == metric.compute()


@pytest.mark.parametrize(("which", "name"), [(0, "y_pred"), (1, "y")])
@pytest.mark.parametrize(("value", "word"), [(math.nan, "NaN"), (-math.inf, "infinity")])
@pytest.mark.parametrize("layout", ["dense", "lazily negated"])
def test_bad_values_on_the_host_raise_at_once(entry, which, name, value, word, layout):
    data = entry.data(2)
    metric = entry.make().update(*data)
    if name in entry.takes_infinity and word == "infinity":
        pytest.skip("an infinite score is a good one here")
    if name == "y" and entry.data is weighted:
        name = "weights"
    with pytest.raises(ValueError, match=f": {name} holds [^;]*{word}"):
        metric.update(*map(LAYOUTS[layout], spoilt(data, which, value)))
    assert near(entry.expected(*data)) == metric.compute()


@pytest.mark.parametrize(("which", "value"), [(0, math.nan), (1, math.inf)])
def test_bad_values_on_a_device_raise_in_compute(entry, accelerator, which, value):
    device, data = accelerator.device(0), entry.data(2)
    metric = entry.make().update(*on(device, spoilt(data, which, value))).update(*data)
    lazy = metric.compute_tensor()
    assert not lazy.is_floating_point() or lazy.isnan().all()
    with pytest.raises(ValueError, match="NaN"):
        entry.make().merge(metric).compute()
    assert near(entry.expected(*data)) == metric.reset().update(*on(device, data)).compute()


def test_no_graph_is_kept(entry, device):
    y_pred, y = on(device, entry.data(2))
    leaf = y_pred.requires_grad_()
    metric, alive = entry.make().update(leaf * 1, y), weakref.ref(leaf)
    del leaf, y_pred
    gc.collect()
    assert alive() is None
    assert not metric.compute_tensor().requires_grad


def test_autocast_changes_nothing(entry, device):
    batch = on(device, entry.data(2))
    with torch.autocast(torch.device(device).type, torch.bfloat16):
        inside = entry.make().update(*batch).compute()
    assert near(inside, 0) == entry.make().update(*batch).compute()


def test_inference_mode_leaves_a_usable_state(entry, device):
    data = entry.data(4)
    with torch.inference_mode():
        inference_batch = on(device, [tensor.clone() for tensor in part(data, 0, 2)])
        metric = entry.make().update(*inference_batch).reset().clone().update(*inference_batch)
    assert near(entry.expected(*data)) == metric.update(*on(device, part(data, 2, 4))).compute()
    assert (
        near(entry.expected(*part(data, 0, 2))) == metric.reset().update(*inference_batch).compute()
    )


def test_calls_from_several_threads(entry):
    data, metric = entry.data(20), entry.make()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: metric.update(*part(data, i, i + 1)).compute(), range(20)))
    assert near(entry.expected(*data)) == metric.compute()
