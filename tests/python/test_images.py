"""SSIM and PSNR: options, and the inputs on which metric libraries are known to go wrong."""

import math

import numpy as np
import pytest
import torch

import reference
from devmetrics import PSNR, SSIM
from registry import image_pair

IMAGE = (2, 1, 24, 24)
BOTH = pytest.mark.parametrize(
    ("kind", "formula"), [(SSIM, reference.ssim), (PSNR, reference.psnr)], ids=["SSIM", "PSNR"]
)


def near(expected, tolerance=1e-6):
    return pytest.approx(expected, rel=tolerance, abs=tolerance)


def score(metric, batch, device="cpu"):
    return metric.update(*(image.to(device) for image in batch)).compute()


@pytest.mark.parametrize(
    "options",
    [
        {"kernel_size": 5},
        {"kernel_size": 1},
        {"kernel_size": 7, "gaussian": False},
        {"kernel_size": (3, 13), "sigma": (0.5, 3)},
        {"kernel_size": 23, "sigma": 0.1},
        {"k1": 0.05, "k2": 0.001},
        {"ndims": 3, "kernel_size": (3, 7, 11), "sigma": (0.4, 0.8, 1.5)},
    ],
    ids=str,
)
def test_ssim_options(options, device):
    batch = image_pair((1, 2, 8, 12, 16) if "ndims" in options else IMAGE)
    assert score(SSIM(**options), batch, device) == near(reference.ssim(*batch, **options))


@BOTH
@pytest.mark.parametrize(
    ("data_range", "data"),
    [
        (255, {"scale": 255, "dtype": torch.float16}),
        (6e4, {"scale": 6e4, "dtype": torch.float16}),
        (1, {"offset": 1000}),
        (1, {"offset": -1000, "scale": 0.02}),
        (1, {"offset": 0.93, "scale": 1e-5}),
        (1e-4, {"scale": 1e-4}),
        (1e-25, {"scale": 1e-25}),
        (1e35, {"scale": 1e35}),
        (65535, {"scale": 65535, "dtype": torch.uint16}),
        (65535, {"scale": 65535, "offset": -32768, "dtype": torch.int16}),
        (1000, {"scale": 1000, "offset": 2**20, "dtype": torch.int32}),
    ],
    ids=str,
)
def test_awkward_units(kind, formula, data_range, data, device):
    batch = image_pair(IMAGE, **data)
    expected = formula(*batch, data_range=data_range)
    assert score(kind(data_range=data_range), batch, device) == near(expected)


@BOTH
def test_images_weigh_the_same_whatever_their_batch_size_and_channels(kind, formula, device):
    batches = [image_pair((3, 1, 24, 24), noise=0.01), image_pair((1, 3, 16, 31), noise=0.3)]
    metric = kind()
    score(metric, batches[0], device)
    expected = (3 * formula(*batches[0]) + formula(*batches[1])) / 4
    assert score(metric, batches[1], device) == near(expected)


@BOTH
def test_a_half_batch_does_not_round_later_ones(kind, formula, device):
    metric, batch = kind(), image_pair(IMAGE, dtype=torch.float64)
    score(metric, image_pair(IMAGE, dtype=torch.float16), device)
    assert score(metric.reset(), batch, device) == near(formula(*batch), 1e-12)


@pytest.mark.filterwarnings("ignore:.*data_range")
def test_two_levels_far_apart(device):
    step = 100 * (torch.arange(48) >= 24)
    batch = [image + step for image in image_pair((1, 1, 24, 48))]
    expected = near(reference.ssim(*batch), 1e-9)
    assert score(SSIM(), [image.double() for image in batch], device) == expected
    assert score(SSIM(), batch) == expected  # the host sees the span, and starts again in double


def test_black_beside_white_with_faint_noise(device):
    """The worst case for float32 within the range: flat regions, far from any one centre."""
    y = (torch.arange(120) >= 40).float().expand(1, 1, 100, 120)
    y_pred = y + 0.04 * torch.randn(y.shape, generator=torch.Generator().manual_seed(0))
    assert score(SSIM(), (y_pred, y), device) == near(reference.ssim(y_pred, y), 2e-6)


@BOTH
def test_default_ranges(kind, formula, device):
    unit, byte = image_pair(IMAGE), image_pair(IMAGE, scale=255, dtype=torch.uint8)
    assert score(kind(), unit, device) == near(formula(*unit, data_range=1))
    assert score(kind(), byte, device) == near(formula(*byte, data_range=255))
    for batch in [[image.short() for image in byte], (unit[0], byte[1]), (byte[0], unit[1])]:
        with pytest.raises(ValueError, match="data_range"):
            score(kind(), batch, device)


@BOTH
def test_a_span_far_beyond_the_range_warns_once(kind, formula, device):
    y_pred, y = image_pair(IMAGE)
    unit = (y - y.min()) / (y.max() - y.min())
    metric = kind()
    score(metric, (5 * y_pred, 1.49 * unit), device)
    with pytest.warns(UserWarning, match="data_range"):
        score(metric, (y_pred, 1.51 * unit), device)
    batch = image_pair(IMAGE, scale=255)
    assert score(metric.reset(), batch, device) == near(formula(*batch), 1e-4)


def test_identical_images(device):
    batch = [image_pair(IMAGE)[0]] * 2
    assert score(SSIM(), batch, device) == 1


def test_psnr_of_a_tiny_error_is_finite(device):
    y = torch.zeros(1, 64)
    assert score(PSNR(), (y + 2.0**-100, y), device) == near(2000 * math.log10(2))


@pytest.mark.parametrize("shape", [(3, 50), (2, 5, 7), (2, 2, 3, 2, 3, 2, 3)])
def test_psnr_takes_any_rank(shape, device):
    y_pred, y = image_pair(shape)
    backwards = list(reversed(range(len(shape))))
    for batch in [(y_pred, y), (y_pred.permute(backwards).contiguous().permute(backwards), y)]:
        assert score(PSNR(), batch, device) == near(reference.psnr(y_pred, y))


@pytest.mark.parametrize(
    ("metric", "shapes", "words"),
    [
        (SSIM(), [(1, 1, 4, 4)] * 2, "smaller than kernel_size"),
        (SSIM(), [(1, 32, 32, 3)] * 2, "channels-last"),
        (SSIM(), [(3, 32, 32)] * 2, r"\(B, C, H, W\)"),
        (SSIM(ndims=3), [(1, 3, 32, 32)] * 2, "ndims=3"),
        (SSIM(), [(1, 0, 32, 32)] * 2, "no pixels"),
        (PSNR(), [(2, 3, 8, 8), (2, 1, 8, 8)], "never broadcast"),
        (PSNR(), [(8,)] * 2, "batch dimension"),
    ],
)
def test_bad_shapes(metric, shapes, words):
    with pytest.raises(ValueError, match=words):
        metric.update(*map(torch.zeros, shapes))


@BOTH
def test_overflow_is_an_error(kind, formula):
    with pytest.raises(ValueError, match="data_range"):
        kind().update(*image_pair(IMAGE, scale=1e200, dtype=torch.float64))


@pytest.mark.parametrize(
    ("error", "option", "values"),
    [
        (ValueError, "data_range", [0, -1, math.nan, math.inf]),
        (ValueError, "kernel_size", [4, -3, 0, 10**30, (3,), (3, 3, 3), ()]),
        (ValueError, "sigma", [0, (1.0, math.nan)]),
        (ValueError, "k1", [0]),
        (ValueError, "k2", [-0.03]),
        (ValueError, "ndims", [1, 4]),
        (ValueError, "device", ["gpu", "cuda:99", "xla", "meta", 99]),
        (TypeError, "data_range", ["255", True]),
        (TypeError, "kernel_size", [3.0, "3", (3, None)]),
        (TypeError, "gaussian", ["no", 0]),
        (TypeError, "device", [1.0]),
        (TypeError, "window", [7]),
    ],
)
def test_bad_options(error, option, values):
    for value in values:
        with pytest.raises(error, match=option):
            SSIM(**{option: value})


def test_options_take_numpy_numbers_and_only_keywords():
    given = SSIM(data_range=np.uint8(255), kernel_size=[np.int64(7)] * 2, gaussian=np.False_)
    assert given.options == SSIM(data_range=255.0, kernel_size=7, gaussian=False).options
    with pytest.raises(TypeError, match="by keyword"):
        PSNR(255)


def test_ignite_agrees_on_a_photograph():
    ignite = pytest.importorskip("ignite.metrics")
    photograph = pytest.importorskip("skimage.data").astronaut()[:160, 150:350]
    y = torch.from_numpy(photograph).permute(2, 0, 1)[None]
    y_pred = y // 32 * 32
    for ours, theirs in [(SSIM(), ignite.SSIM(255)), (PSNR(), ignite.PSNR(255))]:
        theirs.update((y_pred.double(), y.double()))
        # ignite builds its window in float32.
        assert ours.update(y_pred, y).compute() == near(theirs.compute(), 1e-5)
