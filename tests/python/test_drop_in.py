"""devmetrics.torchmetrics as a framework: its modules, life cycle, containers and precision."""

import copy
import importlib
import inspect
import json
import math
import pickle
import pkgutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import torchmetrics as theirs
from scipy import stats
from torch.testing import assert_close
from torch.utils._pytree import tree_map_only

import devmetrics.torchmetrics as ours
from drop_in_cases import HOMES, Draw, both_classes

MODULES = [
    each.name
    for each in pkgutil.walk_packages(theirs.__path__, "torchmetrics.")
    if each.ispkg or (each.name.count(".") == 1 and "._" not in each.name)
]


def classes(seed=0, count=40):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(count, 4, generator=generator), torch.randint(
        4, (count,), generator=generator
    )


@pytest.mark.parametrize("name", ["torchmetrics", *MODULES])
def test_every_name_is_there_with_its_signature(name):
    original, module = importlib.import_module(name), importlib.import_module(f"devmetrics.{name}")
    for each in getattr(original, "__all__", ()):
        found, expected = getattr(module, each), getattr(original, each)
        if inspect.ismodule(expected):
            assert found.__name__ == f"devmetrics.{expected.__name__}"
        elif callable(expected) and ours.is_native(found):
            assert inspect.signature(found) == inspect.signature(expected)
        else:
            assert found is expected


def test_is_native():
    from devmetrics.torchmetrics.classification.accuracy import BinaryAccuracy
    from devmetrics.torchmetrics.functional.classification.accuracy import binary_accuracy

    made = ours.Accuracy("binary")
    assert type(made) is BinaryAccuracy
    assert isinstance(made, theirs.classification.BinaryAccuracy)
    assert isinstance(made, ours.classification.BinaryStatScores)
    assert all(map(ours.is_native, [made, ours.Accuracy, ours.WordErrorRate, binary_accuracy]))
    assert not any(map(ours.is_native, [ours.CramersV, theirs.Accuracy, ours.Metric]))
    assert callable(ours.functional.classification.accuracy)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("devmetrics.torchmetrics.nothing")


def test_copies_are_apart_and_options_can_change():
    metric = ours.classification.BinaryAccuracy()
    metric.update(torch.tensor([0.4, 0.9]), torch.tensor([1, 1]))
    copies = [metric.clone(), pickle.loads(pickle.dumps(metric))]
    for each in copies:
        each.threshold = 0.3
        each.update(preds=torch.tensor([0.4, 0.4]), target=torch.tensor([1, 1]))
        assert each.compute() == 0.75
    assert metric.compute() == 0.5


def test_bad_input_raises_torchmetrics_error_and_changes_nothing():
    metric = ours.Accuracy("binary")
    metric.update(torch.tensor([0.9]), torch.tensor([1]))
    for step in metric.update, metric:
        with pytest.raises(RuntimeError, match="target"):
            step(torch.tensor([0.1, 0.2]), torch.tensor([1, 7]))
        assert metric.compute() == 1


def test_a_subclass_sees_every_call():
    def subclasses(package):
        class Halved(package.MeanAbsoluteError):
            def update(self, preds, target):
                super().update(preds / 2, target / 2)

        class Negated(package.classification.MulticlassF1Score):
            def compute(self):
                return -super().compute() + self.tp.sum()

        class Doubled(package.retrieval.RetrievalMRR):
            def _metric(self, preds, target):
                return 2 * super()._metric(preds, target)

        return Halved(), Negated(4), Doubled()

    scores, labels = classes()
    batches = (scores[:, 0], scores[:, 1]), (scores, labels), (scores[:, 0], labels > 1, labels % 2)
    for metric, other, batch in zip(subclasses(ours), subclasses(theirs), batches, strict=True):
        for _ in range(2):
            assert_close(metric(*batch), other(*batch))
        assert_close(metric.compute(), other.compute())


@pytest.mark.parametrize(
    "make",
    [
        lambda tm: tm.ClasswiseWrapper(tm.Recall("multiclass", num_classes=4, average=None)),
        lambda tm: tm.MinMaxMetric(tm.Accuracy("multiclass", num_classes=4)),
        lambda tm: tm.BootStrapper(tm.F1Score("multiclass", num_classes=4)),
        lambda tm: tm.wrappers.Running(tm.CohenKappa("multiclass", num_classes=4), 2),
        lambda tm: 1 - 2 * tm.AUROC("multiclass", num_classes=4),
        lambda tm: theirs.MetricCollection(six_of(tm)),
        lambda tm: tm.MetricCollection(six_of(tm), prefix="val_"),
        lambda tm: tm.MetricCollection(six_of(tm), compute_groups=False),
        lambda tm: tm.MetricCollection(
            [*six_of(tm), theirs.HingeLoss("multiclass", num_classes=4)]
        ),
    ],
)
def test_wrappers_and_collections(make):
    values = []
    for package in ours, theirs:
        torch.manual_seed(0)
        metric = make(package)
        metric.update(*classes(0))
        seen = [metric(*classes(1)), metric.update(*classes(2)), metric.compute()]
        metric = copy.deepcopy(metric)
        seen += [metric(*classes(3)), metric.compute()]
        metric.reset()
        values.append([*seen, metric(*classes(4)), metric.compute()])
    assert_close(*values)


def six_of(package):
    kinds = ["Accuracy", "Precision", "Recall", "F1Score", "ConfusionMatrix", "AUROC"]
    return [getattr(package.classification, f"Multiclass{kind}")(4) for kind in kinds]


def test_a_collection_reads_once_for_the_members_that_count_classes():
    metrics = ours.MetricCollection(six_of(ours))
    metrics.update(*classes())
    assert [len(members) for _, members, _ in metrics._plan.groups] == [5, 1]
    assert sorted(map(len, metrics.compute_groups.values())) == [1, 1, 4]


@pytest.mark.parametrize("others", [[], [theirs.MeanAbsoluteError]])
def test_states_that_are_equal_by_chance_are_not_shared(others):
    members = {str(each): ours.Accuracy("binary", threshold=each / 10) for each in (3, 7)}
    metrics = ours.MetricCollection(members | {each.__name__: each() for each in others})
    for score in 0.9, 0.5:
        metrics.update(torch.tensor([score]), torch.tensor([1]))
    assert (metrics.compute()["3"], metrics.compute()["7"]) == (1, 0.5)


def test_merging_and_running_windows():
    x, y = classes()[0].unbind(1)[:2]
    for other in ours.R2Score(), theirs.R2Score():
        metric = ours.R2Score()
        metric.update(x[:15], y[:15])
        other.update(x[15:], y[15:])
        metric.merge_state(other)
        assert_close(metric.compute(), theirs.functional.r2_score(x, y))
    mean = ours.RunningMean(window=2)
    assert [mean(value).item() for value in (1.0, 2.0, 4.0)] == [1, 2, 4]
    assert mean.compute() == 3


def test_plot():
    metric = ours.ConfusionMatrix("multiclass", num_classes=4)
    metric.update(*classes())
    assert len(metric.plot()[1].texts) == 16


def test_a_compiled_step_gives_the_same_value():
    metric = ours.MeanSquaredError()
    step = torch.compile(lambda x, y: metric(2 * x, y), backend="eager")
    assert step(torch.ones(3), torch.zeros(3)) == 4
    assert metric.compute() == 4


# These read on the host, as they do in the core.
WAITING = ("HausdorffDistance", "MeanAveragePrecision")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", [name for name in HOMES if name not in WAITING and "Perceptual" not in name]
)
def test_an_update_on_a_device_never_waits(name, accelerator):
    device = accelerator.device(0)
    for seed in range(4):
        draw = Draw(name, seed)
        if (HOMES[name] == "text" and name != "Perplexity") or draw.options.get("dim") == 1:
            continue
        metric = both_classes(name)[1](**draw.options).to(device)
        batch = tree_map_only(torch.Tensor, lambda each: each.to(device), draw.batch())
        metric.update(*batch)
        with accelerator.forbid_waits():
            metric.update(*batch)


def test_a_fault_on_a_device_is_reported_by_compute(accelerator):
    device = accelerator.device(0)
    metric, mean = (
        ours.Accuracy("multiclass", num_classes=4).to(device),
        ours.MeanMetric().to(device),
    )
    scores, labels = (each.to(device) for each in classes())
    metric(scores, labels + 1)
    with pytest.raises(RuntimeError, match="out of range"):
        metric.compute()
    metric.reset()
    assert metric(scores, labels) == metric.compute()
    mean.update(torch.tensor([1, math.nan, 3]).to(device))
    with pytest.warns(UserWarning, match="nan"):
        assert mean.compute() == 2


def value_of(metric, *batch, times=1):
    for _ in range(times):
        metric.update(*batch)
    return metric.compute().double().numpy()


def far_from_zero():
    generator = torch.Generator().manual_seed(0)
    y = 1e6 + torch.randn(1000, generator=generator)
    x = y + 0.5 * torch.randn(1000, generator=generator)
    exact_x, exact_y = x.double().numpy(), y.double().numpy()
    return (x, y), 1 - np.mean((exact_x - exact_y) ** 2) / np.var(exact_y)


def one_outlier():
    x = torch.cat([torch.tensor([1e3]), torch.linspace(0, 1, 9999)])
    return (x, x.sqrt()), stats.pearsonr(x.double(), x.sqrt().double())[0]


ONES = torch.ones(4)
WHERE_TORCHMETRICS_IS_WRONG = {
    "a long sum": (
        lambda tm: tm.SumMetric(),
        (torch.tensor(0.1),),
        5000,
        5000 * float(np.float32(0.1)),
    ),
    "float16 squares": (
        lambda tm: tm.MeanSquaredError(),
        (300 * ONES.half(), 0 * ONES.half()),
        1,
        9e4,
    ),
    "uint8 errors": (lambda tm: tm.MeanAbsoluteError(), (ONES.byte(), 3 * ONES.byte()), 1, 2),
    "a large log cosh": (
        lambda tm: tm.LogCoshError(),
        (100 * ONES, 0 * ONES),
        1,
        100 - math.log(2),
    ),
    "R2 far from 0": (lambda tm: tm.R2Score(), far_from_zero()[0], 1, far_from_zero()[1]),
    "R2 of small values": (
        lambda tm: tm.R2Score(),
        (0 * ONES, torch.tensor([1, -1, 1, -1]) / 1e3),
        1,
        0,
    ),
    "Pearson with an outlier": (
        lambda tm: tm.PearsonCorrCoef(),
        one_outlier()[0],
        1,
        one_outlier()[1],
    ),
    "bfloat16 logits": (
        lambda tm: tm.AUROC("binary"),
        (torch.tensor([7, 8, 9, 10]).bfloat16(), torch.tensor([0, 0, 1, 1])),
        1,
        1,
    ),
    "an unlikely token": (
        lambda tm: tm.text.Perplexity(),
        (torch.tensor([[[0, 120.0]] * 4]), torch.tensor([[0, 1, 1, 1]])),
        1,
        math.exp(30),
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", WHERE_TORCHMETRICS_IS_WRONG)
def test_we_stay_right_where_torchmetrics_is_wrong(case):
    make, batch, times, expected = WHERE_TORCHMETRICS_IS_WRONG[case]
    right = pytest.approx(expected, rel=1e-6, abs=1e-7)
    assert value_of(make(ours), *batch, times=times) == right
    assert value_of(make(theirs), *batch, times=times) != right


def test_a_group_that_a_batch_lacks_does_not_shift_the_others():
    metric = ours.classification.BinaryGroupStatRates(num_groups=2)
    metric.update(torch.tensor([0.9]), torch.tensor([1]), torch.tensor([1]))
    assert metric.compute()["group_1"].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("processes", ["1", "2"])
def test_a_lightning_project_logs_the_same_numbers(processes, tmp_path):
    script = Path(__file__).parents[2] / "examples/lightning_project.py"
    found, expected = (
        json.loads(subprocess.check_output([sys.executable, script, name, processes], cwd=tmp_path))
        for name in ("devmetrics.torchmetrics", "torchmetrics")
    )
    assert len(found) == 13
    assert found == pytest.approx(expected, rel=1e-5)
