// `make generate` writes this file from metrics/*/definitions.cpp.
#include "devmetrics/metrics/aggregates.h"
#include "devmetrics/metrics/audio.h"
#include "devmetrics/metrics/classes.h"
#include "devmetrics/metrics/clustering.h"
#include "devmetrics/metrics/curves.h"
#include "devmetrics/metrics/detection.h"
#include "devmetrics/metrics/distributions.h"
#include "devmetrics/metrics/embeddings.h"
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
SNR::SNR(const Options& options) : MetricOf("SNR", options) {}
SI_SDR::SI_SDR(const Options& options) : MetricOf("SI_SDR", options) {}
Accuracy::Accuracy(const Options& options) : MetricOf("Accuracy", options) {}
BalancedAccuracy::BalancedAccuracy(const Options& options)
    : MetricOf("BalancedAccuracy", options) {}
HammingDistance::HammingDistance(const Options& options) : MetricOf("HammingDistance", options) {}
TopKCategoricalAccuracy::TopKCategoricalAccuracy(const Options& options)
    : MetricOf("TopKCategoricalAccuracy", options) {}
Precision::Precision(const Options& options)
    : MetricOf("Precision", detail::averaged_by_default(options, "per_class")) {}
Recall::Recall(const Options& options)
    : MetricOf("Recall", detail::averaged_by_default(options, "per_class")) {}
Specificity::Specificity(const Options& options)
    : MetricOf("Specificity", detail::averaged_by_default(options, "per_class")) {}
NegativePredictiveValue::NegativePredictiveValue(const Options& options)
    : MetricOf("NegativePredictiveValue", detail::averaged_by_default(options, "per_class")) {}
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
AdjustedRandScore::AdjustedRandScore(const Options& options)
    : MetricOf("AdjustedRandScore", options) {}
NormalizedMutualInformation::NormalizedMutualInformation(const Options& options)
    : MetricOf("NormalizedMutualInformation", options) {}
VMeasure::VMeasure(const Options& options) : MetricOf("VMeasure", options) {}
ROC_AUC::ROC_AUC(const Options& options) : MetricOf("ROC_AUC", options) {}
AveragePrecision::AveragePrecision(const Options& options)
    : MetricOf("AveragePrecision", options) {}
MeanAveragePrecision::MeanAveragePrecision(const Options& options)
    : MetricOf("MeanAveragePrecision", options) {}
EqualErrorRate::EqualErrorRate(const Options& options) : MetricOf("EqualErrorRate", options) {}
RecallAtPrecision::RecallAtPrecision(const Options& options)
    : MetricOf("RecallAtPrecision", options) {}
PrecisionAtRecall::PrecisionAtRecall(const Options& options)
    : MetricOf("PrecisionAtRecall", options) {}
SensitivityAtSpecificity::SensitivityAtSpecificity(const Options& options)
    : MetricOf("SensitivityAtSpecificity", options) {}
SpecificityAtSensitivity::SpecificityAtSensitivity(const Options& options)
    : MetricOf("SpecificityAtSensitivity", options) {}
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
LogLoss::LogLoss(const Options& options) : MetricOf("LogLoss", options) {}
BrierScore::BrierScore(const Options& options) : MetricOf("BrierScore", options) {}
HSIC::HSIC(const Options& options) : MetricOf("HSIC", options) {}
MaximumMeanDiscrepancy::MaximumMeanDiscrepancy(const Options& options)
    : MetricOf("MaximumMeanDiscrepancy", options) {}
BERTScore::BERTScore(const Options& options) : MetricOf("BERTScore", options) {}
MeanSquaredError::MeanSquaredError(const Options& options)
    : MetricOf("MeanSquaredError", options) {}
RootMeanSquaredError::RootMeanSquaredError(const Options& options)
    : MetricOf("RootMeanSquaredError", options) {}
MeanAbsoluteError::MeanAbsoluteError(const Options& options)
    : MetricOf("MeanAbsoluteError", options) {}
ManhattanDistance::ManhattanDistance(const PlainOptions& options)
    : MetricOf("ManhattanDistance", {.device = options.device, .arbiter = options.arbiter}) {}
MeanError::MeanError(const PlainOptions& options)
    : MetricOf("MeanError", {.device = options.device, .arbiter = options.arbiter}) {}
MaximumAbsoluteError::MaximumAbsoluteError(const PlainOptions& options)
    : MetricOf("MaximumAbsoluteError", {.device = options.device, .arbiter = options.arbiter}) {}
GeometricMeanAbsoluteError::GeometricMeanAbsoluteError(const PlainOptions& options)
    : MetricOf("GeometricMeanAbsoluteError",
               {.device = options.device, .arbiter = options.arbiter}) {}
CanberraMetric::CanberraMetric(const PlainOptions& options)
    : MetricOf("CanberraMetric", {.device = options.device, .arbiter = options.arbiter}) {}
WaveHedgesDistance::WaveHedgesDistance(const PlainOptions& options)
    : MetricOf("WaveHedgesDistance", {.device = options.device, .arbiter = options.arbiter}) {}
FractionalAbsoluteError::FractionalAbsoluteError(const PlainOptions& options)
    : MetricOf("FractionalAbsoluteError", {.device = options.device, .arbiter = options.arbiter}) {}
FractionalBias::FractionalBias(const PlainOptions& options)
    : MetricOf("FractionalBias", {.device = options.device, .arbiter = options.arbiter}) {}
MeanAbsoluteRelativeError::MeanAbsoluteRelativeError(const PlainOptions& options)
    : MetricOf("MeanAbsoluteRelativeError",
               {.device = options.device, .arbiter = options.arbiter}) {}
MeanAbsolutePercentageError::MeanAbsolutePercentageError(const PlainOptions& options)
    : MetricOf("MeanAbsolutePercentageError",
               {.device = options.device, .arbiter = options.arbiter}) {}
MeanNormalizedBias::MeanNormalizedBias(const PlainOptions& options)
    : MetricOf("MeanNormalizedBias", {.device = options.device, .arbiter = options.arbiter}) {}
MeanSquaredLogError::MeanSquaredLogError(const PlainOptions& options)
    : MetricOf("MeanSquaredLogError", {.device = options.device, .arbiter = options.arbiter}) {}
PinballLoss::PinballLoss(const Options& options) : MetricOf("PinballLoss", options) {}
TweedieDeviance::TweedieDeviance(const Options& options) : MetricOf("TweedieDeviance", options) {}
WeightedAbsolutePercentageError::WeightedAbsolutePercentageError(const PlainOptions& options)
    : MetricOf("WeightedAbsolutePercentageError",
               {.device = options.device, .arbiter = options.arbiter}) {}
MeanPairwiseDistance::MeanPairwiseDistance(const Options& options)
    : MetricOf("MeanPairwiseDistance", options) {}
CosineSimilarity::CosineSimilarity(const Options& options)
    : MetricOf("CosineSimilarity", options) {}
SelectionRate::SelectionRate(const Options& options) : MetricOf("SelectionRate", options) {}
SubgroupAccuracyDifference::SubgroupAccuracyDifference(const Options& options)
    : MetricOf("SubgroupAccuracyDifference", options) {}
DemographicParityDifference::DemographicParityDifference(const Options& options)
    : MetricOf("DemographicParityDifference", options) {}
R2Score::R2Score(const PlainOptions& options)
    : MetricOf("R2Score", {.device = options.device, .arbiter = options.arbiter}) {}
ExplainedVariance::ExplainedVariance(const PlainOptions& options)
    : MetricOf("ExplainedVariance", {.device = options.device, .arbiter = options.arbiter}) {}
PearsonCorrelation::PearsonCorrelation(const PlainOptions& options)
    : MetricOf("PearsonCorrelation", {.device = options.device, .arbiter = options.arbiter}) {}
ConcordanceCorrelation::ConcordanceCorrelation(const Options& options)
    : MetricOf("ConcordanceCorrelation", options) {}
MedianAbsoluteError::MedianAbsoluteError(const PlainOptions& options)
    : MetricOf("MedianAbsoluteError", {.device = options.device, .arbiter = options.arbiter}) {}
MedianAbsolutePercentageError::MedianAbsolutePercentageError(const PlainOptions& options)
    : MetricOf("MedianAbsolutePercentageError",
               {.device = options.device, .arbiter = options.arbiter}) {}
MedianRelativeAbsoluteError::MedianRelativeAbsoluteError(const PlainOptions& options)
    : MetricOf("MedianRelativeAbsoluteError",
               {.device = options.device, .arbiter = options.arbiter}) {}
GeometricMeanRelativeAbsoluteError::GeometricMeanRelativeAbsoluteError(const PlainOptions& options)
    : MetricOf("GeometricMeanRelativeAbsoluteError",
               {.device = options.device, .arbiter = options.arbiter}) {}
SpearmanRankCorrelation::SpearmanRankCorrelation(const PlainOptions& options)
    : MetricOf("SpearmanRankCorrelation", {.device = options.device, .arbiter = options.arbiter}) {}
KendallRankCorrelation::KendallRankCorrelation(const Options& options)
    : MetricOf("KendallRankCorrelation", options) {}
HitRate::HitRate(const Options& options) : MetricOf("HitRate", options) {}
NDCG::NDCG(const Options& options) : MetricOf("NDCG", options) {}
MRR::MRR(const Options& options) : MetricOf("MRR", options) {}
RetrievalMAP::RetrievalMAP(const Options& options) : MetricOf("RetrievalMAP", options) {}
RetrievalPrecision::RetrievalPrecision(const Options& options)
    : MetricOf("RetrievalPrecision", options) {}
RetrievalRecall::RetrievalRecall(const Options& options) : MetricOf("RetrievalRecall", options) {}
HausdorffDistance::HausdorffDistance(const Options& options)
    : MetricOf("HausdorffDistance", options) {}
AverageSurfaceDistance::AverageSurfaceDistance(const Options& options)
    : MetricOf("AverageSurfaceDistance", options) {}
SurfaceDice::SurfaceDice(const Options& options) : MetricOf("SurfaceDice", options) {}
PanopticQuality::PanopticQuality(const Options& options) : MetricOf("PanopticQuality", options) {}
Bleu::Bleu(const Options& options) : MetricOf("Bleu", options) {}
SacreBLEU::SacreBLEU(const Options& options) : MetricOf("SacreBLEU", options) {}
ChrF::ChrF(const Options& options) : MetricOf("ChrF", options) {}
RougeN::RougeN(const Options& options) : MetricOf("RougeN", options) {}
RougeL::RougeL(const Options& options) : MetricOf("RougeL", options) {}
Rouge::Rouge(const Options& options) : MetricOf("Rouge", options) {}
CharacterErrorRate::CharacterErrorRate(const PlainOptions& options)
    : MetricOf("CharacterErrorRate", {.device = options.device, .arbiter = options.arbiter}) {}
WordErrorRate::WordErrorRate(const PlainOptions& options)
    : MetricOf("WordErrorRate", {.device = options.device, .arbiter = options.arbiter}) {}
MatchErrorRate::MatchErrorRate(const Options& options) : MetricOf("MatchErrorRate", options) {}
WordInformationLost::WordInformationLost(const Options& options)
    : MetricOf("WordInformationLost", options) {}

}  // namespace devmetrics::metrics
