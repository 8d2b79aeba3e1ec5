"""Segmentations, LPIPS and the metrics of kept features beside their peers, on the CPU."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import prdc
import torch
from scipy import ndimage, spatial
from torch.nn.functional import interpolate, one_hot
from torchmetrics.detection import PanopticQuality

import devmetrics as dm
from harness import Work, race
from peers import import_scripted

Pair = list[torch.Tensor]


def patches(batch: int, classes: int, *sides: int) -> Pair:
    """Labels in smooth patches, and the same a little disturbed."""
    fields = torch.randn(batch, classes, *[6] * len(sides))
    mode = "bilinear" if len(sides) == 2 else "trilinear"
    disturbed = fields + 0.2 * torch.randn_like(fields)
    return [interpolate(x, sides, mode=mode).argmax(1) for x in (disturbed, fields)]


def balls(side: int, radius: float, shift: float) -> Pair:
    grid = torch.stack(torch.meshgrid(*[torch.arange(side) - side / 2] * 3, indexing="ij"))
    return [((grid + offset).square().sum(0) < radius**2)[None] for offset in (shift, -shift)]


def as_masks(labels: Pair, classes: int) -> Pair:
    return [one_hot(x.long(), classes).movedim(-1, 1).bool().contiguous() for x in labels]


def scoring(metric: Any, *batch: torch.Tensor) -> Work:
    return lambda: metric.reset().update(*batch).compute()


def by_tree(y_pred: torch.Tensor, y: torch.Tensor) -> float:
    ends = [np.argwhere(x ^ ndimage.binary_erosion(x)) for x in (y_pred[0].numpy(), y[0].numpy())]
    ways = (spatial.KDTree(ends[i]).query(ends[1 - i], workers=2)[0] for i in (0, 1))
    return max(float(np.percentile(way, 95)) for way in ways)


def surfaces(name: str, labels: Pair, classes: int = 2) -> dict[str, Work]:
    monai = import_scripted("monai.metrics")
    kinds: dict[str, tuple[Any, Any]] = {
        "HD95": (
            partial(dm.HausdorffDistance, percentile=95),
            monai.HausdorffDistanceMetric(percentile=95),
        ),
        "ASD": (dm.AverageSurfaceDistance, monai.SurfaceDistanceMetric()),
        "NSD": (dm.SurfaceDice, monai.SurfaceDiceMetric([1] * (classes - 1))),
    }
    ours, theirs = kinds[name]
    works: dict[str, Work] = {
        "devmetrics": scoring(ours(num_classes=classes), *labels),
        "MONAI": partial(theirs, *as_masks(labels, classes)),
    }
    if name == "HD95" and classes == 2:
        works["SciPy's k-d tree"] = partial(by_tree, *labels)
    return works


def dice(is_one_hot: bool) -> dict[str, Work]:
    labels = patches(2, 5, 128, 128, 128)
    batch = as_masks(labels, 5) if is_one_hot else [x[:, None] for x in labels]
    theirs = import_scripted("monai.metrics").DiceMetric(num_classes=5)
    ours = dm.DiceCoefficient(5, per_sample=True, one_hot=is_one_hot)
    return {"devmetrics": scoring(ours, *batch), "MONAI": partial(theirs, *batch)}


def panoptic() -> dict[str, Work]:
    batch = [torch.stack([x % 8, x // 8], -1) for x in patches(2, 32, 480, 640)]
    things, stuffs = [0, 1, 2, 3], [4, 5, 6, 7]
    return {
        "devmetrics": scoring(dm.PanopticQuality(things=things, stuffs=stuffs), *batch),
        "torchmetrics": partial(PanopticQuality(things, stuffs).update, *batch),
    }


def lpips(net: str, images: int, as_loss: bool) -> dict[str, Work]:
    theirs = import_scripted("lpips").LPIPS(
        net=net, pnet_rand=True, pretrained=False, verbose=False
    )
    theirs.requires_grad_(False)
    ours, (y_pred, y) = dm.LPIPS(net, backbone=theirs), torch.rand(2, images, 3, 256, 256)
    if not as_loss:
        return {
            "devmetrics": scoring(ours, y_pred, y),
            "lpips": partial(theirs, y_pred, y, normalize=True),
        }
    leaf = y_pred.clone().requires_grad_()
    return {
        "devmetrics": lambda: torch.autograd.grad(ours.loss(leaf, y), leaf),
        "lpips": lambda: torch.autograd.grad(theirs(leaf, y, normalize=True).mean(), leaf),
    }


def kid(samples: int) -> dict[str, Work]:
    generated, real = torch.randn(2, samples, 2048).relu()
    theirs = import_scripted("torch_fidelity.metric_kid").kid_features_to_metric
    return {
        "devmetrics": scoring(dm.KID(), generated, real),
        "torch-fidelity": partial(theirs, generated, real, verbose=False),
    }


def manifolds() -> dict[str, Work]:
    generated, real = torch.randn(2, 5000, 2048).relu()
    return {
        "devmetrics": scoring(dm.GenerativePrecisionRecall(), generated, real),
        "prdc": partial(prdc.compute_prdc, real.numpy(), generated.numpy(), 5),
    }


def run(build: Path) -> None:
    race(
        {
            "HD95, 192³": lambda: surfaces("HD95", balls(192, 60, 2)),
            "HD95, 192³, far apart": lambda: surfaces("HD95", balls(192, 30, 50)),
            "HD95, 96³ of noise, transposed": lambda: surfaces(
                "HD95", [x.mT for x in torch.rand(2, 1, 96, 96, 96) < 0.3]
            ),
            "HD95, 16×256×256, 4 classes": lambda: surfaces("HD95", patches(16, 4, 256, 256), 4),
            "AverageSurfaceDistance, 192³": lambda: surfaces("ASD", balls(192, 60, 2)),
            "SurfaceDice, 192³": lambda: surfaces("NSD", balls(192, 60, 2)),
            "Dice of each case, 2×128³ labels": partial(dice, False),
            "Dice of each case, 2×5×128³ one-hot": partial(dice, True),
            "PanopticQuality, 2×480×640": panoptic,
            "LPIPS, AlexNet, 8×3×256×256": partial(lpips, "alex", 8, False),
            "LPIPS, VGG, 2×3×256×256": partial(lpips, "vgg", 2, False),
            "LPIPS and its gradient, AlexNet": partial(lpips, "alex", 8, True),
            "LPIPS and its gradient, VGG": partial(lpips, "vgg", 2, True),
        }
    )
    race(
        {
            "KID, 5,000×2,048": partial(kid, 5000),
            "KID, 50,000×2,048": partial(kid, 50000),
            "GenerativePrecisionRecall, 5,000×2,048": manifolds,
        },
        rounds=1,
    )
