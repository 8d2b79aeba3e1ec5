import pytest
import torch

import devmetrics as dm
from checks import near

theirs = pytest.importorskip("torchmetrics.functional.audio")

each_kind = pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (dm.SNR, theirs.signal_noise_ratio),
        (dm.SI_SDR, theirs.scale_invariant_signal_distortion_ratio),
    ],
)


def separated(sources=3):
    y = torch.randn(5, sources, 400, generator=torch.Generator().manual_seed(0)) + 0.3
    return 0.8 * y + 0.2 * y.roll(7, -1) + 0.1, y


@each_kind
@pytest.mark.parametrize("zero_mean", [False, True])
def test_signals_of_unequal_length(kind, peer, zero_mean, device):
    y_pred, y = separated()
    lengths = [400, 3, 250, 399, 64]
    mask = torch.arange(400) < torch.tensor(lengths)[:, None]
    expected = [
        peer(a[:, :n].double(), b[:, :n].double(), zero_mean).mean()
        for a, b, n in zip(y_pred, y, lengths, strict=True)
    ]
    y_pred = y_pred.masked_fill(~mask[:, None], torch.nan)
    metric = kind(zero_mean=zero_mean, per_sample=True)
    metric.update(y_pred.to(device), y.to(device), mask=mask.to(device))
    assert near(expected, 1e-9) == metric.samples().scores


@each_kind
@pytest.mark.parametrize("sources", [1, 2, 4])
def test_the_best_permutation(kind, peer, sources, device):
    y_pred, y = separated(sources)
    y_pred = torch.stack([each.roll(i, 0) for i, each in enumerate(y_pred)])
    expected = theirs.permutation_invariant_training(y_pred.double(), y.double(), peer)[0].mean()
    metric = kind(best_permutation=True).update(y_pred.to(device), y.to(device))
    assert near(expected, 1e-9) == metric.compute()


@each_kind
def test_quiet_and_nearly_perfect_signals_keep_their_digits(kind, peer):
    y_pred, y = (x.double() for x in separated())
    y_pred = y + 1e-6 * y_pred.roll(1, -1)
    expected = peer(1e6 * y_pred, 1e6 * y).mean()
    assert near(expected, 1e-8) == kind().update(1e-12 * y_pred, 1e-12 * y).compute()


@pytest.mark.parametrize("zero_mean", [False, True])
def test_long_signals_of_which_some_are_silent(zero_mean, device):
    generator = torch.Generator().manual_seed(0)
    y = torch.randn(3, 2, 20_011, generator=generator) + 0.3
    y_pred = 0.8 * y + 0.1 * torch.randn(y.shape, generator=generator)
    estimate, target = (x.double() - zero_mean * x.double().mean(-1, True) for x in (y_pred, y))
    scaled = target * (estimate * target).sum(-1, True) / target.square().sum(-1, True)
    each = 10 * (scaled.square().sum(-1) / (scaled - estimate).square().sum(-1)).log10()
    y[0], y[1, 0] = 0, 0
    metric = dm.SI_SDR(zero_mean=zero_mean).update(y_pred.to(device), y.to(device))
    assert near((each[1, 1] + each[2].mean()) / 2, 1e-6) == metric.compute()


def test_the_best_permutation_leaves_out_only_a_silent_source(device):
    y = torch.randn(2, 3, 200, generator=torch.Generator().manual_seed(0))
    y_pred = y + 0.1 * y.flip(-1)
    y[0, 1] = 0
    each = theirs.scale_invariant_signal_distortion_ratio(y_pred.double(), y.double())
    metric = dm.SI_SDR(best_permutation=True).update(y_pred.roll(1, 1).to(device), y.to(device))
    assert near((each[0, ::2].mean() + each[1].mean()) / 2, 1e-6) == metric.compute()


def test_a_silent_estimate_is_not_left_out_of_the_mean():
    y = torch.randn(2, 100)
    y_pred = (y + 0.1 * torch.randn(2, 100)) * torch.tensor([[1], [0]])
    assert dm.SI_SDR().update(y_pred, y).compute() == -torch.inf
