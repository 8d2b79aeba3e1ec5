#include "metrics/generative/features.h"

#include "metrics/generative/frechet.h"
#include "ops/memory.h"
#include "ops/moments.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

// The products of up to this many rows take little longer than adding up a table of them would, so
// they go straight into the state. Those of more rows are made before the lock is taken.
constexpr int64_t kMostRowsInPlace = 512;

}  // namespace

Features::Features(const Statistic& statistic, const Setup& setup)
    : metric_(statistic.name()),
      count_(statistic.find_option<int64_t>("num_features")),
      extractor_(setup.parts().feature_extractor) {}

void Features::check(const char* name, const at::Tensor& input) const {
  if (!extractor_ && input.defined()) of(name, input);
}

at::Tensor Features::of(const char* name, const at::Tensor& input) const {
  const at::Tensor features = extractor_ ? extractor_(input).detach() : input;
  if (extractor_) name = "feature_extractor's output";
  ops::check_has_values(metric_, name, features);
  ops::check_real(metric_, name, features);
  const bool is_table = features.dim() == 2 && features.size(1) > 0 && input.dim() > 0 &&
                        features.size(0) == input.size(0);
  TORCH_CHECK_VALUE(is_table && features.size(1) == count_.value_or(features.size(1)), metric_,
                    ": ", name, " has shape ", features.sizes(), ", but must be (B, ",
                    count_ ? std::to_string(*count_) : "features", ")",
                    extractor_ ? "" : "; to pass images, set feature_extractor");
  TORCH_CHECK_VALUE(features.device() == input.device(), metric_, ": ", name, " is on ",
                    features.device(), ", but its input is on ", input.device(),
                    "; set device to where the extractor runs");
  return features;
}

OfFeatures::OfFeatures(Setup& setup) : Numeric(setup), features_(*this, setup) {
  setup.traits().inputs = Inputs::kOptionalY;
  setup.traits().finishes_on_host = true;
}

void OfFeatures::check(const Batch& batch) const {
  features_.check("y_pred", batch.y_pred);
  features_.check("y", batch.y);
}

std::array<at::Tensor, 2> OfFeatures::features_of(const Batch& batch, Delta& delta) const {
  std::array rows{batch.y_pred, batch.y};
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool is_empty = !rows[i].defined() || rows[i].numel() == 0;
    rows[i] = is_empty ? at::Tensor() : features_.of(kSideNames[i], rows[i]);
  }
  TORCH_CHECK_VALUE(!rows[0].defined() || !rows[1].defined() || rows[0].size(1) == rows[1].size(1),
                    name(), ": y_pred's features have shape ", rows[0].sizes(), " and y's ",
                    rows[1].sizes(), "; give both the same number");
  screen_inputs({rows[0], rows[1]}, {&delta, 1});
  return rows;
}

FeatureMoments::FeatureMoments(Setup& setup)
    : OfFeatures(setup),
      sides_{setup.declare(StateSpec::moments("generated")),
             setup.declare(StateSpec::moments("real"))} {}

void FeatureMoments::read(const Batch& batch, Delta& delta) const {
  const std::array rows = features_of(batch, delta);
  std::vector<std::pair<Slot, ops::CentredRows>> in_place;
  int64_t samples = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].defined()) continue;
    const int64_t size = rows[i].size(1) + 1;
    ops::check_state_fits(name(), 2 * std::pow(static_cast<double>(size), 2), "use fewer features");
    for (const Slot side : sides_) delta.shape(side, {size, size});
    samples += rows[i].size(0);
    if (rows[i].is_cpu() && rows[i].size(0) > kMostRowsInPlace) {
      delta.add(sides_[i], ops::CentredRows(rows[i]).moments());
    } else {
      in_place.emplace_back(sides_[i], rows[i]);
    }
  }
  delta.count(State::kSamples, samples);
  delta.write_with([in_place = std::move(in_place)](std::span<State* const> states) {
    for (const auto& [slot, centred] : in_place) centred.add_to((*states.front())[slot]);
  });
}

at::Tensor FeatureMoments::frechet_distance(const State& state) const {
  for (size_t i = 0; i < sides_.size(); ++i) {
    if (state[sides_[i]][0][0].item<double>() >= 2) continue;
    throw NotComputableError(c10::str(name(), ": a covariance needs 2 samples, and ", kSideNames[i],
                                      " has had fewer; call update() with more"));
  }
  return state[sides_[0]].new_full({}, ops::frechet_distance(state[sides_[0]], state[sides_[1]]));
}

}  // namespace devmetrics::builtin
