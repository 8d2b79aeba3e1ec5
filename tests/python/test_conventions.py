"""Conventions and MS-SSIM, against float64 and against the libraries that use them."""

import math
from pathlib import Path

import numpy as np
import pytest
import torch

import reference
from devmetrics import MS_SSIM, PSNR, SSIM
from registry import image_pair

SHARED_IMAGES = Path(__file__).parents[3] / "shared/images"
CONVENTIONS = {
    "ignite": {},
    "wang": {"border": "valid"},
    "3dgs": {"border": "zero"},
    "skimage": {"border": "valid", "kernel_size": 7, "gaussian": False, "sample_covariance": True},
    "matlab_gray": {"border": "valid", "luma": "gray_rounded"},
    "matlab_y": {"border": "valid", "luma": "y_rounded"},
    "basicsr": {"border": "valid", "luma": "y"},
}
SCALE_CONVENTIONS = {
    "wang": {},
    "pytorch_msssim": {"odd_side": "zero"},
    "torchmetrics": {"odd_side": "drop", "last_border": "reflect", "per_channel": False},
}


def near(expected, tolerance=1e-6):
    return pytest.approx(float(expected), rel=tolerance, abs=tolerance)


def score(metric, batch, device="cpu"):
    return metric.update(*(image.to(device) for image in batch)).compute()


def colour_pair(shape=(2, 3, 27, 38)):
    return image_pair(shape, scale=255, dtype=torch.uint8)


@pytest.mark.parametrize("name", CONVENTIONS)
@pytest.mark.parametrize(("channels", "crop"), [(3, 0), (3, 4), (1, 1)])
def test_each_convention_is_its_formula(name, channels, crop, device):
    batch, options = colour_pair((2, channels, 27, 38)), {"crop": crop, "data_range": 255}
    expected = reference.ssim(*batch, **options, **CONVENTIONS[name])
    assert score(SSIM(convention=name, crop=crop), batch, device) == near(expected)
    expected = reference.psnr(*batch, **options, luma=CONVENTIONS[name].get("luma", "none"))
    assert score(PSNR(convention=name, crop=crop), batch, device) == near(expected)


@pytest.mark.parametrize(
    ("kind", "presets"), [(SSIM, CONVENTIONS), (MS_SSIM, SCALE_CONVENTIONS)], ids=["SSIM", "MS"]
)
def test_a_convention_is_only_a_preset(kind, presets):
    for name, options in presets.items():
        assert repr(kind(**options)) == repr(kind(convention=name))
        assert repr(kind(**options)).startswith(f"{kind.__name__}(convention='{name}', ")
    changed = kind(convention="wang", kernel_size=9).options
    assert (changed["convention"], changed["border"]) == (None, "valid")


def test_repr_states_every_setting():
    assert repr(SSIM(convention="matlab_y", crop=4, data_range=255)) == (
        "SSIM(convention='matlab_y', data_range=255.0, kernel_size=(11, 11), sigma=(1.5, 1.5), "
        "gaussian=True, k1=0.01, k2=0.03, ndims=2, border='valid', sample_covariance=False, "
        "luma='y_rounded', crop=4, per_sample=False)"
    )


def test_exact_halves_of_luma_round_up(device):
    r, g, b = np.meshgrid(*[np.arange(256)] * 3, indexing="ij", sparse=True)
    numerator = 65481 * r + 128553 * g + 24966 * b
    halves = np.argwhere(numerator % 255_000 == 127_500)
    assert len(halves) > 100
    levels = 16 + (numerator[tuple(halves.T)] + 127_500) // 255_000
    y_pred = torch.from_numpy(halves.T.astype(np.uint8)).reshape(1, 3, 1, -1)
    expected = 10 * math.log10(255**2 / np.mean((levels - 16.0) ** 2))
    metric = PSNR(convention="matlab_y")
    assert score(metric, (y_pred, torch.zeros_like(y_pred)), device) == near(expected, 1e-12)


def test_luma_scales_with_the_range(device):
    batch = colour_pair()
    unit = [image.double() / 255 for image in batch]
    for luma in ("y", "gray"):
        assert score(SSIM(luma=luma), unit, device) == near(score(SSIM(luma=luma), batch))


@pytest.mark.parametrize("border", ["valid", "zero"])
def test_borders_of_volumes(border, device):
    batch = image_pair((1, 2, 5, 18, 21))
    options = {"ndims": 3, "kernel_size": (3, 5, 9), "border": border}
    assert score(SSIM(**options), batch, device) == near(reference.ssim(*batch, **options))


@pytest.mark.parametrize("name", SCALE_CONVENTIONS)
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((2, 2, 29, 43), {"kernel_size": 7, "weights": (0.2, 0.5, 0.3)}),
        ((1, 3, 27, 26), {"weights": (0, 1), "luma": "y", "crop": 2}),
        ((1, 1, 7, 14, 13), {"kernel_size": 3, "weights": (0.4, 0.6), "ndims": 3}),
    ],
)
def test_ms_ssim_is_its_formula(name, shape, options, device):
    batch = colour_pair(shape)
    expected = reference.ms_ssim(*batch, data_range=255, **options, **SCALE_CONVENTIONS[name])
    assert score(MS_SSIM(convention=name, **options), batch, device) == near(expected)


def test_ms_ssim_clamps_a_negative_term(device):
    y = image_pair((1, 1, 24, 24))[0]
    assert score(MS_SSIM(weights=(0.5, 0.5)), (1 - y, y), device) == 0


@pytest.mark.parametrize(("name", "least"), [("wang", 161), ("torchmetrics", 176)])
def test_ms_ssim_names_the_least_size(name, least):
    batch = image_pair((1, 1, least, least))
    expected = reference.ms_ssim(*batch, **SCALE_CONVENTIONS[name])
    assert score(MS_SSIM(convention=name), batch) == near(expected)
    with pytest.raises(ValueError, match=rf"\[{least}, {least}\].*kernel_size.*weights"):
        score(MS_SSIM(convention=name), [image[..., 1:] for image in batch])


@pytest.mark.parametrize(
    ("kind", "option", "value"),
    [
        (SSIM, "convention", "matlab"),
        (SSIM, "border", "same"),
        (SSIM, "luma", "Y"),
        (SSIM, "crop", -1),
        (MS_SSIM, "convention", "ignite"),
        (MS_SSIM, "weights", ()),
        (MS_SSIM, "weights", (0, 0)),
        (MS_SSIM, "weights", (1, -1)),
        (MS_SSIM, "odd_side", "pad"),
        (PSNR, "ceiling", math.nan),
    ],
)
def test_bad_options(kind, option, value):
    with pytest.raises(ValueError, match=option):
        kind(**{option: value})


@pytest.mark.parametrize(
    ("metric", "shape", "words"),
    [
        (SSIM(luma="y"), (1, 4, 16, 16), "luma takes 3 channels"),
        (SSIM(crop=3), (1, 1, 16, 16), "crop of 3"),
        (PSNR(crop=8), (1, 1, 16, 16), "leaves nothing"),
        (PSNR(crop=1), (3, 16, 16), "crop and luma take"),
    ],
)
def test_bad_shapes(metric, shape, words):
    with pytest.raises(ValueError, match=words):
        metric.update(*image_pair(shape))


@pytest.fixture(scope="module")
def photographs():
    """Odd sides at several scales, in float64 with a range of 255."""
    y = torch.from_numpy(pytest.importorskip("skimage.data").astronaut()[:203, 150:361])
    y = y.permute(2, 0, 1)[None].double()
    return torch.cat([y // 32 * 32, y.roll(1, -1)]), torch.cat([y, y])


def test_scikit_image_agrees(photographs):
    metrics = pytest.importorskip("skimage.metrics")
    y_pred, y = (image[0].numpy() for image in photographs)
    first = [image[:1] for image in photographs]
    for name, options in [
        ("skimage", {}),
        ("wang", {"gaussian_weights": True, "use_sample_covariance": False}),
    ]:
        theirs = metrics.structural_similarity(y_pred, y, data_range=255, channel_axis=0, **options)
        assert score(SSIM(convention=name, data_range=255), first) == near(theirs, 1e-10)


def test_torchmetrics_agrees(photographs):
    image = pytest.importorskip("torchmetrics.functional.image")
    for ours, theirs in [
        (SSIM(data_range=255), image.structural_similarity_index_measure),
        (PSNR(data_range=255, pooled=True), image.peak_signal_noise_ratio),
        (
            MS_SSIM(data_range=255, convention="torchmetrics"),
            image.multiscale_structural_similarity_index_measure,
        ),
    ]:
        assert score(ours, photographs) == near(theirs(*photographs, data_range=255.0))


def test_pytorch_msssim_agrees(photographs):
    peer = pytest.importorskip("pytorch_msssim")
    window = torch.exp(-((torch.arange(11.0).double() - 5) ** 2) / 4.5)  # its own is float32
    window = (window / window.sum()).repeat(3, 1, 1, 1)
    for ours, theirs in [
        (SSIM(data_range=255, convention="wang"), peer.ssim),
        (MS_SSIM(data_range=255, convention="pytorch_msssim"), peer.ms_ssim),
    ]:
        assert score(ours, photographs) == near(theirs(*photographs, win=window), 1e-10)


@pytest.mark.skipif(not SHARED_IMAGES.exists(), reason="../shared/images is absent")
def test_published_figures():
    image = pytest.importorskip("PIL.Image")

    def read(path):
        return np.atleast_3d(image.open(SHARED_IMAGES / path)).transpose(2, 0, 1)[None]

    wang = {"meanshift": 0.988, "contrast": 0.913, "impulse": 0.840, "blur": 0.694, "jpg": 0.662}
    for name, published in wang.items():
        pair = read(f"einstein/{name}.png"), read("einstein/einstein.png")
        assert round(SSIM(convention="wang").update(pair).compute(), 3) == published

    ssim, psnr = (kind(convention="matlab_y", crop=4) for kind in (SSIM, PSNR))
    for name in ("baby", "bird", "butterfly", "head", "woman"):
        pair = read(f"set5_x4/bicubic/{name}.png"), read(f"set5_x4/original/{name}.png")
        ssim.update(pair)
        psnr.update(pair)
    assert (round(psnr.compute(), 2), round(ssim.compute(), 4)) == (28.42, 0.8101)
