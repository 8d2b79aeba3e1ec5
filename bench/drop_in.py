"""Every native class of devmetrics.torchmetrics beside torchmetrics with its checks off.

Each row is an evaluation: a reset, 20 batches, and compute(). Its batches go in by update(), and
then by calling the metric, which also gives each batch's value.
"""

import functools
import importlib
import inspect
import math
import sys
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import torchvision

import devmetrics.torchmetrics as ours
from harness import best_seconds, print_goal, print_table

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
from corpus import english, garbled
from drop_in_cases import HOMES, both_classes

BATCHES, SAMPLES, CLASSES = 20, 256, 10
_NEEDED = {
    "num_classes": CLASSES,
    "num_labels": CLASSES,
    "num_groups": 2,
    "validate_args": False,
    "data_range": 1.0,
    "input_format": "index",
    "rouge_keys": ("rouge1", "rouge2", "rougeL"),
    "subsets": 20,
    "subset_size": 200,
}
_IF_REQUIRED = {"beta": 2.0, "p": 3, "threshold": 0.5} | {
    f"min_{rate}": 0.5 for rate in ("precision", "recall", "specificity", "sensitivity")
}


def options_for(kind: Any) -> dict[str, Any]:
    """The defaults, wherever there are some."""
    takes = inspect.signature(kind.__init__).parameters
    options = {name: each for name, each in _NEEDED.items() if name in takes}
    for name in takes.keys() & _IF_REQUIRED:
        if takes[name].default is inspect.Parameter.empty:
            options[name] = _IF_REQUIRED[name]
    if "feature" in takes:
        options["feature"] = network = torch.nn.Flatten()
        network.num_features = 256  # type: ignore[assignment]
    return options


def _detections() -> tuple[Any, ...]:
    corners = 200 * torch.rand(4, 10, 2)
    boxes, labels = torch.cat([corners, corners + 50], 2), torch.randint(CLASSES, (4, 10))
    truth = [{"boxes": own, "labels": each} for own, each in zip(boxes, labels, strict=True)]
    return [each | {"boxes": each["boxes"] + 5, "scores": torch.rand(10)} for each in truth], truth


def batch_for(name: str, index: int, samples: int) -> tuple[Any, ...]:
    domain = HOMES[name]
    if domain == "classification":
        shape = (samples,) if name.startswith("Binary") else (samples, CLASSES)
        if name.startswith("Multiclass"):
            return torch.randn(shape), torch.randint(CLASSES, (samples,))
        groups = [torch.arange(samples) % 2] * ("Group" in name or "Fairness" in name)
        return torch.rand(shape), torch.randint(2, shape), *groups
    if domain == "regression":
        is_matrix = any(word in name for word in ("Divergence", "Cosine", "Ranked"))
        x, y = torch.rand(2, samples, *[CLASSES] * is_matrix) + 0.1
        return x, y[:, 0] if "Ranked" in name else y
    if domain == "retrieval":
        queries = (index * samples + torch.arange(samples)) // 32
        return torch.rand(samples), torch.rand(samples) < 0.2, queries
    if "Inception" in name:
        return torch.rand(32, 256), index % 2 == 0
    if domain == "text" and name != "Perplexity":
        truth = english(8, 20)
        return garbled(truth, 0.3, index), truth if "Err" in name or "Word" in name else [
            [x] for x in truth
        ]
    side = 32 if name == "HausdorffDistance" else 128
    makers = {
        "aggregation": lambda: (torch.rand(()),),
        "audio": lambda: tuple(torch.randn(2, 4, 16_000)),
        "detection": _detections,
        "image": lambda: tuple(torch.rand(2, 1, 3, 192, 192)),
        "segmentation": lambda: tuple(torch.randint(CLASSES, (2, 2, side, side))),
        "text": lambda: (torch.randn(4, 64, 1000), torch.randint(1000, (4, 64))),
    }
    return makers[domain]()


def evaluate(metric: Any, step: str, batches: list[Any]) -> Any:
    metric.reset()
    add = getattr(metric, step)
    for batch in batches:
        add(*batch)
    return metric.compute()


def ratio(metrics: list[Any], step: str, batches: list[Any]) -> tuple[float, float]:
    """Our time in microseconds for each batch, and how many times that torchmetrics takes."""
    works = {str(i): functools.partial(evaluate, x, step, batches) for i, x in enumerate(metrics)}
    theirs, own = best_seconds(works, rounds=2, seconds=0.04).values()
    return 1e6 * own / len(batches), theirs / own


def each_class(samples: int, batches: int, domains: Any) -> None:
    rows: list[dict[str, Any]] = []
    for name in (name for name, domain in HOMES.items() if domain in domains):
        if name == "KendallRankCorrCoef" and samples > SAMPLES:  # torchmetrics' takes minutes
            continue
        metrics = [kind(**options_for(kind)) for kind in both_classes(name)]
        inputs = [batch_for(name, index, samples) for index in range(batches)]
        rows.append({"class": name})
        for step in ["update", "__call__"][: 1 if "Inception" in name else 2]:
            rows[-1][f"{step}, µs"], rows[-1][f"{step}, times"] = ratio(metrics, step, inputs)
    print_table(f"Batches of {samples:,}: our time for each, and torchmetrics' over ours", rows)
    for step in "update", "__call__":
        ratios = {row["class"]: row[key] for row in rows if (key := f"{step}, times") in row}
        slowest = min(ratios, key=ratios.__getitem__)
        print_goal(f"{step}, the least gain ({slowest})", ratios[slowest], least=1)
        mean = math.exp(sum(map(math.log, ratios.values())) / len(ratios))
        print_goal(f"{step}, the geometric mean of {len(ratios)} classes", mean, least=10)


def collection() -> None:
    names = ("Accuracy", "Precision", "Recall", "F1Score", "Specificity", "JaccardIndex")
    metrics = [
        package.MetricCollection(
            [
                getattr(package.classification, f"Multiclass{name}")(CLASSES, validate_args=False)
                for name in names
            ]
        )
        for package in (importlib.import_module("torchmetrics"), ours)
    ]
    inputs = [batch_for("MulticlassAccuracy", index, 32) for index in range(BATCHES)]
    for step in "update", "__call__":
        print_goal(f"{step}, six class metrics, 32×10", ratio(metrics, step, inputs)[1], least=20)


def run(build: Path) -> None:
    torch.manual_seed(0)
    # LPIPS gets a backbone with random weights, and torchmetrics' heads are in an old format.
    untrained = mock.patch.object(
        torchvision.models, "alexnet", return_value=torchvision.models.AlexNet()
    )
    trusting = mock.patch.object(torch, "load", functools.partial(torch.load, weights_only=False))
    with warnings.catch_warnings(), untrained, trusting:
        warnings.simplefilter("ignore")
        each_class(SAMPLES, BATCHES, set(HOMES.values()))
        each_class(16_384, 2, {"classification", "regression", "retrieval"})
        collection()
