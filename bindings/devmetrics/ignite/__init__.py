"""ignite.metrics with its names, signatures and conventions, computed by devmetrics.

What wraps Python callables, other ignite metrics or the Engine is ignite's own.
"""

from devmetrics._extras import require

require("ignite", extra="ignite")

from ignite.metrics import (
    BatchFiltered,
    BatchWise,
    EpochMetric,
    EpochWise,
    Frequency,
    GpuInfo,
    Loss,
    Metric,
    MetricGroup,
    MetricsLambda,
    MetricUsage,
    RunningAverage,
    VariableAccumulation,
    coco_tensor_list_to_dict_list,
)

from devmetrics.ignite import clustering, fairness, gan, nlp, rec_sys, regression, vision
from devmetrics.ignite._adapter import Adapted
from devmetrics.ignite._aggregates import Average, GeometricAverage
from devmetrics.ignite._classes import (
    Accuracy,
    CohenKappa,
    ConfusionMatrix,
    MatthewsCorrCoef,
    MultiLabelConfusionMatrix,
    Precision,
    Recall,
    TopKCategoricalAccuracy,
)
from devmetrics.ignite._composed import (
    ClassificationReport,
    DiceCoefficient,
    Fbeta,
    IoU,
    JaccardIndex,
    mIoU,
)
from devmetrics.ignite._curves import (
    ROC_AUC,
    AveragePrecision,
    MeanAveragePrecision,
    PrecisionRecallCurve,
    RocCurve,
)
from devmetrics.ignite._distributions import (
    HSIC,
    Entropy,
    JSDivergence,
    KLDivergence,
    MaximumMeanDiscrepancy,
    MutualInformation,
)
from devmetrics.ignite._errors import (
    CosineSimilarity,
    MeanAbsoluteError,
    MeanPairwiseDistance,
    MeanSquaredError,
    RootMeanSquaredError,
)
from devmetrics.ignite._images import PSNR, SSIM
from devmetrics.ignite._modules import mirror_leaf_modules
from devmetrics.ignite.gan import FID, InceptionScore
from devmetrics.ignite.nlp import Bleu, CharacterErrorRate, Perplexity, Rouge, RougeL, RougeN
from devmetrics.ignite.rec_sys import NDCG, HitRate
from devmetrics.ignite.vision import CommonObjectDetectionMetrics, ObjectDetectionAvgPrecisionRecall

__all__ = [
    "FID",
    "HSIC",
    "NDCG",
    "PSNR",
    "ROC_AUC",
    "SSIM",
    "Accuracy",
    "Adapted",
    "Average",
    "AveragePrecision",
    "BatchFiltered",
    "BatchWise",
    "Bleu",
    "CharacterErrorRate",
    "ClassificationReport",
    "CohenKappa",
    "CommonObjectDetectionMetrics",
    "ConfusionMatrix",
    "CosineSimilarity",
    "DiceCoefficient",
    "Entropy",
    "EpochMetric",
    "EpochWise",
    "Fbeta",
    "Frequency",
    "GeometricAverage",
    "GpuInfo",
    "HitRate",
    "InceptionScore",
    "IoU",
    "JSDivergence",
    "JaccardIndex",
    "KLDivergence",
    "Loss",
    "MatthewsCorrCoef",
    "MaximumMeanDiscrepancy",
    "MeanAbsoluteError",
    "MeanAveragePrecision",
    "MeanPairwiseDistance",
    "MeanSquaredError",
    "Metric",
    "MetricGroup",
    "MetricUsage",
    "MetricsLambda",
    "MultiLabelConfusionMatrix",
    "MutualInformation",
    "ObjectDetectionAvgPrecisionRecall",
    "Perplexity",
    "Precision",
    "PrecisionRecallCurve",
    "Recall",
    "RocCurve",
    "RootMeanSquaredError",
    "Rouge",
    "RougeL",
    "RougeN",
    "RunningAverage",
    "TopKCategoricalAccuracy",
    "VariableAccumulation",
    "clustering",
    "coco_tensor_list_to_dict_list",
    "fairness",
    "gan",
    "mIoU",
    "nlp",
    "rec_sys",
    "regression",
    "vision",
]

mirror_leaf_modules()
