#pragma once

#include "core/wrapper.h"
#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The option "groups". Throws unless it lists each group once.
std::vector<int64_t> listed_groups(const Statistic& statistic);

/// Another metric's state, once for each group of samples.
class Subgroups final : public detail::Wrapper {
 public:
  explicit Subgroups(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;
  std::vector<State> parts(const State& state) const override;

  /// Undefined for a group that has no value. Throws NotComputableError if none has.
  std::vector<at::Tensor> values(const State& state) const;

 private:
  std::vector<int64_t> groups_;
};

}  // namespace devmetrics::builtin
