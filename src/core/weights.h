#pragma once

#include <c10/util/FunctionRef.h>

#include "core/delta.h"
#include "devmetrics/metric.h"

namespace devmetrics::detail {

inline int64_t samples_in(const Batch& batch) {
  if (batch.typed != nullptr) return batch.typed->size();
  return batch.y_pred.dim() == 0 ? 1 : batch.y_pred.size(0);
}

inline bool is_weighted(const Batch& batch) {
  return batch.weights.defined() || batch.mask.defined();
}

/// A slot that only batches with weights write, so that other states stay as they always were.
inline StateSpec as_optional(StateSpec spec) {
  spec.shape = StateSpec::kFromFirstBatch;
  spec.is_optional = true;
  return spec;
}

/// A batch's weights and mask, with an entry for each of its units: its samples or its elements.
/// Nothing here waits.
struct Weights {
  Weights() = default;
  /// `listed`, unless undefined, is one more mask for the samples.
  Weights(const Batch& batch, at::IntArrayRef units, const at::Tensor& listed);

  /// Whether there are weights or a mask.
  explicit operator bool() const { return kept.defined(); }

  // These take a tensor whose first dimensions are the units. Without weights or a mask they
  // return it.

  /// With `fill` in the units that are left out.
  at::Tensor cleaned(const at::Tensor& tensor, const at::Scalar& fill = 0) const;
  /// Each unit times its weight. One that is left out is 0, whatever it held.
  at::Tensor applied(const at::Tensor& terms) const;

  /// The same for other units: these, viewed in or spread over that shape.
  Weights reshaped(at::IntArrayRef shape) const;
  Weights spread(at::IntArrayRef shape) const;

  /// `values`, or else `kept` as 0 and 1.
  at::Tensor numbers() const;

  at::Tensor kept;    ///< False where the mask or the weight is 0.
  at::Tensor values;  ///< In the widest float, and 0 unless kept. Undefined for a mask alone.
  at::Tensor bad;     ///< Whether a weight outside the mask's zeros is negative or not finite.
};

/// What a state keeps of weights. Its count of samples stays an exact integer.
class WeightSlots {
 public:
  WeightSlots() = default;
  explicit WeightSlots(c10::function_ref<Slot(StateSpec)> declare, bool keeps_total = true);

  /// Counts samples. `kept` is boolean, and `weights` has its shape or is undefined.
  void count(const at::Tensor& kept, const at::Tensor& weights, Delta& delta) const;

  /// The samples of a state, in which those that had weights count for that much.
  at::Tensor total(const State& state) const;

  /// The same from totals, with a row for each part. `weight` may be undefined.
  void count_parts(const at::Tensor& samples, const at::Tensor& weight, Delta& delta) const;

  Slot bad{};  ///< The flag for Weights::bad.

 private:
  std::optional<Slot> samples_;  // those that had weights
  Slot weight_{};
};

/// Throws unless `given` is a "mask" or "weights", as `name` says, that suits the units. Its
/// dimensions are their first ones, and any may be 1.
void check_weights(const std::string& metric, const char* name, const at::Tensor& given,
                   at::IntArrayRef units);

/// As the masks and weights of these units are read.
at::Tensor spread_over(const at::Tensor& tensor, at::IntArrayRef units);

/// Whether `without_masked` can apply it.
bool selects_samples(const at::Tensor& mask, const Batch& batch);

/// `indices` are on the host. `nearby` is the same, or a copy where the batch is.
Batch samples_at(const Batch& batch, const at::Tensor& indices, at::Tensor nearby,
                 const DeviceArbiter& arbiter);

/// For work that runs on the host. Each makes one move, so it waits once.
Batch on_host(Batch batch, const DeviceArbiter& arbiter);
void bring_to_host(std::vector<at::Tensor*> places, const DeviceArbiter& arbiter);

/// The samples that the mask keeps, with no mask. This serves metrics that cannot apply one.
Batch without_masked(Batch batch, const DeviceArbiter& arbiter);

}  // namespace devmetrics::detail
