#include "metrics/clustering/kept_clusters.h"

#include <ATen/ops/_unique2.h>

#include "ops/views.h"

namespace devmetrics::builtin {

KeptClusters::KeptClusters(Setup& setup)
    : Numeric(setup, "a cluster in y that is not a whole number"),
      features_(
          setup.declare(StateSpec::list("features", at::kDouble, StateSpec::kFromFirstBatch))),
      labels_(setup.declare(StateSpec::list("labels", at::kLong))) {
  setup.traits().finishes_on_host = true;
  setup.traits().why_nan =
      "it needs features that differ, and from 2 clusters to one fewer than the samples";
  share_as("kept clusters");
}

void KeptClusters::check(const Batch& batch) const {
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(batch.y_pred.dim() == 2 && batch.y_pred.size(1) > 0 &&
                        batch.y.sizes() == batch.y_pred.sizes().slice(0, 1),
                    name(), ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ",
                    batch.y.sizes(), "; give features (B, D) and their clusters (B,)");
}

void KeptClusters::read(const Batch& batch, Delta& delta) const {
  screen_inputs(batch, {&delta, 1});
  if (batch.y.is_floating_point()) delta.screen(kBadValues, batch.y.frac().ne(0));
  delta.add(features_, batch.y_pred);
  delta.add(labels_, batch.y);
  delta.count(State::kSamples, batch.y.size(0));
}

std::optional<Clusters> KeptClusters::clusters(const State& state) const {
  const auto [labels, of_sample, sizes] = at::_unique2(
      state[labels_], /*sorted=*/true, /*return_inverse=*/true, /*return_counts=*/true);
  if (labels.size(0) < 2 || labels.size(0) == of_sample.size(0)) return std::nullopt;
  return Clusters{state[features_], of_sample, sizes};
}

at::Tensor Clusters::means(const at::Tensor& rows) const {
  return rows.new_zeros({sizes.size(0), rows.size(1)})
      .index_add_(0, of_sample, rows)
      .div(sizes.unsqueeze(1));
}

}  // namespace devmetrics::builtin
