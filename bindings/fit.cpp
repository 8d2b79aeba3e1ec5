#include "devmetrics/metrics/fit.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_fit(py::module_& module) {
  const Binder bind{module, "torch.rand(16, 3), torch.rand(16, 3)"};
  bind.metric<metrics::R2Score>("R2Score",
                                "1 - Σ(y - y_pred)² / Σ(y - mean y)². For (B, outputs, ...), the "
                                "mean over the outputs where it is defined.");
  bind.metric<metrics::ExplainedVariance>("ExplainedVariance",
                                          "1 - Var(y - y_pred) / Var(y). For (B, outputs, ...), "
                                          "the mean over the outputs where it is defined.");
  bind.metric<metrics::PearsonCorrelation>(
      "PearsonCorrelation",
      "The linear correlation of y_pred and y. For (B, outputs, ...), the mean over the outputs "
      "where it is defined.");
}

}  // namespace devmetrics::python
