#pragma once

#include "metrics/common/defining.h"
#include "metrics/images/ms_ssim.h"
#include "metrics/images/psnr.h"

namespace devmetrics::builtin {

/// The base of statistics that score each image, for a SampleMetric.
class ImageScores : public Statistic {
 public:
  explicit ImageScores(Setup& setup);

  /// The total over the weight.
  at::Tensor mean(const State& state) const;

 protected:
  ops::ImageTally tally(const Batch& batch, Delta& delta) const;
  void warn_of_infinity(Setup& setup);

 private:
  ops::ImageSlots slots_;
};

class SsimScores final : public ImageScores {
 public:
  explicit SsimScores(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

 private:
  ops::Ssim op_;
};

class MsSsimScores final : public ImageScores {
 public:
  explicit MsSsimScores(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

 private:
  ops::MsSsim op_;
};

class PsnrScores final : public ImageScores {
 public:
  explicit PsnrScores(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  at::Tensor decibels(const State& state) const;

 private:
  ops::Psnr op_;
};

}  // namespace devmetrics::builtin
