"""FID, KID and LPIPS. The networks are torchmetrics' own, and what follows them is ours."""

from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.pairs import are_alike
from devmetrics.torchmetrics._reading import Reader, Row, States, core, joined, moved, screen


def _feature_sums(metric: Any) -> Reader:
    @torch.no_grad()
    def read(into: list[States], imgs: Tensor, real: bool) -> bool:
        if not core.are_readable(into, imgs):
            return False
        is_scaled = metric.normalize and not metric.used_custom_model
        features = metric.inception((imgs * 255).byte() if is_scaled else imgs)
        side, rows = "real" if real else "fake", torch.atleast_2d(features).double()
        for states in into:
            states["orig_dtype"] = features.dtype
            products = states[f"{side}_features_cov_sum"]
            products.addmm_(rows.T.to(products.dtype), rows.to(products.dtype))
        amounts = {f"{side}_features_sum": rows.sum(0), f"{side}_features_num_samples": len(imgs)}
        return bool(core.add(into, **amounts))

    return read


def _moments(metric: Any, side: str) -> Tensor:
    """As the core keeps them: the count, the mean, and the sums of products about the mean."""
    count, total, products = (
        moved(getattr(metric, f"{side}_features_{name}"), "cpu").double()
        for name in ("num_samples", "sum", "cov_sum")
    )
    moments = total.new_zeros(len(total) + 1, len(total) + 1)
    moments[0, 0], moments[0, 1:] = count, total / count
    moments[1:, 1:] = products.addr(total, moments[0, 1:], alpha=-1)
    return moments


def _frechet_distance(metric: Any) -> Any:
    sides = [_moments(metric, side) for side in ("real", "fake")]
    if not all(each[0, 0] >= 2 and each.sum().isfinite() for each in sides):
        return None
    dtype = getattr(metric, "orig_dtype", metric.dtype)
    return torch.full((), core.frechet_distance(*sides), dtype=dtype, device=metric.device)


def _kernel_distance(metric: Any) -> Any:
    if not len(metric.real_features) or not len(metric.fake_features):
        return None
    sides, size = [joined(metric.real_features), joined(metric.fake_features)], metric.subset_size
    if not all(each.is_cpu and each.ndim == 2 and len(each) >= size > 1 for each in sides):
        return None
    # These are the draws that torchmetrics makes, so a seed gives the same subsets.
    drawn = [torch.randperm(len(each))[:size] for _ in range(metric.subsets) for each in sides]
    dtype = sides[0].dtype
    scores = core.kernel_distances(
        [each.to(torch.promote_types(dtype, torch.float32)) for each in sides],
        torch.stack(drawn).view(-1, 2, size),
        metric.degree,
        metric.gamma or 1 / sides[0].shape[1],
        metric.coef,
    )
    return scores.mean().to(dtype), scores.std(correction=0).to(dtype)


def _perceptual_distances(metric: Any) -> Reader:
    def read(into: list[States], img1: Tensor, img2: Tensor) -> bool:
        net = metric.net
        if not are_alike(into, img1, img2) or img1.ndim != 4 or img1.shape[1] != 3:
            return False
        if (
            not img1.dtype == img2.dtype == metric.dtype == torch.float32
            or net.spatial
            or net.resize
        ):
            return False
        features = []
        for images in img1, img2:
            low, high = images.aminmax()
            is_inside = (low >= 0) & (high <= 1) if metric.normalize else low >= -1
            if not screen(into, ~is_inside, "an image was outside the range that `normalize` sets"):
                return False
            scaled = net.scaling_layer(2 * images - 1 if metric.normalize else images)
            features.append(net.net(scaled.contiguous(memory_format=torch.channels_last)))
        scores: Any = sum(
            core.feature_distances(one.float(), other.float(), head.model[-1].weight.flatten())
            for one, other, head in zip(*features, net.lins, strict=True)
        )
        return bool(core.add(into, all_scores=scores.float().squeeze()))

    return read


ROWS = {
    "FrechetInceptionDistance": Row(_feature_sums, _frechet_distance),
    "KernelInceptionDistance": Row(readout=_kernel_distance),
    "LearnedPerceptualImagePatchSimilarity": Row(_perceptual_distances, records_gradient=True),
}
