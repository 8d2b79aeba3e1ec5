"""The functional API: values, gradients, and life as torch ops."""

import math
from functools import partial

import numpy as np
import pytest
import torch

import reference
from devmetrics import functional
from registry import image_pair

BORDERS = ["reflect", "valid", "zero"]
SCALES = {"weights": (0.3, 0.7), "kernel_size": 5}
EACH_SCORE = pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ssim", {}),
        ("ssim", {"luma": "y", "crop": 1, "border": "valid"}),
        ("ms_ssim", SCALES),
        ("psnr", {}),
    ],
)


def near(expected, tolerance=1e-6):
    return pytest.approx(expected, rel=tolerance, abs=tolerance)


def leaves(shape, device="cpu", dtype=torch.float32, **options):
    return [x.to(device).requires_grad_() for x in image_pair(shape, dtype=dtype, **options)]


def weights_like(tensor):
    return torch.rand(tensor.shape, generator=torch.Generator().manual_seed(1)).to(tensor)


@EACH_SCORE
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_values_and_reductions(name, options, dtype, device):
    y_pred, y = (x.to(device) for x in image_pair((3, 3, 17, 20), dtype=dtype))
    score = partial(getattr(functional, name), y_pred, y, **options)
    each = [getattr(reference, name)(y_pred[[i]], y[[i]], **options) for i in range(3)]
    assert score(reduction="none").tolist() == near(each)
    assert (score().item(), score(reduction="sum").item()) == near((np.mean(each), sum(each)))
    assert (score().device, score().dtype) == (y.device, torch.promote_types(dtype, torch.float32))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(("shape", "ndims"), [((2, 2, 19, 131), 2), ((1, 1, 12, 11, 14), 3)])
def test_the_map(border, shape, ndims, device):
    batch, options = image_pair(shape), {"border": border, "ndims": ndims}
    ours = functional.ssim_map(*(x.to(device) for x in batch), **options)
    np.testing.assert_allclose(ours.cpu(), reference.ssim_map(*batch, **options), atol=2e-5)


@EACH_SCORE
def test_neither_pass_waits_or_copies(name, options, accelerator):
    y_pred, y = leaves((1, 3, 17, 20), accelerator.device(0))
    getattr(functional, name)(y_pred, y, **options)
    with accelerator.forbid_waits(and_copies=True):
        getattr(functional, name)(y_pred, y, **options).backward()


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((2, 2, 7, 9), {"kernel_size": (7, 5), "sample_covariance": True}),
        ((1, 1, 11, 12), {}),
        ((1, 1, 4, 5, 6), {"kernel_size": (3, 5, 3), "ndims": 3}),
    ],
)
def test_gradcheck_of_the_map(border, shape, options):
    function = partial(functional.ssim_map, border=border, **options)
    assert torch.autograd.gradcheck(function, leaves(shape, dtype=torch.float64))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(("ssim", {"kernel_size": 5, "border": border, "masked": True}) for border in BORDERS),
        ("ssim", {"kernel_size": 3, "luma": "y", "crop": 1, "data_range": 2}),
        *(
            ("ms_ssim", {**SCALES, "kernel_size": 3, "odd_side": s})
            for s in ("repeat", "zero", "drop")
        ),
        ("psnr", {"masked": True, "data_range": 3}),
        ("psnr", {"pooled": True, "luma": "gray"}),
    ],
)
def test_gradcheck_of_the_scores(name, options):
    batch, options = leaves((2, 3, 7, 8), dtype=torch.float64), dict(options)
    if options.pop("masked", False):
        options["mask"] = weights_like(batch[0][:, :1]) < 0.6
    assert torch.autograd.gradcheck(partial(getattr(functional, name), **options), batch)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((1, 2, 101, 131), {}),
        ((1, 1, 20, 240), {"kernel_size": 7, "gaussian": False}),
        ((1, 1, 30, 125), {"kernel_size": (3, 21), "sigma": 4}),
        ((1, 1, 35, 6, 52), {"kernel_size": (5, 3, 3), "ndims": 3}),
    ],
)
def test_gradients_across_tiles_match_a_difference_of_the_formula(border, shape, options, device):
    options = {**options, "border": border}
    y_pred, y = leaves(shape, device)
    ssim_map = functional.ssim_map(y_pred, y, **options)
    upstream = weights_like(ssim_map)
    gradients = torch.autograd.grad(ssim_map, [y_pred, y], upstream)

    exact = [x.detach().cpu().double().requires_grad_() for x in (y_pred, y)]
    wanted = torch.autograd.grad(
        functional.ssim_map(*exact, **options), exact, upstream.cpu().double()
    )
    for ours, theirs in zip(gradients, wanted, strict=True):
        assert (ours.cpu() - theirs).abs().max() < 1e-4 * theirs.abs().max()

    steps = [np.random.default_rng(seed).normal(0, 1e-6, shape) for seed in (0, 1)]
    a, b = map(reference.as_float64, exact)
    forwards, backwards = (
        reference.ssim_map(a + s * steps[0], b + s * steps[1], **options) for s in (1, -1)
    )
    change = ((forwards - backwards) / 2 * reference.as_float64(upstream)).sum()
    assert sum((g.numpy() * s).sum() for g, s in zip(wanted, steps, strict=True)) == pytest.approx(
        change, rel=1e-6
    )


@EACH_SCORE
def test_nan_under_a_mask_reaches_no_gradient(name, options, device):
    mask, gradients = (torch.arange(40) < 14).expand(2, 20, 40).to(device), []
    for filler in (0.5, math.nan):
        batch = [x.index_fill(3, torch.arange(24, 40), filler) for x in image_pair((2, 3, 20, 40))]
        y_pred, y = (x.to(device).requires_grad_() for x in batch)
        getattr(functional, name)(y_pred, y, mask=mask, **options).backward()
        gradients.append(torch.cat([y_pred.grad.cpu(), y.grad.cpu()]))
    assert gradients[0].any()
    torch.testing.assert_close(*gradients, atol=1e-7, rtol=1e-4)


@pytest.mark.parametrize("name", ["ssim", "psnr"])
def test_masked_gradients_and_empty_masks(name, device):
    mask = weights_like(torch.empty(2, 1, 13, 15)) < 0.5
    mask[0] = False
    results = []
    for where, dtype in [(device, torch.float32), ("cpu", torch.float64)]:
        y_pred, y = leaves((2, 2, 13, 15), where, dtype)
        score = partial(getattr(functional, name), y_pred, y.detach(), mask=mask.to(where))
        assert score(reduction="none").isnan().tolist() == [True, False]
        assert score().item() == near(getattr(reference, name)(y_pred, y, mask=mask))
        score().backward()
        results.append(y_pred.grad.cpu().double())
    assert not results[0][0].any()
    assert (results[0] - results[1]).abs().max() < 1e-4 * results[1].abs().max()


def test_identical_images_under_a_ceiling_have_no_gradient():
    y = leaves((1, 1, 4, 4))[0]
    score = functional.psnr(y, y.detach(), ceiling=60)
    assert (score.item(), torch.autograd.grad(score, y)[0].any()) == (60, False)


def test_rounded_luma_passes_gradients_on():
    y_pred, y = leaves((1, 3, 16, 16))
    rounded, smooth = (
        torch.autograd.grad(functional.ssim(y_pred, y, luma=luma), y_pred)[0].flatten()
        for luma in ("y_rounded", "y")
    )
    assert torch.cosine_similarity(rounded, smooth, dim=0) > 0.99


def test_only_the_inputs_are_kept_for_backward():
    y_pred, y = leaves((1, 1, 32, 32))
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda x: saved.append(x) or x, lambda x: x):
        functional.ssim(y_pred, y)
    assert [x.data_ptr() for x in saved if x.numel() > 4] == [y_pred.data_ptr(), y.data_ptr()]


def test_second_derivatives():
    batch = leaves((1, 1, 11, 11), dtype=torch.float64)
    assert torch.autograd.gradgradcheck(functional.psnr, batch)
    (gradient,) = torch.autograd.grad(functional.ssim(*batch), batch[0], create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        gradient.square().sum().backward()


@EACH_SCORE
def test_autocast(name, options, device):
    y_pred, y = leaves((1, 3, 17, 20), device)
    score = partial(getattr(functional, name), **options)
    with torch.autocast(y.device.type, torch.bfloat16):
        inside = score(y_pred.bfloat16(), y)
    inside.backward()
    assert inside.item() == score(y_pred.bfloat16(), y).item()
    assert y_pred.grad.isfinite().all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ssim", {"mask": torch.rand(2, 1, 17, 20) < 0.5, "convention": "basicsr"}),
        ("ms_ssim", {"weights": [0.3, 0.7], "kernel_size": [5], "odd_side": "zero"}),
        ("psnr", {"ceiling": 50.0, "reduction": "none"}),
        ("ssim_map", {"border": "valid"}),
    ],
)
def test_opcheck(name, options):
    results = torch.library.opcheck(
        getattr(torch.ops.devmetrics, name), leaves((2, 3, 17, 20)), options
    )
    assert set(results.values()) == {"SUCCESS"}


@pytest.mark.filterwarnings("ignore")
def test_opcheck_of_the_ops_beneath():
    class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            if op.namespace == "devmetrics":
                calls[op] = args
            return op(*args, **kwargs or {})

    calls, (y_pred, y) = {}, leaves((2, 1, 12, 13))
    with Recorder():
        (
            functional.ssim(y_pred, y)
            + functional.psnr(y_pred, y)
            + functional.ssim_map(y_pred, y).sum()
        ).backward()
    assert len(calls) == 4
    for op, args in calls.items():
        if "backward" in op.name():
            args = [x.detach() if isinstance(x, torch.Tensor) else x for x in args]
        torch.library.opcheck(op, tuple(args))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("backend", "shapes"),
    [("aot_eager", [(2, 3, 17, 20), (3, 3, 24, 21)]), ("inductor", [(2, 3, 17, 20)])],
)
def test_compile_with_a_full_graph_and_changing_sizes(
    pytestconfig, backend, shapes, monkeypatch, tmp_path
):
    # Its caches know our ops by name alone, and would outlast a change to them.
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))

    def loss(y_pred, y):
        terms = functional.ssim(
            y_pred, y, mask=y > 0.4, sigma=1, border="zero"
        ) + functional.ms_ssim(y_pred, y, **SCALES)
        return (
            terms + functional.psnr(y_pred, y) / 40 + functional.ssim_map(y_pred, y).square().mean()
        )

    compiled = torch.compile(loss, fullgraph=True, backend=backend)
    device = "cuda" if pytestconfig.accelerator.is_real() else "cpu"
    for shape in shapes:
        batch = leaves(shape, device)
        torch.testing.assert_close(compiled(*batch), loss(*batch))
        torch.testing.assert_close(
            *(torch.autograd.grad(f(*batch), batch) for f in (compiled, loss))
        )


def test_odd_input():
    y_pred, y = image_pair((2, 1, 16, 16))
    assert functional.ssim(y_pred * math.nan, y).isnan()
    assert functional.ssim(y_pred[:0], y[:0], reduction="none").shape == (0,)
    assert functional.ssim(y_pred.numpy(), y.numpy()) == functional.ssim(y_pred, y)
    with pytest.warns(UserWarning, match="data_range"):
        functional.psnr(255 * y_pred, 255 * y)
    for error, words, call in [
        (ValueError, "reduction is 'avg'", partial(functional.ssim, reduction="avg")),
        (ValueError, "per_sample", partial(functional.ssim, per_sample=True)),
        (ValueError, "pooled", partial(functional.psnr, pooled=True, reduction="none")),
        (ValueError, "least size", functional.ms_ssim),
        (TypeError, "no option 'mask'", partial(functional.ssim_map, mask=y > 0)),
    ]:
        with pytest.raises(error, match=words):
            call(y_pred, y)
