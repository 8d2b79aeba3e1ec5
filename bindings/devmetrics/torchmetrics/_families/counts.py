"""Classification metrics of true and false positives and negatives, or of a confusion matrix."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from devmetrics.torchmetrics._families.labels import BAD_LABELS, TASKS, Labels, thresholded
from devmetrics.torchmetrics._reading import Reader, Row, States, core, screen

_OUTCOMES = ("tp", "fp", "tn", "fn")


@dataclasses.dataclass(frozen=True)
class Counter:
    labels: Labels
    threshold: float = 0.5
    top_k: int = 1
    guesses_from_kept: bool = False

    @classmethod
    def of(cls, metric: Any) -> "Counter":
        labels = Labels.of(metric)
        # Of the binary metrics, only those of a matrix drop ignored samples before the guess.
        drops = (
            labels.task == "binary" and labels.ignored is not None and hasattr(metric, "confmat")
        )
        return cls(labels, getattr(metric, "threshold", 0.5), getattr(metric, "top_k", 1), drops)

    @functools.cached_property
    def native(self) -> Any:
        return core.Counting(self.labels.native, self.threshold, self.top_k, self.guesses_from_kept)

    def decided(self, into: list[States], preds: Tensor, target: Tensor) -> list[Tensor] | None:
        """By tensor ops: the predicted classes, the targets, and which are not ignored."""
        labels = self.labels
        kept = labels.kept(target)
        if not labels.screens(into, target, kept):
            return None
        has_scores = preds.is_floating_point() and (
            labels.task != "multiclass" or preds.ndim > target.ndim
        )
        if not has_scores and (self.top_k > 1 or not labels.screens(into, preds, kept)):
            return None
        if labels.task != "multiclass":
            shown = kept if self.guesses_from_kept else None
            return [thresholded(preds, self.threshold, shown), target == 1, kept]
        target = target.long().clamp(0, labels.count - 1)
        predicted = preds.argmax(1) if has_scores else preds.long().clamp(0, labels.count - 1)
        if self.top_k > 1:
            is_near = (preds.topk(self.top_k, 1).indices == target.unsqueeze(1)).any(1)
            predicted = target.where(is_near, predicted)
        return [predicted, target, kept]

    def of_samples(self, into: list[States], preds: Tensor, target: Tensor) -> Tensor | None:
        """(4, samples, classes): tp, fp, tn and fn."""
        if preds.is_cpu:
            counted: Tensor | None = self.native.of_samples(preds, target)
            return counted
        if (found := self.decided(into, preds, target)) is None:
            return None
        samples, classes = len(target), self.labels.count
        if self.labels.task != "multiclass":
            predicted, actual, kept = (each.reshape(samples, classes, -1) for each in found)
            marks = torch.stack([predicted & actual, predicted, actual, kept]) & kept
            return _outcomes(*marks.sum(-1))
        predicted, actual, kept = (each.reshape(samples, -1) for each in found)
        marks = torch.stack([kept & (predicted == actual), kept, kept]).long()
        table = marks.new_zeros(3, samples, classes)
        hits, said, true = table.scatter_add(2, torch.stack([actual, predicted, actual]), marks)
        return _outcomes(hits, said, true, true.sum(-1, keepdim=True))

    def add_on_device(self, into: list[States], preds: Tensor, target: Tensor) -> bool:
        labels, matrix = self.labels, None
        if not labels.accepts(into, preds, target) or preds.is_cpu or not labels.count:
            return False
        if labels.task == "multiclass" and self.top_k == 1:
            wants_matrix = any("confmat" in states for states in into)
            table, faults = labels.native.table(preds, target, wants_matrix)
            screen(into, faults, BAD_LABELS)
            matrix = table if wants_matrix else None
            rows = (table.diagonal(), table.sum(0), table.sum(1)) if wants_matrix else table
            outcomes = _outcomes(rows[0], rows[1], rows[2], rows[2].sum())
        elif (each := self.of_samples(into, preds, target)) is None:
            return False
        else:
            outcomes = each.sum(1)
        for states in into:
            if "confmat" not in states:
                amounts = outcomes.sum(1) if states["tp"].numel() == 1 else outcomes
                core.add([states], **dict(zip(_OUTCOMES, amounts, strict=True)))
                continue
            tp, fp, tn, fn = outcomes
            own = torch.stack([tn, fp, fn, tp], 1) if matrix is None else matrix
            core.add([states], confmat=own.view_as(states["confmat"]))
        return True


def _outcomes(hits: Tensor, predicted: Tensor, actual: Tensor, total: Tensor) -> Tensor:
    return torch.stack([hits, predicted - hits, total - predicted - actual + hits, actual - hits])


@functools.cache
def _totals_reader(counter: Counter) -> Reader:
    on_host = counter.native.read
    return lambda into, preds, target: (
        on_host(into, preds, target) or counter.add_on_device(into, preds, target)
    )


def _accepts_samples(counter: Counter, into: list[States], preds: Tensor, target: Tensor) -> bool:
    labels = counter.labels
    return labels.accepts(into, preds, target) and target.ndim > 1 + (labels.task == "multilabel")


@functools.cache
def _samples_reader(counter: Counter) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not _accepts_samples(counter, into, preds, target) or not counter.labels.count:
            return False
        if (outcomes := counter.of_samples(into, preds, target)) is None:
            return False
        tp, fp, tn, fn = (
            outcomes[..., 0] if counter.labels.task == "binary" else outcomes
        ).unbind()
        return bool(core.add(into, tp=tp, fp=fp, tn=tn, fn=fn))

    return read


def _is_samplewise(metric: Any) -> bool:
    return getattr(metric, "multidim_average", "global") == "samplewise"


def _counts(metric: Any) -> Reader:
    return (_samples_reader if _is_samplewise(metric) else _totals_reader)(Counter.of(metric))


@functools.cache
def _matches_reader(counter: Counter, is_samplewise: bool) -> Reader:
    is_multilabel = counter.labels.task == "multilabel"

    def read(into: list[States], preds: Tensor, target: Tensor) -> bool:
        if not is_samplewise and counter.native.read(into, preds, target):
            return True
        accepts = _accepts_samples if is_samplewise else lambda own, *x: own.labels.accepts(*x)
        if not accepts(counter, into, preds, target):
            return False
        if preds.is_cpu and not is_multilabel:
            if not is_samplewise or (counts := counter.of_samples(into, preds, target)) is None:
                return False
            right = counts[3].sum(1, keepdim=True) == 0
        elif preds.is_cpu and counter.labels.ignored is None and not counter.labels.validates:
            same = thresholded(preds, counter.threshold) == target
            right = same.all(1).reshape(len(target), -1)
        elif (found := counter.decided(into, preds, target)) is None:
            return False
        else:
            wrong = (found[0] != found[1]) & found[2]
            wrong = (wrong if is_multilabel else wrong.reshape(len(wrong), -1)).any(1)
            right = ~wrong.reshape(len(wrong), -1)
        if not is_samplewise:
            return bool(core.add(into, correct=right.sum(), total=right.numel()))
        for states in into:
            states["total"] = states["total"].new_full((), right.shape[1])
        return bool(core.add(into, correct=right.sum(1) if is_multilabel else right[:, 0]))

    return read


@functools.cache
def _groups_reader(counter: Counter, count: int) -> Reader:
    def read(into: list[States], preds: Tensor, target: Tensor, groups: Tensor) -> bool:
        if not counter.labels.accepts(into, preds, target) or not core.are_readable(into, groups):
            return False
        if groups.dtype != torch.long or groups.shape not in ((len(preds),), (len(preds), 1)):
            return False
        inside = groups.clamp(0, count - 1)
        if not screen(into, inside != groups, "`groups` held a group that is out of range"):
            return False
        if (found := counter.decided(into, preds, target)) is None:
            return False
        predicted, actual, kept = (each.reshape(len(preds), -1) for each in found)
        cells = (4 * inside.view(-1, 1)).add(actual, alpha=2) + predicted
        table = cells.new_zeros(4 * count).scatter_add_(0, cells.view(-1), kept.long().view(-1))
        tn, fp, fn, tp = table.view(-1, 4).unbind(1)
        return bool(core.add(into, tp=tp, fp=fp, tn=tn, fn=fn))

    return read


def _groups(metric: Any) -> Reader:
    read = _groups_reader(Counter.of(metric), metric.num_groups)
    if getattr(metric, "task", None) != "demographic_parity":
        return read
    return lambda into, preds, target, groups: (
        target is None
        and isinstance(preds, Tensor)
        and read(into, preds, torch.zeros_like(preds, dtype=torch.long), groups)
    )


# A score's numerator and denominator, as weights of tp, fp, tn and fn.
_Weights = tuple[float, float, float, float]
_RECALL = (1, 0, 0, 0), (1, 0, 0, 1)
_AGREEMENT = (1, 0, 1, 0), (1, 1, 1, 1)


def _f_score(beta: float) -> tuple[_Weights, _Weights]:
    return (1 + beta**2, 0, 0, 0), (1 + beta**2, 1, 0, beta**2)


@dataclasses.dataclass(frozen=True, eq=False)
class _Ratio:
    """A readout. The flags say which options torchmetrics heeds for this score."""

    weights: Callable[[str, Any], tuple[_Weights, _Weights]]
    heeds_zero_division: tuple[str, ...] = ()
    heeds_top_k: bool = False
    is_complement: bool = False

    @functools.cache  # noqa: B019, these live as long as the module
    def _native(
        self, task: str, average: Any, zero: Any, beta: Any, top_k: int, skipped: int
    ) -> Any:
        zero = zero if task in self.heeds_zero_division else 0
        if zero not in (0, 1):
            return None
        presence = (1, top_k == 1, 0, 1) if task == "Multiclass" else None
        how = "micro" if task == "Binary" else average or "none"
        return core.Ratio(
            *self.weights(task, beta), presence, how, zero, self.is_complement, skipped
        )

    def of_outcomes(self, task: str, metric: Any) -> Any:
        own = vars(metric)
        top_k = own.get("top_k", 1) if self.heeds_top_k else 1
        ratio = self._native(
            task, own.get("average"), own["zero_division"], own.get("beta"), top_k, -1
        )
        return ratio and ratio.of(own["tp"], own["fp"], own["tn"], own["fn"])

    def of_matrix(self, task: str, metric: Any) -> Any:
        skipped = metric.ignore_index if task == "Multiclass" else None
        average = getattr(metric, "average", None)
        ratio = self._native(
            task, average, metric.zero_division, None, 1, -1 if skipped is None else skipped
        )
        matrix = metric.confmat
        return ratio and ratio.of(matrix[None] if task == "Binary" else matrix)


def _accuracy(task: str, beta: Any) -> tuple[_Weights, _Weights]:
    return _RECALL if task == "Multiclass" else _AGREEMENT


_F_SCORE = _Ratio(lambda task, beta: _f_score(beta), TASKS)
_JACCARD = _Ratio(lambda *_: ((1, 0, 0, 0), (1, 1, 0, 1)), TASKS)
_RATIOS = {
    "Accuracy": _Ratio(_accuracy, heeds_top_k=True),
    "HammingDistance": _Ratio(_accuracy, is_complement=True),
    "Precision": _Ratio(lambda *_: ((1, 0, 0, 0), (1, 1, 0, 0)), TASKS, heeds_top_k=True),
    "Recall": _Ratio(lambda *_: _RECALL, TASKS, heeds_top_k=True),
    "FBetaScore": _F_SCORE,
    "F1Score": _F_SCORE,
    "Specificity": _Ratio(lambda *_: ((0, 0, 1, 0), (0, 1, 1, 0))),
    "NegativePredictiveValue": _Ratio(lambda *_: ((0, 0, 1, 0), (0, 0, 1, 1)), heeds_top_k=True),
}


def _kappa(metric: Any) -> Any:
    return core.kappa_of(metric.confmat, {"linear": 1, "quadratic": 2}.get(metric.weights, 0))


ROWS = {
    "BinaryGroupStatRates": Row(_groups, gives_dict=True),
    "BinaryFairness": Row(_groups, gives_dict=True),
}
for _task in TASKS:
    ROWS |= {
        **{
            _task + name: Row(_counts, functools.partial(ratio.of_outcomes, _task))
            for name, ratio in _RATIOS.items()
        },
        f"{_task}StatScores": Row(_counts),
        f"{_task}ConfusionMatrix": Row(_counts),
        f"{_task}JaccardIndex": Row(_counts, functools.partial(_JACCARD.of_matrix, _task)),
        f"{_task}MatthewsCorrCoef": Row(_counts, lambda metric: core.matthews_of(metric.confmat)),
    }
for _task in "Binary", "Multiclass":
    ROWS[f"{_task}CohenKappa"] = Row(_counts, _kappa)
for _task in "Multiclass", "Multilabel":
    ROWS[f"{_task}ExactMatch"] = Row(
        lambda metric: _matches_reader(Counter.of(metric), _is_samplewise(metric))
    )
