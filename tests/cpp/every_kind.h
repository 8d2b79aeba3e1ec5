#pragma once

#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>

#include "devmetrics/metric.h"

namespace devmetrics::testing {

/// Statistics of (N, D) float64 rows of `y`, in a state of every kind, as a user would write them.
/// A `y_pred` with 1 column or with 2 stands for two kinds of task, and a negative one for a fault.
class EveryKind : public Metric {
 public:
  EveryKind() : Metric("EveryKind", {}, {}) {}

  /// Whether a value is what all the rows give at once. They may lie near 1e8, where a mean is
  /// known to 1.5e-8, and so a sum of ten products to 1.5e-7.
  static bool is_of(const at::Tensor& value, const at::Tensor& y) {
    return value.allclose(
        flat({y.frac().abs().gt(0.5).sum(0), y.sum(0), y.min(), y.max(), moments_of(y), y}), 1e-15,
        1.5e-7);
  }

 private:
  static at::Tensor flat(std::vector<at::Tensor> parts) {
    for (at::Tensor& part : parts) part = part.flatten().to(at::kDouble);
    return at::cat(parts);
  }

  static at::Tensor moments_of(const at::Tensor& y) {
    const at::Tensor centred = y.sub(y.mean(0));
    const at::Tensor first = at::cat({y.new_full({1}, y.size(0)), y.mean(0)});
    return at::cat({first.unsqueeze(0), at::constant_pad_nd(centred.t().mm(centred), {1, 0})});
  }

  void check(const Batch& /*batch*/) const override {}

  void accumulate(const Batch& batch, State& state) const override {
    const at::Tensor& y = batch.y;
    state.agree(task_, batch.y_pred.size(1));
    state.add(past_half_, y.frac().abs().gt(0.5).sum(0));
    state.add(total_, y.sum(0));
    state.add(least_, y.min());
    state.add(greatest_, y.max());
    state.add(moments_, moments_of(y));
    state.add(rows_, y);
    state.add(negative_, batch.y_pred.lt(0).any());
    state.add(State::kSamples, y.new_full({}, y.size(0), at::kLong));
  }

  at::Tensor finish(const State& state) const override {
    return flat({state.sum(past_half_), state.sum(total_), state[least_], state[greatest_],
                 state[moments_], state[rows_]});
  }

  std::unique_ptr<Metric> copy() const override { return std::make_unique<EveryKind>(*this); }

  Slot task_ = declare(StateSpec::agreed("task", "the task"));
  Slot past_half_ = declare(StateSpec::count("past_half", StateSpec::kFromFirstBatch));
  Slot total_ = declare(StateSpec::sum("total", StateSpec::kFromFirstBatch));
  Slot least_ = declare(StateSpec::minimum("least"));
  Slot greatest_ = declare(StateSpec::maximum("greatest"));
  Slot moments_ = declare(StateSpec::moments("moments"));
  Slot rows_ = declare(StateSpec::list("rows", at::kDouble, StateSpec::kFromFirstBatch));
  Slot negative_ = declare(StateSpec::fault("negative", "y_pred was negative"));
};

}  // namespace devmetrics::testing
