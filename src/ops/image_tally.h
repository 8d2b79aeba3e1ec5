#pragma once

#include <span>

#include "kernels/common/image_score.h"
#include "ops/image_sums.h"

namespace devmetrics::ops {

/// The state that image ops add into, on the inputs' device; see kernels::ImageState.
struct ImageTally {
  const at::Tensor& images;
  const at::Tensor& total;  ///< This and the weight are sums as in sum.h.
  const at::Tensor& weight;
  const at::Tensor& not_finite;
  const at::Tensor& range_exceeded;
  at::Tensor records;
  const at::Tensor* infinite = nullptr;

  /// Each takes one sum for each image. On the host a sum that is not finite throws; on an
  /// accelerator it raises the flag.
  void add(const ImagePair& pair, const kernels::ImageScoring& scoring,
           std::span<const kernels::ImageSum> sums) const;
  void add(const ImagePair& pair, const kernels::ImageScoring& scoring, const TileSums& sums) const;
  void add(const ImagePair& pair, const kernels::ImageScoring& scoring,
           const at::Tensor& sums) const;

 private:
  kernels::ImageState pointers() const;
  void add_aten(const kernels::ImageScoring& scoring, const at::Tensor& sums) const;
};

/// The ATen form of ImageScoring's score. An image with no terms scores 0, and gets no gradient.
at::Tensor scores_of(const at::Tensor& sums, const kernels::ImageScoring& scoring);

/// Of a mean squared error in units of the data range.
at::Tensor decibels(const at::Tensor& error, double ceiling);

}  // namespace devmetrics::ops
