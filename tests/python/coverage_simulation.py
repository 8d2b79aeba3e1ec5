"""How often intervals hold the truth, on seeded data. `make coverage` runs it in full."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

import devmetrics as dm

SHARES = torch.tensor([0.4, 0.3, 0.15, 0.1, 0.05])
SCANS = 5  # of each patient


def classes(count, draw, models=1):
    y = torch.multinomial(SHARES, count, replacement=True, generator=draw)
    return *(torch.randn(models, count, 5, generator=draw) + 2 * torch.eye(5)[y]), y


def scores(count, draw, models=1):
    y = torch.rand(count, generator=draw) < 0.3
    return *(torch.randn(models, count, generator=draw) + 1.2 * y), y.long()


def numbers(count, draw, models=1):
    y = torch.randn(count, generator=draw)
    return *(y + torch.randn(models, count, generator=draw) * (0.5 + y.abs())), y


def segments(count, draw, models=1):
    """Some images are harder than others, so the pixels of one are correlated."""
    y = torch.randint(3, (count, 2, 2), generator=draw).repeat_interleave(3, 1).repeat(1, 1, 3)
    noise = 0.3 + torch.rand(count, 1, 1, 1, generator=draw)
    logits = torch.eye(3)[y].movedim(-1, 1)
    return *(logits + noise * torch.randn(models, *logits.shape, generator=draw)), y


def pictures(count, draw, models=1):
    y = 0.25 + torch.rand(count, 1, 12, 12, generator=draw) / 2
    noise = 0.3 * torch.rand(count, 1, 1, 1, generator=draw)
    return *(y + noise * (torch.rand(models, *y.shape, generator=draw) - 0.5)), y


def patients(count, draw, models=1):
    """A model does well or badly on all the scans of a patient."""
    y = torch.randint(2, (count * SCANS,), generator=draw)
    skill = 1 + 1.5 * torch.randn(models, count, generator=draw).repeat_interleave(SCANS, 1)
    is_right = skill + 0.5 * torch.randn(skill.shape, generator=draw) > 0
    return *torch.where(is_right, y, 1 - y), y


@dataclass(frozen=True)
class Case:
    name: str
    metric: Callable
    data: Callable
    samples: int

    def named(self, count):
        return {"ids": torch.arange(count * SCANS) // SCANS} if self.data is patients else {}


CASES = [
    Case("accuracy", dm.Accuracy, classes, 500),
    Case("macro F1", lambda: dm.F1Score(average="macro"), classes, 500),
    Case("AUC", dm.ROC_AUC, scores, 200),
    Case("MAE", dm.MeanAbsoluteError, numbers, 200),
    Case("median absolute error", dm.MedianAbsoluteError, numbers, 500),
    Case("mIoU", dm.mIoU, segments, 100),
    Case("SSIM", dm.SSIM, pictures, 100),
    Case("accuracy, patients with ids", dm.Accuracy, patients, 100),
]


def seeded(*numbers):
    return torch.Generator().manual_seed(hash(numbers) % 2**32)


@cache
def truth(case, batches):
    metric, draw = case.metric(), seeded(0)
    for _ in range(batches):
        metric.update(*case.data(200 * case.samples, draw))
    return metric.compute()


def estimates(kind, case, count, runs):
    draw, metric = seeded(1, count), kind(case.metric())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a small sample may lack a class
        for _ in range(runs):
            batch = case.data(count, draw, 2 if kind is dm.Difference else 1)
            try:
                yield metric.reset().update(*batch, **case.named(count)).compute()
            except dm.NotComputableError:
                continue


def coverage(case, count, runs):
    wanted = truth(case, batches=runs // 50)
    return np.mean([x.low <= wanted <= x.high for x in estimates(dm.Interval, case, count, runs)])


def false_alarms(case, count, runs):
    return np.mean([x.p_value < 0.05 for x in estimates(dm.Difference, case, count, runs)])


def widths_over_delong(count, runs):
    """DeLong et al. (1988) take the variance of each sample's share of the pairs that it wins."""
    draw = seeded(2, count)
    for_each_run = []
    for _ in range(runs):
        y_pred, y = scores(count, draw)
        wins = (y_pred[y == 1, None] > y_pred[y == 0]).double()
        variance = wins.mean(1).var() / wins.shape[0] + wins.mean(0).var() / wins.shape[1]
        found = dm.Interval(dm.ROC_AUC()).update(y_pred, y).compute()
        for_each_run.append((found.high - found.low) / (2 * 1.959964 * variance.sqrt().item()))
    return for_each_run


if __name__ == "__main__":
    COUNTS, RUNS = (20, 50, 100, 200, 1000), 2000
    print("| metric |", " | ".join(map(str, COUNTS)), "| p < 0.05 at 200 |")
    for case in CASES:
        shares = [*(coverage(case, n, RUNS) for n in COUNTS), false_alarms(case, 200, RUNS)]
        print(f"| {case.name} |", " | ".join(f"{100 * x:.1f}" for x in shares), "|", flush=True)
    for count in (100, 1000):
        ratios = widths_over_delong(count, 500)
        print(f"AUC of {count}, width over DeLong's: {np.mean(ratios):.3f} ± {np.std(ratios):.3f}")
