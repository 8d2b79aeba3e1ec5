"""Metrics that are written in Python."""

import copy
import gc
import math
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import devmetrics
from checks import near
from own_examples import FORMULAS, Concordance, ErrorPercentiles, Within, expected, pair

each_example = pytest.mark.parametrize("kind", FORMULAS)


def on(device, batch):
    return tuple(tensor.to(device) for tensor in batch)


def defined(measure, finish=lambda state: state["x"], **members):
    methods = {"measure": staticmethod(measure), "finish": staticmethod(finish)}
    return type("Own", (devmetrics.Metric,), {"states": {"x": "sum"}} | methods | members)


@each_example
def test_batches_add_up_on_any_device(kind, device):
    metric = kind().update(*on(device, pair(40))).update(pair(7, 1)).update(*pair(0))
    whole = near(expected(kind, pair(40), pair(7, 1)))
    assert whole == metric.compute()
    assert whole == metric.compute_tensor()
    with pytest.raises(devmetrics.NotComputableError, match=kind.__name__):
        metric.reset().compute()


@each_example
def test_the_examples_keep_the_contract(kind):
    devmetrics.testing.check_metric(kind, [pair(size, size) for size in (300, 11, 64)])


@each_example
def test_a_warm_update_neither_copies_nor_waits(kind, accelerator):
    batch = on(accelerator.device(0), pair(9))
    metric = kind().update(*batch)
    with accelerator.forbid_waits(and_copies=True):
        metric.reset().update(*batch)
        if kind is not ErrorPercentiles:
            assert metric.compute_tensor().device == accelerator.device(0)
    assert near(expected(kind, batch)) == metric.compute()


def test_inputs_are_placed_by_the_policy(accelerator):
    y_pred, y = pair(9)
    metric = Within(device=accelerator.device(0))
    with pytest.warns(UserWarning, match="a copy a batch") as caught:
        metric.update(y_pred, y=y.numpy())
    assert caught[0].filename == __file__
    assert metric.compute_tensor().device == accelerator.device(0)
    strict = Within(arbiter=devmetrics.DeviceArbiter(devmetrics.Policy.strict()))
    with pytest.raises((ValueError, RuntimeError), match="policy"):
        strict.update(y_pred.to(accelerator.device(0)), y)


@each_example
def test_every_way_of_saving_resumes(kind, tmp_path):
    metric = kind().update(*pair(9))
    metric.save(tmp_path / "state")
    for resumed in [
        kind().load(tmp_path / "state"),
        kind().load_state_dict(metric.state_dict(sync=True)),
        pickle.loads(pickle.dumps(metric)),
        copy.deepcopy(metric),
        metric.clone(),
    ]:
        assert near(expected(kind, pair(9), pair(5, 1))) == resumed.update(*pair(5, 1)).compute()


def test_options_are_shown_saved_and_compared():
    metric = Within(np.float32(0.5)).update(*pair(4))
    assert (repr(metric), metric.options) == ("Within(tolerance=0.5)", {"tolerance": 0.5})
    for refused in (Within().merge, lambda other: Within().load_state_dict(other.state_dict())):
        with pytest.raises(ValueError, match=r"tolerance=0\.5"):
            refused(metric)
    with pytest.raises(TypeError, match=r"no option 'tolerence'.*Did you mean 'tolerance'"):
        Within(tolerence=0.5)
    with pytest.raises(TypeError, match="the option tolerance is <built-in"):
        Within(abs)


def test_a_state_opens_in_a_class_that_has_gained_an_option():
    def __init__(self, tolerance=0.1, scale=1, **placement):
        Within.__init__(self, tolerance, scale=scale, **placement)

    grown = type("Within", (Within,), {"__init__": __init__})
    saved = Within().update(*pair(9)).state_dict()
    assert near(expected(Within, pair(9))) == grown().load_state_dict(saved).compute()
    with pytest.raises(ValueError, match="scale=1"):
        grown(scale=2).load_state_dict(saved)
    with pytest.raises(TypeError, match="another class"):
        grown().merge(Within())


def test_sums_are_float64_and_lists_keep_integers():
    kind = defined(
        lambda x, ids: {"x": x, "ids": ids, "odd": ids % 2 == 1, "least": x, "most": x},
        lambda state: [state[name] for name in ("x", "ids", "odd", "least", "most", "samples")],
        states={"x": "sum", "ids": "list", "odd": "list", "least": "minimum", "most": "maximum"},
    )
    x, ids = torch.tensor([60000.0, 60000.0, 0.125]).half(), torch.arange(3) + 2**60
    total, kept, odd, least, most, samples = kind().update(x, ids).compute()
    assert (total, least, most, samples) == (120000.125, 0.125, 60000, 3)
    assert (kept.tolist(), odd.tolist()) == (ids.tolist(), [False, True, False])


def test_moments_keep_their_digits_far_from_zero():
    kind = defined(lambda x: {"x": x}, states={"x": "moments"})
    x = 1e9 + pair(50)[0].double()
    moments = kind().update(x[:20]).update(x[20:]).compute()
    assert near([x.numpy().mean(), x.numpy().var()], 1e-7) == [moments.mean, moments.variance]


def test_any_arguments_and_several_values():
    def measure(batch, words, *, scale=1):
        return {"x": batch["x"] * scale, "letters": [len(word) + 0.1 for word in words]}

    kind = defined(
        measure,
        lambda state: (state["x"], {"letters": state["letters"]}),
        states={"x": "sum", "letters": "sum"},
    )
    metric = kind().update({"x": torch.ones(2, 3)}, np.array(["a", "bcd"]), scale=2)
    totals, named = metric.compute()
    assert (totals.tolist(), named) == ([4, 4, 4], {"letters": pytest.approx(4.2, abs=1e-15)})


def test_measure_runs_without_autograd_or_autocast():
    def measure(x):
        assert not torch.is_grad_enabled()
        return {"x": x @ x}

    x = torch.full((2, 2), 1.001, requires_grad=True)
    with torch.autocast("cpu", torch.bfloat16):
        value = defined(measure)().update(x).compute_tensor()
    assert near([4 * 1.001**2] * 2) == value
    assert not value.requires_grad


def test_finish_cannot_change_the_state():
    kind = defined(lambda x: {"x": x}, lambda state: state["x"].neg_(), states={"x": "list"})
    metric = kind().update(torch.ones(2))
    assert [metric.compute().tolist() for _ in range(2)] == [[-1, -1]] * 2


@pytest.mark.parametrize(
    ("measure", "error", "words"),
    [
        (lambda x: {"x": x, "z": x}, ValueError, "'z', which is not declared"),
        (lambda x: {}, ValueError, "did not return 'x'"),
        (lambda x: x, TypeError, "return a dict"),
        (lambda x: {"x": x.sum()}, ValueError, r"shape \(\), but the batch has 4 samples"),
        (lambda x: {"x": x.sum(0)}, ValueError, r"shape \(2,\), but the batch has 4 samples"),
        (lambda x: {"x": x[:, :1]}, ValueError, "earlier data gave it"),
        (lambda x: {"x": "text"}, TypeError, "no table of numbers"),
        (lambda x: {"x": x * math.nan}, ValueError, "measure gave NaN"),
        (lambda x: {"x": x * 1j}, TypeError, "complex"),
        (lambda x: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_mistake_in_measure_is_named_and_leaves_the_state(measure, error, words):
    metric = defined(lambda x: {"x": x})().update(torch.ones(4, 2))
    metric.measure = measure
    with pytest.raises(error, match=words):
        metric.update(torch.ones(4, 2))
    assert metric.compute().tolist() == [4, 4]


@pytest.mark.parametrize(
    ("members", "error", "words"),
    [
        ({"states": None}, TypeError, "states must be a dict"),
        ({"states": {"x": "max"}}, ValueError, "Did you mean 'maximum'"),
        ({"states": {"samples": "sum"}}, ValueError, "has 'samples' already"),
        ({"faults": ["x"]}, TypeError, "faults must be a dict"),
    ],
)
def test_a_mistake_in_the_class_is_named(members, error, words):
    with pytest.raises(error, match=words):
        defined(lambda x: {"x": x}, **members)()


def test_other_mistakes_are_named():
    with pytest.raises(TypeError, match="finish is missing"):
        type("Own", (devmetrics.Metric,), {"states": {"x": "sum"}, "measure": abs})()
    with pytest.raises(KeyError, match="'y', which is not declared"):
        defined(lambda x: {"x": x}, lambda state: state["y"])().update(torch.ones(1)).compute()
    with pytest.raises(TypeError, match=r"call super\(\).__init__"):
        defined(abs, __init__=lambda self: None)().update(torch.ones(1))
    with pytest.warns(UserWarning, match="Accuracy never calls measure or finish"):
        type("Own", (devmetrics.Accuracy,), {"finish": abs})


def test_a_fault_raises_at_once_on_the_host_and_in_compute_from_a_device(accelerator):
    kind = defined(lambda x: {"x": x, "negative": x < 0}, faults={"negative": "x is negative"})
    metric, bad = kind().update(torch.ones(2)), -torch.ones(2)
    with pytest.raises(ValueError, match="Own: x is negative"):
        metric.update(bad)
    assert metric.compute() == 2
    bad = bad.to(accelerator.device(0))
    metric.update(bad.abs())
    with accelerator.forbid_waits():
        value = metric.update(bad).compute_tensor()
    assert value.isnan()
    with pytest.raises(ValueError, match="x is negative"):
        metric.compute()


def close(y_pred, y):
    return (y_pred - y).abs() <= 0.1


def test_mean_of():
    metric = devmetrics.mean_of(close).update(pair(9))
    metric = pickle.loads(pickle.dumps(metric)).update(*pair(4, 1))
    assert near(expected(Within, pair(9), pair(4, 1))) == metric.compute()
    devmetrics.testing.check_metric(devmetrics.mean_of(lambda a, b: close(a, b)), [pair(30)])
    assert (
        devmetrics.mean_of(lambda loss: loss).update(0.5).update(torch.tensor(1.0)).compute()
        == 0.75
    )


def test_means_of_different_functions_do_not_merge():
    def scaled(factor):
        return devmetrics.mean_of(lambda x: factor * x).update(torch.ones(1))

    assert scaled(2).merge(scaled(2)).compute() == 2
    for other in (scaled(3), devmetrics.mean_of(lambda x: -x)):
        with pytest.raises(ValueError, match="another function"):
            scaled(2).merge(other)


def test_in_a_group_with_built_in_metrics(device):
    members = {kind.__name__: kind() for kind in FORMULAS} | {"mse": devmetrics.MeanSquaredError()}
    group = devmetrics.MetricGroup(members | {"again": members["Within"]})
    group = pickle.loads(pickle.dumps(group.update(on(device, pair(9))))).clone()
    for values in (group.update(*pair(5, 1)).compute(), group.compute_tensor()):
        for kind in FORMULAS:
            assert near(expected(kind, pair(9), pair(5, 1))) == values[kind.__name__]
        assert values["again"] == values["Within"]
    assert group.metrics["mse"].state_dict()["state"]["samples"] == 14


def test_a_group_takes_a_batch_whole_or_not_at_all():
    def measure(y_pred, y, scale=1):
        return {"x": y_pred * (1 / scale)}

    group = devmetrics.MetricGroup(
        {"first": Within(), "own": defined(measure)(), "relative": devmetrics.MeanNormalizedBias()}
    )
    ones = torch.ones(2)
    before = group.update(ones, 2 * ones, scale=2).compute()
    assert before == {"first": 0, "own": 1, "relative": 0.5}
    for error, inputs, named in [
        (ZeroDivisionError, (ones, ones), {"scale": 0}),
        (ValueError, (0 * ones + 0.01, 0 * ones), {}),
        (TypeError, (ones, ones), {"scales": 2}),
        (TypeError, (ones, ones), {"mask": ones}),
        (TypeError, (ones, ones, 2), {}),
    ]:
        with pytest.raises(error):
            group.update(*inputs, **named)
        assert group.compute() == before


@each_example
def test_in_subgroups(kind, device):
    (y_pred, y), labels = pair(30), torch.arange(30) % 3
    metric = devmetrics.SubgroupMetric(kind(), groups=[2, 0, 7])
    metric = pickle.loads(pickle.dumps(metric.update(*on(device, (y_pred, y)), labels)))
    each = [expected(kind, (y_pred[g::3], y[g::3])) for g in (2, 0)]
    assert near([*each, each[0] * np.nan]) == metric.compute()
    gap = devmetrics.SubgroupDifference(kind(), groups=[2, 0]).update(y_pred, y, groups=labels)
    assert near(np.abs(each[0] - each[1]).max()) == gap.compute()
    with pytest.raises(ValueError, match=r"groups has shape \[29]"):
        metric.update(y_pred, y, labels[1:])


def test_calls_from_several_threads():
    group = devmetrics.MetricGroup({"own": Concordance(), "mse": devmetrics.MeanSquaredError()})
    batches = [pair(5, seed) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda batch: group.update(batch).compute(), batches))
    assert near(expected(Concordance, *batches)) == group.compute()["own"]


def test_a_cycle_is_freed():
    metric = Within()
    metric.window = devmetrics.RunningWindow(Within(), 2)
    metric.group = devmetrics.MetricGroup({"own": metric})
    alive = weakref.ref(metric)
    del metric
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int16, torch.int64, torch.float32, torch.float64]
)
@pytest.mark.parametrize("shape", [(200_003,), (30_001, 7), (130, 2, 600)])
def test_large_sums(dtype, shape):
    x = (9 * torch.randn(shape, generator=torch.Generator().manual_seed(0))).relu().to(dtype)
    for rows in (x, x[::2]):
        value = defined(lambda x: {"x": x})().update(rows).compute()
        assert near(rows.numpy().sum(0, dtype=np.float64), 1e-13) == value
