"""Launches each CUDA kernel once, for compute-sanitizer: every_kernel.py DEVICE."""

import sys

import pytest
import torch

import devmetrics
import reference
from registry import FLOATS, image_pair

device = sys.argv[1]
for dtype in (*FLOATS, torch.uint8, torch.int16):
    y_pred, y = image_pair((2, 2, 35, 130), scale=255, dtype=dtype)
    mixed_layouts = y_pred.contiguous(memory_format=torch.channels_last), y
    for name, options, batch in [
        *(("SSIM", {"kernel_size": size}, (y_pred, y)) for size in (7, 11, 21)),
        ("SSIM", {"ndims": 3, "kernel_size": 3}, [x.view(2, 2, 5, 7, 130) for x in (y_pred, y)]),
        ("MS_SSIM", {"weights": (0.5, 0.5)}, (y_pred, y)),
        ("PSNR", {}, (y_pred, y)),
        ("PSNR", {}, mixed_layouts),
    ]:
        metric = getattr(devmetrics, name)(data_range=255, **options)
        expected = getattr(reference, name.lower())(*batch, data_range=255, **options)
        score = metric.update(*(image.to(device) for image in batch)).compute()
        assert score == pytest.approx(expected, rel=1e-6), (metric, dtype)
for dtype in (torch.float16, torch.float32, torch.float64):
    gradients = []
    for where in (device, "cpu"):
        y_pred, y = (x.to(where).requires_grad_() for x in image_pair((1, 2, 35, 130), dtype=dtype))
        score = devmetrics.functional.ssim(y_pred, y, mask=y > 0.5)
        (1000 * score + devmetrics.functional.ssim_map(y_pred, y, border="valid").sum()).backward()
        gradients.append(torch.stack([y_pred.grad, y.grad]).cpu())
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=2e-3)
wide = image_pair((1, 1, 3, 600), dtype=torch.float64)  # its taps spill
options = {"kernel_size": (3, 599), "sigma": 99, "border": "valid"}
score = devmetrics.SSIM(**options).update(*(image.to(device) for image in wide)).compute()
assert score == pytest.approx(reference.ssim(*wide, **options), rel=1e-9)
for shape in [(300, 100), (3, 5, 700), (3, 2500), (3, 2501)]:
    scores, y = torch.rand(shape), torch.randint(5, (shape[0], *shape[2:]))
    for metric, batch in [
        (devmetrics.ConfusionMatrix(), (scores, y)),
        (devmetrics.TopKCategoricalAccuracy(2), (scores, y)),
        (devmetrics.Perplexity(), (scores, y)),
        (devmetrics.Perplexity(), (scores.bfloat16(), y)),
        (devmetrics.JSDivergence(), (scores, scores.square())),
        (devmetrics.MutualInformation(), (scores.half(),)),
        (devmetrics.R2Score(), (scores, scores.square())),
        (devmetrics.MaximumAbsoluteError(), (scores, scores.square())),
        (devmetrics.BrierScore(logits=True), (scores, y)),
        (devmetrics.CalibrationError(), (scores, y)),
        (devmetrics.ROC_AUC(bins=9), (scores, scores.flip(1) > 0.5)),
        (devmetrics.F1Score(is_multilabel=True, threshold=0.5), (scores, scores.flip(1) > 0.5)),
        (devmetrics.Average(), (scores,)),
        (devmetrics.MeanPairwiseDistance(p=3), (scores, scores.square())),
        (devmetrics.SI_SDR(), (scores, scores.square())),
        (
            devmetrics.NDCG(ties="average"),
            (scores.flatten(1)[:9], scores.flatten(1).flip(1)[:9] > 0.5),
        ),
        (devmetrics.CanberraMetric(), (scores, scores.square())),
        (devmetrics.MeanSquaredError(), (scores.half(), scores.square())),
    ]:
        on_host = metric.clone().update(*batch).compute()
        torch.testing.assert_close(
            metric.update(*(x.to(device) for x in batch)).compute(), on_host, atol=1e-6, rtol=1e-6
        )
print("every kernel ran")
