#include "devmetrics/metrics/aggregates.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_aggregates(py::module_& module) {
  const Binder bind{module, "torch.rand(16), weights=torch.rand(16)"};
  bind.metric<metrics::Average>("Average",
                                "The weighted mean of update(values, weights) over the first "
                                "dimension. Weights are optional.");
  bind.metric<metrics::GeometricAverage>(
      "GeometricAverage",
      "The weighted geometric mean of update(values, weights). Values must not be negative.");
  bind.metric<metrics::Sum>(
      "Sum", "The weighted sum of update(values, weights) over the first dimension.");
  bind.metric<metrics::Minimum>("Minimum", "The least of all the values whose weight is not 0.");
  bind.metric<metrics::Maximum>("Maximum", "The greatest of all the values whose weight is not 0.");
}

}  // namespace devmetrics::python
