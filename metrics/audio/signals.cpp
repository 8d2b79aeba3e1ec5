#include "metrics/audio/signals.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <bit>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

constexpr int64_t kMostSources = 10;

/// The highest total of an assignment, for each (estimates, sources) table of a batch. It finds the
/// best for each subset of the sources in turn, which takes far fewer steps than there are orders.
at::Tensor best_assignment(const at::Tensor& scores) {
  const int64_t sources = scores.size(1);
  std::vector<at::Tensor> best(size_t{1} << sources);
  for (size_t subset = 1; subset < best.size(); ++subset) {
    const at::Tensor of_estimate = scores.select(1, std::popcount(subset) - 1);
    for (int64_t source = 0; source < sources; ++source) {
      const size_t rest = subset & ~(size_t{1} << source);
      if (rest == subset) continue;
      const at::Tensor total =
          rest == 0 ? of_estimate.select(1, source) : best[rest] + of_estimate.select(1, source);
      best[subset] = best[subset].defined() ? best[subset].maximum(total) : total;
    }
  }
  return best.back();
}

/// The pair as the kernel of pairs reads it, with a series for each signal.
struct SignalViews {
  SignalViews(const at::Tensor& y_pred, const at::Tensor& y)
      : estimates(y_pred.reshape({1, -1, y.size(-1)})),
        targets(y.reshape({1, -1, y.size(-1)})),
        problem{.x = ops::view_of(estimates),
                .y = ops::view_of(targets),
                .batch = 1,
                .series = targets.size(1),
                .columns = targets.size(2),
                .in_double =
                    !ops::fits_float(y_pred.scalar_type()) || !ops::fits_float(y.scalar_type()),
                .formula_count = 1,
                .formulas = {kernels::PairFormula::kResidualMoments}} {}

  at::Tensor estimates;
  at::Tensor targets;
  kernels::PairProblem problem;
};

/// (3, signals...)
at::Tensor energies_on_host(const at::Tensor& y_pred, const at::Tensor& y, bool centres) {
  const std::vector<kernels::PairSums> sums = kernels::cpu::run(SignalViews(y_pred, y).problem);
  at::DimVector shape{3};
  shape.append(y.sizes().begin(), y.sizes().end() - 1);
  at::Tensor found = at::empty(shape, at::kDouble);
  for (double* out = found.mutable_data_ptr<double>(); const kernels::PairSums& each : sums) {
    const double count = centres ? 0 : each.count;
    out[0] = each.aa + (count * each.a * each.a);
    out[sums.size()] = each.ab + (count * each.a * each.b);
    out[2 * sums.size()] = each.bb + (count * each.b * each.b);
    ++out;
  }
  return found;
}

}  // namespace

Signals::Signals(Setup& setup, bool is_scale_invariant)
    : Numeric(setup),
      is_scale_invariant_(is_scale_invariant),
      permutes_(is_on("best_permutation")),
      cases_(setup, *this) {
  accept_weights(setup, /*keeps_total=*/false);
  setup.traits().masks = true;
  setup.traits().weighs_in_pieces = true;
  setup.traits().why_nan = "every signal was silent or masked out";
}

void Signals::check(const Batch& batch) const {
  Numeric::check(batch);
  const at::Tensor& y = batch.y;
  TORCH_CHECK_VALUE(y.dim() >= 2 && y.sizes() == batch.y_pred.sizes(), name(), ": y has shape ",
                    y.sizes(),
                    ", but both inputs must be (B, ..., time); for one signal, pass y[None]");
  TORCH_CHECK_VALUE(!permutes_ || (y.dim() == 3 && y.size(1) <= kMostSources), name(),
                    ": y has shape ", y.sizes(),
                    ", but best_permutation needs (B, sources, time) with at most ", kMostSources,
                    " sources");
  const at::Tensor& mask = batch.mask;
  if (!mask.defined() || mask.dim() == 1) return;
  // Of two dimensions, the second is time.
  const bool is_of_times = mask.dim() == 2 || (permutes_ && mask.dim() == 3 && mask.size(1) == 1);
  TORCH_CHECK_VALUE(is_of_times || mask.dim() == 0 || (mask.dim() == y.dim() && !permutes_), name(),
                    ": mask has shape ", mask.sizes(), "; give it as (B, time)",
                    permutes_ ? "" : ", or in the shape of y");
  mask.dim() == 2 ? detail::check_weights(name(), "mask", mask, {y.size(0), y.size(-1)})
                  : detail::check_weights(name(), "mask", mask, y.sizes());
}

Signals::Energies Signals::energies(const at::Tensor& y_pred, const at::Tensor& y,
                                    const at::Tensor& kept) const {
  const bool centres = is_on("zero_mean");
  if (y.is_cpu() && !kept.defined() && ops::can_fuse(y_pred) && ops::can_fuse(y)) {
    const at::Tensor found = energies_on_host(y_pred, y, centres);
    return {found[0], found[1], found[2]};
  }
  const auto cleaned = [&](const at::Tensor& signals) {
    return kept.defined() ? signals.where(kept, 0) : signals;
  };
  const auto prepared = [&](const at::Tensor& signals) {
    at::Tensor clean = cleaned(signals);
    if (!centres) return clean;
    const at::Tensor total = clean.sum(-1, /*keepdim=*/true);
    return cleaned(clean -
                   (kept.defined() ? total / kept.sum(-1, /*keepdim=*/true) : total / y.size(-1)));
  };
  const at::Tensor targets = prepared(widened(y));
  const at::Tensor errors = prepared(widened(y) - widened(y_pred));
  return {(errors * errors).sum(-1), (errors * targets).sum(-1), (targets * targets).sum(-1)};
}

at::Tensor Signals::decibels(const Energies& sums) const {
  const double eps = find_option<double>("eps").value_or(0);
  at::Tensor signal = sums.yy;
  at::Tensor noise = sums.ee;
  if (is_scale_invariant_) {
    const at::Tensor shrink = sums.ey / (sums.yy + eps);  // the best scale of y is 1 - shrink
    signal = (1 - shrink).square() * sums.yy;
    noise = (sums.ee + (shrink * ((shrink * sums.yy) - (2 * sums.ey)))).clamp_min(0);
  }
  // A silent estimate has no noise either, but it has recovered none of the target.
  const at::Tensor ratio = (signal + eps) / (noise + eps);
  return 10 * ratio.masked_fill((signal + eps).eq(0) & sums.yy.gt(0), 0).log10();
}

bool Signals::read_whole(const Batch& batch, std::span<Delta> deltas) const {
  using kernels::SignalScoring;
  const at::Tensor& y = batch.y;
  if (permutes_ || is_on("per_sample") || !ops::can_fuse(batch.y_pred) || !ops::can_fuse(y))
    return false;
  const SignalViews views(batch.y_pred, y);
  const SignalScoring scoring{y.size(0), views.problem.series / y.size(0), is_on("zero_mean"),
                              is_scale_invariant_, find_option<double>("eps").value_or(0)};
  SumsWriter::Columns columns = cases_.columns_for(SignalScoring::kTotal, deltas.front());
  columns.push_back({State::kSamples, SignalScoring::kSamples, SumsWriter::Kind::kCount});
  SumsWriter writer;
  if (y.is_cpu()) {
    const std::vector<kernels::PairSums> moments = kernels::cpu::run(views.problem);
    std::array<double, SignalScoring::kWidth> row{};
    for (int64_t first = 0; first < views.problem.series; first += scoring.signals)
      scoring.add_sample(row.data(), [&](int64_t signal) { return moments[first + signal]; });
    if (row[SignalScoring::kBad] != 0) fail_on(batch);
    writer.add(0, columns, {row.begin(), row.end()});
  } else {
    const ops::DeviceLaunch launch(y.device(), name());
    const at::Tensor tiles =
        launch.workspace<kernels::PairSums>(launch.kernels().pairwise_tiles(views.problem));
    const at::Tensor rows = y.new_empty({scoring.samples, SignalScoring::kWidth}, at::kDouble);
    launch.run(&kernels::DeviceKernels::score_signals, views.problem, scoring,
               static_cast<kernels::PairSums*>(tiles.mutable_data_ptr()),
               rows.mutable_data_ptr<double>());
    columns.push_back({kBadValues, SignalScoring::kBad, SumsWriter::Kind::kFlag});
    writer.add(0, columns, rows, launch);
  }
  std::move(writer).hand_to(deltas);
  return true;
}

void Signals::read(const Batch& batch, Delta& delta) const {
  Batch of_samples = batch;
  at::Tensor kept;
  if (batch.mask.defined() && batch.mask.dim() != 1) {
    kept = std::exchange(of_samples.mask, {}).ne(0);
    while (kept.dim() > 0 && kept.dim() < batch.y.dim()) kept = kept.unsqueeze(1);
    kept = kept.expand_as(batch.y);
  }
  const Weights weights = weights_of(of_samples, {&delta, 1});
  if (weights) {
    const at::Tensor listed = detail::spread_over(weights.kept, batch.y.sizes());
    kept = kept.defined() ? kept.bitwise_and(listed) : listed;
  }
  const auto scores_of = [&](const at::Tensor& y_pred) {
    const Energies sums = energies(y_pred, batch.y, kept);
    const at::Tensor bad = is_not_finite(sums.ee + sums.yy);
    if (bad.is_cpu() && bad.any().item<bool>()) fail_on(batch);
    delta.screen(kBadValues, bad);
    const at::Tensor scores = decibels(sums);
    return kept.defined() ? scores.where(kept.any(-1), NAN) : scores;
  };
  if (!permutes_) {
    const at::Tensor scores = scores_of(batch.y_pred).reshape({batch.y.size(0), -1});
    return cases_.add(means_of_defined(scores), batch.ids, weights, delta);
  }
  std::vector<at::Tensor> of_estimates;
  for (const at::Tensor& estimate : batch.y_pred.split(1, 1))
    of_estimates.push_back(scores_of(estimate.expand_as(batch.y)));
  // A source that no estimate has a score for is left out, as it is without a permutation.
  const at::Tensor scores = at::stack(of_estimates, 1);
  const at::Tensor is_silent = scores.isnan().all(1, /*keepdim=*/true);
  cases_.add(best_assignment(scores.masked_fill(is_silent, 0)) / is_silent.eq(0).sum({1, 2}),
             batch.ids, weights, delta);
}

}  // namespace devmetrics::builtin
