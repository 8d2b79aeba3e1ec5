#include "devmetrics/metrics/classes.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_classes(py::module_& module) {
  const Binder bind{module, "torch.randn(16, 6), torch.randint(6, (16,))"};
  bind.metric<metrics::Accuracy>(
      "Accuracy", "The share of samples that are right; with is_multilabel, in every label.");
  bind.metric<metrics::TopKCategoricalAccuracy>("TopKCategoricalAccuracy",
                                                "The share of samples whose target is among the k "
                                                "highest scores. Ties go to the lowest class.",
                                                "k");
  bind.metric<metrics::Precision>(
      "Precision",
      "TP / (TP + FP). By default that of class 1 for binary input, and otherwise of each class.");
  bind.metric<metrics::Recall>(
      "Recall",
      "TP / (TP + FN). By default that of class 1 for binary input, and otherwise of each class.");
  bind.metric<metrics::Specificity>(
      "Specificity",
      "TN / (TN + FP). By default that of class 1 for binary input, and otherwise of each class.");
  bind.metric<metrics::Fbeta>("Fbeta",
                              "(1 + β²) TP / ((1 + β²) TP + β² FN + FP). By default that of class "
                              "1 for binary input, and otherwise the mean over classes.",
                              "beta");
  bind.metric<metrics::F1Score>("F1Score", "Fbeta with a beta of 1.");
  bind.metric<metrics::IoU>("IoU", "TP / (TP + FP + FN), by default of each class.", "num_classes");
  bind.metric<metrics::JaccardIndex>("JaccardIndex", "IoU by its other name.", "num_classes");
  bind.metric<metrics::DiceCoefficient>(
      "DiceCoefficient", "2 TP / (2 TP + FP + FN), by default of each class.", "num_classes");
  bind.metric<metrics::mIoU>("mIoU", "The mean IoU of the classes that were a target or predicted.",
                             "num_classes");
  bind.metric<metrics::ConfusionMatrix>(
      "ConfusionMatrix", "Counts, with a row for each target and a column for each prediction.",
      "num_classes");
  Binder{module, "torch.rand(16, 3) > 0.5, torch.rand(16, 3) > 0.5"}
      .metric<metrics::MultiLabelConfusionMatrix>(
          "MultiLabelConfusionMatrix",
          "[[TN, FP], [FN, TP]] for each label of (B, labels, ...) input.", "num_classes");
  bind.metric<metrics::CohenKappa>(
      "CohenKappa", "Agreement beyond chance: 1 - observed disagreement / expected disagreement.");
  bind.metric<metrics::MatthewsCorrCoef>("MatthewsCorrCoef",
                                         "The correlation of predicted and true classes.");
  bind.metric<metrics::ClassificationReport>(
      "ClassificationReport",
      "Precision, recall, F-score and support for each class, and their averages.");
  Binder{module, "torch.rand(16), torch.arange(16) % 2"}.metric<metrics::CalibrationError>(
      "CalibrationError",
      "The gap between confidence and accuracy, over equal bins of confidence. y_pred holds "
      "probabilities: of each class, or of class 1.");
}

}  // namespace devmetrics::python
