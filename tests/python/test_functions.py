"""The functions that follow from the definitions, and their gradients."""

import math

import pytest
import torch

import devmetrics
from batch_registry import BATCH_ENTRIES, features, of_tensors
from checks import near
from devmetrics import functional
from devmetrics._gradients import FORMULAS, LABELLED
from generate_functions import BY_HAND, snake_case
from registry import ENTRIES

CASES = [entry for entry in ENTRIES + BATCH_ENTRIES if entry.name not in BY_HAND]


def batch_of(entry):
    return entry.data(3) if entry in ENTRIES else entry.batch(0)


def function_of(entry):
    return lambda *batch: getattr(functional, snake_case(entry.name))(*batch, **entry.options)


def without_ties(entry):
    """In float64, with every input that is no label tracked."""
    generator, batch = torch.Generator().manual_seed(0), list(batch_of(entry))
    for i in range(1 if entry.name in LABELLED else len(batch)):
        noise = torch.rand(batch[i].shape, generator=generator, dtype=torch.float64)
        batch[i] = (batch[i] + 0.3 * noise).requires_grad_()
    return batch


@pytest.mark.parametrize("entry", CASES, ids=str)
def test_a_function_gives_its_metrics_value(entry):
    batch = batch_of(entry)
    value = function_of(entry)(*batch)
    assert near(entry.expected(*batch) if entry in ENTRIES else entry.expected(0), 2e-6) == value
    if entry in ENTRIES and not isinstance(value, dict):
        assert value.dtype in (torch.float32, torch.int64)


@pytest.mark.parametrize("entry", [each for each in CASES if each.name in FORMULAS], ids=str)
def test_a_gradient_is_the_slope_of_the_cores_value(entry):
    assert torch.autograd.gradcheck(function_of(entry), without_ties(entry), fast_mode=True)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (functional.silhouette_score, {"metric": "cosine"}),
        (functional.silhouette_score, {"metric": "manhattan"}),
        (functional.perplexity, {"ignore_index": 1, "class_dim": -1}),
        (functional.entropy, {"ignore_index": 1}),
        (functional.mutual_information, {"ignore_index": 1}),
    ],
)
def test_gradients_with_options(function, options):
    y_pred, y = features(0)[0].double().requires_grad_(), torch.tensor([0, 1, 2, 0, 1, 2, 0, 1, 3])
    assert torch.autograd.gradcheck(lambda x: function(x, y, **options), y_pred)


def test_the_gradient_of_fid_with_few_samples_and_an_extractor():
    generated, real = (side[:3].double().requires_grad_() for side in features(0))
    assert torch.autograd.gradcheck(
        lambda *sides: functional.fid(*sides, feature_extractor=torch.sin), (generated, real)
    )


def test_gradients_are_finite_at_the_edges():
    x = torch.tensor([[0.0, 1.0], [2.0, 3.0]], requires_grad=True)
    masked = torch.tensor([[0, -math.inf], [0, 0]])
    for value in [
        functional.root_mean_squared_error(x, x.detach()),
        functional.canberra_metric(x, x.detach()),
        functional.geometric_mean_absolute_error(x, x.detach()),
        functional.r2_score(x, torch.tensor([[1.0, 5.0], [1.0, 6.0]])),
        functional.entropy(x + masked),
        functional.js_divergence(x + masked, masked),
        functional.average(x + masked * 0, 2, nan_strategy="ignore").sum(),
    ]:
        assert torch.autograd.grad(value, x)[0].isfinite().all()


def test_a_gradient_crosses_back_from_a_device_with_no_wait(accelerator):
    y_pred, y = (side.to(accelerator.device(0)) for side in features(0))
    y_pred.requires_grad_()
    with accelerator.forbid_waits():
        loss = functional.mean_squared_error(y_pred, y)
    loss.backward()
    assert near(2 * (features(0)[0] - features(0)[1]) / y.numel()) == y_pred.grad


@pytest.mark.parametrize("entry", [each for each in CASES if each.name not in FORMULAS], ids=str)
def test_a_function_without_a_gradient_says_so_in_the_backward_pass(entry):
    if entry not in ENTRIES and not of_tensors(entry):
        pytest.skip("its inputs are no tensors")
    y_pred, *rest = batch_of(entry)
    if not y_pred.is_floating_point():
        pytest.skip("its inputs are integers")
    value = function_of(entry)(y_pred.requires_grad_(), *rest)
    if isinstance(value, dict) or not value.is_floating_point():
        pytest.skip("no backward pass can reach this value")
    with pytest.raises(RuntimeError, match=f"{entry.name} has no gradient"):
        (value.sum() + y_pred.sum()).backward()


def test_names():
    assert functional.miou(torch.eye(3), torch.arange(3)) == 1
    assert functional.top_k_categorical_accuracy(torch.eye(3), torch.tensor([0, 0, 1]), 2) == 2 / 3
    assert {"f1_score", "roc_auc", "kl_divergence", "iou", "rouge_l"} < set(functional.__all__)
    assert functional.sum(torch.ones(2, dtype=torch.float64)).dtype == torch.float64
    with pytest.raises(TypeError, match="Did you mean 'threshold'"):
        devmetrics.functional.accuracy(torch.eye(3), torch.arange(3), treshold=0.5)
