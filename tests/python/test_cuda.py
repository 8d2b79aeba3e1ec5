"""What needs CUDA's own host code: a GPU, or the stand-in for one."""

import contextlib
from functools import partial

import pytest
import torch

import devmetrics
import reference
from accelerators import NEEDS_CUDA, NEEDS_GPU
from batch_registry import BATCH_ENTRIES, batch_on, stays_on_device
from checks import near
from registry import ENTRIES, classified, image_pair, measured

pytestmark = NEEDS_CUDA
FIXED_STATE = [
    entry
    for entry in ENTRIES
    if not entry.options.get("per_sample") and (not entry.keeps_values or "bins" in entry.options)
]
EACH_METRIC = pytest.mark.parametrize("entry", ENTRIES, ids=str)

MATRIX_PRODUCTS = {"FID": 2, "HSIC": 2, "MaximumMeanDiscrepancy": 3}


def on_gpu(batch):
    return [tensor.cuda() for tensor in batch]


def batch_of(entry, device, seed=0):
    """The arguments of an update(), for an entry of either registry."""
    if entry in BATCH_ENTRIES:
        return batch_on(device, entry, seed)
    return [tensor.to(device) for tensor in entry.data(4, seed)]


TENSOR_ENTRIES = ENTRIES + list(filter(stays_on_device, BATCH_ENTRIES))


@pytest.mark.parametrize("entry", TENSOR_ENTRIES, ids=str)
def test_the_launches_of_a_warm_update(entry, accelerator):
    batch = batch_of(entry, "cuda")
    metric = entry.make().update(*batch).update(*batch).reset()
    work = accelerator.work_of(lambda: metric.update(*batch))
    # The stand-in counts a matrix product as one launch, where cuBLAS may make up to three.
    spare = 2 * MATRIX_PRODUCTS.get(entry.name, 0) if accelerator.is_real() else 0
    assert 1 <= len(work) <= entry.launches + spare, work


@pytest.mark.parametrize(
    ("names", "data"),
    [
        ("Accuracy Precision Recall F1Score MatthewsCorrCoef Specificity", classified),
        ("Accuracy mIoU DiceCoefficient ConfusionMatrix CohenKappa", classified),
        (
            "MeanSquaredError RootMeanSquaredError MeanAbsoluteError R2Score PearsonCorrelation",
            measured,
        ),
    ],
)
def test_a_group_that_shares_a_read_takes_two_launches_at_most(names, data, accelerator):
    batch = on_gpu(x.flatten() if data is measured else x for x in data(4))
    group = devmetrics.MetricGroup({name: getattr(devmetrics, name)() for name in names.split()})
    group.update(*batch).reset()
    assert 1 <= len(accelerator.work_of(lambda: group.update(*batch))) <= 2


def test_the_launches_of_the_ssim_loss_and_of_five_scales(accelerator):
    y_pred, y = on_gpu(image_pair((1, 2, 176, 180)))
    metric = devmetrics.MS_SSIM().update(y_pred, y)
    assert len(accelerator.work_of(lambda: metric.update(y_pred, y))) == 11
    y_pred.requires_grad_()
    assert len(accelerator.work_of(lambda: devmetrics.functional.ssim(y_pred, y))) == 2
    loss, one = devmetrics.functional.ssim(y_pred, y), torch.ones(()).cuda()
    assert len(accelerator.work_of(lambda: torch.autograd.grad(loss, y_pred, one))) == 2


def test_a_reset_is_one_launch_and_a_merge_two(accelerator):
    batch = on_gpu(classified(4))
    metric, other = (devmetrics.F1Score().update(*batch) for _ in range(2))
    assert len(accelerator.work_of(lambda: metric.merge(other))) == 2
    assert len(accelerator.work_of(metric.reset)) == 1


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.uint8, torch.float64])
@pytest.mark.parametrize(
    "options", [{}, {"kernel_size": 7, "border": "valid"}, {"kernel_size": (21, 3)}], ids=str
)
@pytest.mark.parametrize("masked", [False, True])
def test_ssim_is_two_of_our_launches_with_no_wait_and_no_copy(dtype, options, masked, accelerator):
    data = image_pair((2, 3, 40, 50), scale=255, dtype=dtype)
    extras = {"mask": data[1] > 99} if masked else {}
    batch, on_device = on_gpu(data), {name: x.cuda() for name, x in extras.items()}
    metric = devmetrics.SSIM(data_range=255, **options)
    with accelerator.forbid_waits(and_copies=True):
        metric.update(*batch, **on_device)  # not even the first copies its window
    work = accelerator.work_of(lambda: metric.update(*batch, **on_device))
    assert ["devmetrics::kernels::cuda::" in name for name in work] == [True, True], work
    assert near(reference.ssim(*data, data_range=255, **options, **extras)) == metric.compute()


@contextlib.contextmanager
def deterministic():
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("entry", ENTRIES + BATCH_ENTRIES, ids=str)
def test_torchs_deterministic_mode_changes_no_value_and_adds_no_wait(entry, accelerator):
    batch = batch_of(entry, "cuda")
    usual = entry.make().update(*batch).update(*batch).compute()
    with deterministic():
        metric = entry.make().update(*batch)
        with accelerator.forbid_waits() if entry in TENSOR_ENTRIES else contextlib.nullcontext():
            metric.update(*batch)
        assert near(usual, 1e-12) == metric.compute()
        assert near(usual, 1e-12) == metric.compute_tensor()


LOSSES = {
    "ssim": devmetrics.functional.ssim,
    "ssim-wide": partial(devmetrics.functional.ssim, kernel_size=(3, 17), sigma=2.5),
    "ms_ssim": partial(devmetrics.functional.ms_ssim, kernel_size=5, weights=(0.4, 0.6)),
    "psnr": devmetrics.functional.psnr,
    "ssim_map": lambda y_pred, y: devmetrics.functional.ssim_map(y_pred, y).square().mean(),
}


def loss_and_gradient(loss, y_pred, y):
    leaf = y_pred.detach().requires_grad_()
    value = loss(leaf, y)
    value.backward()
    return value.detach().cpu(), leaf.grad.cpu()


def check_loss(loss, ours, batch):
    """Against float64 on the host, which test_functional.py holds to the formula."""
    value, gradient = loss_and_gradient(loss, *(x.double() for x in batch))
    assert near(value) == ours[0]
    assert (ours[1] - gradient).abs().max() < 1e-4 * gradient.abs().max()


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_a_loss_in_torchs_deterministic_mode(loss, accelerator):
    batch = image_pair((2, 1, 20, 24))
    with deterministic():
        check_loss(loss, loss_and_gradient(loss, *on_gpu(batch)), batch)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:The CUDA Graph is empty")
@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_a_loss_compiled_into_cuda_graphs(loss, accelerator):
    torch.compiler.reset()
    compiled = torch.compile(lambda y_pred, y: loss(y_pred, y), backend="cudagraphs")
    for seed in range(4):  # torch warms up, records, and then replays
        torch.compiler.cudagraph_mark_step_begin()
        batch = image_pair((2, 1, 20, 24), seed)
        check_loss(loss, loss_and_gradient(compiled, *on_gpu(batch)), batch)
    assert torch._inductor.cudagraph_trees.get_manager(0).new_graph_id().id >= 2


@pytest.mark.parametrize("taps", [9, 1023], ids=["as parameters", "spilled"])
def test_ssim_with_a_new_window_can_be_captured(taps, accelerator):
    options = {"kernel_size": (3, taps), "sigma": taps / 5, "border": "valid"}
    buffers, graph = on_gpu(image_pair((1, 1, 3, 1030))), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        score = devmetrics.functional.ssim(*buffers, **options)
    batch = image_pair((1, 1, 3, 1030), seed=1)
    for buffer, image in zip(buffers, batch, strict=True):
        buffer.copy_(image)
    graph.replay()
    assert near(reference.ssim(*batch, **options), 2e-6) == score


CAPTURED = [
    entry
    for entry in BATCH_ENTRIES
    if stays_on_device(entry)
    and entry.batch.__name__ not in ("clustered", "two_clusterings")
    and entry.name not in ("DiceCoefficient", "KID", "GenerativePrecisionRecall")  # they keep rows
    and entry.name not in ("RunningWindow", "SubgroupMetric")  # the second is of an exact AUC
]


@pytest.mark.parametrize("entry", CAPTURED, ids=str)
def test_a_captured_update_of_whole_batches_replays(entry, accelerator):
    batch = batch_of(entry, "cuda")
    metric, graph = entry.make().update(*batch), torch.cuda.CUDAGraph()
    usual = metric.clone().update(*batch).update(*batch).compute()
    with torch.cuda.graph(graph):
        metric.update(*batch)
    graph.replay()
    graph.replay()
    assert near(usual, 1e-12) == metric.compute()


@pytest.mark.parametrize(
    "entry", [e for e in TENSOR_ENTRIES if e not in FIXED_STATE + CAPTURED], ids=str
)
def test_an_update_that_could_not_replay_refuses_capture(entry, accelerator):
    batch = batch_of(entry, "cuda")
    metric = entry.make().update(*batch)
    before = metric.compute()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        batch[0].add(1)  # an empty graph is a warning
        with pytest.raises(RuntimeError, match="cannot be captured"):
            metric.update(*batch)
    assert near(before, 0) == metric.compute()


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
    data = image_pair((3, 3, 300, 500) if accelerator.is_real() else (2, 1, 40, 130))
    batch, scores = on_gpu(data), set()
    for precision in ("medium", "highest") * 5:
        torch.set_float32_matmul_precision(precision)
        scores.add(kind().update(*batch).compute())
    assert [near(getattr(reference, kind.__name__.lower())(*data))] == [*scores]


@NEEDS_GPU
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
