#include "metrics/common/shares.h"

#include <algorithm>

#include "ops/device_launch.h"

namespace devmetrics::builtin {

bool ShareViews::can_read(const Batch& batch, const detail::Partition* partition) {
  const auto is_readable = [](const at::Tensor* tensor) {
    return !tensor->defined() || ops::can_fuse(*tensor);
  };
  return batch.y.is_cpu() && (partition == nullptr || is_readable(&partition->of_samples)) &&
         std::ranges::all_of(std::array{&batch.y_pred, &batch.y, &batch.weights, &batch.mask},
                             is_readable);
}

ShareViews::ShareViews(const Batch& batch, const detail::Partition* partition, bool has_series) {
  const auto view_of = [&](const at::Tensor& given) {
    if (!given.defined()) return kernels::View{};
    return held_.emplace_back(detail::spread_over(given, batch.y.sizes()), has_series).view;
  };
  shares = {view_of(batch.weights), view_of(batch.mask),
            partition != nullptr ? view_of(partition->of_samples) : kernels::View{},
            partition != nullptr ? partition->count() : 1};
}

}  // namespace devmetrics::builtin
