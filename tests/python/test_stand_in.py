"""What only the stand-in for the CUDA runtime can show: each call with its device and stream."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import devmetrics
import stand_in
from checks import near
from test_cuda import LOSSES, TENSOR_ENTRIES, batch_of

pytestmark = pytest.mark.skipif(not stand_in.IS_LOADED, reason="needs the stand-in")
EACH_METRIC = pytest.mark.parametrize("entry", TENSOR_ENTRIES, ids=str)
MIB = 2**20


def places(log):
    return {(event.device, event.stream) for event in log if event.kind == "launch"}


@EACH_METRIC
def test_work_goes_to_the_current_stream_of_the_inputs_device(entry, accelerator):
    expected = entry.make().update(*batch_of(entry, "cuda:0")).compute()
    batch, metric = batch_of(entry, "cuda:1"), entry.make()
    for stream in (torch.cuda.Stream(1), torch.cuda.Stream(1)):  # a cold update, then a warm one
        with torch.cuda.stream(stream), torch.cuda.device(0):
            accelerator.take_log()
            metric.reset().update(*batch)
            assert places(accelerator.take_log()) == {(1, stream.cuda_stream)}
            assert torch.cuda.current_device() == 0
    assert near(expected, 0) == metric.compute()
    assert {event.device for event in accelerator.take_log()} == {1}


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_both_passes_of_a_loss_do_too(loss, accelerator):
    stream = torch.cuda.Stream(1)
    with torch.cuda.stream(stream), torch.cuda.device(0):
        y_pred, y = torch.rand(2, 1, 1, 20, 24, device="cuda:1")
        accelerator.take_log()
        loss(y_pred.requires_grad_(), y).backward()
    assert places(accelerator.take_log()) == {(1, stream.cuda_stream)}


def launches_on_empty(accelerator, action, *shapes_and_dtypes):
    """Fails if CUDA would refuse any."""
    with stand_in.without_values():
        batch = [
            torch.empty(shape, dtype=dtype, device="cuda") for shape, dtype in shapes_and_dtypes
        ]
        accelerator.take_log()
        action(*batch)
        del batch
        torch.cuda.empty_cache()
    return [event for event in accelerator.take_log() if event.kind == "launch"]


@pytest.mark.parametrize(
    "entry", [e for e in TENSOR_ENTRIES if "base_metric" not in e.options], ids=str
)
def test_a_batch_of_over_2_to_the_31_values_launches(entry, accelerator):
    if entry.name == "LPIPS":
        pytest.skip("without cuDNN, each image has its own convolutions, and the log overflows")
    batch = batch_of(entry, "cpu")
    samples = 2**31 // batch[0][0].numel() + 1
    if entry.name in ("HSIC", "MaximumMeanDiscrepancy"):  # their tables are quadratic
        samples = 2**15
    sizes = [((samples, *x.shape[1:]), x.dtype) for x in batch]
    assert launches_on_empty(accelerator, entry.make().update, *sizes)


@pytest.mark.parametrize(
    "shape",
    [(1, 1, 70_000, 70_000), (1, 1, 11, 2**28), (1, 1, 2**28, 11), (1, 2**24, 11, 11)],
    ids=str,
)
def test_ssim_on_a_huge_image_launches_and_covers_it(shape, accelerator):
    def both_passes(y_pred, y):
        devmetrics.SSIM().update(y_pred, y)
        devmetrics.functional.ssim(y_pred.requires_grad_(), y).backward()

    launches = launches_on_empty(accelerator, both_passes, *[(shape, torch.float32)] * 2)
    filters = [event for event in launches if "devmetrics" in event.name and "Read" in event.name]
    assert len(filters) == 4
    for event in filters:
        strides_over_tiles = "ReadAny" in event.name
        assert strides_over_tiles or event.size * 16 * 112 >= torch.Size(shape).numel()


@pytest.mark.parametrize("side", [32, 64, 128, 256])
def test_ssim_leaves_few_threads_idle_on_small_images(side, accelerator):
    sizes = [((100, 3, side, side), torch.float32)] * 2
    launches = launches_on_empty(accelerator, devmetrics.SSIM().update, *sizes)
    [blocks] = (event.size for event in launches if "sum_kernel" in event.name)
    assert 300 * side**2 / (blocks * 16 * 112) > {32: 0.55, 64: 0.75, 128: 0.9, 256: 0.95}[side]


def test_no_size_or_mix_of_moves_pins_more_than_32_mib(accelerator):
    torch._C._host_emptyCache()
    before, arbiter, kept = stand_in.pinned_bytes(), devmetrics.DeviceArbiter(), []
    for size, count in [(2**power, min(2**26 >> power, 1500)) for power in range(12, 26)]:
        values = [torch.full((size - 1,), i % 200, dtype=torch.uint8) for i in range(count)]
        back = arbiter.to(arbiter.to(values, "cuda"), "cpu")
        assert all(map(torch.equal, values, back))
        assert not any(x.is_pinned() for x in back)
    for _ in range(40):  # results that the user keeps hold none of it
        kept.append(arbiter.to([torch.ones(MIB // 4, device="cuda") for _ in range(2)], "cpu"))
    module = torch.nn.Sequential(*(torch.nn.Linear(2048, 2048) for _ in range(4)))
    arbiter.to(arbiter.to(module, "cuda"), "cpu")
    matrix = devmetrics.ConfusionMatrix(3000).update(*[torch.arange(3000, device="cuda")] * 2)
    assert matrix.compute().trace() == 3000
    assert 0 < stand_in.pinned_bytes() - before <= 32 * MIB


def test_a_large_state_comes_down_with_one_wait_for_kernels(accelerator):
    matrix = devmetrics.ConfusionMatrix(1000).update(*[torch.arange(1000, device="cuda")] * 2)
    accelerator.take_log()
    assert matrix.compute().trace() == 1000
    kinds = [event.kind for event in accelerator.take_log()]
    assert set(kinds[kinds.index("wait") :]) == {"wait"}


def test_a_driver_that_cannot_load_our_code_gets_the_aten_form_and_keeps_the_guards(accelerator):
    environment = {**os.environ, "STAND_IN_NO_CODE": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    script = Path(__file__).with_name("without_cuda_code.py")
    subprocess.run([sys.executable, script], env=environment, check=True)


# The stand-in must see and refuse what the tests above rely on it to.


def test_the_stand_in_logs_launches_copies_and_waits(accelerator):
    x = torch.arange(5.0).cuda()
    assert (x * x).sum().item() == 30
    log = accelerator.take_log()
    assert [event.kind for event in log[:5]] == ["copy", "wait", "launch", "launch", "copy"]
    assert (log[0].name, log[0].size, log[5].kind) == ("pageable to cuda:0", 20, "wait")


def test_the_stand_in_runs_a_graph_only_when_it_is_replayed(accelerator):
    x, graph = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x.add_(1)
    assert x.item() == 0
    graph.replay()
    assert x.item() == 1
