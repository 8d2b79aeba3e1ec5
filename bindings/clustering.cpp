#include "devmetrics/metrics/clustering.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_clustering(py::module_& module) {
  const Binder bind{module, "torch.randn(16, 3), torch.arange(16) % 3"};
  bind.metric<metrics::SilhouetteScore>(
      "SilhouetteScore",
      "The mean of (b - a) / max(a, b), where a is a sample's mean distance to its own cluster, "
      "and b to the nearest other.");
  bind.metric<metrics::DaviesBouldinScore>(
      "DaviesBouldinScore",
      "The mean over clusters of the largest (sᵢ + sⱼ) / dᵢⱼ, where s is the mean distance to the "
      "centroid, and d that between centroids.");
  bind.metric<metrics::CalinskiHarabaszScore>(
      "CalinskiHarabaszScore",
      "The variance between clusters over that within them, each for its degrees of freedom.");
}

}  // namespace devmetrics::python
