// A metric of your own. It gets placement, merging, ranks and saving from the base.
#include <devmetrics/devmetrics.h>

#include <iostream>

namespace {

struct WithinOptions {
  double tolerance = 0.1;
  c10::Device device = c10::kCPU;
  std::optional<devmetrics::DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("tolerance", self.tolerance); }
};

/// The share of predictions that are within a tolerance of their target.
class Within final : public devmetrics::MetricOf<Within, WithinOptions> {
 public:
  explicit Within(const Options& options = {}) : MetricOf("Within", options) {}

 private:
  void check(const devmetrics::Batch& batch) const override {
    TORCH_CHECK_VALUE(batch.y_pred.sizes() == batch.y.sizes(), "Within: the shapes differ");
  }

  void accumulate(const devmetrics::Batch& batch, devmetrics::State& state) const override {
    const at::Tensor errors = batch.y_pred.to(at::kDouble).sub(batch.y).abs();
    state.screen(nan_, errors.isnan());
    state.add(hits_, errors.le(options().tolerance).sum());
    state[devmetrics::State::kSamples].add_(errors.numel());
  }

  at::Tensor finish(const devmetrics::State& state) const override {
    return state[hits_].to(at::kDouble).div(state[devmetrics::State::kSamples]);
  }

  devmetrics::Slot hits_ = declare(devmetrics::StateSpec::count("hits"));
  devmetrics::Slot nan_ = declare(devmetrics::StateSpec::fault("nan", "an input holds NaN"));
};

}  // namespace

int main() try {
  Within metric({.tolerance = 0.5});
  metric.update(at::tensor({1.0, 2.0, 3.0, 4.0}), at::tensor({1.2, 2.0, 9.0, 4.4}));
  return Within({.tolerance = 0.5}).load_state_dict(metric.state_dict()).compute() == 0.75 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
