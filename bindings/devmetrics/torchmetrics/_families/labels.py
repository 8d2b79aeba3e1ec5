"""Scores and targets of a classification task, on any device and with no wait."""

import dataclasses
import functools
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._reading import States, at_least_single, core, screen

TASKS = ("Binary", "Multiclass", "Multilabel")
BAD_LABELS = "`preds` or `target` held NaN or a label that is out of range"


@dataclasses.dataclass(frozen=True)
class Labels:
    """It hashes by its options, so that metrics with equal options get the same reader."""

    task: str
    count: int
    ignored: int | None = None
    validates: bool = True

    @classmethod
    def of(cls, metric: Any) -> "Labels":
        task = next(task for task in TASKS if metric._original.__name__.startswith(task))
        option = {"Multiclass": "num_classes", "Multilabel": "num_labels"}.get(task)
        count = getattr(metric, option) or 0 if option else 1
        return cls(task.lower(), count, metric.ignore_index, getattr(metric, "validate_args", True))

    @functools.cached_property
    def native(self) -> Any:
        return core.Classes(self.task, self.count, self.ignored)

    def accepts(self, into: list[States], preds: Tensor, target: Tensor) -> bool:
        return bool(core.are_readable(into, preds, target) and self.native.fits(preds, target))

    def kept(self, target: Tensor) -> Tensor:
        if self.ignored is None:
            return torch.ones_like(target, dtype=torch.bool)
        return target.long() != self.ignored

    def screens(self, into: list[States], labels: Tensor, kept: Tensor) -> bool:
        if not self.validates and not labels.is_cpu:
            return True
        classes = self.count if self.task == "multiclass" else 2
        return screen(into, (labels != labels.long().clamp(0, classes - 1)) & kept, BAD_LABELS)

    def rows(
        self, into: list[States], preds: Tensor, target: Tensor
    ) -> tuple[Tensor, Tensor] | None:
        """Probabilities and targets with a row for each sample. Ignored rows go only on the host,
        since their number would have to be waited for."""
        if not core.are_readable(into, preds, target):
            return None
        if preds.is_cpu:
            found: tuple[Tensor, Tensor] | None = self.native.rows(preds, target, True)
            return found
        is_multiclass = self.task == "multiclass"
        has_dtypes = preds.is_floating_point() and not target.is_floating_point()
        if not has_dtypes or preds.ndim != target.ndim + is_multiclass:
            return None
        if not self.native.fits(preds, target):
            return None
        scores = at_least_single(self._as_rows(preds, self.task != "binary"))
        target = self._as_rows(target, self.task == "multilabel")
        kept = self.kept(target)
        self.screens(into, target, kept)
        shown = None if self.task == "multilabel" else kept[:, None] if is_multiclass else kept
        normalised = scores.softmax(1) if is_multiclass else scores.sigmoid()
        return normalised.where(are_logits(scores, shown), scores), target

    def _as_rows(self, tensor: Tensor, has_classes: bool) -> Tensor:
        return tensor.movedim(1, -1).reshape(-1, self.count) if has_classes else tensor.flatten()


def are_logits(scores: Tensor, kept: Tensor | None) -> Tensor:
    outside = (scores < 0) | (scores > 1)
    return (outside if kept is None else outside & kept).any()


def thresholded(scores: Tensor, threshold: float, kept: Tensor | None = None) -> Tensor:
    """Whether each score, which may be a logit or a label, stands for class 1."""
    if not scores.is_floating_point():
        return scores != 0

    def above(of_logits: bool) -> Tensor:
        limit: float = core.threshold_for(threshold, scores, of_logits)
        return at_least_single(scores) > limit

    if scores.is_cpu and kept is None:
        return above(core.looks_like_logits(scores))
    return above(True).where(are_logits(scores, kept), above(False))
