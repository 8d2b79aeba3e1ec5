"""Every native class of devmetrics.torchmetrics against torchmetrics, on drawn input."""

import copy
import functools
import importlib
import inspect
import os
import warnings

import pytest
import torch
import torchvision
from torch.utils._pytree import tree_flatten, tree_map_only
from torchmetrics.functional.text import rouge

import devmetrics.torchmetrics as ours
from devmetrics.torchmetrics._families import ROWS
from drop_in_cases import HOMES, Draw, both_classes

pytestmark = pytest.mark.filterwarnings("ignore")
SEEDS = range(int(os.environ.get("DROP_IN_SEEDS", "6")))
NETWORKS = ("Inception", "Perceptual")


@pytest.fixture(autouse=True)
def nothing_is_downloaded(monkeypatch):
    def seeded_alexnet(weights):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            return torchvision.models.AlexNet()

    monkeypatch.setattr(torchvision.models, "alexnet", seeded_alexnet)
    # torchmetrics ships LPIPS's weights in a format that torch now refuses by default.
    monkeypatch.setattr(torch, "load", functools.partial(torch.load, weights_only=False))
    monkeypatch.setattr(rouge, "_split_sentence", lambda text: text.split(" the "))
    monkeypatch.setattr(rouge, "_ensure_nltk_punkt_is_downloaded", lambda: None)


def outcome(work, *inputs, **options):
    """The value, or the type of the error."""
    torch.manual_seed(1)  # KID draws its subsets
    try:
        return work(*copy.deepcopy(inputs), **options)
    except (ValueError, RuntimeError, IndexError, AttributeError) as error:
        return type(error)


def assert_same(found, expected, draw):
    if isinstance(expected, type):
        assert found is expected, draw.options
        return
    (leaves, layout), (wanted, wanted_layout) = tree_flatten(found), tree_flatten(expected)
    assert layout == wanted_layout, (found, draw.options)
    torch.testing.assert_close(
        leaves,
        wanted,
        rtol=2e-5,  # torchmetrics works in float32
        atol=2e-5 if "Inception" in draw.name else 2e-6,
        equal_nan=True,
        check_device=False,
        msg=lambda text: f"{text} {draw.options}",
    )


def test_every_row_has_a_class():
    assert HOMES.keys() == ROWS.keys()


@pytest.mark.parametrize("name", ROWS)
def test_updates_and_calls_give_the_same_values(name, monkeypatch):
    original, native = both_classes(name)
    their_update, declined = original.update, []

    def spy(self, *batch):
        declined.append(ours.is_native(self))
        return their_update(self, *batch)

    monkeypatch.setattr(original, "update", spy)
    for seed in SEEDS[: 2 if "Perceptual" in name else None]:
        draw = Draw(name, seed)
        # With this option a call goes through torchmetrics' own forward().
        options = draw.options | {"dist_sync_on_step": seed == 5}
        theirs, metric = original(**options), native(**options)
        for step in "update", "__call__", "update", "__call__":
            batch, step = draw.batch(), "update" if "Inception" in name else step
            expected = outcome(getattr(theirs, step), *batch)
            assert_same(outcome(getattr(metric, step), *batch), expected, draw)
        assert_same(outcome(metric.compute), outcome(theirs.compute), draw)
    # Otherwise this would compare torchmetrics with itself.
    assert declined.count(True) < 0.75 * declined.count(False) or name == "KernelInceptionDistance"


@pytest.mark.parametrize("name", ROWS)
def test_on_an_accelerator(name, accelerator):
    (original, native), device = both_classes(name), accelerator.device(0)
    for seed in SEEDS[: 1 if "Perceptual" in name else 4]:
        draw = Draw(name, seed)
        theirs, metric = original(**draw.options), native(**copy.deepcopy(draw.options)).to(device)
        for _ in range(2):
            batch = draw.batch()
            theirs.update(*copy.deepcopy(batch))
            metric.update(*tree_map_only(torch.Tensor, lambda each: each.to(device), batch))
        torch.manual_seed(1)
        found = tree_map_only(torch.Tensor, torch.Tensor.cpu, metric.compute())
        assert_same(found, outcome(theirs.compute), draw)


@pytest.mark.parametrize("name", [name for name in ROWS if "Inception" not in name])
def test_a_call_has_the_same_gradient(name):
    for seed in SEEDS[: 1 if "Perceptual" in name else 3]:
        draw = Draw(name, seed)
        preds, *rest = draw.batch()
        if (
            not isinstance(preds, torch.Tensor)
            or not preds.is_floating_point()
            or preds.isnan().any()
        ):
            continue
        gradients = []
        for kind in both_classes(name):
            leaf = preds.clone().requires_grad_()
            metric = kind(**draw.options)
            value = tree_flatten(metric(leaf * 1, *rest))[0][0]
            has_gradient = value.requires_grad and metric.is_differentiable is not False
            gradients.append(torch.autograd.grad(value.sum(), leaf)[0] if has_gradient else None)
        states = metric.metric_state.values()
        assert not any(getattr(each, "requires_grad", False) for each in states)
        scale = 1 if gradients[0] is None else gradients[0].abs().max().item()
        torch.testing.assert_close(gradients[1], gradients[0], rtol=1e-3, atol=1e-3 * scale)


@pytest.mark.parametrize("name", [name for name in ROWS if not any(map(name.count, NETWORKS))])
def test_checkpoints_go_both_ways(name):
    draw = Draw(name, 0)
    batches = [draw.batch() for _ in range(3)]
    whole = both_classes(name)[0](**draw.options)
    for batch in batches:
        whole.update(*copy.deepcopy(batch))
    for kinds in both_classes(name), both_classes(name)[::-1]:
        first, second = (kind(**draw.options) for kind in kinds)
        first.persistent(True)
        for batch in batches[:2]:
            first.update(*copy.deepcopy(batch))
        saved = first.state_dict()
        before = copy.deepcopy(saved)
        second.load_state_dict(saved)
        second.update(*copy.deepcopy(batches[2]))
        found = second.compute()
        if ours.is_native(second):
            assert_same(found, whole.compute(), draw)
            assert str(saved) == str(before)
        else:  # the sums are float64, and torchmetrics goes on in that
            assert_same(
                *tree_map_only(torch.Tensor, torch.Tensor.double, (found, whole.compute())), draw
            )


def native_functions():
    for name, domain in HOMES.items():
        module = (
            importlib.import_module(f"devmetrics.torchmetrics.functional.{domain}")
            if domain != "aggregation"
            else None
        )
        for function in getattr(module, "__all__", ()):
            if function.replace("_", "") == name.lower() and ours.is_native(
                getattr(module, function)
            ):
                yield pytest.param(name, getattr(module, function), id=function)


@pytest.mark.parametrize(("name", "function"), list(native_functions()))
def test_functions_give_the_same_values(name, function):
    original = function.__wrapped__
    assert inspect.signature(function) == inspect.signature(original)
    for seed in SEEDS:
        draw = Draw(name, seed)
        takes = inspect.signature(original).parameters
        options = {key: value for key, value in draw.options.items() if key in takes}
        batch = draw.batch()
        assert_same(
            outcome(function, *batch, **options), outcome(original, *batch, **options), draw
        )


@pytest.mark.parametrize("name", [name for name in HOMES if HOMES[name] == "classification"])
def test_the_same_warnings_are_given(name):
    for seed in SEEDS[:3]:
        draw = Draw(name, seed)
        preds, target, *rest = draw.batch()
        given = []
        for kind in both_classes(name):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                value = outcome(kind(**draw.options), preds, target.clamp_max(seed % 2), *rest)
            given.append((value, {str(each.message) for each in caught}))
        assert_same(given[1][0], given[0][0], draw)
        assert given[1][1] == given[0][1]
