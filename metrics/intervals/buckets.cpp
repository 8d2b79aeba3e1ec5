#include "metrics/intervals/buckets.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "core/computing.h"
#include "core/part_reader.h"
#include "devmetrics/interrupt.h"

namespace devmetrics::builtin {

using ops::kBuckets;

namespace {

/// A prime, so that no regular pattern in the ids or in the data keeps in step with it.
constexpr int64_t kPeriod = 16381;

/// The bucket of each id or position below kPeriod, twice over. Each run of 64 is a shuffle of the
/// buckets, which keeps their sizes even. Saved states depend on it, so it must never change; the
/// standard fixes this generator's output, but not that of std::shuffle.
at::Tensor bucket_table() {
  std::mt19937_64 random(kPeriod);  // NOLINT(*-random-generator-seed)
  std::vector<int64_t> table;
  std::array<int64_t, kBuckets> run{};
  std::iota(run.begin(), run.end(), 0);
  while (std::ssize(table) < kPeriod) {
    for (size_t i = run.size() - 1; i > 0; --i) std::swap(run.at(i), run.at(random() % (i + 1)));
    table.insert(table.end(), run.begin(), run.end());
  }
  return at::tensor(table, at::kLong).slice(0, 0, kPeriod).repeat(2);
}

const char* why_no_interval(const detail::MetricCore& base) {
  if (base.traits.sampling.why_no_interval != nullptr) return base.traits.sampling.why_no_interval;
  if (base.traits.clusters) return "it is an interval already";
  if (base.traits.groups)
    return "it takes groups. Make the interval the base_metric of a SubgroupMetric";
  const auto is_extreme = [](const StateSpec& spec) {
    return spec.kind == StateKind::kMinimum || spec.kind == StateKind::kMaximum;
  };
  if (std::ranges::none_of(base.layout->specs, is_extreme)) return nullptr;
  return "it keeps a minimum or a maximum, and the samples seen cannot show how far others may go. "
         "Use a mean or a median";
}

}  // namespace

Buckets::Buckets(Setup& setup, bool compares)
    : Split(setup),
      models_(compares ? 2 : 1),
      confidence_(option<double>("confidence")),
      table_(arbiter().keep(bucket_table())) {
  TORCH_CHECK_VALUE(confidence_ > 0 && confidence_ < 1, name(),
                    ": confidence must be between 0 and 1, such as 0.95, but is ", confidence_);
  const char* const why = why_no_interval(base());
  TORCH_CHECK_VALUE(why == nullptr, name(), ": ", base_metric()->name(),
                    " has no sound interval, because ", why);
  detail::Traits& traits = setup.traits();
  traits.ids = traits.clusters = traits.partitions = true;
  traits.second_model = compares;
  declare_parts(setup, {"bucket", kBuckets, at::kChar},
                compares ? std::vector<std::string>{"a", "b"} : std::vector<std::string>{"each"});
  dependent_ = setup.declare(StateSpec::count("dependent_samples"));
  share_with_equal(std::string("buckets"));
}

detail::Partition Buckets::partition(const Batch& batch, c10::Device device,
                                     std::span<Delta> deltas) const {
  const int64_t samples = detail::samples_in(batch);
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Buckets>();
    if (own.sampling().kind != detail::Sampling::Kind::kShare) continue;
    const bool has_elements =
        batch.typed == nullptr && c10::multiply_integers(own.units(batch)) > samples;
    if (!batch.ids.defined() && !batch.weights.defined() && !has_elements) continue;
    // An outer partition may be on the host while the state is not.
    std::optional<detail::Partition> nearby;
    const Delta::Scope scope = delta.scope();
    if (scope.partition != nullptr) {
      nearby = *scope.partition;
      nearby->of_samples = arbiter().to(nearby->of_samples, delta.device());
      delta.set_scope({scope.statistic, scope.first_slot, &*nearby});
    }
    delta.count(own.dependent_, samples);
    delta.set_scope(scope);
  }
  const at::Tensor table = arbiter().replica(table_, device);
  if (batch.ids.defined())
    return {{kBuckets},
            table.index_select(0, brought("ids", batch.ids, device).remainder(kPeriod))};
  const int64_t first = batch.splitting.position % kPeriod;
  const at::Tensor enough =
      samples <= kPeriod ? table : table.repeat((samples / (2 * kPeriod)) + 2);
  return {{kBuckets}, enough.narrow(0, first, samples)};
}

ops::Resampling Buckets::resampling(const State& state) const {
  const at::Tensor used = counts(state, 0).add(counts(state, models_ - 1)).nonzero().flatten();
  return {{used.const_data_ptr<int64_t>(), static_cast<size_t>(used.numel())},
          /*in_halves=*/sampling().kind == detail::Sampling::Kind::kQuantile};
}

void Buckets::for_each_part(const State& state, Visit visit) const {
  const ops::Resampling resampling = this->resampling(state);
  detail::require_samples(name(), resampling.buckets() > 0);
  for (size_t model = 0; model < models_; ++model) {
    const detail::PartReader reader(state, base().layout, first_slot_of(model), kBuckets);
    for (const std::vector<int64_t>& buckets : resampling.choices()) {
      detail::allow_interrupt();
      visit(reader.of(buckets));
    }
  }
}

at::Tensor Buckets::estimate(const State& state) const {
  const size_t each = resampling(state).choices().size();
  std::vector<at::Tensor> values;
  for_each_part(state, [&](State part) {
    const bool is_whole = values.size() % each == 0;
    try {
      detail::require_samples(name(), detail::samples_in(part).item<int64_t>() > 0);
      values.push_back(base_value(std::move(part)).to(at::kDouble));
    } catch (const NotComputableError&) {
      if (is_whole) throw;
      values.push_back(values.front().mul(NAN));
    }
    TORCH_CHECK_VALUE(values.back().sizes() == values.front().sizes(), name(), ": the shape of ",
                      base_metric()->name(),
                      "'s value depends on the samples, so it has no interval");
  });
  return estimate_from(state, at::stack(values), sampling());
}

at::Tensor Buckets::estimate_from(const State& state, const at::Tensor& values,
                                  const detail::Sampling& sampling) const {
  const ops::Resampling resampling = this->resampling(state);
  const bool are_independent = state[dependent_].item<int64_t>() == 0;
  const ops::Estimator estimator(
      resampling, sampling, confidence_,
      are_independent ? counts(state).sum().item<int64_t>() : resampling.buckets());
  // (figures, models, choices)
  const at::Tensor table =
      values.reshape({static_cast<int64_t>(models_), std::ssize(resampling.choices()), -1})
          .permute({2, 0, 1})
          .contiguous();
  const auto row = [&](int64_t figure, int64_t model) {
    const double* first =
        table.const_data_ptr<double>() + (((figure * table.size(1)) + model) * table.size(2));
    return std::span(first, table.size(2));
  };
  std::vector<double> numbers;
  for (int64_t figure = 0; figure < table.size(0); ++figure) {
    const ops::Estimator::Found found = models_ == 1
                                            ? estimator.of(row(figure, 0))
                                            : estimator.of_gap(row(figure, 0), row(figure, 1));
    numbers.insert(numbers.end(), {found.value, found.low, found.high, found.p_value});
    if (found.doubt != nullptr)
      warn_once(c10::str("an interval of ", base_metric()->name(),
                         " is the whole range of its values, because ", found.doubt));
  }
  at::DimVector shape(values.sizes());
  shape.front() = models_ == 1 ? 3 : 4;
  return at::tensor(numbers, at::kDouble)
      .view({-1, 4})
      .t()
      .slice(0, 0, shape.front())
      .reshape(shape)
      .contiguous();
}

}  // namespace devmetrics::builtin
