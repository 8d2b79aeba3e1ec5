#include "core/weights.h"

#include <cmath>

#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::detail {
namespace {

/// With dimensions of 1 added or dropped at its end.
at::Tensor with_rank(const at::Tensor& tensor, size_t rank) {
  at::DimVector sizes(tensor.sizes());
  sizes.resize(rank, 1);
  return tensor.reshape(sizes);
}

}  // namespace

at::Tensor spread_over(const at::Tensor& tensor, at::IntArrayRef units) {
  if (!tensor.defined() || tensor.sizes() == units) return tensor;
  return with_rank(tensor, units.size()).expand(units);
}

Weights::Weights(const Batch& batch, at::IntArrayRef units, const at::Tensor& listed) {
  if (batch.mask.defined()) kept = with_rank(batch.mask, units.size()).ne(0);
  if (listed.defined()) {
    const at::Tensor of_units = with_rank(listed, units.size());
    kept = kept.defined() ? kept.bitwise_and(of_units) : of_units;
  }
  if (batch.weights.defined()) {
    values = with_rank(batch.weights, units.size()).to(ops::widest_float(batch.weights.device()));
    if (kept.defined()) values = values.where(kept, 0);
    const at::Tensor is_good = values.ge(0).bitwise_and_(values.lt(HUGE_VAL));
    bad = is_good.all().eq(0);
    values = values.where(is_good, 0);
    kept = values.gt(0);
  }
  kept = spread_over(kept, units);
  values = spread_over(values, units);
}

at::Tensor Weights::cleaned(const at::Tensor& tensor, const at::Scalar& fill) const {
  if (!*this) return tensor;
  // Some integer dtypes have next to no ops.
  const at::Tensor usable = tensor.is_floating_point() ? tensor : tensor.to(at::kLong);
  return usable.masked_fill(with_rank(kept, tensor.dim()).eq(0), fill);
}

at::Tensor Weights::applied(const at::Tensor& terms) const {
  return values.defined() ? cleaned(terms).mul(with_rank(values, terms.dim())) : cleaned(terms);
}

Weights Weights::reshaped(at::IntArrayRef shape) const {
  Weights other = *this;
  if (kept.defined()) other.kept = kept.reshape(shape);
  if (values.defined()) other.values = values.reshape(shape);
  return other;
}

Weights Weights::spread(at::IntArrayRef shape) const {
  Weights other = *this;
  other.kept = spread_over(kept, shape);
  other.values = spread_over(values, shape);
  return other;
}

at::Tensor Weights::numbers() const {
  return values.defined() ? values : kept.to(ops::widest_float(kept.device()));
}

WeightSlots::WeightSlots(c10::function_ref<Slot(StateSpec)> declare, bool keeps_total)
    : bad(declare(as_optional(StateSpec::fault(
          "bad_weights",
          "weights holds NaN, infinity or a negative value; give weights of 0 or more")))) {
  if (!keeps_total) return;
  samples_ = declare(as_optional(StateSpec::count("weighted_samples")));
  weight_ = declare(as_optional(StateSpec::sum("sum_of_sample_weights")));
}

void WeightSlots::count(const at::Tensor& kept, const at::Tensor& weights, Delta& delta) const {
  const at::Tensor samples = delta.partition() != nullptr ? kept.flatten() : kept.sum();
  const auto add = [&](Slot slot) {
    samples.dim() > 0 ? delta.add_each(slot, samples) : delta.add(slot, samples);
  };
  add(State::kSamples);
  if (!weights.defined()) return;
  add(*samples_);
  delta.add_each(weight_, weights.mul(kept).flatten());
}

void WeightSlots::count_parts(const at::Tensor& samples, const at::Tensor& weight,
                              Delta& delta) const {
  delta.add_for_each_part(State::kSamples, samples);
  if (!weight.defined()) return;
  delta.add_for_each_part(*samples_, samples);
  delta.add_for_each_part(weight_, weight);
}

at::Tensor WeightSlots::total(const State& state) const {
  const at::Tensor& samples = state[State::kSamples];
  if (!samples_ || !state[weight_].defined()) return samples;
  return state.sum(weight_).add(samples.sub(state[*samples_]));
}

void check_weights(const std::string& metric, const char* name, const at::Tensor& given,
                   at::IntArrayRef units) {
  ops::check_has_values(metric, name, given);
  ops::check_real(metric, name, given);
  TORCH_CHECK_TYPE(std::string_view(name) != "mask" || !given.is_floating_point(), metric,
                   ": mask has dtype ", ops::dtype_name(given.scalar_type()),
                   ", but must be bool or an integer type; pass it as weights, or pass mask > 0.5");
  for (int64_t dim = 0; dim < given.dim(); ++dim) {
    const int64_t size = given.size(dim);
    TORCH_CHECK_VALUE(
        size == 1 || (dim < std::ssize(units) && size == units[dim]), metric, ": ", name,
        " has shape ", given.sizes(), "; give one for each of the ", units[0], " samples",
        units.size() > 1 ? c10::str(", or for each element in the shape ", units) : "");
  }
}

bool selects_samples(const at::Tensor& mask, const Batch& batch) {
  return mask.is_cpu() && mask.dim() == 1 && batch.y_pred.dim() > 0 &&
         mask.size(0) == batch.y_pred.size(0) &&
         (!batch.y.defined() || batch.y.dim() == 0 || batch.y.size(0) == mask.size(0));
}

Batch samples_at(const Batch& batch, const at::Tensor& indices, at::Tensor nearby,
                 const DeviceArbiter& arbiter) {
  const auto rows = [&](const at::Tensor& all) {
    if (!all.defined() || all.dim() == 0 || all.size(0) != samples_in(batch)) return all;
    if (!all.is_cpu() && nearby.device() != all.device())
      nearby = arbiter.to(indices, all.device());
    return all.index_select(0, all.is_cpu() ? indices : nearby);
  };
  Batch chosen = batch;
  for (at::Tensor* each : {&chosen.y_pred, &chosen.y, &chosen.mask, &chosen.ids, &chosen.groups,
                           &chosen.weights, &chosen.splitting.y_pred_b, &chosen.spacing})
    *each = rows(*each);
  return chosen;
}

Batch on_host(Batch batch, const DeviceArbiter& arbiter) {
  bring_to_host({&batch.y_pred, &batch.y, &batch.mask, &batch.ids, &batch.weights, &batch.spacing},
                arbiter);
  return batch;
}

void bring_to_host(std::vector<at::Tensor*> places, const DeviceArbiter& arbiter) {
  std::erase_if(places, [](const at::Tensor* each) { return !each->defined() || each->is_cpu(); });
  if (places.empty()) return;
  std::vector<at::Tensor> tensors;
  tensors.reserve(places.size());
  for (const at::Tensor* place : places) tensors.push_back(place->detach());
  tensors = arbiter.to(std::move(tensors), at::kCPU);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = tensors[i];
}

Batch without_masked(Batch batch, const DeviceArbiter& arbiter) {
  const at::Tensor indices = std::exchange(batch.mask, {}).ne(0).nonzero().flatten();
  return samples_at(batch, indices, indices, arbiter);
}

}  // namespace devmetrics::detail
