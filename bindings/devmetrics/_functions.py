# `make generate` writes this file from the metrics' definitions.
from typing import Any

from devmetrics._scoring import score

__all__ = [
    "accuracy",
    "average",
    "average_precision",
    "average_surface_distance",
    "bleu",
    "calibration_error",
    "calinski_harabasz_score",
    "canberra_metric",
    "character_error_rate",
    "classification_report",
    "cohen_kappa",
    "common_object_detection_metrics",
    "confusion_matrix",
    "cosine_similarity",
    "davies_bouldin_score",
    "demographic_parity_difference",
    "dice_coefficient",
    "difference",
    "entropy",
    "explained_variance",
    "f1_score",
    "fbeta",
    "fid",
    "fractional_absolute_error",
    "fractional_bias",
    "generative_precision_recall",
    "geometric_average",
    "geometric_mean_absolute_error",
    "geometric_mean_relative_absolute_error",
    "hausdorff_distance",
    "hit_rate",
    "hsic",
    "inception_score",
    "interval",
    "iou",
    "jaccard_index",
    "js_divergence",
    "kendall_rank_correlation",
    "kid",
    "kl_divergence",
    "manhattan_distance",
    "matthews_corr_coef",
    "maximum",
    "maximum_absolute_error",
    "maximum_mean_discrepancy",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_absolute_relative_error",
    "mean_average_precision",
    "mean_error",
    "mean_normalized_bias",
    "mean_pairwise_distance",
    "mean_squared_error",
    "mean_squared_log_error",
    "median_absolute_error",
    "median_absolute_percentage_error",
    "median_relative_absolute_error",
    "minimum",
    "miou",
    "multi_label_confusion_matrix",
    "mutual_information",
    "ndcg",
    "object_detection_avg_precision_recall",
    "panoptic_quality",
    "pearson_correlation",
    "perplexity",
    "precision",
    "precision_recall_curve",
    "r2_score",
    "recall",
    "roc_auc",
    "roc_curve",
    "root_mean_squared_error",
    "rouge",
    "rouge_l",
    "rouge_n",
    "running_window",
    "selection_rate",
    "silhouette_score",
    "spearman_rank_correlation",
    "specificity",
    "subgroup_accuracy_difference",
    "subgroup_difference",
    "subgroup_metric",
    "sum",
    "surface_dice",
    "top_k_categorical_accuracy",
    "wave_hedges_distance",
    "word_error_rate",
]


def average(values: Any, weights: Any = None, **options: Any) -> Any:
    """devmetrics.Average of one batch. It is differentiable."""
    return score("Average", (values, weights), options)


def geometric_average(values: Any, weights: Any = None, **options: Any) -> Any:
    """devmetrics.GeometricAverage of one batch. It is differentiable."""
    return score("GeometricAverage", (values, weights), options)


def sum(values: Any, weights: Any = None, **options: Any) -> Any:
    """devmetrics.Sum of one batch. It is differentiable."""
    return score("Sum", (values, weights), options)


def minimum(values: Any, weights: Any = None, **options: Any) -> Any:
    """devmetrics.Minimum of one batch. It is differentiable."""
    return score("Minimum", (values, weights), options)


def maximum(values: Any, weights: Any = None, **options: Any) -> Any:
    """devmetrics.Maximum of one batch. It is differentiable."""
    return score("Maximum", (values, weights), options)


def accuracy(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.Accuracy of one batch. It has no gradient."""
    return score("Accuracy", (y_pred, y), options)


def top_k_categorical_accuracy(y_pred: Any, y: Any, k: Any = 5, **options: Any) -> Any:
    """devmetrics.TopKCategoricalAccuracy of one batch. It has no gradient."""
    return score("TopKCategoricalAccuracy", (y_pred, y), {"k": k, **options})


def precision(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.Precision of one batch. It has no gradient."""
    return score("Precision", (y_pred, y), options)


def recall(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.Recall of one batch. It has no gradient."""
    return score("Recall", (y_pred, y), options)


def specificity(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.Specificity of one batch. It has no gradient."""
    return score("Specificity", (y_pred, y), options)


def fbeta(y_pred: Any, y: Any, beta: Any = 1.0, **options: Any) -> Any:
    """devmetrics.Fbeta of one batch. It has no gradient."""
    return score("Fbeta", (y_pred, y), {"beta": beta, **options})


def f1_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.F1Score of one batch. It has no gradient."""
    return score("F1Score", (y_pred, y), options)


def iou(y_pred: Any, y: Any, num_classes: Any = None, **options: Any) -> Any:
    """devmetrics.IoU of one batch. It has no gradient."""
    return score("IoU", (y_pred, y), {"num_classes": num_classes, **options})


def jaccard_index(y_pred: Any, y: Any, num_classes: Any = None, **options: Any) -> Any:
    """devmetrics.JaccardIndex of one batch. It has no gradient."""
    return score("JaccardIndex", (y_pred, y), {"num_classes": num_classes, **options})


def dice_coefficient(y_pred: Any, y: Any, num_classes: Any = None, **options: Any) -> Any:
    """devmetrics.DiceCoefficient of one batch. It has no gradient."""
    return score("DiceCoefficient", (y_pred, y), {"num_classes": num_classes, **options})


def miou(y_pred: Any, y: Any, num_classes: Any = None, **options: Any) -> Any:
    """devmetrics.mIoU of one batch. It has no gradient."""
    return score("mIoU", (y_pred, y), {"num_classes": num_classes, **options})


def confusion_matrix(y_pred: Any, y: Any, num_classes: Any = None, **options: Any) -> Any:
    """devmetrics.ConfusionMatrix of one batch. It has no gradient."""
    return score("ConfusionMatrix", (y_pred, y), {"num_classes": num_classes, **options})


def multi_label_confusion_matrix(
    y_pred: Any, y: Any, num_classes: Any = None, **options: Any
) -> Any:
    """devmetrics.MultiLabelConfusionMatrix of one batch. It has no gradient."""
    return score("MultiLabelConfusionMatrix", (y_pred, y), {"num_classes": num_classes, **options})


def cohen_kappa(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CohenKappa of one batch. It has no gradient."""
    return score("CohenKappa", (y_pred, y), options)


def matthews_corr_coef(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MatthewsCorrCoef of one batch. It has no gradient."""
    return score("MatthewsCorrCoef", (y_pred, y), options)


def classification_report(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ClassificationReport of one batch. It has no gradient."""
    return score("ClassificationReport", (y_pred, y), options)


def calibration_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CalibrationError of one batch. It has no gradient."""
    return score("CalibrationError", (y_pred, y), options)


def silhouette_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SilhouetteScore of one batch. It is differentiable."""
    return score("SilhouetteScore", (y_pred, y), options)


def davies_bouldin_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.DaviesBouldinScore of one batch. It is differentiable."""
    return score("DaviesBouldinScore", (y_pred, y), options)


def calinski_harabasz_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CalinskiHarabaszScore of one batch. It is differentiable."""
    return score("CalinskiHarabaszScore", (y_pred, y), options)


def roc_auc(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ROC_AUC of one batch. It has no gradient."""
    return score("ROC_AUC", (y_pred, y), options)


def average_precision(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.AveragePrecision of one batch. It has no gradient."""
    return score("AveragePrecision", (y_pred, y), options)


def mean_average_precision(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanAveragePrecision of one batch. It has no gradient."""
    return score("MeanAveragePrecision", (y_pred, y), options)


def roc_curve(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.RocCurve of one batch. It has no gradient."""
    return score("RocCurve", (y_pred, y), options)


def precision_recall_curve(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.PrecisionRecallCurve of one batch. It has no gradient."""
    return score("PrecisionRecallCurve", (y_pred, y), options)


def object_detection_avg_precision_recall(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ObjectDetectionAvgPrecisionRecall of one batch. It has no gradient."""
    return score("ObjectDetectionAvgPrecisionRecall", (y_pred, y), options)


def common_object_detection_metrics(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CommonObjectDetectionMetrics of one batch. It has no gradient."""
    return score("CommonObjectDetectionMetrics", (y_pred, y), options)


def entropy(y_pred: Any, y: Any = None, **options: Any) -> Any:
    """devmetrics.Entropy of one batch. It is differentiable."""
    return score("Entropy", (y_pred, y), options)


def kl_divergence(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.KLDivergence of one batch. It is differentiable."""
    return score("KLDivergence", (y_pred, y), options)


def js_divergence(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.JSDivergence of one batch. It is differentiable."""
    return score("JSDivergence", (y_pred, y), options)


def mutual_information(y_pred: Any, y: Any = None, **options: Any) -> Any:
    """devmetrics.MutualInformation of one batch. It is differentiable."""
    return score("MutualInformation", (y_pred, y), options)


def perplexity(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.Perplexity of one batch. It is differentiable."""
    return score("Perplexity", (y_pred, y), options)


def hsic(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.HSIC of one batch. It is differentiable."""
    return score("HSIC", (y_pred, y), options)


def maximum_mean_discrepancy(y_pred: Any, y: Any, var: Any = 1.0, **options: Any) -> Any:
    """devmetrics.MaximumMeanDiscrepancy of one batch. It is differentiable."""
    return score("MaximumMeanDiscrepancy", (y_pred, y), {"var": var, **options})


def mean_squared_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanSquaredError of one batch. It is differentiable."""
    return score("MeanSquaredError", (y_pred, y), options)


def root_mean_squared_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.RootMeanSquaredError of one batch. It is differentiable."""
    return score("RootMeanSquaredError", (y_pred, y), options)


def mean_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanAbsoluteError of one batch. It is differentiable."""
    return score("MeanAbsoluteError", (y_pred, y), options)


def manhattan_distance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ManhattanDistance of one batch. It is differentiable."""
    return score("ManhattanDistance", (y_pred, y), options)


def mean_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanError of one batch. It is differentiable."""
    return score("MeanError", (y_pred, y), options)


def maximum_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MaximumAbsoluteError of one batch. It is differentiable."""
    return score("MaximumAbsoluteError", (y_pred, y), options)


def geometric_mean_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.GeometricMeanAbsoluteError of one batch. It is differentiable."""
    return score("GeometricMeanAbsoluteError", (y_pred, y), options)


def canberra_metric(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CanberraMetric of one batch. It is differentiable."""
    return score("CanberraMetric", (y_pred, y), options)


def wave_hedges_distance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.WaveHedgesDistance of one batch. It is differentiable."""
    return score("WaveHedgesDistance", (y_pred, y), options)


def fractional_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.FractionalAbsoluteError of one batch. It is differentiable."""
    return score("FractionalAbsoluteError", (y_pred, y), options)


def fractional_bias(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.FractionalBias of one batch. It is differentiable."""
    return score("FractionalBias", (y_pred, y), options)


def mean_absolute_relative_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanAbsoluteRelativeError of one batch. It is differentiable."""
    return score("MeanAbsoluteRelativeError", (y_pred, y), options)


def mean_absolute_percentage_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanAbsolutePercentageError of one batch. It is differentiable."""
    return score("MeanAbsolutePercentageError", (y_pred, y), options)


def mean_normalized_bias(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanNormalizedBias of one batch. It is differentiable."""
    return score("MeanNormalizedBias", (y_pred, y), options)


def mean_squared_log_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanSquaredLogError of one batch. It is differentiable."""
    return score("MeanSquaredLogError", (y_pred, y), options)


def mean_pairwise_distance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanPairwiseDistance of one batch. It is differentiable."""
    return score("MeanPairwiseDistance", (y_pred, y), options)


def cosine_similarity(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CosineSimilarity of one batch. It is differentiable."""
    return score("CosineSimilarity", (y_pred, y), options)


def selection_rate(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SelectionRate of one batch. It has no gradient."""
    return score("SelectionRate", (y_pred, y), options)


def subgroup_metric(y_pred: Any, y: Any, sample_groups: Any, **options: Any) -> Any:
    """devmetrics.SubgroupMetric of one batch. It has no gradient."""
    return score("SubgroupMetric", (y_pred, y), options, sample_groups)


def subgroup_difference(y_pred: Any, y: Any, sample_groups: Any, **options: Any) -> Any:
    """devmetrics.SubgroupDifference of one batch. It has no gradient."""
    return score("SubgroupDifference", (y_pred, y), options, sample_groups)


def subgroup_accuracy_difference(
    y_pred: Any, y: Any, sample_groups: Any, groups: Any = (0, 1), **options: Any
) -> Any:
    """devmetrics.SubgroupAccuracyDifference of one batch. It has no gradient."""
    return score(
        "SubgroupAccuracyDifference", (y_pred, y), {"groups": groups, **options}, sample_groups
    )


def demographic_parity_difference(
    y_pred: Any, y: Any, sample_groups: Any, groups: Any = (0, 1), **options: Any
) -> Any:
    """devmetrics.DemographicParityDifference of one batch. It has no gradient."""
    return score(
        "DemographicParityDifference", (y_pred, y), {"groups": groups, **options}, sample_groups
    )


def r2_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.R2Score of one batch. It is differentiable."""
    return score("R2Score", (y_pred, y), options)


def explained_variance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ExplainedVariance of one batch. It is differentiable."""
    return score("ExplainedVariance", (y_pred, y), options)


def pearson_correlation(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.PearsonCorrelation of one batch. It is differentiable."""
    return score("PearsonCorrelation", (y_pred, y), options)


def fid(y_pred: Any, y: Any = None, num_features: Any = None, **options: Any) -> Any:
    """devmetrics.FID of one batch. It is differentiable."""
    return score("FID", (y_pred, y), {"num_features": num_features, **options})


def inception_score(y_pred: Any, y: Any = None, num_features: Any = None, **options: Any) -> Any:
    """devmetrics.InceptionScore of one batch. It is differentiable."""
    return score("InceptionScore", (y_pred, y), {"num_features": num_features, **options})


def kid(y_pred: Any, y: Any = None, num_features: Any = None, **options: Any) -> Any:
    """devmetrics.KID of one batch. It has no gradient."""
    return score("KID", (y_pred, y), {"num_features": num_features, **options})


def generative_precision_recall(
    y_pred: Any, y: Any = None, num_features: Any = None, **options: Any
) -> Any:
    """devmetrics.GenerativePrecisionRecall of one batch. It has no gradient."""
    return score(
        "GenerativePrecisionRecall", (y_pred, y), {"num_features": num_features, **options}
    )


def interval(y_pred: Any, y: Any = None, **options: Any) -> Any:
    """devmetrics.Interval of one batch. It has no gradient."""
    return score("Interval", (y_pred, y), options)


def difference(y_pred_a: Any, y_pred_b: Any, y: Any = None, **options: Any) -> Any:
    """devmetrics.Difference of one batch. It has no gradient."""
    return score("Difference", (y_pred_a, y_pred_b, y), options)


def median_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MedianAbsoluteError of one batch. It is differentiable."""
    return score("MedianAbsoluteError", (y_pred, y), options)


def median_absolute_percentage_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MedianAbsolutePercentageError of one batch. It is differentiable."""
    return score("MedianAbsolutePercentageError", (y_pred, y), options)


def median_relative_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MedianRelativeAbsoluteError of one batch. It is differentiable."""
    return score("MedianRelativeAbsoluteError", (y_pred, y), options)


def geometric_mean_relative_absolute_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.GeometricMeanRelativeAbsoluteError of one batch. It is differentiable."""
    return score("GeometricMeanRelativeAbsoluteError", (y_pred, y), options)


def spearman_rank_correlation(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SpearmanRankCorrelation of one batch. It has no gradient."""
    return score("SpearmanRankCorrelation", (y_pred, y), options)


def kendall_rank_correlation(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.KendallRankCorrelation of one batch. It has no gradient."""
    return score("KendallRankCorrelation", (y_pred, y), options)


def hit_rate(y_pred: Any, y: Any, top_k: Any = 1, **options: Any) -> Any:
    """devmetrics.HitRate of one batch. It has no gradient."""
    return score("HitRate", (y_pred, y), {"top_k": top_k, **options})


def ndcg(y_pred: Any, y: Any, top_k: Any = 10, **options: Any) -> Any:
    """devmetrics.NDCG of one batch. It has no gradient."""
    return score("NDCG", (y_pred, y), {"top_k": top_k, **options})


def hausdorff_distance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.HausdorffDistance of one batch. It has no gradient."""
    return score("HausdorffDistance", (y_pred, y), options)


def average_surface_distance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.AverageSurfaceDistance of one batch. It has no gradient."""
    return score("AverageSurfaceDistance", (y_pred, y), options)


def surface_dice(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SurfaceDice of one batch. It has no gradient."""
    return score("SurfaceDice", (y_pred, y), options)


def panoptic_quality(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.PanopticQuality of one batch. It has no gradient."""
    return score("PanopticQuality", (y_pred, y), options)


def bleu(y_pred: Any, y: Any, ngram: Any = 4, **options: Any) -> Any:
    """devmetrics.Bleu of one batch. It has no gradient."""
    return score("Bleu", (y_pred, y), {"ngram": ngram, **options})


def rouge_n(y_pred: Any, y: Any, ngram: Any = 4, **options: Any) -> Any:
    """devmetrics.RougeN of one batch. It has no gradient."""
    return score("RougeN", (y_pred, y), {"ngram": ngram, **options})


def rouge_l(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.RougeL of one batch. It has no gradient."""
    return score("RougeL", (y_pred, y), options)


def rouge(y_pred: Any, y: Any, variants: Any = "1,2,4,L", **options: Any) -> Any:
    """devmetrics.Rouge of one batch. It has no gradient."""
    return score("Rouge", (y_pred, y), {"variants": variants, **options})


def character_error_rate(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.CharacterErrorRate of one batch. It has no gradient."""
    return score("CharacterErrorRate", (y_pred, y), options)


def word_error_rate(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.WordErrorRate of one batch. It has no gradient."""
    return score("WordErrorRate", (y_pred, y), options)


def running_window(y_pred: Any, y: Any = None, **options: Any) -> Any:
    """devmetrics.RunningWindow of one batch. It has no gradient."""
    return score("RunningWindow", (y_pred, y), options)
