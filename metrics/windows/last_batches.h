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
  void read(const Batch& batch, Delta& delta) const override { read_part(0, batch, delta); }

  /// There is one, with all the batches from the oldest on.
  std::vector<State> parts(const State& state) const override;

  at::Tensor value(const State& state) const;

 private:
  detail::Window window_;
};

}  // namespace devmetrics::builtin
