#pragma once

#include <ATen/ops/from_blob.h>

#include <bit>
#include <limits>

#include "core/collectives.h"

namespace devmetrics {

/// Many questions to the ranks in one maximum of int64. Take the answers in the order put.
class Maxima {
 public:
  static constexpr int64_t kNone = -1;

  struct Agreed {
    bool holds;
    int64_t value;  ///< kNone if no rank has one.
  };

  void put(int64_t value) { words_.push_back(value); }
  int64_t take() { return words_.at(next_++); }

  /// A value that is not negative, and should be the same on all the ranks that have one.
  void put_agreed(int64_t value) {
    put(value);
    put(value == kNone ? std::numeric_limits<int64_t>::min() : -value);
  }
  Agreed take_agreed() {
    const int64_t greatest = take();
    const int64_t negated_least = take();
    return {greatest == kNone || negated_least == -greatest, greatest};
  }

  void put_real(double value) { put(in_order(std::bit_cast<int64_t>(value))); }
  double take_real() { return std::bit_cast<double>(in_order(take())); }

  void exchange(const Collectives& ranks) {
    const at::Tensor own = at::from_blob(words_.data(), {std::ssize(words_)}, at::kLong);
    own.copy_(ranks.maximum(own));
  }

 private:
  /// A double's bits sort as it does once those of a negative one are flipped.
  static int64_t in_order(int64_t bits) {
    return bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits;
  }

  std::vector<int64_t> words_;
  size_t next_ = 0;
};

}  // namespace devmetrics
