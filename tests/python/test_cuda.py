"""What only a real GPU can show. `make gpu-check` runs these."""

import pytest
import torch

import devmetrics
import reference
from accelerators import NEEDS_GPU
from checks import near
from registry import ENTRIES, image_pair

pytestmark = NEEDS_GPU
FIXED_STATE = [
    entry for entry in ENTRIES if not entry.options.get("per_sample") and not entry.keeps_values
]
FUSED = [
    "PSNR",
    "Accuracy",
    "TopKCategoricalAccuracy",
    "ConfusionMatrix",
    "MeanSquaredError",
    "R2Score",
]
EACH_METRIC = pytest.mark.parametrize("entry", ENTRIES, ids=str)


def on_gpu(batch):
    return [tensor.cuda() for tensor in batch]


@pytest.mark.parametrize(
    "entry", [e for e in FIXED_STATE if str(e) in FUSED or e.name == "SSIM"], ids=str
)
def test_a_warm_update_is_at_most_two_launches(entry, accelerator):
    batch = on_gpu(entry.data(2))
    metric = entry.make().update(*batch)
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        metric.update(*batch)
        torch.cuda.synchronize()
    on_device = [event.name for event in profile.events() if event.device_type.name == "CUDA"]
    assert 1 <= len([name for name in on_device if "kernels::cuda" in name]) <= 2
    assert all("devmetrics" in name for name in on_device), on_device


@pytest.mark.parametrize("entry", FIXED_STATE, ids=str)
def test_a_captured_update_replays(entry, accelerator):
    data = entry.data(6)
    buffers = on_gpu(tensor[:2] for tensor in data)
    metric, graph = entry.make().update(*buffers), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        metric.update(*buffers)
    metric.reset()
    for start in (0, 2, 4):
        for buffer, tensor in zip(buffers, data, strict=True):
            buffer.copy_(tensor[start : start + 2])
        graph.replay()
    assert near(entry.expected(*data)) == metric.compute()


@EACH_METRIC
def test_a_cold_update_refuses_capture(entry, accelerator):
    batch, metric = on_gpu(entry.data(2)), entry.make()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        batch[0].add(1)  # an empty graph is a warning
        with pytest.raises(RuntimeError, match="before the capture"):
            metric.update(*batch)


@EACH_METRIC
def test_compute_sees_an_update_held_up_on_another_stream(entry, accelerator):
    data = entry.data(2)
    batch = on_gpu(data)
    metric = entry.make().update(*on_gpu(entry.data(1, seed=1))).reset()
    slow, fast = accelerator.stream(), accelerator.stream()
    with slow:
        torch.cuda._sleep(100_000_000)
        metric.update(*batch)
    with fast:
        assert near(entry.expected(*data)) == metric.compute()


@pytest.mark.parametrize("kind", [devmetrics.SSIM, devmetrics.PSNR])
def test_every_run_gives_the_same_bits_with_or_without_tf32(kind, accelerator):
    data = image_pair((3, 3, 300, 500))
    batch, scores = on_gpu(data), set()
    for precision in ("medium", "highest") * 5:
        torch.set_float32_matmul_precision(precision)
        scores.add(kind().update(*batch).compute())
    assert [near(getattr(reference, kind.__name__.lower())(*data))] == [*scores]


@pytest.mark.parametrize("kind", [devmetrics.SSIM, devmetrics.PSNR])
def test_huge_batches_and_offsets(kind, accelerator):
    one = image_pair((1, 1, 48, 48), scale=255, dtype=torch.uint8)
    copies = 1_100_000  # more tiles than a grid has blocks, and over 2**31 elements
    y_pred, y = (image.repeat(copies, 1, 1, 1) for image in on_gpu(one))
    y_pred[-1] = 0
    last = kind().update(torch.zeros_like(one[0]), one[1]).compute()
    usual = kind().update(*on_gpu(one)).compute()
    total = kind().update(y_pred, y).compute() * copies
    assert total - usual * (copies - 1) == pytest.approx(last, abs=1e-3)
