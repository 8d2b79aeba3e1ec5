"""LPIPS and the metrics of kept features. with_vision_peers.py compares them with peers."""

import pickle

import pytest
import torch

import devmetrics as dm
import vision_formulas as vision
from batch_registry import normal
from checks import near


@pytest.mark.parametrize("net", ["alex", "vgg"])
def test_scores_and_gradients_are_the_formulas(net, device):
    batch = vision.photographed(0, (2, 3, 33, 40))
    metric = dm.LPIPS(net, backbone=vision.seeded_weights(net), per_sample=True)
    with torch.inference_mode():
        metric.update(*(x.to(device) for x in batch))
    exact = [x.double().requires_grad_() for x in batch]
    wanted = vision.lpips_of_each(*exact, net)
    assert near(wanted.detach()) == metric.samples().scores
    assert metric.worst(1).ids.item() == wanted.argmax()

    ours = [x.clone().to(device).requires_grad_() for x in batch]
    with torch.autocast("cpu", torch.bfloat16):
        scores = metric.loss(*ours, reduction="none")
    (scores[0] + 3 * scores[1]).backward()
    (wanted[0] + 3 * wanted[1]).backward()
    for found, right in zip(ours, exact, strict=True):
        assert (found.grad.cpu() - right.grad).norm() < 1e-4 * right.grad.norm()


def test_ranges_dtypes_and_grey():
    y_pred, y = ((255 * x).byte() for x in vision.photographed(0, (2, 1, 40, 31)))
    wanted = near(vision.lpips_of_each(y_pred / 255, y / 255).mean())
    assert wanted == dm.LPIPS().update(y_pred, y).compute()
    assert wanted == dm.functional.lpips(y_pred / 255, (y / 255).double())
    signed = y_pred / 127.5 - 1, y / 127.5 - 1
    assert wanted == dm.LPIPS(data_min=-1, data_range=2).update(*signed).compute()
    assert dm.LPIPS().update(y, y).compute() == 0
    with pytest.warns(UserWarning, match="set data_min=-1"):
        dm.LPIPS(data_range=2).update(*signed)


def test_features_that_are_all_zero_have_a_gradient(device):
    weights = vision.seeded_weights("alex") | {"features.10.bias": torch.full((256,), -1e3)}
    y_pred, y = (x.to(device) for x in vision.photographed(0))
    dm.functional.lpips(y_pred.requires_grad_(), y, backbone=weights).backward()
    assert 0 < y_pred.grad.abs().sum() < torch.inf


def test_weights_come_from_files_and_go_into_a_pickle(tmp_path):
    weights, batch = vision.seeded_weights("alex"), vision.photographed(0)
    torch.save({name: 2 * x for name, x in weights.items() if "lin" in name}, tmp_path / "heads")
    wanted = near(2 * vision.lpips_of_each(*batch).mean())
    for backbone in (tmp_path / "heads", [weights, str(tmp_path / "heads")]):
        metric = pickle.loads(pickle.dumps(dm.Interval(dm.LPIPS(backbone=backbone))))
        assert wanted == metric.update(*batch).compute().value


@pytest.mark.parametrize(
    ("options", "shape", "words"),
    [
        ({}, (1, 3, 30, 40), "at least 31"),
        ({}, (1, 40, 40, 3), "channels that are last"),
        ({"net": "vgg", "backbone": vision.seeded_weights("alex")}, (1, 3, 40, 40), "change net"),
        ({"backbone": {"conv.weight": torch.ones(1)}}, (1, 3, 40, 40), "no weight named"),
    ],
)
def test_bad_input_for_lpips(options, shape, words):
    with pytest.raises(ValueError, match=words):
        dm.LPIPS(**options).update(torch.rand(shape), torch.rand(shape))


@pytest.mark.parametrize(
    "options",
    [
        {"subsets": 3, "subset_size": 20},
        {"subsets": 20, "subset_size": 290, "degree": 2, "gamma": 0.3, "coef": 0.5},
        {"subsets": 2, "subset_size": 350},
    ],
)
def test_kid_over_subsets(options):
    generated, real = normal(0, 300, 5) + 0.3, normal(1, 400, 5)
    wanted = vision.kid_of_subsets(generated, real, **options)
    metric = dm.KID(**options).update_reference(real[:99]).update(generated[:7], real[99:])
    assert near(wanted.mean(), 1e-11) == metric.update(generated[7:]).compute()
    assert near(wanted.std(), 1e-11) == metric.spread()


@pytest.mark.parametrize("offset", [0, 1e6])
def test_copies_lie_on_the_edge_of_a_ball_and_not_in_it(offset):
    real = normal(0, 600, 6).double() + offset
    generated = torch.cat([real[::2], real[:9], 1.3 * normal(1, 300, 6).double() + offset])
    found = dm.GenerativePrecisionRecall().update(generated, real).compute()
    assert list(found) == ["precision", "recall", "density", "coverage"]
    assert near(vision.manifold_figures(generated, real), 1e-12) == found
    with pytest.raises(dm.NotComputableError, match="6 samples on each side, and y has had 5"):
        dm.GenerativePrecisionRecall().update(generated, real[:5]).compute()


@pytest.mark.parametrize("kind", [dm.FID, dm.KID, dm.InceptionScore])
def test_an_extractor_in_training_mode_gets_one_warning(kind):
    network = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.BatchNorm1d(3))
    metric = kind(feature_extractor=network)
    with pytest.warns(UserWarning, match=r"call eval\(\)") as caught:
        metric.update(normal(0, 4, 3)).update(normal(1, 4, 3))
    assert len(caught) == 1
    kind(feature_extractor=network.eval()).update(normal(0, 4, 3))


def test_a_named_extractor_checks_its_name_and_its_images():
    with pytest.raises(ValueError, match="'inception' or 'dinov2'"):
        dm.KID(feature_extractor="resnet")
    metric = pickle.loads(pickle.dumps(dm.FID(feature_extractor="dinov2")))
    with pytest.raises(ValueError, match="from 0 to 1"):
        metric.update(255 * torch.rand(2, 3, 8, 8))
