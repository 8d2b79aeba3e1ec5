#pragma once

#include <algorithm>

#include "devmetrics/metric.h"

namespace devmetrics {

/// A batch of tensors cut between samples, so that the temporaries of each piece stay in the cache
/// and the allocator can use their memory again.
class Pieces {
 public:
  /// Without `may_cut` there is one piece, as for a mask that broadcasts in its metric's own way.
  Pieces(const Batch& batch, bool may_cut) : batch_(batch) {
    if (!may_cut) return;
    const int64_t elements =
        std::max(batch.y_pred.numel(), batch.y.defined() ? batch.y.numel() : 0);
    if (elements < 4 * kElements || batch.y_pred.dim() == 0 || batch.y_pred.numel() == 0) return;
    const int64_t samples = batch.y_pred.size(0);
    step_ = std::max<int64_t>(kElements / (elements / samples), 1);
    count_ = (samples + step_ - 1) / step_;
  }

  int64_t count() const { return count_; }

  /// Of a tensor with a row for each sample. Any other stays whole.
  at::Tensor piece_of(const at::Tensor& all, int64_t index) const {
    const bool has_samples = all.defined() && all.dim() > 0 && all.size(0) == batch_.y_pred.size(0);
    return has_samples ? all.slice(0, index * step_, (index + 1) * step_) : all;
  }

  Batch operator[](int64_t index) const {
    const auto cut = [&](const at::Tensor& all) { return piece_of(all, index); };
    return {cut(batch_.y_pred), cut(batch_.y), cut(batch_.mask),   cut(batch_.ids),
            cut(batch_.groups), nullptr,       cut(batch_.weights)};
  }

 private:
  static constexpr int64_t kElements = 1 << 17;

  const Batch& batch_;
  int64_t step_ = 0;
  int64_t count_ = 1;
};

}  // namespace devmetrics
