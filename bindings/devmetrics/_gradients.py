"""The metrics that have a gradient, written in tensor ops for autograd to follow.

Only the gradient is taken from here; the value, and every check, is the core's. Each formula gets
its inputs in the widest float, and all the metric's options.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor

Formula: TypeAlias = Callable[..., Tensor]


def _quotient(numerator: Tensor, denominator: Tensor) -> Tensor:
    """0 / 0 is 0, and has no gradient."""
    is_undefined = denominator == 0
    return (numerator / denominator.masked_fill(is_undefined, 1)).masked_fill(is_undefined, 0)


def _of_errors(formula: Callable[..., Tensor]) -> Formula:
    """`formula` gets y - y_pred, y_pred and y, each with a row for each sample."""

    def of_pair(y_pred: Tensor, y: Tensor, **options: Any) -> Tensor:
        y_pred, y = y_pred.reshape(len(y), -1), y.reshape(len(y), -1)
        return formula(y - y_pred, y_pred, y, **options)

    return of_pair


def _count(errors: Tensor, sum_outputs: bool) -> int:
    return len(errors) if sum_outputs else errors.numel()


def _median(values: Tensor) -> Tensor:
    ordered = values.flatten().sort().values
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


_ERRORS: dict[str, Callable[..., Tensor]] = {
    "MeanSquaredError": lambda e, x, y, sum_outputs: e.square().sum() / _count(e, sum_outputs),
    "RootMeanSquaredError": lambda e, x, y, sum_outputs: e.norm() / _count(e, sum_outputs) ** 0.5,
    "MeanAbsoluteError": lambda e, x, y, sum_outputs: e.abs().sum() / _count(e, sum_outputs),
    "ManhattanDistance": lambda e, x, y: e.abs().sum(),
    "MeanError": lambda e, x, y: e.mean(),
    "MaximumAbsoluteError": lambda e, x, y: e.abs().amax(),
    "GeometricMeanAbsoluteError": lambda e, x, y: _geometric_mean(e.abs().flatten()),
    "CanberraMetric": lambda e, x, y: _quotient(e.abs(), x.abs() + y.abs()).sum(),
    "WaveHedgesDistance": lambda e, x, y: _quotient(e.abs(), x.maximum(y)).sum(),
    "FractionalAbsoluteError": lambda e, x, y: _quotient(2 * e.abs(), x.abs() + y.abs()).mean(),
    "FractionalBias": lambda e, x, y: _quotient(2 * e, x + y).mean(),
    "MeanAbsoluteRelativeError": lambda e, x, y: _quotient(e, y).abs().mean(),
    "MeanAbsolutePercentageError": lambda e, x, y: _quotient(e, y).abs().mean(),
    "MeanNormalizedBias": lambda e, x, y: _quotient(e, y).mean(),
    "MeanSquaredLogError": lambda e, x, y: (y.log1p() - x.log1p()).square().mean(),
    "PinballLoss": lambda e, x, y, quantile: (quantile * e).maximum((quantile - 1) * e).mean(),
    "TweedieDeviance": lambda e, x, y, power: _deviances(x, y, power).mean(),
    "WeightedAbsolutePercentageError": lambda e, x, y: e.abs().sum() / y.abs().sum(),
    "MeanPairwiseDistance": lambda e, x, y, p: torch.linalg.vector_norm(e, p, dim=1).mean(),
    "CosineSimilarity": lambda e, x, y: (_unit(x) * _unit(y)).sum(1).mean(),
    "MedianAbsoluteError": lambda e, x, y: _median(e.abs()),
    "MedianAbsolutePercentageError": lambda e, x, y: 100 * _median(_relative(e, y)),
    "MedianRelativeAbsoluteError": lambda e, x, y: _median(_relative(e, y - y.mean())),
    "GeometricMeanRelativeAbsoluteError": lambda e, x, y: _geometric_mean(
        _quotient(e, y - y.mean()).abs().flatten()
    ),
}


def _deviances(x: Tensor, y: Tensor, power: float) -> Tensor:
    if power == 0:
        return (y - x).square()
    if power == 1:
        return 2 * (y * (y.masked_fill(y == 0, 1) / x).log() - y + x)
    if power == 2:
        return 2 * (y / x - (y / x).log() - 1)
    one, two = 1 - power, 2 - power
    of_y = y.masked_fill(y <= 0, 1).pow(two).masked_fill(y <= 0, 0)
    return 2 * (of_y / (one * two) - y * x.pow(one) / one + x.pow(two) / two)


def _relative(errors: Tensor, scale: Tensor) -> Tensor:
    return _quotient(errors, scale).abs().masked_fill((scale == 0) & (errors != 0), math.inf)


def _unit(rows: Tensor) -> Tensor:
    return rows.div(torch.linalg.vector_norm(rows, dim=1, keepdim=True))


def _geometric_mean(values: Tensor, weights: Tensor | None = None) -> Tensor:
    """Over the first dimension. Where a value of 0 makes it 0, the gradient is 0."""
    is_zero = values == 0
    mean = _weighted_mean(values.masked_fill(is_zero, 1).log(), weights).exp()
    counts = is_zero if weights is None else is_zero & (weights > 0)
    return mean.masked_fill(counts.any(0), 0)


def _weighted_mean(values: Tensor, weights: Tensor | None) -> Tensor:
    return values.mean(0) if weights is None else (values * weights).sum(0) / weights.sum(0)


def _of_values(formula: Callable[[Tensor, Tensor], Tensor]) -> Formula:
    """`formula` gets values and weights of one shape, with nan_strategy applied."""

    def of_batch(values: Tensor, weights: Tensor | None = None, *, nan_strategy: Any) -> Tensor:
        values = torch.atleast_1d(values)
        weights = values.new_ones(()) if weights is None else weights
        weights = weights.reshape(-1, *[1] * (values.dim() - 1)).expand_as(values)
        if not isinstance(nan_strategy, str):
            return formula(values.masked_fill(values.isnan(), nan_strategy), weights)
        is_missing = values.isnan() | weights.isnan()
        return formula(values.masked_fill(is_missing, 1), weights.masked_fill(is_missing, 0))

    return of_batch


_AGGREGATES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Average": _weighted_mean,
    "GeometricAverage": _geometric_mean,
    "Sum": lambda values, weights: (values * weights).sum(0),
    "Minimum": lambda values, weights: values.masked_fill(weights == 0, math.inf).amin(),
    "Maximum": lambda values, weights: values.masked_fill(weights == 0, -math.inf).amax(),
}


def _of_outputs(formula: Callable[..., tuple[Tensor, Tensor]]) -> Formula:
    """`formula` gets a row for each output, and gives a numerator and a denominator for each."""

    def of_pair(y_pred: Tensor, y: Tensor, **options: Any) -> Tensor:
        outputs = y.shape[1] if y.dim() > 1 else 1
        rows = (x.reshape(len(y), outputs, -1).transpose(0, 1).flatten(1) for x in (y_pred, y))
        numerator, denominator = formula(*rows, **options)
        return _quotient(numerator, denominator).sum() / denominator.count_nonzero()

    return of_pair


def _centred(rows: Tensor) -> Tensor:
    shifted = rows - rows[:, :1]  # so that a constant has exactly no variance
    return shifted - shifted.mean(1, keepdim=True)


def _explained(errors: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    total = _centred(y).square().sum(1)
    return total - errors.square().sum(1), total


def _correlation(y_pred: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    a, b = _centred(y_pred), _centred(y)
    return (a * b).sum(1), a.norm(dim=1) * b.norm(dim=1)


def _concordance(y_pred: Tensor, y: Tensor, unbiased: bool) -> tuple[Tensor, Tensor]:
    a, b = _centred(y_pred), _centred(y)
    apart = (y.shape[1] - unbiased) * (y - y_pred).mean(1).square()
    return 2 * (a * b).sum(1), (a.square() + b.square()).sum(1) + apart


def _for_each_output(formula: Formula) -> Formula:
    """For a regression metric, which may have the option per_output."""

    def of_pair(y_pred: Tensor, y: Tensor, per_output: bool = False, **options: Any) -> Tensor:
        if not per_output:
            return formula(y_pred, y, **options)
        shape = len(y), y.shape[1] if y.dim() > 1 else 1, -1
        outputs = zip(*(each.reshape(shape).unbind(1) for each in (y_pred, y)), strict=True)
        return torch.stack([formula(a.flatten(), b.flatten(), **options) for a, b in outputs])

    return of_pair


_FITS: dict[str, Callable[..., tuple[Tensor, Tensor]]] = {
    "ConcordanceCorrelation": _concordance,
    "R2Score": lambda x, y: _explained(y - x, y),
    "ExplainedVariance": lambda x, y: _explained(_centred(y - x), y),
    "PearsonCorrelation": _correlation,
}


def _log_softmax(logits: Tensor, class_dim: int, kept: Tensor | None = None) -> Tensor:
    """With a row for each position. A probability of 0 gets a finite logarithm."""
    rows = logits.movedim(class_dim, -1).flatten(0, -2)
    if kept is not None:
        rows = rows.masked_fill(~kept[:, None], 0)
    return rows.log_softmax(1).clamp_min(torch.finfo(rows.dtype).min / 4)


def _kept(y: Tensor | None, ignore_index: int | None) -> Tensor | None:
    return None if y is None or ignore_index is None else y.flatten() != ignore_index


def _mean_of_kept(rows: Tensor, kept: Tensor | None) -> Tensor:
    return _weighted_mean(rows, None if kept is None else kept.view(-1, *[1] * (rows.dim() - 1)))


def _entropy(
    y_pred: Tensor, y: Tensor | None = None, *, class_dim: int, ignore_index: int | None
) -> Tensor:
    kept = _kept(y, ignore_index)
    logs = _log_softmax(y_pred, class_dim, kept)
    return _mean_of_kept(-(logs.exp() * logs).sum(1), kept)


def _mutual_information(
    y_pred: Tensor, y: Tensor | None = None, *, class_dim: int = 1, ignore_index: int | None = None
) -> Tensor:
    kept = _kept(y, ignore_index)
    shares = _mean_of_kept(_log_softmax(y_pred, class_dim, kept).exp(), kept)
    of_mean = -(shares * shares.masked_fill(shares == 0, 1).log()).sum()
    return of_mean - _entropy(y_pred, y, class_dim=class_dim, ignore_index=ignore_index)


def _divergence(logs: Tensor, other_logs: Tensor) -> Tensor:
    return (logs.exp() * (logs - other_logs)).sum(1).mean()


def _jensen_shannon(y_pred: Tensor, y: Tensor, class_dim: int) -> Tensor:
    p, q = _log_softmax(y_pred, class_dim), _log_softmax(y, class_dim)
    middle = p.logaddexp(q) - math.log(2)
    return (_divergence(p, middle) + _divergence(q, middle)) / 2


def _of_targets(
    y_pred: Tensor, y: Tensor, class_dim: int, ignore_index: int | None, logits: bool
) -> tuple[Tensor, Tensor, Tensor | None]:
    """A row of log-probabilities or probabilities for each target, the targets, and those kept."""
    kept, labels = _kept(y, ignore_index), y.flatten().long()
    if y_pred.numel() == y.numel():  # of class 1 alone
        ones = y_pred.flatten()
        y_pred, class_dim = (
            torch.stack([torch.zeros_like(ones) if logits else 1 - ones, ones], 1),
            1,
        )
    rows = y_pred.movedim(class_dim, -1).flatten(0, -2)
    if logits:
        rows = _log_softmax(rows, 1, kept)
    elif kept is not None:
        rows = rows.masked_fill(~kept[:, None], 1)
    return rows, (labels if kept is None else labels * kept)[:, None], kept


def _log_loss(
    y_pred: Tensor, y: Tensor, logits: bool = True, eps: float | None = None, **reading: Any
) -> Tensor:
    rows, labels, kept = _of_targets(y_pred, y, logits=logits, **reading)
    own = rows.gather(1, labels)[:, 0]
    return -_mean_of_kept(own if logits else own.clamp(eps or 0, 1 - (eps or 0)).log(), kept)


def _brier_score(y_pred: Tensor, y: Tensor, logits: bool, **reading: Any) -> Tensor:
    rows, labels, kept = _of_targets(y_pred, y, logits=logits, **reading)
    errors = (rows.exp() if logits else rows) - torch.zeros_like(rows).scatter(1, labels, 1)
    return _mean_of_kept(errors.square().sum(1), kept) / (2 if rows.shape[1] == 2 else 1)


def _signal_ratios(
    y_pred: Tensor, y: Tensor, is_scale_invariant: bool, zero_mean: bool, eps: float
) -> Tensor:
    if zero_mean:
        y_pred, y = y_pred - y_pred.mean(-1, keepdim=True), y - y.mean(-1, keepdim=True)
    if is_scale_invariant:
        y = (
            y
            * ((y_pred * y).sum(-1, keepdim=True) + eps)
            / (y.square().sum(-1, keepdim=True) + eps)
        )
    return 10 * ((y.square().sum(-1) + eps) / ((y - y_pred).square().sum(-1) + eps)).log10()


def _of_signals(is_scale_invariant: bool) -> Formula:
    def mean(
        y_pred: Tensor,
        y: Tensor,
        zero_mean: bool,
        best_permutation: bool,
        eps: float | None,
        **_: Any,
    ) -> Tensor:
        if not best_permutation:
            return _signal_ratios(y_pred, y, is_scale_invariant, zero_mean, eps or 0).mean()
        table = _signal_ratios(
            y_pred[:, :, None], y[:, None], is_scale_invariant, zero_mean, eps or 0
        )
        sources = y.shape[1]
        best = {0: table.new_zeros(())}  # for each subset of the sources, as bits
        for subset in range(1, 1 << sources):
            row = table[:, subset.bit_count() - 1]
            totals = [best[subset ^ 1 << i] + row[:, i] for i in range(sources) if subset >> i & 1]
            best[subset] = torch.stack(totals).amax(0)
        return best[(1 << sources) - 1].mean() / sources

    return mean


def _squared_distances(some: Tensor, others: Tensor) -> Tensor:
    centre = others.flatten(1).mean(0)
    a, b = some.flatten(1) - centre, others.flatten(1) - centre
    return (a.square().sum(1)[:, None] + b.square().sum(1) - 2 * a @ b.T).clamp_min(0)


def _off_diagonal(table: Tensor) -> Tensor:
    return table - table.diagonal().diag()


def _independence(
    y_pred: Tensor, y: Tensor, sigma_x: float | None, sigma_y: float | None, **_: Any
) -> Tensor:
    def gram(rows: Tensor, sigma: float | None) -> Tensor:
        distances = _off_diagonal(_squared_distances(rows, rows))
        variance = _median(distances) if sigma is None else sigma**2
        return _off_diagonal((distances / (-2 * variance)).exp())

    a, b, n = gram(y_pred, sigma_x), gram(y, sigma_y), len(y)
    total = (a * b).sum() + a.sum() * b.sum() / ((n - 1) * (n - 2))
    return ((total - 2 * (a.sum(0) * b.sum(0)).sum() / (n - 2)) / (n * (n - 3))).clamp_min(0)


def _discrepancy(y_pred: Tensor, y: Tensor, var: float) -> Tensor:
    def gram(some: Tensor, others: Tensor) -> Tensor:
        return (_squared_distances(some, others) / (-2 * var)).exp()

    within = _off_diagonal(gram(y_pred, y_pred) + gram(y, y)).sum() / (len(y) * (len(y) - 1))
    return (within - 2 * gram(y_pred, y).mean()).clamp_min(0).sqrt()


def _frechet(y_pred: Tensor, y: Tensor, **_: Any) -> Tensor:
    """The trace of the root is the sum of the singular values of a bᵀ, whose gradient is finite
    even where a covariance is singular. Bases of the columns make that product small."""
    a, b = ((side - side.mean(0)) / math.sqrt(len(side) - 1) for side in (y_pred, y))
    short_a, short_b = (torch.linalg.qr(side.detach()).Q.T @ side for side in (a, b))
    root: Tensor = torch.linalg.svdvals(short_a @ short_b.T).sum()
    means = (y_pred.mean(0) - y.mean(0)).square().sum()
    return means + a.square().sum() + b.square().sum() - 2 * root


def _members(labels: Tensor, dtype: torch.dtype) -> Tensor:
    """A column for each cluster, which is 1 in the rows of its samples."""
    members: Tensor = labels.reshape(-1, 1) == labels.unique()
    return members.to(dtype)


def _distances(rows: Tensor, p: float = 2) -> Tensor:
    return torch.cdist(rows, rows, p, "donot_use_mm_for_euclid_dist")


def _silhouette(features: Tensor, labels: Tensor, metric: str) -> Tensor:
    members = _members(labels, features.dtype)
    if metric == "cosine":
        distances = _distances(_unit(features)).square()
    else:
        distances = _distances(features, 1 if metric == "manhattan" else 2)
    sums, sizes = distances @ members, members.sum(0)
    others = members @ sizes - 1
    own = _quotient((sums * members).sum(1), others)
    nearest = (sums / sizes).masked_fill(members > 0, math.inf).amin(1)
    return (_quotient(nearest - own, nearest.maximum(own)) * (others > 0)).mean()


def _davies_bouldin(features: Tensor, labels: Tensor) -> Tensor:
    members = _members(labels, features.dtype)
    shares = (members / members.sum(0)).T
    centroids = shares @ features
    spreads = shares @ (features - members @ centroids).norm(dim=1)
    return _quotient(spreads[:, None] + spreads, _distances(centroids)).amax(1).mean()


def _calinski_harabasz(features: Tensor, labels: Tensor) -> Tensor:
    members = _members(labels, features.dtype)
    samples, clusters = members.shape
    own_centroids = members @ ((members / members.sum(0)).T @ features)
    between = (own_centroids - features.mean(0)).square().sum() / (clusters - 1)
    return between / ((features - own_centroids).square().sum() / (samples - clusters))


FORMULAS: dict[str, Formula] = {
    **{name: _for_each_output(_of_errors(formula)) for name, formula in _ERRORS.items()},
    **{name: _of_values(formula) for name, formula in _AGGREGATES.items()},
    **{name: _for_each_output(_of_outputs(formula)) for name, formula in _FITS.items()},
    "Entropy": _entropy,
    "MutualInformation": _mutual_information,
    "KLDivergence": lambda y_pred, y, class_dim: _divergence(
        _log_softmax(y, class_dim), _log_softmax(y_pred, class_dim)
    ),
    "JSDivergence": _jensen_shannon,
    "Perplexity": lambda y_pred, y, **reading: _log_loss(y_pred, y, **reading).exp(),
    "LogLoss": _log_loss,
    "BrierScore": _brier_score,
    "SNR": _of_signals(is_scale_invariant=False),
    "SI_SDR": _of_signals(is_scale_invariant=True),
    "InceptionScore": lambda y_pred, y=None, **_: _mutual_information(y_pred).exp(),
    "HSIC": _independence,
    "MaximumMeanDiscrepancy": _discrepancy,
    "FID": _frechet,
    "SilhouetteScore": _silhouette,
    "DaviesBouldinScore": _davies_bouldin,
    "CalinskiHarabaszScore": _calinski_harabasz,
}

# For these, y holds labels: it keeps its dtype, and has no gradient.
LABELLED = frozenset(
    {"Entropy", "MutualInformation", "Perplexity", "LogLoss", "BrierScore"}
    | {"SilhouetteScore", "DaviesBouldinScore", "CalinskiHarabaszScore"}
)
