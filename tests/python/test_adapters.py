import copy
import importlib
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import devmetrics
from batch_registry import (
    BATCH_ENTRIES,
    clustered,
    features,
    grouped,
    normal,
    transcribed,
    translated,
)
from checks import as_array, near
from registry import ENTRIES, image_pair
from test_ranks import torchrun

frameworks = pytest.importorskip("frameworks")
theirs, ours, lightning = map(
    importlib.import_module, ["ignite.metrics", "devmetrics.ignite", "devmetrics.lightning"]
)
PACKAGES = ["", ".clustering", ".fairness", ".gan", ".nlp", ".rec_sys", ".regression", ".vision"]


def test_an_ignite_engine(tmp_path):
    frameworks.check_ignite(tmp_path)


def test_a_lightning_trainer(tmp_path):
    frameworks.check_lightning(tmp_path)


def test_both_on_two_ranks_and_ignites_checkpoint_on_one(tmp_path):
    result = torchrun(2, Path(frameworks.__file__), tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("*.passed"))) == 2
    matrix = ours.ConfusionMatrix(10)
    matrix.load_state_dict(torch.load(tmp_path / "checkpoint_4.pt")["matrix"])
    assert matrix.compute().sum() == 2 * 4 * 30


def signature(function):
    return [
        (p.name, "cpu" if p.default == torch.device("cpu") else callable(p.default) or p.default)
        for p in inspect.signature(function).parameters.values()
        if p.name != "check_compute_fn"
    ]


@pytest.mark.parametrize("package", [*PACKAGES, ".confusion_matrix", ".gan.fid"])
def test_every_name_has_ignites_signature(package):
    own, other = (
        importlib.import_module(root + package) for root in ("devmetrics.ignite", "ignite.metrics")
    )
    public = {
        name: value
        for name, value in vars(other).items()
        if name[0] != "_" and getattr(value, "__module__", "").startswith("ignite.metrics")
    }
    assert public
    for name, value in public.items():
        assert signature(getattr(own, name)) == signature(value), name
        wraps_metrics = name in ("Metric", "MetricGroup", "SubgroupMetric", "SubgroupDifference")
        assert (getattr(own, name) is not value) == (
            hasattr(devmetrics, name) and not wraps_metrics
        ), name


SCORES = normal(0, 60, 5).index_fill(1, torch.tensor([4]), -99), torch.arange(60) % 4
BINARY = normal(0, 60).mul(4).round(), (normal(0, 60) + normal(1, 60) > 0).long()
NUMBERS = normal(0, 60).exp().double(), normal(1, 60).exp().double()
CASES = [
    *(
        (name, {}, SCORES)
        for name in [
            "Accuracy",
            "Precision",
            "Recall",
            "MatthewsCorrCoef",
            "Entropy",
            "MutualInformation",
            "Perplexity",
            "MeanAveragePrecision",
            "fairness.SelectionRate",
        ]
    ),
    *(("Recall", {"average": average}, SCORES) for average in (True, "micro", "weighted")),
    *(
        ("ConfusionMatrix", {"num_classes": 5, "average": average}, (SCORES[0], SCORES[1] * 3 - 3))
        for average in (None, "samples", "recall")
    ),
    *(
        (name, {}, BINARY)
        for name in ["ROC_AUC", "AveragePrecision", "RocCurve", "PrecisionRecallCurve"]
    ),
    *(
        (name, {}, features(0))
        for name in [
            "MeanSquaredError",
            "RootMeanSquaredError",
            "MeanAbsoluteError",
            "MeanPairwiseDistance",
            "CosineSimilarity",
            "KLDivergence",
            "JSDivergence",
            "HSIC",
        ]
    ),
    *(
        (f"regression.{name}", {}, NUMBERS)
        for name, value in vars(theirs.regression).items()
        if isinstance(value, type)
    ),
    *(
        (f"clustering.{name}", {}, clustered(0))
        for name, value in vars(theirs.clustering).items()
        if isinstance(value, type)
    ),
    ("CohenKappa", {"weights": "linear"}, (SCORES[0].argmax(1), SCORES[1])),
    ("ClassificationReport", {"output_dict": True}, SCORES),
    ("Average", {}, normal(0, 3)),
    ("GeometricAverage", {}, 2.5),
    ("SSIM", {"data_range": 1.0}, image_pair((2, 3, 16, 16))),
    ("PSNR", {"data_range": 255}, (torch.ones(2, 9),) * 2),
    ("FID", {"num_features": 4}, features(9)),
    ("InceptionScore", {"num_features": 5}, SCORES[0].softmax(1)),
    ("NDCG", {"top_k": [3, 1]}, (SCORES[0], normal(1, 60, 5).round())),
    ("fairness.DemographicParityDifference", {"groups": [2, 3]}, grouped(0)),
    ("Bleu", {"smooth": "smooth2"}, translated(0)),
    ("Rouge", {}, translated(0)),
    ("CharacterErrorRate", {}, transcribed(0)),
]


@pytest.mark.filterwarnings("ignore::UserWarning:ignite")
@pytest.mark.parametrize(("name", "options", "batch"), CASES, ids=[case[0] for case in CASES])
def test_values_and_their_types_are_ignites(name, options, batch):
    metrics = [eval(name, vars(library))(**options) for library in (theirs, ours)]
    for metric in metrics:
        metric.update(batch)
    expected, value = metrics[0].compute(), copy.deepcopy(metrics[1]).compute()
    assert isinstance(value, float if isinstance(expected, float) else type(expected))
    for one, other in (
        zip(expected, value, strict=True) if isinstance(value, tuple) else [(expected, value)]
    ):
        assert near(one) == other


def test_attach_detach_and_no_data():
    engine, metric = (
        frameworks.Engine(lambda engine, batch: {"y_pred": batch[0], "y": batch[1]}),
        ours.Accuracy(),
    )
    with pytest.raises(importlib.import_module("ignite.exceptions").NotComputableError):
        metric.compute()
    metric.attach(engine, "batch", "batch_wise")
    right = torch.eye(3), torch.arange(3)
    assert engine.run([(right[0], right[1].flip(0)), right]).metrics == {"batch": 1}
    metric.detach(engine, "batch_wise")
    assert not metric.is_attached(engine, "batch_wise")


@pytest.mark.parametrize("entry", ENTRIES + BATCH_ENTRIES, ids=str)
def test_any_metric_is_a_torchmetrics_metric(entry):
    batches = [entry.data(3, seed) if entry in ENTRIES else entry.batch(seed) for seed in (0, 1)]
    metric = getattr(lightning, entry.name)(**entry.options)
    metric.update(*batches[0])
    metric = pickle.loads(pickle.dumps(metric)).half()
    assert near(entry.make().update(*batches[1]).compute()) == metric(*batches[1])
    assert near(entry.make().update(*batches[0]).update(*batches[1]).compute()) == metric.compute()


def test_a_module_takes_its_metric_along(accelerator):
    metric, device = lightning.Accuracy().to(accelerator.device(0)), accelerator.device(0)
    batch = torch.eye(3).to(device), torch.arange(3).to(device)
    metric(*batch)
    with accelerator.forbid_waits(and_copies=True):
        metric(*batch)
    assert metric.compute().device == metric.core.device == device
    assert as_array(metric.cpu().compute()) == 1


@pytest.mark.parametrize(
    ("adapter", "missing"), [("ignite", "ignite"), ("lightning", "torchmetrics")]
)
def test_a_missing_framework_names_its_extra(adapter, missing):
    script = f"import sys, devmetrics; assert {missing!r} not in sys.modules; "
    script += f"sys.modules[{missing!r}] = None; import devmetrics.{adapter}"
    assert (
        f"devmetrics[{adapter}]"
        in subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=False
        ).stderr
    )
