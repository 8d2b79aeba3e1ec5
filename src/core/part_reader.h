#pragma once

#include <span>

#include "core/whole_state.h"

namespace devmetrics::detail {

/// Takes states of the base metric out of the state of a Split, which is on the host.
class PartReader {
 public:
  /// The base's slots start at `first`, and the axis has `parts` entries.
  PartReader(const State& state, std::shared_ptr<const Layout> base, Slot first, int64_t parts);

  /// Of some distinct parts together. Lists keep their order.
  State of(std::span<const int64_t> parts) const;

 private:
  /// A list of the base, and any tags that it has there.
  struct Rows {
    std::vector<Slot> slots;
    at::Tensor parts;   // of each row; `parts_` if it is in none
    at::Tensor order;   // the rows by their part
    at::Tensor starts;  // of each part in that order, and then the end
  };

  Rows rows_of(size_t list) const;
  const at::Tensor& whole(size_t slot) const { return state_[{first_.index + slot}]; }

  const State& state_;
  std::shared_ptr<const Layout> base_;
  Slot first_;
  int64_t parts_;
  std::vector<Rows> lists_;
};

}  // namespace devmetrics::detail
