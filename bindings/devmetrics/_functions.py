# `make generate` writes this file from the metrics' definitions.
from typing import Any

from devmetrics._scoring import score

__all__ = [
    "accuracy",
    "adjusted_rand_score",
    "average",
    "average_precision",
    "average_surface_distance",
    "balanced_accuracy",
    "bert_score",
    "bleu",
    "brier_score",
    "calibration_error",
    "calinski_harabasz_score",
    "canberra_metric",
    "character_error_rate",
    "chrf",
    "classification_report",
    "cohen_kappa",
    "common_object_detection_metrics",
    "concordance_correlation",
    "confusion_matrix",
    "cosine_similarity",
    "davies_bouldin_score",
    "demographic_parity_difference",
    "dice_coefficient",
    "difference",
    "entropy",
    "equal_error_rate",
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
    "hamming_distance",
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
    "log_loss",
    "manhattan_distance",
    "match_error_rate",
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
    "mrr",
    "multi_label_confusion_matrix",
    "mutual_information",
    "ndcg",
    "negative_predictive_value",
    "normalized_mutual_information",
    "object_detection_avg_precision_recall",
    "panoptic_quality",
    "pearson_correlation",
    "perplexity",
    "pinball_loss",
    "precision",
    "precision_at_recall",
    "precision_recall_curve",
    "r2_score",
    "recall",
    "recall_at_precision",
    "retrieval_map",
    "retrieval_precision",
    "retrieval_recall",
    "roc_auc",
    "roc_curve",
    "root_mean_squared_error",
    "rouge",
    "rouge_l",
    "rouge_n",
    "running_window",
    "sacre_bleu",
    "selection_rate",
    "sensitivity_at_specificity",
    "si_sdr",
    "silhouette_score",
    "snr",
    "spearman_rank_correlation",
    "specificity",
    "specificity_at_sensitivity",
    "subgroup_accuracy_difference",
    "subgroup_difference",
    "subgroup_metric",
    "sum",
    "surface_dice",
    "top_k_categorical_accuracy",
    "tweedie_deviance",
    "v_measure",
    "wave_hedges_distance",
    "weighted_absolute_percentage_error",
    "word_error_rate",
    "word_information_lost",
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


def snr(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SNR of one batch. It is differentiable."""
    return score("SNR", (y_pred, y), options)


def si_sdr(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SI_SDR of one batch. It is differentiable."""
    return score("SI_SDR", (y_pred, y), options)


def accuracy(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.Accuracy of one batch. It has no gradient."""
    return score("Accuracy", (y_pred, y), options)


def balanced_accuracy(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.BalancedAccuracy of one batch. It has no gradient."""
    return score("BalancedAccuracy", (y_pred, y), options)


def hamming_distance(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.HammingDistance of one batch. It has no gradient."""
    return score("HammingDistance", (y_pred, y), options)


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


def negative_predictive_value(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.NegativePredictiveValue of one batch. It has no gradient."""
    return score("NegativePredictiveValue", (y_pred, y), options)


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


def adjusted_rand_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.AdjustedRandScore of one batch. It has no gradient."""
    return score("AdjustedRandScore", (y_pred, y), options)


def normalized_mutual_information(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.NormalizedMutualInformation of one batch. It has no gradient."""
    return score("NormalizedMutualInformation", (y_pred, y), options)


def v_measure(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.VMeasure of one batch. It has no gradient."""
    return score("VMeasure", (y_pred, y), options)


def roc_auc(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ROC_AUC of one batch. It has no gradient."""
    return score("ROC_AUC", (y_pred, y), options)


def average_precision(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.AveragePrecision of one batch. It has no gradient."""
    return score("AveragePrecision", (y_pred, y), options)


def mean_average_precision(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MeanAveragePrecision of one batch. It has no gradient."""
    return score("MeanAveragePrecision", (y_pred, y), options)


def equal_error_rate(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.EqualErrorRate of one batch. It has no gradient."""
    return score("EqualErrorRate", (y_pred, y), options)


def recall_at_precision(y_pred: Any, y: Any, at_least: Any = 0.9, **options: Any) -> Any:
    """devmetrics.RecallAtPrecision of one batch. It has no gradient."""
    return score("RecallAtPrecision", (y_pred, y), {"at_least": at_least, **options})


def precision_at_recall(y_pred: Any, y: Any, at_least: Any = 0.9, **options: Any) -> Any:
    """devmetrics.PrecisionAtRecall of one batch. It has no gradient."""
    return score("PrecisionAtRecall", (y_pred, y), {"at_least": at_least, **options})


def sensitivity_at_specificity(y_pred: Any, y: Any, at_least: Any = 0.9, **options: Any) -> Any:
    """devmetrics.SensitivityAtSpecificity of one batch. It has no gradient."""
    return score("SensitivityAtSpecificity", (y_pred, y), {"at_least": at_least, **options})


def specificity_at_sensitivity(y_pred: Any, y: Any, at_least: Any = 0.9, **options: Any) -> Any:
    """devmetrics.SpecificityAtSensitivity of one batch. It has no gradient."""
    return score("SpecificityAtSensitivity", (y_pred, y), {"at_least": at_least, **options})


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


def log_loss(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.LogLoss of one batch. It is differentiable."""
    return score("LogLoss", (y_pred, y), options)


def brier_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.BrierScore of one batch. It is differentiable."""
    return score("BrierScore", (y_pred, y), options)


def hsic(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.HSIC of one batch. It is differentiable."""
    return score("HSIC", (y_pred, y), options)


def maximum_mean_discrepancy(y_pred: Any, y: Any, var: Any = 1.0, **options: Any) -> Any:
    """devmetrics.MaximumMeanDiscrepancy of one batch. It is differentiable."""
    return score("MaximumMeanDiscrepancy", (y_pred, y), {"var": var, **options})


def bert_score(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.BERTScore of one batch. It has no gradient."""
    return score("BERTScore", (y_pred, y), options)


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


def pinball_loss(y_pred: Any, y: Any, quantile: Any = 0.5, **options: Any) -> Any:
    """devmetrics.PinballLoss of one batch. It is differentiable."""
    return score("PinballLoss", (y_pred, y), {"quantile": quantile, **options})


def tweedie_deviance(y_pred: Any, y: Any, power: Any = 0.0, **options: Any) -> Any:
    """devmetrics.TweedieDeviance of one batch. It is differentiable."""
    return score("TweedieDeviance", (y_pred, y), {"power": power, **options})


def weighted_absolute_percentage_error(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.WeightedAbsolutePercentageError of one batch. It is differentiable."""
    return score("WeightedAbsolutePercentageError", (y_pred, y), options)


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


def concordance_correlation(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ConcordanceCorrelation of one batch. It is differentiable."""
    return score("ConcordanceCorrelation", (y_pred, y), options)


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


def mrr(y_pred: Any, y: Any, top_k: Any = None, **options: Any) -> Any:
    """devmetrics.MRR of one batch. It has no gradient."""
    return score("MRR", (y_pred, y), {"top_k": top_k, **options})


def retrieval_map(y_pred: Any, y: Any, top_k: Any = None, **options: Any) -> Any:
    """devmetrics.RetrievalMAP of one batch. It has no gradient."""
    return score("RetrievalMAP", (y_pred, y), {"top_k": top_k, **options})


def retrieval_precision(y_pred: Any, y: Any, top_k: Any = 10, **options: Any) -> Any:
    """devmetrics.RetrievalPrecision of one batch. It has no gradient."""
    return score("RetrievalPrecision", (y_pred, y), {"top_k": top_k, **options})


def retrieval_recall(y_pred: Any, y: Any, top_k: Any = 10, **options: Any) -> Any:
    """devmetrics.RetrievalRecall of one batch. It has no gradient."""
    return score("RetrievalRecall", (y_pred, y), {"top_k": top_k, **options})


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


def sacre_bleu(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.SacreBLEU of one batch. It has no gradient."""
    return score("SacreBLEU", (y_pred, y), options)


def chrf(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.ChrF of one batch. It has no gradient."""
    return score("ChrF", (y_pred, y), options)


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


def match_error_rate(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.MatchErrorRate of one batch. It has no gradient."""
    return score("MatchErrorRate", (y_pred, y), options)


def word_information_lost(y_pred: Any, y: Any, **options: Any) -> Any:
    """devmetrics.WordInformationLost of one batch. It has no gradient."""
    return score("WordInformationLost", (y_pred, y), options)


def running_window(y_pred: Any, y: Any = None, **options: Any) -> Any:
    """devmetrics.RunningWindow of one batch. It has no gradient."""
    return score("RunningWindow", (y_pred, y), options)
