#pragma once

#include "metrics/images/image_checks.h"
#include "metrics/images/image_tally.h"

namespace devmetrics::ops {

/// PSNR on pairs that passed check_psnr and are not empty, whose device is the current one.
class Psnr {
 public:
  explicit Psnr(const PsnrSpec& spec) : spec_(spec) {}

  const PsnrSpec& spec() const { return spec_; }

  kernels::ImageScoring scoring(const ImagePair& pair) const {
    return {.data_range = pair.data_range,
            .decibels = true,
            .pooled = spec_.pooled,
            .ceiling = spec_.ceiling};
  }

  void add(const ImagePair& pair, const ImageTally& tally) const;

 private:
  PsnrSpec spec_;
};

/// (B, kSumColumns), in units of the data range.
at::Tensor squared_error_sums(const ImagePair& pair);

}  // namespace devmetrics::ops
