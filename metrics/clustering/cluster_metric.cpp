#include <ATen/ops/_unique2.h>

#include "devmetrics/metrics/clustering.h"
#include "ops/views.h"

namespace devmetrics::metrics::detail {

ClusterMetric::ClusterMetric(std::string name, Settings settings, const Placement& placement)
    : NumericMetric(std::move(name), std::move(settings), placement,
                    "a cluster in y that is not a whole number") {
  finish_on_host();
  explain_nan("it needs features that differ, and from 2 clusters to one fewer than the samples");
}

void ClusterMetric::check(const Batch& batch) const {
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(batch.y_pred.dim() == 2 && batch.y_pred.size(1) > 0 &&
                        batch.y.sizes() == batch.y_pred.sizes().slice(0, 1),
                    name(), ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ",
                    batch.y.sizes(), "; give features (B, D) and their clusters (B,)");
}

void ClusterMetric::accumulate(const Batch& batch, State& state) const {
  screen_inputs(batch, state);
  if (batch.y.is_floating_point()) state.screen(fault_slot(), batch.y.frac().ne(0));
  state.add(features_, batch.y_pred);
  state.add(labels_, batch.y);
  state[State::kSamples].add_(batch.y.size(0));
}

at::Tensor ClusterMetric::finish(const State& state) const {
  const auto [labels, of_sample, sizes] = at::_unique2(
      state[labels_], /*sorted=*/true, /*return_inverse=*/true, /*return_counts=*/true);
  if (labels.size(0) < 2 || labels.size(0) == of_sample.size(0))
    return state[features_].new_full({}, NAN);
  return score({state[features_], of_sample, sizes});
}

at::Tensor ClusterMetric::Clusters::sums(const at::Tensor& rows) const {
  return rows.new_zeros({sizes.size(0), rows.size(1)}).index_add_(0, of_sample, rows);
}

}  // namespace devmetrics::metrics::detail
