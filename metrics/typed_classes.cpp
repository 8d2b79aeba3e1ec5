// `make generate` writes this file from metrics/*/definitions.cpp.
#include "devmetrics/metrics/aggregates.h"
#include "devmetrics/metrics/classes.h"
#include "devmetrics/metrics/clustering.h"
#include "devmetrics/metrics/curves.h"
#include "devmetrics/metrics/detection.h"
#include "devmetrics/metrics/distributions.h"
#include "devmetrics/metrics/errors.h"
#include "devmetrics/metrics/fairness.h"
#include "devmetrics/metrics/fit.h"
#include "devmetrics/metrics/order.h"
#include "devmetrics/metrics/retrieval.h"
#include "devmetrics/metrics/segmentation.h"
#include "devmetrics/metrics/text.h"

namespace devmetrics::metrics {

Average::Average(const PlainOptions& options)
    : MetricOf("Average", {.device = options.device, .arbiter = options.arbiter}) {}
GeometricAverage::GeometricAverage(const PlainOptions& options)
    : MetricOf("GeometricAverage", {.device = options.device, .arbiter = options.arbiter}) {}
Sum::Sum(const PlainOptions& options)
    : MetricOf("Sum", {.device = options.device, .arbiter = options.arbiter}) {}
Minimum::Minimum(const PlainOptions& options)
    : MetricOf("Minimum", {.device = options.device, .arbiter = options.arbiter}) {}
Maximum::Maximum(const PlainOptions& options)
    : MetricOf("Maximum", {.device = options.device, .arbiter = options.arbiter}) {}
Accuracy::Accuracy(const Options& options) : MetricOf("Accuracy", options) {}
TopKCategoricalAccuracy::TopKCategoricalAccuracy(const Options& options)
    : MetricOf("TopKCategoricalAccuracy", options) {}
Precision::Precision(const Options& options)
    : MetricOf("Precision", detail::averaged_by_default(options, "per_class")) {}
Recall::Recall(const Options& options)
    : MetricOf("Recall", detail::averaged_by_default(options, "per_class")) {}
Specificity::Specificity(const Options& options)
    : MetricOf("Specificity", detail::averaged_by_default(options, "per_class")) {}
Fbeta::Fbeta(const Options& options) : MetricOf("Fbeta", options) {}
F1Score::F1Score(const Options& options)
    : MetricOf("F1Score", detail::averaged_by_default(options, "auto")) {}
IoU::IoU(const Options& options) : MetricOf("IoU", detail::averaged_by_default(options, "none")) {}
JaccardIndex::JaccardIndex(const Options& options)
    : MetricOf("JaccardIndex", detail::averaged_by_default(options, "none")) {}
DiceCoefficient::DiceCoefficient(const Options& options)
    : MetricOf("DiceCoefficient", detail::averaged_by_default(options, "none")) {}
mIoU::mIoU(const Options& options) : MetricOf("mIoU", options) {}
ConfusionMatrix::ConfusionMatrix(const Options& options) : MetricOf("ConfusionMatrix", options) {}
MultiLabelConfusionMatrix::MultiLabelConfusionMatrix(const Options& options)
    : MetricOf("MultiLabelConfusionMatrix", options) {}
CohenKappa::CohenKappa(const Options& options) : MetricOf("CohenKappa", options) {}
MatthewsCorrCoef::MatthewsCorrCoef(const Options& options)
    : MetricOf("MatthewsCorrCoef", options) {}
ClassificationReport::ClassificationReport(const Options& options)
    : MetricOf("ClassificationReport", options) {}
CalibrationError::CalibrationError(const Options& options)
    : MetricOf("CalibrationError", options) {}
SilhouetteScore::SilhouetteScore(const Options& options) : MetricOf("SilhouetteScore", options) {}
DaviesBouldinScore::DaviesBouldinScore(const Options& options)
    : MetricOf("DaviesBouldinScore", options) {}
CalinskiHarabaszScore::CalinskiHarabaszScore(const Options& options)
    : MetricOf("CalinskiHarabaszScore", options) {}
ROC_AUC::ROC_AUC(const Options& options) : MetricOf("ROC_AUC", options) {}
AveragePrecision::AveragePrecision(const Options& options)
    : MetricOf("AveragePrecision", options) {}
MeanAveragePrecision::MeanAveragePrecision(const Options& options)
    : MetricOf("MeanAveragePrecision", options) {}
RocCurve::RocCurve(const Options& options) : MetricOf("RocCurve", options) {}
PrecisionRecallCurve::PrecisionRecallCurve(const Options& options)
    : MetricOf("PrecisionRecallCurve", options) {}
ObjectDetectionAvgPrecisionRecall::ObjectDetectionAvgPrecisionRecall(const Options& options)
    : MetricOf("ObjectDetectionAvgPrecisionRecall", options) {}
CommonObjectDetectionMetrics::CommonObjectDetectionMetrics(const Options& options)
    : MetricOf("CommonObjectDetectionMetrics", options) {}
Entropy::Entropy(const Options& options) : MetricOf("Entropy", options) {}
KLDivergence::KLDivergence(const Options& options) : MetricOf("KLDivergence", options) {}
JSDivergence::JSDivergence(const Options& options) : MetricOf("JSDivergence", options) {}
MutualInformation::MutualInformation(const Options& options)
    : MetricOf("MutualInformation", options) {}
Perplexity::Perplexity(const Options& options) : MetricOf("Perplexity", options) {}
HSIC::HSIC(const Options& options) : MetricOf("HSIC", options) {}
MaximumMeanDiscrepancy::MaximumMeanDiscrepancy(const Options& options)
    : MetricOf("MaximumMeanDiscrepancy", options) {}
MeanSquaredError::MeanSquaredError(const Options& options)
    : MetricOf("MeanSquaredError", options) {}
RootMeanSquaredError::RootMeanSquaredError(const Options& options)
    : MetricOf("RootMeanSquaredError", options) {}
MeanAbsoluteError::MeanAbsoluteError(const Options& options)
    : MetricOf("MeanAbsoluteError", options) {}
ManhattanDistance::ManhattanDistance(const Options& options)
    : MetricOf("ManhattanDistance", options) {}
MeanError::MeanError(const Options& options) : MetricOf("MeanError", options) {}
MaximumAbsoluteError::MaximumAbsoluteError(const Options& options)
    : MetricOf("MaximumAbsoluteError", options) {}
GeometricMeanAbsoluteError::GeometricMeanAbsoluteError(const Options& options)
    : MetricOf("GeometricMeanAbsoluteError", options) {}
CanberraMetric::CanberraMetric(const Options& options) : MetricOf("CanberraMetric", options) {}
WaveHedgesDistance::WaveHedgesDistance(const Options& options)
    : MetricOf("WaveHedgesDistance", options) {}
FractionalAbsoluteError::FractionalAbsoluteError(const Options& options)
    : MetricOf("FractionalAbsoluteError", options) {}
FractionalBias::FractionalBias(const Options& options) : MetricOf("FractionalBias", options) {}
MeanAbsoluteRelativeError::MeanAbsoluteRelativeError(const Options& options)
    : MetricOf("MeanAbsoluteRelativeError", options) {}
MeanAbsolutePercentageError::MeanAbsolutePercentageError(const Options& options)
    : MetricOf("MeanAbsolutePercentageError", options) {}
MeanNormalizedBias::MeanNormalizedBias(const Options& options)
    : MetricOf("MeanNormalizedBias", options) {}
MeanSquaredLogError::MeanSquaredLogError(const Options& options)
    : MetricOf("MeanSquaredLogError", options) {}
MeanPairwiseDistance::MeanPairwiseDistance(const Options& options)
    : MetricOf("MeanPairwiseDistance", options) {}
CosineSimilarity::CosineSimilarity(const Options& options)
    : MetricOf("CosineSimilarity", options) {}
SelectionRate::SelectionRate(const Options& options) : MetricOf("SelectionRate", options) {}
SubgroupAccuracyDifference::SubgroupAccuracyDifference(const Options& options)
    : MetricOf("SubgroupAccuracyDifference", options) {}
DemographicParityDifference::DemographicParityDifference(const Options& options)
    : MetricOf("DemographicParityDifference", options) {}
R2Score::R2Score(const Options& options) : MetricOf("R2Score", options) {}
ExplainedVariance::ExplainedVariance(const Options& options)
    : MetricOf("ExplainedVariance", options) {}
PearsonCorrelation::PearsonCorrelation(const Options& options)
    : MetricOf("PearsonCorrelation", options) {}
MedianAbsoluteError::MedianAbsoluteError(const Options& options)
    : MetricOf("MedianAbsoluteError", options) {}
MedianAbsolutePercentageError::MedianAbsolutePercentageError(const Options& options)
    : MetricOf("MedianAbsolutePercentageError", options) {}
MedianRelativeAbsoluteError::MedianRelativeAbsoluteError(const Options& options)
    : MetricOf("MedianRelativeAbsoluteError", options) {}
GeometricMeanRelativeAbsoluteError::GeometricMeanRelativeAbsoluteError(const Options& options)
    : MetricOf("GeometricMeanRelativeAbsoluteError", options) {}
SpearmanRankCorrelation::SpearmanRankCorrelation(const PlainOptions& options)
    : MetricOf("SpearmanRankCorrelation", {.device = options.device, .arbiter = options.arbiter}) {}
KendallRankCorrelation::KendallRankCorrelation(const Options& options)
    : MetricOf("KendallRankCorrelation", options) {}
HitRate::HitRate(const Options& options) : MetricOf("HitRate", options) {}
NDCG::NDCG(const Options& options) : MetricOf("NDCG", options) {}
HausdorffDistance::HausdorffDistance(const Options& options)
    : MetricOf("HausdorffDistance", options) {}
AverageSurfaceDistance::AverageSurfaceDistance(const Options& options)
    : MetricOf("AverageSurfaceDistance", options) {}
SurfaceDice::SurfaceDice(const Options& options) : MetricOf("SurfaceDice", options) {}
PanopticQuality::PanopticQuality(const Options& options) : MetricOf("PanopticQuality", options) {}
Bleu::Bleu(const Options& options) : MetricOf("Bleu", options) {}
RougeN::RougeN(const Options& options) : MetricOf("RougeN", options) {}
RougeL::RougeL(const Options& options) : MetricOf("RougeL", options) {}
Rouge::Rouge(const Options& options) : MetricOf("Rouge", options) {}
CharacterErrorRate::CharacterErrorRate(const Options& options)
    : MetricOf("CharacterErrorRate", options) {}
WordErrorRate::WordErrorRate(const Options& options) : MetricOf("WordErrorRate", options) {}

}  // namespace devmetrics::metrics
