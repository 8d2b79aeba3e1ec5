"""update() inside torch.compile."""

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import devmetrics
from checks import near
from own_examples import Concordance, ErrorPercentiles, Within, pair


class InPercent(devmetrics.MeanAbsoluteError):
    def update(self, y_pred, y):
        return super().update(100 * y_pred, 100 * y)


def metrics():
    return [
        devmetrics.MeanSquaredError(),
        devmetrics.MedianAbsoluteError(),
        Within(),
        ErrorPercentiles(),
        InPercent(),
        devmetrics.RunningWindow(Concordance(), 2),
        devmetrics.MetricGroup({"r2": devmetrics.R2Score(), "own": Within(), "%": InPercent()}),
    ]


@pytest.fixture(autouse=True)
def no_graphs_of_other_tests():
    torch.compiler.reset()


@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_one_graph_serves_every_step_and_every_instance(backend):
    def step(every, weight, x, y):
        y_pred = weight * x
        for metric in every:
            metric.update(y_pred, y).update(y_pred, y=x)
        return (y_pred - y).square().mean()

    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(step, backend=counter, fullgraph=True)
    weight = torch.tensor(0.5, requires_grad=True)
    for _ in range(2):
        traced, eager = metrics(), metrics()
        for seed in range(3):
            compiled(traced, weight, *pair(8, seed)).backward()
            step(eager, weight, *pair(8, seed))
        for got, wanted in zip(traced, eager, strict=True):
            assert near(wanted.compute()) == got.compute()
            assert got.state_dict()["state"].keys() == wanted.state_dict()["state"].keys()
    assert counter.frame_count == 1


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_numbers_and_sizes_may_change(backend):
    loss, counter = devmetrics.Average(), CompileCounterWithBackend(backend)

    @torch.compile(backend=counter, fullgraph=True)
    def step(x):
        loss.update(x.mean(), weights=len(x))

    with torch.inference_mode():
        for size in range(2, 9):
            step(torch.full((size,), float(size)))
    assert near(sum(n * n for n in range(2, 9)) / sum(range(2, 9)), 1e-12) == loss.compute()
    assert counter.frame_count == 2


def test_bad_input_raises_when_the_graph_runs():
    metric = devmetrics.Accuracy()
    step = torch.compile(lambda *batch: metric.update(batch), backend="aot_eager", fullgraph=True)
    step(torch.eye(3), torch.arange(3))
    with pytest.raises(ValueError, match="y holds"):
        step(torch.eye(3), torch.arange(3) + 1)
    assert metric.compute() == 1
