"""Every metric, with data and an independent formula. The contract suite runs over this list."""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch

import devmetrics
import reference
from checks import formula_of

FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
INTEGERS = (torch.uint8, torch.int16, torch.uint16, torch.int32, torch.int64)


def image_pair(shape, seed=0, noise=0.2, scale=1.0, offset=0.0, dtype=torch.float32):
    """A smooth target and a noisy copy, both within offset + scale * [0, 1]."""
    generator = torch.Generator().manual_seed(seed)
    steps = torch.arange(torch.Size(shape).numel(), dtype=torch.float64).reshape(shape)
    y = 0.5 + 0.3 * torch.sin(0.41 * steps + seed) * torch.cos(0.013 * steps)
    strength = torch.linspace(1, 0.3, shape[0]).reshape(-1, *[1] * (len(shape) - 1))
    y_pred = y + noise * strength * (torch.rand(shape, generator=generator) - 0.5)
    return tuple((offset + scale * image).to(dtype) for image in (y_pred, y))


def images(*shape):
    """Whole numbers up to 255, which every dtype holds exactly."""

    def make(samples, seed=0):
        return tuple(x.round() for x in image_pair((samples, *shape), seed, scale=255))

    return make


@dataclass
class Entry:
    name: str
    options: dict
    data: Callable  # (samples, seed) -> (y_pred, y)
    formula: Callable  # (y_pred, y, **options) -> value
    other_options: dict | None = field(default_factory=lambda: {"data_range": 300.0})
    dtypes: tuple = FLOATS + INTEGERS
    label: str = ""
    takes_infinity: tuple = ()  # the arguments in which -inf is a good value
    keeps_values: bool = False  # then compute_tensor() waits, and no graph can capture it
    launches: int = 2  # the most that a warm update() takes on CUDA

    def make(self, **extra):
        return getattr(devmetrics, self.name)(**{**self.options, **extra})

    def expected(self, y_pred, y):
        return self.formula(y_pred, y, **self.options)

    def __str__(self):
        return self.name + self.label


BYTE = {"data_range": 255.0}
VOLUME = {**BYTE, "ndims": 3, "kernel_size": (3, 5, 7), "sigma": (0.6, 1.0, 1.5)}

ENTRIES = [
    Entry("SSIM", BYTE, images(3, 14, 19), reference.ssim),
    Entry("SSIM", VOLUME, images(2, 4, 7, 9), reference.ssim, label="-3d"),
    Entry(
        "SSIM",
        {**BYTE, "luma": "y_rounded", "border": "zero", "crop": 1},
        images(3, 14, 19),
        reference.ssim,
        label="-luma",
    ),
    Entry(
        "MS_SSIM",
        {**BYTE, "kernel_size": 5, "weights": (0.4, 0.6)},
        images(2, 11, 14),
        reference.ms_ssim,
        launches=5,
    ),
    Entry("PSNR", BYTE, images(3, 6, 7), reference.psnr),
    Entry(
        "PSNR",
        {**BYTE, "pooled": True, "per_sample": True},
        images(3, 6, 7),
        reference.psnr,
        label="-kept",
        launches=3,
    ),
]


def whole_numbers(shape, low, high, seed):
    return torch.randint(low, high, shape, generator=torch.Generator().manual_seed(seed)).float()


def classified(samples, seed=0):
    """Scores with ties. Each sample has every class, so any part of the data has a value."""
    y = (torch.arange(8) + whole_numbers((samples, 1), 0, 4, seed)) % 4
    return whole_numbers((samples, 4, 8), 0, 9, seed) + 3 * (
        y[:, None] == torch.arange(4)[:, None]
    ), y


def binary(samples, seed=0):
    y_pred, y = classified(samples, seed)
    return y_pred[:, 0] + 4 * (y % 2), y % 2


def multilabel(samples, seed=0):
    y_pred, y = classified(samples, seed)
    return y_pred, ((y[:, None] + torch.arange(4)[:, None]) % 4 < 2).float()


def measured(samples, seed=0):
    y = whole_numbers((samples, 2, 9), 20, 200, seed)
    return y + 2 * whole_numbers(y.shape, -8, 8, seed + 1) + 1, y


def weighted(samples, seed=0):
    return whole_numbers((samples, 3), 1, 99, seed), whole_numbers((samples,), 1, 5, seed)


def probable(samples, seed=0):
    y_pred, y = classified(samples, seed)
    return y_pred / 16, y


def probable_binary(samples, seed=0):
    y_pred, y = binary(samples, seed)
    return (y_pred + 1) / 32, y


def signals(samples, seed=0):
    y = whole_numbers((samples, 2, 40), 20, 200, seed)
    return y + whole_numbers(y.shape, -9, 9, seed + 1), y


def logit_pairs(samples, seed=0):
    return classified(samples, seed)[0], classified(samples, seed + 99)[0]


def queries(samples, seed=0):
    relevance = whole_numbers((samples, 12), 0, 12, seed + 1).sub(8).clamp_min(0)
    relevance[:, 7] = 2
    return whole_numbers((samples, 12), 0, 6, seed), relevance


def tensor_entries():
    def each(names, data, options=None, other=None, **traits):
        for name in names.split():
            yield Entry(name, options or {}, data, formula_of(name), other, **traits)

    scores = {"other": {"ignore_index": 77}, "takes_infinity": ("y_pred",)}
    cut, kept = {"threshold": 5.0}, {"keeps_values": True}
    yield from each(
        "Accuracy Precision Recall Specificity F1Score IoU JaccardIndex DiceCoefficient mIoU "
        "ConfusionMatrix CohenKappa MatthewsCorrCoef ClassificationReport SelectionRate "
        "BalancedAccuracy HammingDistance NegativePredictiveValue",
        classified,
        **scores,
    )
    yield from each("Perplexity", classified, **scores)
    yield from each("LogLoss", classified, {"logits": True}, **scores)
    yield from each("BrierScore", classified, {"logits": True}, **scores)
    yield from each(
        "LogLoss BrierScore",
        probable_binary,
        other={"ignore_index": 77},
        label="-binary",
        dtypes=FLOATS,
    )
    yield from each(
        "KLDivergence JSDivergence",
        logit_pairs,
        other={"class_dim": -1},
        takes_infinity=("y_pred", "y"),
    )
    ranked = {
        "options": {"top_k": (3, 1, 20), "ties": "first"},
        "other": {"top_k": 2},
        "takes_infinity": ("y_pred",),
    }
    yield from each("HitRate", queries, **ranked)
    yield from each("MRR RetrievalMAP RetrievalPrecision RetrievalRecall", queries, **ranked)
    yield from each("NDCG", queries, **ranked)
    yield from each(
        "MeanSquaredError", measured, {"sum_outputs": True}, {"sum_outputs": False}, label="-summed"
    )
    yield from each("TopKCategoricalAccuracy", classified, {"k": 2}, **scores)
    yield from each("Fbeta", binary, {**cut, "beta": 2.0}, **scores)
    yield from each(
        "Accuracy",
        multilabel,
        {**cut, "is_multilabel": True},
        label="-multilabel",
        **scores,
    )
    yield from each("MultiLabelConfusionMatrix", multilabel, cut, **scores)
    yield from each("CalibrationError", probable, {"bins": 4}, {"bins": 5}, dtypes=FLOATS)
    yield from each("ROC_AUC RocCurve PrecisionRecallCurve", binary, **scores, **kept)
    yield from each("EqualErrorRate", binary, **scores, **kept)
    yield from each(
        "RecallAtPrecision PrecisionAtRecall SensitivityAtSpecificity SpecificityAtSensitivity",
        binary,
        {"at_least": 0.7},
        **scores,
        **kept,
    )
    yield from each("AveragePrecision", classified, **scores, **kept)
    yield from each("MeanAveragePrecision", multilabel, {"is_multilabel": True}, **scores, **kept)
    yield from each(
        "ROC_AUC",
        classified,
        {"bins": 8, "score_range": (0, 16)},
        {"bins": 9},
        label="-binned",
        **kept,
    )
    yield from each(
        "MeanSquaredError RootMeanSquaredError MeanAbsoluteError ManhattanDistance MeanError "
        "MaximumAbsoluteError GeometricMeanAbsoluteError CanberraMetric WaveHedgesDistance "
        "FractionalAbsoluteError FractionalBias MeanAbsoluteRelativeError MeanNormalizedBias "
        "MeanAbsolutePercentageError R2Score ExplainedVariance PearsonCorrelation "
        "MeanSquaredLogError ConcordanceCorrelation",
        measured,
    )
    yield from each("WeightedAbsolutePercentageError", measured)
    yield from each("PinballLoss", measured, {"quantile": 0.8}, {"quantile": 0.1})
    yield from each("TweedieDeviance", measured, {"power": 1.5}, {"power": 1})
    yield from each("SNR SI_SDR", signals, other={"zero_mean": True}, launches=3)
    yield from each("MeanPairwiseDistance", measured, {"p": 3}, {"p": 1})
    yield from each("CosineSimilarity", measured)
    yield from each(
        "MedianAbsoluteError MedianAbsolutePercentageError MedianRelativeAbsoluteError "
        "GeometricMeanRelativeAbsoluteError SpearmanRankCorrelation",
        measured,
        **kept,
        launches=17,
    )
    yield from each("KendallRankCorrelation", measured, other={"variant": "c"}, **kept, launches=17)
    yield from each("Average GeometricAverage Sum Minimum Maximum", weighted)


IMAGE_ENTRIES = list(ENTRIES)
ENTRIES += tensor_entries()

RANKS = ("SpearmanRankCorrelation", "KendallRankCorrelation")
# Those that take `weights=` besides their pair.
WEIGHED = [entry for entry in ENTRIES if entry.data is not weighted and entry.name not in RANKS]
