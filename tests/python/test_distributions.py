"""Softmax statistics, FID, retrieval, clustering and fairness, beyond the contract."""

import math
import pickle

import pytest
import torch

import devmetrics as dm
from batch_registry import by_ignite, features, frechet, grouped, normal
from checks import as_array, formula_of, near


@pytest.mark.parametrize("shape", [(3, 2100), (70, 40), (2, 5, 150)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-6), (torch.float64, 1e-12)])
def test_large_and_ruled_out_logits(shape, dtype, tolerance, device):
    y_pred, y = ((3 * normal(seed, *shape) + 1e4).to(dtype) for seed in (0, 1))
    y_pred[:, 0] = y[:, 0] = y[:, 1] = -math.inf
    labels = y.argmax(1)
    labels[0] = -100
    for name, batch in {
        "Entropy": (y,),
        "MutualInformation": (y,),
        "KLDivergence": (y_pred, y),
        "JSDivergence": (y_pred, y),
        "Perplexity": (y_pred, labels),
    }.items():
        expected = near(formula_of(name)(*batch), tolerance)
        assert expected == getattr(dm, name)().update(*(x.to(device) for x in batch)).compute(), (
            name
        )
        last = [x.movedim(1, -1).contiguous() if x is not labels else x for x in batch]
        assert (
            expected
            == getattr(dm, name)(class_dim=-1).update(*(x.to(device) for x in last)).compute()
        ), name
    assert dm.KLDivergence().update(y.to(device), y_pred.to(device)).compute() == math.inf


def test_a_tiny_divergence_keeps_its_digits():
    y = 3 * normal(0, 8, 50_000)
    y_pred = y + 0.01 * normal(1, 8, 50_000)
    assert dm.KLDivergence().update(y_pred, y).compute() == pytest.approx(
        formula_of("KLDivergence")(y_pred, y), rel=1e-3
    )


@pytest.mark.parametrize("row", [[math.nan, 0], [math.inf, 0], [-math.inf, -math.inf]])
def test_logits_with_no_softmax_matter_unless_ignored(row, device):
    logits = torch.tensor([row, [0.0, 0.0]]).to(device)
    assert dm.Perplexity().update(logits, torch.tensor([-100, 1]).to(device)).compute() == near(2)
    with pytest.raises(ValueError, match="y_pred holds NaN"):
        dm.Entropy().update(logits).compute()


def test_kernel_tests_with_given_widths_and_small_batches():
    pytest.importorskip("ignite")
    widths, batch = {"sigma_x": 2.0, "sigma_y": 0.7}, features(3)
    small = [x[:3] for x in batch]
    assert (
        near(by_ignite("HSIC")([batch], **widths))
        == dm.HSIC(**widths).update(batch).update(small).compute()
    )
    with pytest.raises(ValueError, match="at least 4"):
        dm.HSIC(ignore_invalid_batch=False).update(small)


def test_one_far_outlier_does_not_blur_the_other_distances():
    x, y = features(3)
    values = []
    for far in (1e3, 1e12):  # either way its kernel is 0
        y[0, 0] = far
        values.append(
            [
                dm.HSIC(sigma_y=1.0).update(x, y).compute(),
                dm.MaximumMeanDiscrepancy().update(x, y).compute(),
            ]
        )
    assert near(values[0], 1e-9) == values[1]


@pytest.mark.parametrize("solver", ["lapack", "eigen"])
@pytest.mark.parametrize(("generated", "real"), [(300, 200), (10, 200), (200, 7), (9, 12)])
def test_fid_with_any_number_of_samples(solver, generated, real, monkeypatch):
    if solver == "eigen" and not dm.build_info()["has_eigen"]:
        pytest.skip("built without Eigen")
    monkeypatch.setenv("DEVMETRICS_NO_LAPACK", str(int(solver == "eigen")))
    x, y = normal(0, generated, 40) @ normal(1, 40, 40) + 1e4, normal(2, real, 40) + 1e4
    y[:, 3] = 0  # a dead feature
    x[:, 3] -= 1e4
    metric = dm.FID().update(x[:4], y[:5]).update(x[4:], y[5:])
    assert metric.compute() == pytest.approx(frechet(x, y), rel=1e-8)
    assert dm.FID().update(y, y).compute() < 1e-9


def test_fid_agrees_with_a_square_root_of_the_product():
    from scipy.linalg import sqrtm

    x, y = (side.double() for side in features(50))
    a, b = x.T.cov(), y.T.cov()
    expected = (x - y).mean(0).square().sum() + (a + b).trace() - 2 * sqrtm(a @ b).trace().real
    assert near(expected, 1e-10) == dm.FID().update(x, y).compute()


def test_reference_statistics_are_saved_and_reused(tmp_path):
    x, y = features(0)
    dm.FID().update(x + 9, y[:4]).update_reference(y[4:]).reference().save(tmp_path / "real")
    real, metric = dm.FID().load(tmp_path / "real"), dm.FID()
    with pytest.raises(dm.NotComputableError, match="y_pred has had fewer"):
        real.compute()
    for scale in (1, 2):
        assert near(frechet(scale * x, y)) == metric.reset().merge(real).update(scale * x).compute()


def test_a_feature_extractor(device):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(12, 3))
    x, y = normal(0, 20, 3, 2, 2), normal(1, 30, 3, 2, 2)
    expected = (
        frechet(network(x).detach(), network(y).detach()),
        formula_of("InceptionScore")(network(x).detach()),
    )
    fid, score = (
        pickle.loads(pickle.dumps(kind(feature_extractor=network)))
        for kind in (dm.FID, dm.InceptionScore)
    )
    for metric in (fid, score):
        dm.DeviceArbiter().to(metric.feature_extractor, device)
    assert near(expected) == [
        fid.update(x.to(device), y.to(device)).compute(),
        score.update(x.to(device)).compute(),
    ]
    for extractor, error, words in [
        (None, ValueError, "set feature_extractor"),
        (lambda x: x, ValueError, "output has shape"),
        (lambda x: 1 / 0, ZeroDivisionError, "division"),
        (lambda x: (x,), TypeError, "must be a tensor"),
    ]:
        with pytest.raises(error, match=words):
            dm.FID(feature_extractor=extractor).update(x, y)


@pytest.mark.parametrize("ignore_zero_hits", [True, False])
def test_retrieval_options(ignore_zero_hits, device):
    scores, relevance = normal(0, 60, 30).round(), (2 * normal(1, 60, 30) - 2.5).clamp_min(0)
    scores[:, ::3], relevance[::7] = -math.inf, 0
    for name, extra in [
        ("HitRate", {}),
        ("NDCG", {}),
        ("NDCG", {"gain_function": "linear_rank", "relevance_threshold": 0.3}),
    ]:
        options = {"top_k": [1, 5, 25], "ignore_zero_hits": ignore_zero_hits, **extra}
        metric = getattr(dm, name)(**options)
        with pytest.warns(UserWarning, match="equal scores|relevance"):
            found = metric.update(scores.to(device), relevance.to(device)).compute()
        assert near(formula_of(name)(scores, relevance, **options), 1e-12) == found


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_silhouette_over_several_blocks(metric):
    labels = torch.arange(4500) % 7
    labels[5] = 99  # alone in its cluster
    points = normal(0, 4500, 3) + labels[:, None] % 3
    assert (
        near(formula_of("SilhouetteScore")(points, labels, metric=metric), 1e-9)
        == dm.SilhouetteScore(metric=metric).update(points, labels).compute()
    )


def test_what_is_undefined_says_so():
    for metric in (
        dm.DaviesBouldinScore().update(normal(0, 5, 2), torch.zeros(5)),
        dm.SubgroupAccuracyDifference([2, 9]).update(*grouped(0)),
        dm.SubgroupDifference(dm.Accuracy(), [2, 9]).update(*grouped(0)),
    ):
        with pytest.warns(UserWarning, match="undefined"):
            assert math.isnan(metric.compute())


@pytest.mark.parametrize("is_multilabel", [False, True])
def test_disparities_of_thresholded_scores(is_multilabel, device):
    options = {"threshold": 0.0, "is_multilabel": is_multilabel}
    batch = normal(0, 90, 2), normal(1, 90, 2) > 0, normal(2, 90) > 0.5
    for kind, name in [
        (dm.SubgroupAccuracyDifference, "Accuracy"),
        (dm.DemographicParityDifference, "SelectionRate"),
    ]:
        one, other = (
            formula_of(name)(batch[0][kept], batch[1][kept], **options)
            for kept in (batch[2], ~batch[2])
        )
        assert (
            near(abs(as_array(one - other)).max(), 1e-12)
            == kind(**options).update(*(x.to(device) for x in batch)).compute()
        )


def test_subgroups_of_images_and_of_values(accelerator):
    images, members = normal(0, 2, 4, 1, 12, 12).sigmoid(), [0, 1, 1, 0]
    values = (
        dm.SubgroupMetric(dm.PSNR(), [1, 0])
        .update(*images.to(accelerator.device(0)), members)
        .compute()
    )
    assert list(values) == [1, 0]
    assert values[1] == near(dm.PSNR().update(*images[:, 1:3]).compute())
    assert dm.SubgroupMetric(dm.Average()).update(torch.arange(4), groups=members).compute() == {
        0: 1.5,
        1: 1.5,
    }
    with pytest.raises(ValueError, match="leave it on the host"):
        dm.SubgroupMetric(dm.PSNR()).update(
            *images, torch.tensor(members).to(accelerator.device(0))
        )
    with pytest.raises(TypeError, match="groups is missing"):
        dm.SubgroupMetric(dm.PSNR()).update(*images)
    with pytest.raises(TypeError, match="takes no groups"):
        dm.PSNR().update(*images, members)


@pytest.mark.parametrize("kind", [dm.Entropy, dm.MutualInformation, dm.InceptionScore])
def test_no_logits_are_no_data_whatever_y_holds(kind, device):
    metric = kind().update(torch.zeros(0, 3).to(device), torch.zeros(2).to(device))
    with pytest.raises(dm.NotComputableError):
        metric.compute()
