"""Data and float64 formulas for segmentations, LPIPS and the metrics of kept features."""

import functools
import os
import warnings
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from checks import skipping_without_peer


def blobs(seed, shape, classes, coarse=4):
    """A batch of labels in patches, and the same a little disturbed."""
    generator = torch.Generator().manual_seed(seed)
    fields = torch.randn(shape[0], classes, *[coarse] * (len(shape) - 1), generator=generator)
    noise = 0.4 * torch.randn(fields.shape, generator=generator)
    mode = "bilinear" if len(shape) == 3 else "trilinear"
    return tuple(F.interpolate(x, shape[1:], mode=mode).argmax(1) for x in (fields + noise, fields))


def segmented(seed):
    return tuple(x.float() for x in blobs(seed, (9 + seed, 17, 21), 3, coarse=6))


def surface_distances(y_pred, y, spacing=None):
    """From each mask's surface to the other's."""
    with skipping_without_peer():
        from scipy import ndimage

    edges = [mask ^ ndimage.binary_erosion(mask) for mask in (y_pred, y)]
    return [
        ndimage.distance_transform_edt(~edges[1 - side], sampling=spacing)[edges[side]]
        for side in (0, 1)
    ]


def hausdorff(ways, percentile=100, directed=False):
    return max(np.percentile(way, percentile) for way in ways[: 1 if directed else 2])


def mean_distance(ways, symmetric=False):
    return np.concatenate(ways[: 2 if symmetric else 1]).mean()


def surface_dice(ways, tolerance=1):
    return (np.concatenate(ways) <= tolerance + 1e-9).mean()


SURFACE_SCORES = {
    "HausdorffDistance": hausdorff,
    "AverageSurfaceDistance": mean_distance,
    "SurfaceDice": surface_dice,
}


def surface_cases(name, y_pred, y, num_classes=2, spacing=None, include_background=False, **own):
    def score(one, other):
        if one.any() and other.any():
            return SURFACE_SCORES[name](surface_distances(one, other, spacing), **own)
        return (0 if name == "SurfaceDice" else np.inf) if one.any() or other.any() else np.nan

    classes = range(0 if include_background else 1, num_classes)
    pairs = zip(y_pred.numpy(), y.numpy(), strict=True)
    return np.array([[score(one == c, other == c) for c in classes] for one, other in pairs])


def dice_cases(y_pred, y, num_classes):
    ours, theirs = (F.one_hot(x.long().flatten(1), num_classes).double() for x in (y_pred, y))
    scores = 2 * (ours * theirs).sum(1) / (ours + theirs).sum(1)
    return scores.masked_fill(theirs.sum(1) == 0, np.nan).numpy()


def mean_of_cases(scores):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a class that no case has
        return np.nanmean(scores, 0)


def panoptic(seed, samples=None):
    """Categories 0 to 2, and in y the void category 9."""
    shape = (samples or 9 + seed, 14, 15)
    sides = [torch.stack([x % 4, x // 4], -1) for x in blobs(seed, shape, 8)]
    sides[0][..., 0] %= 3
    sides[1][..., 0].masked_fill_(sides[1][..., 0] == 3, 9)
    return tuple(sides)


def panoptic_by_torchmetrics(y_pred, y, things, stuffs, **options):
    with skipping_without_peer():
        from torchmetrics.detection import PanopticQuality

    metric = PanopticQuality(set(things), set(stuffs), return_sq_and_rq=True, **options)
    metric.update(y_pred.long(), y.long())
    return metric.compute()


def kid_of_subsets(generated, real, subsets=100, subset_size=1000, degree=3, gamma=None, coef=1):
    random, distances = np.random.RandomState(2020), []
    for _ in range(subsets):
        x, y = (
            side.double().numpy()[random.permutation(len(side))[:subset_size]]
            for side in (generated, real)
        )

        def kernel(a, b):
            return ((gamma or 1 / a.shape[1]) * a @ b.T + coef) ** degree

        own = sum(kernel(side, side)[~np.eye(len(side), dtype=bool)].mean() for side in (x, y))
        distances.append(own - 2 * kernel(x, y).mean())
    return np.array(distances)


def manifold_figures(generated, real, nearest_k=5):
    def distances(a, b):
        return (a.double()[:, None] - b.double()).square().sum(2)

    of_generated, of_real = (distances(x, x).sort().values[:, nearest_k] for x in (generated, real))
    between = distances(real, generated)
    inside = between < of_real[:, None]
    density = inside.sum(0).double() / nearest_k
    marks = inside.any(0), (between < of_generated).any(1), density, inside.any(1)
    return [each.double().mean().item() for each in marks]


# Each convolution's index in torchvision's `features`, channels, side, stride and padding.
CONVOLUTIONS = {
    "alex": [
        (0, 64, 11, 4, 2),
        (3, 192, 5, 1, 2),
        (6, 384, 3, 1, 1),
        (8, 256, 3, 1, 1),
        (10, 256, 3, 1, 1),
    ],
    "vgg": [
        (index, channels, 3, 1, 1)
        for channels, indices in [
            (64, (0, 2)),
            (128, (5, 7)),
            (256, (10, 12, 14)),
            (512, (17, 19, 21, 24, 26, 28)),
        ]
        for index in indices
    ],
}
POOLS = {"alex": {3: 3, 6: 3}, "vgg": dict.fromkeys((5, 10, 17, 24), 2)}
TAPS = {"alex": (0, 3, 6, 8, 10), "vgg": (2, 7, 14, 21, 28)}


@functools.cache
def seeded_weights(net):
    generator, weights, before = torch.Generator().manual_seed(0), {}, 3
    for index, channels, side, *_ in CONVOLUTIONS[net]:
        kernel = torch.randn(channels, before, side, side, generator=generator)
        weights[f"features.{index}.weight"] = kernel * (2 / before) ** 0.5 / side
        weights[f"features.{index}.bias"] = 0.1 * torch.randn(channels, generator=generator)
        if index in TAPS[net]:
            head = torch.rand(1, channels, 1, 1, generator=generator)
            weights[f"lin{TAPS[net].index(index)}.model.1.weight"] = head
        before = channels
    return weights


def seed_the_hub(folder):
    """With these in torch's cache, LPIPS() downloads nothing, here or in a child process."""
    os.environ["TORCH_HOME"] = str(folder)
    cache = Path(folder, "hub/checkpoints")
    cache.mkdir(parents=True)
    for name, start in {
        "alexnet-owt-7be5be79.pth": "features",
        "lpips-v0.1-alex.pth": "lin",
    }.items():
        part = {key: x for key, x in seeded_weights("alex").items() if key.startswith(start)}
        torch.save(part, cache / name)


def lpips_of_each(y_pred, y, net="alex"):
    """Of images from 0 to 1."""
    weights = {name: x.double() for name, x in seeded_weights(net).items()}
    shift, scale = (
        torch.tensor(x, dtype=torch.float64).view(3, 1, 1)
        for x in ([-0.030, -0.088, -0.188], [0.458, 0.448, 0.450])
    )
    features, total = (2 * torch.stack([y_pred, y]).double() - 1 - shift).flatten(0, 1) / scale, 0
    for index, _, _, stride, padding in CONVOLUTIONS[net]:
        if index in POOLS[net]:
            features = F.max_pool2d(features, POOLS[net][index], 2)
        layer = (weights[f"features.{index}.{part}"] for part in ("weight", "bias"))
        features = F.conv2d(features, *layer, stride, padding).relu()
        if index in TAPS[net]:
            one, other = (features / (features.norm(dim=1, keepdim=True) + 1e-10)).chunk(2)
            head = weights[f"lin{TAPS[net].index(index)}.model.1.weight"]
            total = total + (head * (one - other) ** 2).sum(1).mean((1, 2))
    return total


def photographed(seed, shape=None):
    generator = torch.Generator().manual_seed(seed)
    y, noise = torch.rand(2, *(shape or (9 + seed, 3, 31, 36)), generator=generator)
    return y.lerp(noise, 0.4 * y[:, :1, :1, :1]), y
