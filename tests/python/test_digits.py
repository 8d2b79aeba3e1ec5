"""Inputs on which a direct formula loses its digits."""

import math
from fractions import Fraction

import pytest
import torch

import devmetrics as dm
from checks import formula_of, near


def normal(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)


@pytest.mark.parametrize(("samples", "features"), [(12, 40), (60, 8)])
@pytest.mark.parametrize("scale", [1e3, 1e5])
def test_fid_where_one_feature_dwarfs_the_others(samples, features, scale):
    x = normal(samples, features)
    x[:, 3] *= scale
    y = x + 0.5 * normal(samples, features, seed=1)
    # The distance between two covariances is that between their factors, once one is turned to fit.
    a, b = ((side - side.mean(0)) / math.sqrt(samples - 1) for side in (x, y))
    left, _, right = torch.linalg.svd(b @ a.T)
    expected = (x - y).mean(0).square().sum() + (b - left @ right @ a).square().sum()
    assert dm.FID().update(x, y).compute() == pytest.approx(expected.item(), rel=1e-3)


@pytest.mark.parametrize("p", [0.5, 2, 3, 100, 1000])
@pytest.mark.parametrize("size", [1e-200, 1e-4, 1e200])
def test_a_norm_of_tiny_or_huge_errors(p, size, device):
    errors = torch.tensor([[size, -2 * size], [0, 0]], dtype=torch.float64, device=device)
    value = dm.MeanPairwiseDistance(p=p).update(errors, torch.zeros_like(errors)).compute()
    assert value / size == pytest.approx((1 + 0.5**p) ** (1 / p), rel=1e-12)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_a_cosine_of_tiny_or_huge_vectors(size):
    a, b = size * torch.tensor([[[3, 4]], [[4, 3]]], dtype=torch.float64)
    assert near(24 / 25, 1e-12) == dm.CosineSimilarity().update(a, b).compute()


@pytest.mark.parametrize(
    "name", ["SpearmanRankCorrelation", "KendallRankCorrelation", "ROC_AUC", "AveragePrecision"]
)
@pytest.mark.parametrize("offset", [2**53, 2**63 - 64, -(2**62)])
def test_integers_that_float64_cannot_tell_apart_keep_their_order(name, offset, device):
    small = torch.tensor([3, 0, 1, 5, 2, 4, 7, 6, 6])
    y = torch.tensor([1, 0, 0, 1, 1, 0, 1, 0, 1])
    metric = getattr(dm, name)().update((small[:4] + offset).to(device), y[:4].to(device))
    metric = getattr(dm, name)().load_state_dict(metric.state_dict())
    assert (
        near(formula_of(name)(small, y), 1e-12)
        == metric.update(small[4:] + offset, y[4:]).compute()
    )


@pytest.mark.parametrize("apart", [1e6, 1e9])
def test_silhouette_of_near_clusters_with_another_far_away(apart):
    labels = torch.arange(30) % 3
    points = normal(30, 1) + torch.tensor([0, 2, apart], dtype=torch.float64)[labels, None]
    exact = [Fraction(x) for x in points.flatten().tolist()]
    scores = []
    for i, point in enumerate(exact):
        sums = [sum(abs(point - other) for other in exact[k::3]) for k in range(3)]
        own, nearest = sums.pop(i % 3) / 9, min(sums) / 10
        scores.append((nearest - own) / max(own, nearest))
    value = dm.SilhouetteScore().update(points.expand(30, 4), labels).compute()
    assert near(float(sum(scores) / 30), 1e-10) == value


@pytest.mark.parametrize("kind", [dm.R2Score, dm.ExplainedVariance, dm.PearsonCorrelation])
def test_a_constant_output_stays_constant_through_merges(kind):
    y = normal(33, 2)
    y[:, 1] = 0.3
    y_pred = y + 0.1 * normal(33, 2, seed=1)
    merged = kind()
    for shard in range(3):
        merged.merge(kind().update(y_pred[shard::3], y[shard::3]))
    assert near(kind().update(y_pred[:, 0], y[:, 0]).compute(), 1e-12) == merged.compute()
