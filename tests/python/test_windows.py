"""RunningWindow, and the aggregates' nan_strategy."""

import copy
import importlib
import math

import numpy as np
import pytest
import torch

import devmetrics
from batch_registry import BATCH_ENTRIES
from checks import near
from own_examples import FORMULAS, expected, pair
from registry import ENTRIES

OTHERS = [entry for entry in BATCH_ENTRIES if entry.name != "RunningWindow"]


@pytest.mark.parametrize("entry", ENTRIES, ids=str)
def test_a_window_holds_the_last_batches(entry, device):
    window, batches = devmetrics.RunningWindow(entry.make(), 2), []
    for seed in range(4):
        batches.append(entry.data(2 + seed % 2, seed))
        window.update(*(x.to(device) for x in batches[-1]))
    last = (torch.cat(side) for side in zip(*batches[-2:], strict=True))
    assert near(entry.expected(*last)) == window.compute()


@pytest.mark.parametrize("entry", OTHERS, ids=str)
def test_a_window_goes_on_after_saving(entry):
    window = devmetrics.RunningWindow(entry.make(), 2)
    window.update(*entry.batch(0)).update(*entry.batch(1))
    synced = window.clone().load_state_dict(window.state_dict(sync=True))
    for resumed in (copy.deepcopy(window), synced):
        value = resumed.update(*entry.batch(2)).compute()
        assert near(entry.expected(1, 2), entry.tolerance) == value


@pytest.mark.parametrize("kind", FORMULAS)
def test_a_window_of_a_python_metric(kind, device):
    window, batches = devmetrics.RunningWindow(kind(), 3), [pair(4 + i, i) for i in range(6)]
    for count, batch in enumerate(batches, 1):
        window = copy.deepcopy(window.update(*(x.to(device) for x in batch)).update(*pair(0)))
        assert near(expected(kind, *batches[:count][-3:])) == window.compute()


def test_a_large_value_leaves_no_trace_and_a_refused_batch_takes_no_place():
    window = devmetrics.RunningWindow(devmetrics.Sum(), n=2).update(1e300).update(1.0).update(2.0)
    with pytest.raises(ValueError, match="NaN"):
        window.update(math.nan)
    assert window.compute() == 3


def test_batches_age_together_on_all_devices(accelerator):
    window = devmetrics.RunningWindow(devmetrics.Sum(), 2)
    for value, device in [(1, accelerator.device(0)), (2, "cpu"), (4, "cpu")]:
        window.update(torch.tensor([value]).to(device))
    assert window.compute() == 6


def test_lightnings_forward_moves_the_window():
    pytest.importorskip("torchmetrics")
    metric = importlib.import_module("devmetrics.lightning").RunningWindow(devmetrics.Sum(), 2)
    assert [metric(value) for value in (1.0, 2.0, 4.0)] == [1, 2, 4]
    assert metric.compute() == 6


@pytest.mark.parametrize(
    ("base", "n", "error", "words"),
    [
        (devmetrics.Sum(), 0, ValueError, "n must be positive"),
        (devmetrics.Sum(), 10**9, ValueError, "n must be at most"),
        (devmetrics.RunningWindow(devmetrics.Sum()), 2, ValueError, "cannot be wrapped"),
        (abs, 2, TypeError, "base_metric must be a metric"),
    ],
)
def test_bad_windows(base, n, error, words):
    with pytest.raises(error, match=words):
        devmetrics.RunningWindow(base, n)


VALUES = np.array([[1, math.nan], [math.nan, 2], [4, 8], [16, 3]])
AGGREGATES = {
    "Average": lambda x: np.nanmean(x, 0),
    "GeometricAverage": lambda x: np.exp(np.nanmean(np.log(x), 0)),
    "Sum": lambda x: np.nansum(x, 0),
    "Minimum": np.nanmin,
    "Maximum": np.nanmax,
}


@pytest.mark.parametrize("name", AGGREGATES)
def test_nan_strategies(name, device):
    kind, values = getattr(devmetrics, name), torch.from_numpy(VALUES).to(device)
    left_out = near(AGGREGATES[name](VALUES))
    assert left_out == kind(nan_strategy="ignore").update(values[:1]).update(values[1:]).compute()
    with pytest.warns(UserWarning, match="NaN was left out"):
        assert left_out == kind(nan_strategy="warn").update(values).compute()
    replaced = near(AGGREGATES[name](np.nan_to_num(VALUES, nan=0.5)))
    assert replaced == kind(nan_strategy=0.5).update(values).compute()
    with pytest.raises(ValueError, match="NaN"):
        kind().update(values).compute()


def test_nan_that_is_left_out_takes_its_weight_along():
    metric = devmetrics.Average(nan_strategy="ignore").update(math.nan, weights=100)
    with pytest.raises(devmetrics.NotComputableError):
        metric.compute()
    assert metric.update(1.0, weights=3).update(5.0).update(9.0, weights=math.nan).compute() == 2
    with pytest.raises(ValueError, match="infinity"):
        metric.update(math.inf)
    with pytest.raises(ValueError, match="nan_strategy"):
        devmetrics.Average(nan_strategy="skip")


def test_a_window_takes_another_shape_after_a_reset():
    window = devmetrics.RunningWindow(devmetrics.Sum(), 3)
    for width in (2, 5):
        window.reset().update(torch.ones(1, width)).update(torch.ones(2, width))
        assert window.compute().tolist() == [3] * width
