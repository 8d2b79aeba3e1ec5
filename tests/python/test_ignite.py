"""devmetrics.ignite, beside ignite's own metrics."""

import copy
import importlib
import inspect
from functools import partial

import pytest
import torch

import devmetrics
from batch_registry import (
    clustered,
    features,
    grouped,
    normal,
    transcribed,
    translated,
)
from checks import near
from registry import image_pair

theirs, ours = map(pytest.importorskip, ["ignite.metrics", "devmetrics.ignite"])
PACKAGES = ["", ".clustering", ".fairness", ".gan", ".nlp", ".rec_sys", ".regression", ".vision"]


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
        importlib.import_module("ignite.engine").Engine(
            lambda engine, batch: {"y_pred": batch[0], "y": batch[1]}
        ),
        ours.Accuracy(),
    )
    with pytest.raises(importlib.import_module("ignite.exceptions").NotComputableError):
        metric.compute()
    metric.attach(engine, "batch", "batch_wise")
    right = torch.eye(3), torch.arange(3)
    assert engine.run([(right[0], right[1].flip(0)), right]).metrics == {"batch": 1}
    metric.detach(engine, "batch_wise")
    assert not metric.is_attached(engine, "batch_wise")


def check_results_on(device):
    """Every adapter, and those made of others, with its data and its result on `device`."""
    to = devmetrics.DeviceArbiter().to
    makers = [(partial(eval(name, vars(ours)), **options), batch) for name, options, batch in CASES]
    makers += [
        (partial(ours.Fbeta, 2), SCORES),
        (partial(ours.Fbeta, 2, average=False), SCORES),
        (lambda device: ours.mIoU(ours.ConfusionMatrix(5, device=device)), SCORES),
        (lambda device: ours.DiceCoefficient(ours.ConfusionMatrix(5, device=device)), SCORES),
    ]
    for make, batch in makers:
        on_host, metric = make(device="cpu"), make(device=device)
        on_host.update(to(batch, "cpu", torch.float32) if isinstance(batch, tuple) else batch)
        metric.update(to(batch, device, torch.float32) if isinstance(batch, tuple) else batch)
        expected, value = on_host.compute(), metric.compute()
        for one, other in (
            zip(expected, value, strict=True) if isinstance(value, tuple) else [(expected, value)]
        ):
            assert near(one, 1e-5) == other, make
            # ignite itself brings the values that a MetricsLambda takes to the host.
            if isinstance(other, torch.Tensor) and not isinstance(metric, theirs.MetricsLambda):
                assert other.device == device, make


def test_results_are_on_the_device_that_was_named(accelerator):
    check_results_on(accelerator.device(0))


def test_an_engine_passes_groups_ids_and_weights_on():
    def make():
        return devmetrics.SubgroupMetric(devmetrics.Difference(devmetrics.MeanError()), None)

    a, b, y, weights = torch.rand(4, 60)
    named = {"groups": ["day", "night"] * 30, "ids": torch.arange(60) // 3, "weights": weights}
    engine = importlib.import_module("ignite.engine").Engine(
        lambda _, rows: (a[rows], b[rows], y[rows], {key: x[rows] for key, x in named.items()})
    )
    ours.Adapted(make()).attach(engine, "gap")
    found = engine.run([slice(0, 25), slice(25, 60)]).metrics["gap"]
    assert near(make().update(a, b, y, **named).compute(), 1e-12) == found
