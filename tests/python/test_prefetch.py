import gc
import threading

import numpy as np
import pytest
import torch

from devmetrics import DeviceArbiter

LARGE = 400_000


def reusing_loader(count, log=None, *, pinned=False, device="cpu"):
    """Fills the same buffers for every batch."""
    image = torch.empty(LARGE, pin_memory=pinned, device=device)
    labels = [torch.empty(2, dtype=torch.int64, pin_memory=pinned) for _ in range(4)]
    for index in range(count):
        if log is not None:
            log.append(f"load {index}")
        yield {"image": image.fill_(index), "labels": [x.fill_(index) for x in labels], "id": index}
    image.fill_(-1)


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("on_side_stream", [False, True])
def test_batches_arrive_whole_though_the_loader_reuses_its_buffers(
    accelerator, pinned, on_side_stream
):
    stream = accelerator.stream() if on_side_stream else torch.accelerator.current_stream()
    with stream:
        batches = DeviceArbiter().prefetch(reusing_loader(6, pinned=pinned), accelerator.type)
        sums = [(b["id"], b["image"].sum(), b["labels"][1].sum()) for b in batches]
        assert {total.device for _, total, _ in sums} == {accelerator.device(0)}
        assert [(i, a.item(), b.item()) for i, a, b in sums] == [
            (i, LARGE * i, 2 * i) for i in range(6)
        ]


def test_the_next_upload_starts_before_the_current_batchs_work(sim):
    log = []
    for batch in DeviceArbiter().prefetch(reusing_loader(3, log), "sim"):
        counts = sim.take_counts()
        log.append(f"use {batch['id']} after {counts.host_to_device} copies")
        assert counts.waits == 0
    assert log == [
        *("load 0", "load 1", "use 0 after 4 copies"),
        *("load 2", "use 1 after 2 copies", "use 2 after 0 copies"),
    ]


def test_nothing_is_taken_early_past_a_buffer_that_is_handed_on(device):
    arbiter, log = DeviceArbiter(), []
    for batch in arbiter.prefetch(reusing_loader(3, log, device=device), device):
        assert (batch["image"][0].item(), log[-1]) == (batch["id"], f"load {batch['id']}")


def test_on_the_host_batches_pass_through():
    batches = [[torch.ones(1)], [torch.ones(2)]]
    passed = DeviceArbiter().prefetch(batches, "cpu")
    assert all(a is b for a, b in zip(passed, batches, strict=True))


def test_an_error_comes_after_the_batches_before_it(accelerator):
    def failing():
        yield from reusing_loader(2)
        raise KeyError("the loader failed")

    batches = DeviceArbiter().prefetch(failing(), accelerator.type)
    assert [next(batches)["image"][0].item() for _ in range(2)] == [0, 1]
    with pytest.raises(KeyError, match="the loader failed"):
        next(batches)


def test_memory_is_bounded_and_leaving_early_leaks_nothing(sim):
    gc.collect()
    allocations, pinned = sim.live_allocations(), sim.pinned_bytes()
    loader = reusing_loader(1000)
    for batch in DeviceArbiter().prefetch(loader, "sim"):
        assert sim.live_allocations() - allocations <= 10
        assert sim.pinned_bytes() - pinned < 4 * 4 * LARGE
        if batch["id"] == 30:
            break
    del batch
    assert (sim.live_allocations(), sim.pinned_bytes()) == (allocations, pinned)


def test_bad_arguments_raise_at_once():
    with pytest.raises(ValueError, match="cuda:99"):
        DeviceArbiter().prefetch([], "cuda:99")
    with pytest.raises(TypeError, match="batches must be iterable"):
        DeviceArbiter().prefetch(3, "cpu")


def test_it_is_a_loader_and_still_an_iterator(device):
    batches = DeviceArbiter().prefetch(torch.utils.data.DataLoader(range(4)), device)
    assert (len(batches), next(iter(batches)).item()) == (4, 0)
    assert [x.item() for _ in range(2) for x in batches] == [0, 1, 2, 3] * 2
    assert [next(batches).item(), *(x.item() for x in batches)] == [0, 1, 2, 3]
    assert next(batches, None) is None
    once = DeviceArbiter().prefetch(iter(torch.arange(4)), device)
    assert [next(iter(once)).item() for _ in range(2)] == [0, 1]
    once.close()
    assert list(once) == []


@pytest.mark.parametrize("has_opaque", [False, True])
def test_all_that_a_loader_reuses_arrives_as_it_was(has_opaque, accelerator):
    def loader():
        array, names, note = np.zeros(3), [], threading.Event() if has_opaque else None
        for index in range(3):
            array[:], names[:] = index, [index]
            if note:
                note.index = index
            yield torch.from_numpy(array), array, {"names": names}, note

    for index, batch in enumerate(DeviceArbiter().prefetch(loader(), accelerator.type)):
        tensor, array, extras, note = batch
        assert [tensor[0].item(), array[0], *extras["names"], getattr(note, "index", index)] == [
            index
        ] * 4
