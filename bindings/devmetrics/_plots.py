"""The plot() methods. Each draws on `ax`, or else in a new figure, and returns the axes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from devmetrics import _native, functional
from devmetrics._extras import require
from devmetrics._nesting import WrappedGroup

MAP_STYLE: dict[str, Any] = {"cmap": "magma", "vmin": 0, "vmax": 1}
_MOST_ANNOTATED = 20  # classes, beyond which numbers would not fit their cells


def _axes(ax: Any) -> Any:
    return ax or require("matplotlib.pyplot", extra="plot").subplots(layout="constrained")[1]


def _draw_table(
    ax: Any, table: torch.Tensor, rows: Sequence[str] | None, columns: Sequence[str] | None
) -> Any:
    if rows is not None and len(rows) != len(table):
        raise ValueError(f"plot: labels has {len(rows)} names, but there are {len(table)} classes")
    ax = _axes(ax)
    image = ax.imshow(table.numpy(), cmap="Blues", vmin=0, aspect="auto")
    ax.figure.colorbar(image, ax=ax)
    is_small = len(table) <= _MOST_ANNOTATED
    if is_small or rows is not None:
        ax.set_yticks(range(table.shape[0]), rows)
    if is_small or columns is not None:
        slant = {} if columns is None else {"rotation": 45, "ha": "right"}
        ax.set_xticks(range(table.shape[1]), columns, **slant)
    for i, row in enumerate(table.tolist() if is_small else []):
        for j, value in enumerate(row):
            text = (
                "-" if math.isnan(value) else f"{value:.2f}" if table.is_floating_point() else value
            )
            ax.text(
                j,
                i,
                text,
                ha="center",
                va="center",
                fontsize=min(10, 100 / len(row)),
                color="white" if image.norm(value) > 0.6 else "black",
            )
    return ax


def confusion_matrix(
    self: _native.Metric, ax: Any = None, *, labels: Sequence[str] | None = None
) -> Any:
    """Draws the matrix, with `labels` naming the classes. Returns matplotlib's axes."""
    ax = _draw_table(ax, self.compute(), labels, labels)
    ax.set(xlabel="predicted", ylabel="true")
    return ax


def label_matrices(
    self: _native.Metric, ax: Any = None, *, labels: Sequence[str] | None = None
) -> Any:
    """Draws a row for each label. Returns matplotlib's axes."""
    outcomes = [
        f"{verdict} {answer}"
        for verdict, answer in [
            ("true", "negative"),
            ("false", "positive"),
            ("false", "negative"),
            ("true", "positive"),
        ]
    ]
    ax = _draw_table(ax, self.compute().flatten(1), labels, outcomes)
    ax.set(ylabel="label")
    return ax


def _unit_square(ax: Any, x: str, y: str, *, diagonal: bool) -> Any:
    ax = _axes(ax)
    if diagonal and not ax.lines:
        ax.plot([0, 1], [0, 1], color="grey", linestyle=":")
    ax.set(xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    return ax


def roc_curve(self: _native.Metric, ax: Any = None, **line: Any) -> Any:
    """Draws the curve, with matplotlib's options for a line. Returns its axes."""
    false_rate, true_rate, _ = self.compute()
    ax = _unit_square(ax, "false positive rate", "true positive rate", diagonal=True)
    ax.plot(false_rate, true_rate, **line)
    return ax


def precision_recall_curve(self: _native.Metric, ax: Any = None, **line: Any) -> Any:
    """Draws the curve, with matplotlib's options for a line. Returns its axes."""
    precision, recall, _ = self.compute()
    ax = _unit_square(ax, "recall", "precision", diagonal=False)
    ax.plot(recall, precision, **{"drawstyle": "steps-post", **line})
    return ax


def class_curves(
    self: Any,
    ax: Any = None,
    *,
    iou: float | None = None,
    labels: Mapping[int, str] | Sequence[str] | None = None,
) -> Any:
    """Draws precision against recall for each class, which `labels` names. Returns the axes.

    `iou` is one of the metric's thresholds; unset, it is the lowest.
    """
    ious = sorted(self.options.get("iou_thresholds") or [0.5 + 0.05 * i for i in range(10)])
    recalls = sorted(self.options.get("rec_thresholds") or [i / 100 for i in range(101)])
    wanted = ious[0] if iou is None else iou
    index = next((i for i, each in enumerate(ious) if math.isclose(each, wanted, rel_tol=1e-6)), -1)
    if index < 0:
        listed = ", ".join(f"{each:g}" for each in ious)
        raise ValueError(f"plot: iou is {iou}, but must be one of the thresholds {listed}")
    names = labels if isinstance(labels, Mapping) else dict(enumerate(labels or ()))
    classes, curves = self._curves()
    ax = _unit_square(ax, "recall", "precision", diagonal=False)
    lines, texts = [], []
    for label, curve in zip(classes.tolist(), curves[:, index], strict=True):
        if not curve.isnan().all():
            lines += ax.plot(recalls, curve, drawstyle="steps-pre")
            texts.append(f"{names.get(label, label)} (AP {curve.mean():.3f})")
    ax.set_title(f"IoU {ious[index]:g}")
    if 0 < len(lines) <= _MOST_ANNOTATED:
        _add_legend(ax, lines, texts)
    return ax


def _add_legend(ax: Any, handles: list[Any], texts: list[str]) -> None:
    """The texts are the user's, in which a dollar sign starts no formula."""
    for text in ax.legend(handles, texts).get_texts():
        text.set_parse_math(False)


def calibration(self: _native.Metric, ax: Any = None, **line: Any) -> Any:
    """Draws accuracy against confidence for each bin with samples. Returns matplotlib's axes."""
    error, sums = self.compute(), self.state_dict(sync=True)["shared_state"]["sums"]
    samples, confidence, hits = sums[:, sums[0] > 0]
    ax = _unit_square(ax, "confidence", "accuracy", diagonal=True)
    ax.plot(confidence / samples, hits / samples, **{"marker": "o", **line})
    ax.set_title(f"calibration error {error:.4f}")
    return ax


def similarity_map(metric: _native.Metric, y_pred: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Of the first image by the metric's options, as the mean over channels, on the host."""
    options = {name: value for name, value in metric.options.items() if name != "per_sample"}
    with torch.no_grad():
        each = functional.ssim_map(
            y_pred[:1], y[:1], **options, device=metric.device, arbiter=metric.arbiter
        )
    return metric.arbiter.to(each[0].mean(0), "cpu")


def ssim_map(self: _native.Metric, y_pred: torch.Tensor, y: torch.Tensor, ax: Any = None) -> Any:
    """Draws the map of a batch's first image, or of a volume's middle slice, and adds no data."""
    values, ax = similarity_map(self, y_pred, y), _axes(ax)
    image = ax.imshow(
        (values if values.dim() == 2 else values[len(values) // 2]).numpy(), **MAP_STYLE
    )
    ax.figure.colorbar(image, ax=ax)
    ax.set(title=f"SSIM {values.mean():.4f}", xticks=[], yticks=[])
    return ax


def slices(self: Any, ax: Any = None) -> Any:
    """Draws each figure of table() as a dot, with its interval as a bar. Returns the axes."""
    rows = self.table()
    has_groups = "group" in rows[0]
    series: dict[str, list[tuple[int, dict[str, Any]]]] = {}
    places: dict[Any, tuple[int, str]] = {}
    for row in rows:
        name = row.get("metric", "")
        key, text = (
            (row["group"], f"{row['group']} (n={row['count']})") if has_groups else (name, name)
        )
        place, _ = places.setdefault(key, (len(places), text))
        series.setdefault(name if has_groups else "", []).append((place, row))
    ax = _axes(ax)
    dots = [
        _draw_estimates(ax, entries, shift=0.6 * ((index + 0.5) / len(series) - 0.5))
        for index, entries in enumerate(series.values())
    ]
    # Labels are the user's text, in which a dollar sign starts no formula.
    ax.set_yticks(range(len(places)), [text for _, text in places.values()], parse_math=False)
    ax.set(ylim=(len(places) - 0.5, -0.5), xlabel="gap" if "p_value" in rows[0] else "value")
    if "p_value" in rows[0]:
        ax.axvline(0, color="grey", linestyle=":")
    if any(series):
        _add_legend(ax, dots, list(series))
    return ax


def _draw_estimates(ax: Any, entries: list[tuple[int, dict[str, Any]]], shift: float) -> Any:
    heights = [place + shift for place, _ in entries]
    [dots] = ax.plot([row["value"] for _, row in entries], heights, "o")
    for height, (_, row) in zip(heights, entries, strict=True):
        low, high = row.get("low", math.nan), row.get("high", math.nan)
        if math.isinf(low) or math.isinf(high):
            ax.axhline(height, color=dots.get_color(), linestyle=":")
        elif not math.isnan(low):
            ax.hlines(height, low, high, color=dots.get_color())
    return dots


def add_plot_methods() -> None:
    WrappedGroup.plot = slices  # type: ignore[attr-defined]
    for name, plot in {
        "CalibrationError": calibration,
        "CommonObjectDetectionMetrics": class_curves,
        "ConfusionMatrix": confusion_matrix,
        "Difference": slices,
        "Interval": slices,
        "MultiLabelConfusionMatrix": label_matrices,
        "ObjectDetectionAvgPrecisionRecall": class_curves,
        "PrecisionRecallCurve": precision_recall_curve,
        "RocCurve": roc_curve,
        "SSIM": ssim_map,
        "SubgroupMetric": slices,
    }.items():
        getattr(_native, name).plot = plot
