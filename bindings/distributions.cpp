#include "devmetrics/metrics/distributions.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_distributions(py::module_& module) {
  const Binder bind{module, "torch.randn(16, 6), torch.randn(16, 6)"};
  Binder{module, "torch.randn(16, 6)"}.metric<metrics::Entropy>(
      "Entropy",
      "The mean of -Σ p log p, in nats, where p is the softmax of y_pred. It needs no y.");
  bind.metric<metrics::KLDivergence>(
      "KLDivergence",
      "The mean of Σ q log(q / p), where q is the softmax of y, and p that of y_pred.");
  bind.metric<metrics::JSDivergence>("JSDivergence",
                                     "The mean of (KL(p, m) + KL(q, m)) / 2, where p and q are the "
                                     "inputs' softmaxes, and m their mean.");
  Binder{module, "torch.randn(16, 6)"}.metric<metrics::MutualInformation>(
      "MutualInformation",
      "The entropy of the mean softmax of y_pred, less its mean entropy. It needs no y.");
  Binder{module, "torch.randn(2, 50, 7), torch.randint(50, (2, 7))"}.metric<metrics::Perplexity>(
      "Perplexity", "exp of the mean of -log p(y), where p is the softmax of y_pred.");
  bind.metric<metrics::HSIC>("HSIC",
                             "The mean over batches of the unbiased Hilbert-Schmidt independence "
                             "criterion, each at least 0.");
  bind.metric<metrics::MaximumMeanDiscrepancy>(
      "MaximumMeanDiscrepancy",
      "The square root of the mean over batches of the unbiased squared discrepancy, or else 0.",
      "var");
}

}  // namespace devmetrics::python
