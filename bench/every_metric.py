"""Every metric that is defined, beside its read floor and its fastest peer.

The tests' registries say which kind of input each metric takes, and a metric that they lack
stops the run. With QUICK=1 it leaves out the peers and the dtypes other than float32.
"""

import contextlib
import functools
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ignite.metrics
import ignite.metrics.regression
import torch
import torchmetrics
from torch import Tensor

import devmetrics as dm
from floors import read_once
from harness import Work, best_seconds, print_table

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
from batch_registry import BATCH_ENTRIES, BatchEntry
from registry import ENTRIES, IMAGE_ENTRIES
from vision_formulas import seed_the_hub

IS_QUICK = os.environ.get("QUICK") == "1"
Batch = tuple[Any, ...]


def _labels(classes: int, shape: Any) -> Tensor:
    return torch.randint(classes, tuple(shape))


def _scored(shape: Any) -> Batch:
    return torch.rand(shape), _labels(shape[1], [shape[0], *shape[2:]])


def _binary(shape: Any) -> Batch:
    return torch.rand(shape), _labels(2, shape)


def _positive(shape: Any) -> Batch:
    y = torch.rand(shape) + 0.5
    return y + 0.1 * torch.rand(shape), y


# For each kind of input: how to make it, its small shape, its large shape, and that of its maps.
_ROWS, _MAPS = (2048, 1000), (4, 19, 128, 256)
_LIST, _PLANES = (2_000_000,), (4, 3, 384, 448)
_KINDS: dict[str, tuple[Callable[[Any], Batch], Any, Any, Any]] = {
    "classified": (_scored, (32, 10), _ROWS, _MAPS),
    "probable": (_scored, (32, 10), _ROWS, _MAPS),
    "binary": (_binary, (32,), _LIST, _PLANES),
    "probable_binary": (_binary, (32,), _LIST, _PLANES),
    "multilabel": (_binary, (32, 10), _ROWS, _MAPS),
    "logit_pairs": (_positive, (32, 10), _ROWS, _MAPS),
    "measured": (_positive, (32,), _LIST, _PLANES),
    "vectors": (_positive, (32, 64), (2048, 768), _PLANES),
    "signals": (_positive, (2, 400), (32, 64_000), None),
    "weighted": (lambda shape: _positive(shape)[:1], (), _LIST, None),
    "images": (_positive, (1, 3, 176, 176), _PLANES, _PLANES),
    "queries": (
        lambda shape: (torch.rand(shape), (torch.rand(shape) < 0.05).float()),
        (8, 100),
        _ROWS,
        None,
    ),
}
_KEPT_OPTIONS = ("is_multilabel", "beta", "power", "logits")
_VARIANTS = ("", "-multilabel", "-binned", "-binary")
_TORCHMETRICS_NAMES = {
    "ROC_AUC": "AUROC",
    "IoU": "JaccardIndex",
    "mIoU": "JaccardIndex",
    "PearsonCorrelation": "PearsonCorrCoef",
    "SpearmanRankCorrelation": "SpearmanCorrCoef",
    "Average": "MeanMetric",
    "Sum": "SumMetric",
}

_WHOLE_BATCHES = [
    *BATCH_ENTRIES,
    BatchEntry("Interval", {"base_metric": dm.Accuracy()}, lambda seed: _scored((32, 10)), None),
    BatchEntry(
        "Difference",
        {"base_metric": dm.Accuracy()},
        lambda seed: (torch.rand(32, 10), *_scored((32, 10))),
        None,
    ),
]


def kind_of(entry: Any) -> str:
    if entry.name in ("CosineSimilarity", "MeanPairwiseDistance"):
        return "vectors"
    return "images" if entry in IMAGE_ENTRIES else str(entry.data.__name__)


def metric_for(entry: Any) -> Any:
    """With its defaults, apart from the options that say what its input is."""
    options = {name: each for name, each in entry.options.items() if name in _KEPT_OPTIONS}
    for name, value in {"threshold": 0.5, "data_range": 2.0, "ties": "first"}.items():
        options |= {name: value} if name in entry.options else {}
    return getattr(dm, entry.name)(**options | ({"bins": 200} if entry.label == "-binned" else {}))


def forms_of(kind: str) -> Iterator[tuple[str, Batch]]:
    make, small, large, maps = _KINDS[kind]
    yield "small", make(small)
    yield "large", (batch := make(large))
    if not IS_QUICK:
        yield "bfloat16", tuple(x.bfloat16() if x.is_floating_point() else x for x in batch)
        if kind in ("measured", "images", "binary", "multilabel"):
            yield (
                "uint8",
                tuple(
                    (x > 0.5).byte() if x.min() < 0.5 else (x * 1.3).ceil().byte() for x in batch
                ),
            )
    if maps:
        batch = make(maps)
        if maps != large:
            yield "maps", batch
        last = torch.channels_last
        yield (
            "channels last",
            tuple(x.contiguous(memory_format=last) if x.ndim == 4 else x for x in batch),
        )
        yield "cropped", tuple(x[..., 8:-8, 8:-8] for x in batch)


def peers_of(entry: Any, batch: Batch) -> dict[str, Work]:
    """The metrics of the same name in ignite and torchmetrics, if they take this batch."""
    name, classes = entry.name, batch[0].shape[1] if batch[0].ndim > 1 else 2
    task = {"multilabel": "multilabel", "binary": "binary"}.get(kind_of(entry), "multiclass")
    theirs: Any = getattr(torchmetrics, _TORCHMETRICS_NAMES.get(name, name), None)
    options: dict[str, Any] = {}
    if getattr(theirs, "__module__", "").startswith("torchmetrics.classification"):
        options = {
            "task": task,
            "num_classes": classes,
            "num_labels": classes,
            "validate_args": False,
        }
        options |= {"thresholds": 200} if entry.label == "-binned" else {}
        options.pop("num_classes" if task == "multilabel" else "num_labels")
    of_ignite: Any = getattr(ignite.metrics, name, None) or getattr(
        ignite.metrics.regression, name, None
    )
    takes = {"ConfusionMatrix": [classes], "SSIM": [2.0], "PSNR": [2.0]}.get(name, [])
    makers = {
        "torchmetrics": lambda: functools.partial(_refill, theirs(**options), *batch),
        "ignite": lambda: functools.partial(_refill, of_ignite(*takes), batch),
    }
    peers: dict[str, Work] = {}
    for peer, make in makers.items():
        # torchmetrics would take gigabytes for the thresholds of 1,000 classes.
        if entry.label != "-binned" or batch[0].numel() < 1000:
            with contextlib.suppress(Exception):  # the peer lacks the metric, or refuses the batch
                (work := make())()
                peers[peer] = work
    return peers


def _refill(metric: Any, *batch: Any) -> None:
    metric.reset()
    metric.update(*batch)


def timed(
    entry: Any, metric: Any, form: str, batch: Batch, peers: dict[str, Work]
) -> dict[str, Any]:
    keeps = getattr(entry, "keeps_values", True) and getattr(entry, "label", "") != "-binned"
    works = {
        "update": functools.partial(_refill, metric, *batch)
        if keeps
        else lambda: metric.update(*batch),
        **peers,
    }
    if all(isinstance(each, Tensor) for each in batch):
        works["floor"] = read_once(*batch)
    times = best_seconds(works, rounds=2, seconds=0.01)
    if form in ("small", "large"):
        times |= best_seconds({"compute": metric.compute}, rounds=1, seconds=0.005)
    row: dict[str, Any] = {"metric": str(entry), "input": form, "streams": not keeps}
    row |= {name: 1e6 * times[name] for name in ("update", "compute", "floor") if name in times}
    if "floor" in times:
        row["update / floor"] = times["update"] / times["floor"]
    if peers:
        row["fastest peer"] = peer = min(peers, key=times.__getitem__)
        row["peer / update"] = times[peer] / times["update"]
    return row


def rows_of(entry: Any) -> Iterator[dict[str, Any]]:
    if entry in _WHOLE_BATCHES:  # the other suites have these at real sizes, with their peers
        small = entry.batch(0)
        large = tuple(torch.cat([x] * 32) if isinstance(x, Tensor) else x * 32 for x in small)
        for form, batch in ("small", small), ("large", large):
            yield timed(entry, entry.make(), form, batch, {})
        return
    for form, batch in forms_of(kind_of(entry)):
        if "Correlation" in entry.name and "Rank" in entry.name and batch[0].ndim > 2:
            continue
        has_peers = not IS_QUICK and form in ("small", "large")
        yield timed(
            entry, metric_for(entry), form, batch, peers_of(entry, batch) if has_peers else {}
        )


def run(build: Path) -> None:
    entries = [each for each in ENTRIES if each.label in _VARIANTS] + _WHOLE_BATCHES
    defined = {each["name"] for family in dm._native._families() for each in family["definitions"]}
    if missing := defined - {each.name for each in entries}:
        raise SystemExit(
            f"add these to the tests' registries, so that they are measured: {missing}"
        )
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        seed_the_hub(Path(folder))  # so that LPIPS downloads nothing
        warnings.simplefilter("ignore")
        rows = [row for entry in entries for row in rows_of(entry)]
    streaming = [row for row in rows if row.pop("streams") and row["input"] != "small"]
    print_table("Every metric, in microseconds", rows)
    worst: dict[str, dict[str, Any]] = {}
    for row in sorted(streaming, key=lambda row: -row["update / floor"]):
        worst.setdefault(row["metric"], row)
    print_table(
        "The ten streaming metrics that are furthest above their read floor", [*worst.values()][:10]
    )
