#pragma once

#include <span>

#include "core/delta.h"
#include "core/weights.h"
#include "kernels/common/image_score.h"
#include "metrics/images/image_sums.h"

namespace devmetrics::ops {

/// The slots of a metric that scores each image; see kernels::ImageState.
struct ImageSlots {
  Slot total;
  Slot weight;
  Slot not_finite;
  Slot range_exceeded;
  std::optional<Slot> infinite{};
  std::optional<Slot> ids{};  ///< These two are for per_sample.
  std::optional<Slot> records{};
};

/// From one sum for each image to a delta. On the host a sum that is not finite throws; on an
/// accelerator it raises the flag.
class ImageTally {
 public:
  /// The ids may be undefined.
  ImageTally(const ImageSlots& slots, at::Tensor ids, detail::Weights weights, detail::Delta& delta)
      : slots_(slots), ids_(std::move(ids)), weights_(std::move(weights)), delta_(delta) {}

  void add(const ImagePair& pair, const kernels::ImageScoring& scoring,
           std::span<const kernels::ImageSum> sums) const;
  void add(const ImagePair& pair, const kernels::ImageScoring& scoring, const TileSums& sums) const;
  void add(const ImagePair& pair, const kernels::ImageScoring& scoring,
           const at::Tensor& sums) const;

 private:
  bool needs_each_image() const { return weights_ || delta_.partition() != nullptr; }

  /// An image that is left out has no terms, whatever it held.
  at::Tensor of_kept_images(const at::Tensor& sums) const;
  void add_aten(const kernels::ImageScoring& scoring, const at::Tensor& sums) const;

  /// Has the commit call `write(kernels::ImageState)`, with the ids in place.
  template <class Write>
  void write_with(int64_t images, Write write) const;

  const ImageSlots& slots_;
  at::Tensor ids_;
  detail::Weights weights_;  // for each image
  detail::Delta& delta_;
};

/// The ATen form of ImageScoring's score. An image with no terms scores 0, and gets no gradient.
at::Tensor scores_of(const at::Tensor& sums, const kernels::ImageScoring& scoring);

/// Of a mean squared error in units of the data range.
at::Tensor decibels(const at::Tensor& error, double ceiling);

}  // namespace devmetrics::ops
