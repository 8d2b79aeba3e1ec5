#pragma once

#include <ATen/core/Tensor.h>
#include <c10/util/accumulate.h>

namespace devmetrics::detail {

/// The advice for a state that would be too large with all its parts.
inline constexpr const char* kTooManyParts =
    "it is kept for each group, and 64 times for an interval. Use fewer groups, or a metric with a "
    "smaller state";

/// How the samples of a batch fall into parts, such as groups. The parts form the first axes of a
/// state, and are numbered as if those were flat.
struct Partition {
  int64_t count() const { return c10::multiply_integers(axes); }
  int64_t samples() const { return of_samples.size(0); }

  /// Whether each sample is in a part. Undefined if all are known to be.
  at::Tensor listed() const;

  /// The part of each of `rows` rows, of which each sample has equally many in turn. Those of a
  /// sample that is left out get a part too, so they must add nothing.
  at::Tensor of_rows(int64_t rows) const;

  /// The same parts, each divided as `inner` says.
  Partition divided(const Partition& inner) const;

  at::DimVector axes;
  at::Tensor of_samples;       ///< Of int64.
  bool may_leave_out = false;  ///< Then a number that is no part leaves its sample out.
  at::Tensor keys{};  ///< If it is defined, the tag for each entry of the first axis; see Layout.
};

}  // namespace devmetrics::detail
