"""Each tensor metric by scikit-learn or SciPy in float64, or else by its definition in NumPy."""

import warnings

import numpy as np
from scipy import spatial, special, stats
from sklearn import metrics as sk

from reference import as_float64


def rows(values):
    """(B, C, ...) as (samples, C)."""
    return np.moveaxis(values, 1, -1).reshape(-1, values.shape[1])


def decided(x, y, num_classes=None, threshold=None, ignore_index=None, is_multilabel=False, **_):
    """Targets, predictions and classes."""
    if x.ndim > y.ndim:
        x, num_classes = x.argmax(1), x.shape[1]
    x, y = (x if threshold is None else x > threshold).astype(int), y.astype(int)
    if is_multilabel:
        return rows(y), rows(x), list(range(y.shape[1]))
    kept = y != ignore_index
    return y[kept], x[kept], list(range(num_classes or 2))


def specificity_score(y, x, labels, average, zero_division):
    (tn, fp), (fn, tp) = sk.multilabel_confusion_matrix(
        y, x, labels=labels, samplewise=average == "samples"
    ).transpose(1, 2, 0)
    return combine(tn, tn + fp, fn + tp, average, zero_division)


def negative_predictive_score(y, x, labels, average, zero_division):
    (tn, _), (fn, tp) = sk.multilabel_confusion_matrix(
        y, x, labels=labels, samplewise=average == "samples"
    ).transpose(1, 2, 0)
    return combine(tn, tn + fn, fn + tp, average, zero_division)


def iou_score(y, x, labels, average, zero_division):
    (_, fp), (fn, tp) = sk.multilabel_confusion_matrix(
        y, x, labels=labels, samplewise=average == "samples"
    ).transpose(1, 2, 0)
    return combine(tp, tp + fp + fn, fn + tp, average, zero_division)


def combine(numerator, denominator, support, average, zero_division):
    if average == "micro":
        numerator, denominator = numerator.sum(keepdims=True), denominator.sum(keepdims=True)
    scores = np.where(denominator > 0, numerator / denominator, zero_division)
    return (
        scores
        if average is None
        else defined_mean(scores, support if average == "weighted" else None)
    )


def defined_mean(scores, weights=None):
    weights = np.where(np.isnan(scores), 0, 1.0 if weights is None else weights)
    return np.nansum(scores * weights) / weights.sum()


def ratio(score, default, passed=()):
    def formula(x, y, average=default, zero_division=np.nan, **options):
        is_binary = (
            x.ndim == y.ndim
            and not options.get("is_multilabel")
            and options.get("num_classes", 2) == 2
        )
        y, x, labels = decided(x, y, **options)
        ignored = None if options.get("is_multilabel") else options.get("ignore_index")
        each = average in ("none", "per_class") or (is_binary and average == "auto")
        used = labels if each else [label for label in labels if label != ignored]
        extra = {name: options[name] for name in passed}
        how = None if each else average.replace("auto", "macro")
        value = score(y, x, labels=used, average=how, zero_division=zero_division, **extra)
        if each:
            value = np.where(np.array(labels) == ignored, np.nan, value)
        return value[1] if each and is_binary and average != "none" else value

    return formula


def report(x, y, beta=1.0, **options):
    y, x, labels = decided(x, y, **options)
    *scores, support = sk.precision_recall_fscore_support(
        y, x, beta=beta, labels=labels, zero_division=np.nan
    )
    means = [[*(defined_mean(s, w) for s in scores), support.sum()] for w in (None, support)]
    return np.vstack([np.column_stack([*scores, support]), means])


def confusion(x, y, average=None, **options):
    y, x, labels = decided(x, y, **options)
    normalize = {None: None, "samples": "all", "recall": "true", "precision": "pred"}[average]
    return sk.confusion_matrix(y, x, labels=labels, normalize=normalize)


def multilabel_confusion(x, y, normalized=False, **options):
    y, x, _ = decided(x, y, is_multilabel=True, **options)
    return sk.multilabel_confusion_matrix(y, x) / (len(y) if normalized else 1)


def kappa(x, y, weights=None, **options):
    y, x, labels = decided(x, y, **options)
    return sk.cohen_kappa_score(y, x, labels=labels, weights=weights)


def top_k(x, y, k=5, ignore_index=None):
    best, y = np.argsort(-rows(x), axis=1, kind="stable")[:, :k], y.reshape(-1, 1)
    return (best == y).any(1)[y[:, 0] != ignore_index].mean()


def calibration(x, y, bins=15, norm="l1"):
    confidence, right = (x.max(1), x.argmax(1) == y) if x.ndim > y.ndim else (x, y)
    index = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps, shares = np.array(
        [
            (abs(np.mean((confidence - right)[index == i])), np.mean(index == i))
            for i in np.unique(index)
        ]
    ).T
    return {"l1": shares @ gaps, "l2": np.sqrt(shares @ gaps**2), "max": gaps.max()}[norm]


def area(score):
    def formula(
        x,
        y,
        average="macro",
        class_mean=None,
        is_multilabel=False,
        ignore_index=None,
        bins=None,
        score_range=(0, 1),
    ):
        average = class_mean or average
        if bins:
            x = np.minimum((x - score_range[0]) / np.ptp(score_range) * bins // 1, bins - 1)
        if x.ndim == y.ndim and not is_multilabel:
            return score(y[y != ignore_index], x[y != ignore_index])
        if is_multilabel:
            x, y = rows(x), rows(y)
        else:
            kept = y.flatten() != ignore_index
            x, y = rows(x)[kept], y.reshape(-1, 1)[kept] == np.arange(x.shape[1])
        return score(y, x, average=None if average == "none" else average)

    return formula


def precision_recall_curve(x, y):
    precision, recall, thresholds = sk.precision_recall_curve(y.flatten(), x.flatten())
    return [precision, recall, [*thresholds, np.inf]]


def outputs(score):
    return lambda x, y: score(*((a.reshape(-1, 1) if a.ndim == 1 else rows(a)) for a in (y, x)))


def flat(formula):
    return lambda x, y, **options: formula(x.flatten(), y.flatten(), **options)


def per_row(distance):
    return lambda x, y, **options: np.mean(
        [distance(a.flatten(), b.flatten(), **options) for a, b in zip(x, y, strict=True)]
    )


def softmax(logits):
    return special.softmax(rows(logits), 1)


def mutual_information(x, _=None):
    return stats.entropy(softmax(x), softmax(x).mean(0, keepdims=True), axis=1).mean()


def perplexity(x, y, ignore_index=-100):
    kept = y.flatten() != ignore_index
    return np.exp(
        -special.log_softmax(rows(x)[kept], 1)[
            np.arange(kept.sum()), y.flatten()[kept].astype(int)
        ].mean()
    )


def selection_rate(x, y, **options):
    _, x, labels = decided(x, y, **options)
    return (
        x.mean(0)
        if options.get("is_multilabel")
        else np.bincount(x, minlength=len(labels)) / len(x)
    )


def untied(x):
    """Scores in the same order, with ties going to the lowest index."""
    return -stats.rankdata(-x, "ordinal", axis=1)


def hit_rate(x, y, top_k, ignore_zero_hits=True, ties="first"):
    kept = (y > 0).any(1) | (not ignore_zero_hits)
    return [((y > 0) & (untied(x) >= -k)).any(1)[kept].mean() for k in top_k]


def ndcg(
    x,
    y,
    top_k,
    ignore_zero_hits=True,
    relevance_threshold=1,
    gain_function="exp_rank",
    ties="first",
):
    y = np.where(y >= relevance_threshold, 2**y - 1 if gain_function == "exp_rank" else y, 0)
    kept = y.any(1) | (not ignore_zero_hits)
    return [sk.ndcg_score(y[kept], untied(x)[kept], k=k) for k in top_k]


def of_ranks(score):
    """`score` takes the ranks of one query's relevant items, from 1 and rising, and k."""

    def formula(x, y, top_k, ties="first"):
        ranks = [np.sort(-places[row > 0]) for places, row in zip(untied(x), y, strict=True)]
        return [np.mean([score(each, k) for each in ranks if len(each)]) for k in top_k]

    return formula


def best_rate(wanted, held):
    """By trying every threshold."""

    def formula(x, y, at_least):
        accepted = x >= np.append(np.unique(x), np.inf)[:, None]
        rates = {
            "recall": accepted[:, y == 1].mean(1),
            "specificity": (~accepted[:, y == 0]).mean(1),
            "precision": accepted[:, y == 1].sum(1) / accepted.sum(1),
        }
        return np.nanmax(rates[wanted][rates[held] >= at_least], initial=0)

    return flat(formula)


def equal_error_rate(x, y):
    false_alarms, hits, _ = sk.roc_curve(y, x, drop_intermediate=False)
    closest = np.argmin(abs(false_alarms + hits - 1).round(12))
    return (false_alarms[closest] + 1 - hits[closest]) / 2


def of_probabilities(loss):
    def formula(x, y, logits=False):
        if x.ndim == y.ndim:
            return loss(y.flatten(), (special.expit(x) if logits else x).flatten(), labels=[0, 1])
        return loss(y.flatten(), softmax(x) if logits else rows(x), labels=range(x.shape[1]))

    return formula


def concordance(y, x, ddof=1):
    shared = ((x - x.mean(0)) * (y - y.mean(0))).sum(0) / (len(y) - ddof)
    spread = x.var(0, ddof=ddof) + y.var(0, ddof=ddof)
    return np.mean(2 * shared / (spread + (x.mean(0) - y.mean(0)) ** 2))


def decibels(x, y):
    return np.mean(10 * np.log10((y**2).sum(-1) / ((y - x) ** 2).sum(-1)))


_FORMULAS = {
    "MRR": of_ranks(lambda ranks, k: (ranks[0] <= k) / ranks[0]),
    "RetrievalMAP": of_ranks(
        lambda ranks, k: np.mean((ranks <= k) * np.arange(1, len(ranks) + 1) / ranks)
    ),
    "RetrievalPrecision": of_ranks(lambda ranks, k: np.sum(ranks <= k) / k),
    "RetrievalRecall": of_ranks(lambda ranks, k: np.mean(ranks <= k)),
    "RecallAtPrecision": best_rate("recall", "precision"),
    "PrecisionAtRecall": best_rate("precision", "recall"),
    "SensitivityAtSpecificity": best_rate("recall", "specificity"),
    "SpecificityAtSensitivity": best_rate("specificity", "recall"),
    "EqualErrorRate": flat(equal_error_rate),
    "LogLoss": of_probabilities(sk.log_loss),
    "BrierScore": of_probabilities(sk.brier_score_loss),
    "BalancedAccuracy": lambda x, y, **options: sk.balanced_accuracy_score(
        *decided(x, y, **options)[:2]
    ),
    "HammingDistance": lambda x, y, **options: sk.hamming_loss(*decided(x, y, **options)[:2]),
    "NegativePredictiveValue": ratio(negative_predictive_score, "per_class"),
    "PinballLoss": flat(lambda x, y, quantile: sk.mean_pinball_loss(y, x, alpha=quantile)),
    "TweedieDeviance": flat(lambda x, y, power: sk.mean_tweedie_deviance(y, x, power=power)),
    "WeightedAbsolutePercentageError": lambda x, y: abs(y - x).sum() / abs(y).sum(),
    "ConcordanceCorrelation": outputs(concordance),
    "SNR": decibels,
    "SI_SDR": lambda x, y: decibels(x, y * ((x * y).sum(-1) / (y * y).sum(-1))[..., None]),
    "AdjustedRandScore": lambda x, y: sk.adjusted_rand_score(y, x),
    "NormalizedMutualInformation": lambda x, y, **options: sk.normalized_mutual_info_score(
        y, x, **options
    ),
    "VMeasure": lambda x, y, **options: sk.v_measure_score(y, x, **options),
    "Entropy": lambda x, _=None: stats.entropy(softmax(x), axis=1).mean(),
    "KLDivergence": lambda x, y: stats.entropy(softmax(y), softmax(x), axis=1).mean(),
    "JSDivergence": lambda x, y: np.mean(
        spatial.distance.jensenshannon(softmax(x), softmax(y), axis=1) ** 2
    ),
    "MutualInformation": mutual_information,
    "InceptionScore": lambda x, _=None: np.exp(mutual_information(x)),
    "Perplexity": perplexity,
    "SelectionRate": selection_rate,
    "HitRate": hit_rate,
    "NDCG": ndcg,
    "SilhouetteScore": sk.silhouette_score,
    "DaviesBouldinScore": sk.davies_bouldin_score,
    "CalinskiHarabaszScore": sk.calinski_harabasz_score,
    "Accuracy": lambda x, y, **options: sk.accuracy_score(*decided(x, y, **options)[:2]),
    "TopKCategoricalAccuracy": top_k,
    "Precision": ratio(sk.precision_score, "per_class"),
    "Recall": ratio(sk.recall_score, "per_class"),
    "Specificity": ratio(specificity_score, "per_class"),
    "Fbeta": ratio(sk.fbeta_score, "auto", ["beta"]),
    "F1Score": ratio(sk.f1_score, "auto"),
    "IoU": ratio(iou_score, "none"),
    "JaccardIndex": ratio(iou_score, "none"),
    "mIoU": ratio(iou_score, "macro"),
    "DiceCoefficient": ratio(sk.f1_score, "none"),
    "ConfusionMatrix": confusion,
    "MultiLabelConfusionMatrix": multilabel_confusion,
    "CohenKappa": kappa,
    "MatthewsCorrCoef": lambda x, y, **options: sk.matthews_corrcoef(*decided(x, y, **options)[:2]),
    "ClassificationReport": report,
    "CalibrationError": calibration,
    "ROC_AUC": area(sk.roc_auc_score),
    "AveragePrecision": area(sk.average_precision_score),
    "MeanAveragePrecision": area(sk.average_precision_score),
    "RocCurve": flat(lambda x, y: sk.roc_curve(y, x, drop_intermediate=False)),
    "PrecisionRecallCurve": precision_recall_curve,
    "MeanSquaredError": lambda x, y, sum_outputs=False: (
        sk.mean_squared_error(x.flatten(), y.flatten()) * (y[0].size if sum_outputs else 1)
    ),
    "MeanSquaredLogError": flat(sk.mean_squared_log_error),
    "RootMeanSquaredError": flat(sk.root_mean_squared_error),
    "MeanAbsoluteError": flat(sk.mean_absolute_error),
    "ManhattanDistance": flat(spatial.distance.cityblock),
    "MeanError": lambda x, y: np.mean(y - x),
    "MaximumAbsoluteError": flat(sk.max_error),
    "GeometricMeanAbsoluteError": flat(lambda x, y: stats.gmean(abs(y - x))),
    "CanberraMetric": flat(spatial.distance.canberra),
    "WaveHedgesDistance": lambda x, y: np.sum(abs(y - x) / np.maximum(x, y)),
    "FractionalAbsoluteError": lambda x, y: np.mean(2 * abs(y - x) / (abs(x) + abs(y))),
    "FractionalBias": lambda x, y: np.mean(2 * (y - x) / (x + y)),
    "MeanAbsoluteRelativeError": lambda x, y: np.mean(abs(y - x) / abs(y)),
    "MeanAbsolutePercentageError": flat(lambda x, y: sk.mean_absolute_percentage_error(y, x)),
    "MeanNormalizedBias": lambda x, y: np.mean((y - x) / y),
    "MeanPairwiseDistance": per_row(spatial.distance.minkowski),
    "CosineSimilarity": per_row(lambda a, b: 1 - spatial.distance.cosine(a, b)),
    "R2Score": outputs(sk.r2_score),
    "ExplainedVariance": outputs(sk.explained_variance_score),
    "PearsonCorrelation": outputs(lambda y, x: stats.pearsonr(x, y).statistic.mean()),
    "MedianAbsoluteError": flat(sk.median_absolute_error),
    "MedianAbsolutePercentageError": lambda x, y: 100 * np.median(abs((y - x) / y)),
    "MedianRelativeAbsoluteError": lambda x, y: np.median(abs((y - x) / (y - y.mean()))),
    "GeometricMeanRelativeAbsoluteError": flat(
        lambda x, y: stats.gmean(abs((y - x) / (y - y.mean())))
    ),
    "SpearmanRankCorrelation": flat(lambda x, y: stats.spearmanr(x, y).statistic),
    "KendallRankCorrelation": flat(
        lambda x, y, **options: stats.kendalltau(x, y, **options).statistic
    ),
    "Average": lambda x, weights: np.average(x, 0, weights),
    "GeometricAverage": lambda x, weights: np.exp(np.average(np.log(x), 0, weights)),
    "Sum": lambda x, weights: np.tensordot(weights, x, 1),
    "Minimum": lambda x, weights: x[weights > 0].min(),
    "Maximum": lambda x, weights: x[weights > 0].max(),
}


def evaluate(name, *batch, **options):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return _FORMULAS[name](*map(as_float64, batch), **options)
