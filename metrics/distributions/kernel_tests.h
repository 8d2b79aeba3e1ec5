#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// The base of the mean of an estimate from each batch's Gaussian kernels.
class KernelTest : public Numeric {
 public:
  explicit KernelTest(Setup& setup, const std::string& bad_values = kOverflow);

  void read(const Batch& batch, Delta& delta) const final;

  at::Tensor mean(const State& state) const {
    return state.sum(total_).div(state[State::kSamples]);
  }

 protected:
  void check_samples(const Batch& batch, int64_t least, const char* advice) const;

 private:
  /// From (B, D) and (B, E) floats. Undefined leaves the batch out.
  virtual at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

  Slot total_;
};

/// The unbiased Hilbert-Schmidt independence criterion, or else 0.
class Independence final : public KernelTest {
 public:
  explicit Independence(Setup& setup)
      : KernelTest(setup, "samples that are mostly equal; set sigma_x and sigma_y") {}

  void check(const Batch& batch) const override;

 private:
  at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// The unbiased squared maximum mean discrepancy.
class Discrepancy final : public KernelTest {
 public:
  using KernelTest::KernelTest;

  void check(const Batch& batch) const override;

 private:
  at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

}  // namespace devmetrics::builtin
