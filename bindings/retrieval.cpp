#include "devmetrics/metrics/retrieval.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_retrieval(py::module_& module) {
  const Binder bind{module, "torch.randn(4, 20), torch.randint(2, (4, 20))"};
  bind.metric<metrics::HitRate>(
      "HitRate",
      "For each k, the share of queries that have an item with y > 0 among their k highest scores.",
      "top_k");
  bind.metric<metrics::NDCG>("NDCG",
                             "For each k, the mean of Σ gain / log₂(1 + rank) over a query's k "
                             "highest scores, over that of the best order.",
                             "top_k");
}

}  // namespace devmetrics::python
