#pragma once

#include "core/wrapper.h"
#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// Another metric's state, once for each of the last `n` batches. Merges and ranks pair the batches
/// by their age.
class LastBatches final : public detail::Wrapper {
 public:
  explicit LastBatches(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  /// There is one, with all the batches from the oldest on.
  void for_each_part(const State& state, Visit visit) const override { visit(merged(state)); }

  at::Tensor value(const State& state) const;

 private:
  State merged(const State& state) const;

  detail::Window window_;
};

}  // namespace devmetrics::builtin
