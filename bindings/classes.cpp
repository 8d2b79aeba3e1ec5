#include "devmetrics/metrics/classes.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_classes(py::module_& module) {
  bind_metric<metrics::Accuracy>(
      module, "Accuracy",
      "The share of samples that are right; with is_multilabel, in every label.");
  bind_metric<metrics::TopKCategoricalAccuracy>(module, "TopKCategoricalAccuracy",
                                                "The share of samples whose target is among the k "
                                                "highest scores. Ties go to the lowest class.",
                                                "k");
  bind_metric<metrics::Precision>(
      module, "Precision",
      "TP / (TP + FP). By default that of class 1 for binary input, and otherwise of each class.");
  bind_metric<metrics::Recall>(
      module, "Recall",
      "TP / (TP + FN). By default that of class 1 for binary input, and otherwise of each class.");
  bind_metric<metrics::Specificity>(
      module, "Specificity",
      "TN / (TN + FP). By default that of class 1 for binary input, and otherwise of each class.");
  bind_metric<metrics::Fbeta>(module, "Fbeta",
                              "(1 + β²) TP / ((1 + β²) TP + β² FN + FP). By default that of class "
                              "1 for binary input, and otherwise the mean over classes.",
                              "beta");
  bind_metric<metrics::F1Score>(module, "F1Score", "Fbeta with a beta of 1.");
  bind_metric<metrics::IoU>(module, "IoU", "TP / (TP + FP + FN), by default of each class.",
                            "num_classes");
  bind_metric<metrics::JaccardIndex>(module, "JaccardIndex", "IoU by its other name.",
                                     "num_classes");
  bind_metric<metrics::DiceCoefficient>(module, "DiceCoefficient",
                                        "2 TP / (2 TP + FP + FN), by default of each class.",
                                        "num_classes");
  bind_metric<metrics::mIoU>(module, "mIoU",
                             "The mean IoU of the classes that were a target or predicted.",
                             "num_classes");
  bind_metric<metrics::ConfusionMatrix>(
      module, "ConfusionMatrix",
      "Counts, with a row for each target and a column for each prediction.", "num_classes");
  bind_metric<metrics::MultiLabelConfusionMatrix>(
      module, "MultiLabelConfusionMatrix",
      "[[TN, FP], [FN, TP]] for each label of (B, labels, ...) input.", "num_classes");
  bind_metric<metrics::CohenKappa>(
      module, "CohenKappa",
      "Agreement beyond chance: 1 - observed disagreement / expected disagreement.");
  bind_metric<metrics::MatthewsCorrCoef>(module, "MatthewsCorrCoef",
                                         "The correlation of predicted and true classes.");
  bind_metric<metrics::ClassificationReport>(
      module, "ClassificationReport",
      "Precision, recall, F-score and support for each class, and their averages.");
  bind_metric<metrics::CalibrationError>(
      module, "CalibrationError",
      "The gap between confidence and accuracy, over equal bins of confidence. y_pred holds "
      "probabilities: of each class, or of class 1.");
}

}  // namespace devmetrics::python
