#include "devmetrics/metrics/aggregates.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_aggregates(py::module_& module) {
  bind_metric<metrics::Average>(module, "Average",
                                "The weighted mean of update(values, weights) over the first "
                                "dimension. Weights are optional.");
  bind_metric<metrics::GeometricAverage>(
      module, "GeometricAverage",
      "The same for the geometric mean, of values that are not negative.");
  bind_metric<metrics::Sum>(
      module, "Sum", "The weighted sum of update(values, weights) over the first dimension.");
  bind_metric<metrics::Minimum>(module, "Minimum",
                                "The least of all the values whose weight is not 0.");
  bind_metric<metrics::Maximum>(module, "Maximum",
                                "The greatest of all the values whose weight is not 0.");
}

}  // namespace devmetrics::python
