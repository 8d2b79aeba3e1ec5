"""Masks, PSNR's pooling and ceiling, and per-sample results."""

import math

import numpy as np
import pytest
import torch

import reference
from devmetrics import MS_SSIM, PSNR, SSIM
from registry import image_pair

SHAPE = (4, 3, 20, 23)
VALID = {"border": "valid", "kernel_size": 5}
SCORERS = [
    (SSIM, reference.ssim, {}),
    (SSIM, reference.ssim, {"border": "valid", "kernel_size": 7, "crop": 1}),
    (SSIM, reference.ssim, {"border": "zero", "luma": "y"}),
    (PSNR, reference.psnr, {}),
    (PSNR, reference.psnr, {"pooled": True}),
    (PSNR, reference.psnr, {"luma": "gray", "crop": 2}),
]


def near(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-6)


def on(device, *tensors):
    return [tensor.to(device) for tensor in tensors]


def random_mask(shape):
    mask = torch.rand(shape, generator=torch.Generator().manual_seed(0)) < 0.4
    mask[1] = False
    return mask


@pytest.mark.parametrize(("kind", "formula", "options"), SCORERS)
def test_masks(kind, formula, options, device):
    batch, mask = image_pair(SHAPE), random_mask((4, 1, 20, 23))
    masks = [
        mask,
        mask[:, 0],
        mask.byte() * 255,
        mask.long() * 256,
        mask[:1],
        mask.mT.contiguous().mT,
    ]
    if "luma" not in options:
        masks.append(random_mask(SHAPE))
    for given in masks:
        expected = formula(*batch, mask=given if given.dim() == 4 else mask, **options)
        metric = kind(**options).update(*on(device, *batch), mask=given.to(device))
        assert metric.compute() == near(expected)


@pytest.mark.parametrize("kind", [SSIM, PSNR])
def test_only_empty_masks_are_no_data(kind, device):
    y_pred, y, mask = on(device, *image_pair(SHAPE), torch.zeros(SHAPE, dtype=torch.bool))
    metric = kind().update(y_pred, y, mask=mask)
    assert metric.compute_tensor().isnan()
    with pytest.raises(RuntimeError, match="no data"):
        metric.compute()


def test_bad_masks():
    batch = image_pair(SHAPE)
    with pytest.raises(TypeError, match="mask has dtype float32"):
        SSIM().update(*batch, mask=torch.ones(SHAPE))
    for shape in [(20, 23), (4, 2, 20, 23), (4, 1, 20, 22)]:
        with pytest.raises(ValueError, match="mask has shape"):
            PSNR().update(*batch, mask=torch.ones(shape, dtype=torch.bool))


@pytest.mark.parametrize(("kind", "formula", "options"), SCORERS)
@pytest.mark.parametrize("filler", [math.nan, math.inf, 1e30])
def test_what_no_scored_window_reaches_is_never_looked_at(kind, formula, options, filler, device):
    batch, mask = image_pair(SHAPE), torch.ones(4, 1, 20, 23, dtype=torch.bool)
    mask[..., 9:] = False
    spoilt = [x.index_fill(3, torch.arange(14, 23), filler) for x in batch]
    metric = kind(**options).update(*on(device, *spoilt), mask=mask.to(device))
    assert metric.compute() == near(formula(*batch, mask=mask, **options))
    spoilt[0][0, 0, 8, 8 if kind is PSNR else 10] = math.nan
    with pytest.raises(ValueError, match="NaN"):
        metric.update(*on(device, *spoilt), mask=mask.to(device)).compute()


@pytest.mark.parametrize("per_channel", [True, False])
def test_ms_ssim_under_a_mask_is_that_of_the_crop_with_the_same_windows(per_channel, device):
    """A window of 5 is centred on the first 20 columns, and on 10 at the next scale."""
    batch, mask = image_pair((2, 3, 24, 48)), (torch.arange(48) < 20).expand(2, 24, 48).clone()
    mask[1] = False
    finest, next_scale = (
        reference.ssim_terms(*(shrunk(x[:1, ..., :width].double().numpy()) for x in batch), **VALID)
        for shrunk, width in [(np.array, 22), (lambda x: reference.halved(x, "repeat"), 24)]
    )
    axes = (2, 3) if per_channel else (1, 2, 3)
    wanted = finest[1].mean(axes) ** 0.3 * np.multiply(*next_scale).mean(axes) ** 0.7
    spoilt = [x.index_fill(3, torch.arange(24, 48), math.nan) for x in batch]
    metric = MS_SSIM(weights=(0.3, 0.7), kernel_size=5, per_channel=per_channel)
    metric.update(*on(device, *spoilt), mask=mask.to(device))
    assert metric.compute() == near(wanted.mean())


def test_pooling_weighs_pixels_not_images(device):
    small, large = image_pair((1, 1, 4, 4), noise=0.4), image_pair((2, 1, 16, 16), noise=0.01)
    metric = PSNR(pooled=True).update(*on(device, *small)).update(*on(device, *large))
    everything = [
        torch.cat([a.flatten(), b.flatten()])[None] for a, b in zip(small, large, strict=True)
    ]
    assert metric.compute() == near(reference.psnr(*everything))


def test_identical_images_warn_once_or_meet_the_ceiling(device):
    y_pred, y = on(device, *image_pair(SHAPE))
    y_pred[0] = y[0]
    metric = PSNR()
    with pytest.warns(UserWarning, match="ceiling") as caught:
        scores = [metric.update(y_pred, y).compute() for _ in range(2)]
    assert (scores, len(caught)) == ([math.inf] * 2, 1)
    expected = reference.psnr(y_pred, y, ceiling=30)
    assert PSNR(ceiling=30).update(y_pred, y).compute() == near(expected)
    assert PSNR(pooled=True).update(y_pred, y).compute() == near(
        reference.psnr(y_pred, y, pooled=True)
    )
    for pooled in (False, True):
        assert PSNR(ceiling=100, pooled=pooled).update(y, y).compute() == 100


@pytest.mark.parametrize(
    ("kind", "formula", "options"), [*SCORERS, (MS_SSIM, reference.ms_ssim, {"weights": [1]})]
)
def test_samples_and_worst(kind, formula, options, device):
    y_pred, y = on(device, *image_pair(SHAPE))
    expected = [formula(y_pred[i : i + 1], y[i : i + 1], **options) for i in range(4)]
    metric = kind(per_sample=True, **options)
    for index, ids in enumerate(
        [[70], np.array([-3], np.int16), torch.tensor([2**40]), range(5, 6)]
    ):
        metric.update(y_pred[index : index + 1], y[index : index + 1], ids=ids)
    ids, scores = metric.samples()
    assert (ids.tolist(), scores.tolist()) == ([70, -3, 2**40, 5], near(expected))
    assert metric.worst(2).ids.tolist() == ids[np.argsort(expected)[:2]].tolist()
    assert metric.worst(9).scores.tolist() == near(sorted(expected))
    assert metric.compute() == near(formula(y_pred, y, **options))


def test_without_ids_samples_are_numbered_and_empty_masks_left_out(device):
    y_pred, y, mask = on(device, *image_pair(SHAPE), random_mask(SHAPE))
    metric = PSNR(per_sample=True).update(y_pred, y, mask=mask).update(y_pred[:1], y[:1])
    assert metric.samples().ids.tolist() == [0, 2, 3, 4]
    assert metric.reset().update(y_pred[:1], y[:1]).samples().ids.tolist() == [0]


@pytest.mark.parametrize("pooled", [False, True])
def test_samples_with_the_same_id_count_once(pooled, device):
    y_pred, y = on(device, *image_pair(SHAPE))
    metric = PSNR(per_sample=True, pooled=pooled).update(y_pred, y, ids=[3, 2, 1, 0])
    metric.merge(PSNR(per_sample=True, pooled=pooled).update(y_pred[:2], y[:2], ids=[3, 2]))
    expected = near(reference.psnr(y_pred, y, pooled=pooled))
    assert (metric.compute(), metric.compute_tensor().item()) == (expected, expected)
    assert metric.samples().ids.tolist() == [3, 2, 1, 0]
    with pytest.warns(UserWarning, match="same id have different scores"):
        assert metric.update(y_pred[:1], y[:1], ids=[0]).compute() == expected


def test_resident_ids_stay_on_the_device(accelerator):
    y_pred, y, ids = on(accelerator.device(0), *image_pair(SHAPE), torch.arange(4))
    metric = SSIM(per_sample=True).update(y_pred, y, ids=ids)
    with accelerator.forbid_waits(and_copies=True):
        for _ in range(3):
            metric.update(y_pred, y, ids=ids.add_(4)).compute_tensor()
    assert metric.samples().ids.tolist() == list(range(16))


def test_a_failed_update_keeps_no_sample():
    y_pred, y = image_pair(SHAPE)
    metric = SSIM(per_sample=True).update(y_pred, y)
    for error, words, arguments in [
        (ValueError, "NaN", {"y_pred": y_pred * math.nan}),
        (ValueError, "ids has shape .* one for each sample", {"ids": [1, 2]}),
        (TypeError, "ids has dtype float32", {"ids": torch.ones(4)}),
        (TypeError, "index in place of a name", {"ids": list("abcd")}),
    ]:
        with pytest.raises(error, match=words):
            metric.update(**{"y_pred": y_pred, "y": y, **arguments})
    assert len(metric.samples().ids) == 4
    for call in (SSIM().samples, lambda: SSIM().update(y_pred, y, ids=range(4))):
        with pytest.raises(ValueError, match="per_sample=True"):
            call()
