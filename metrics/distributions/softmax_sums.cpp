#include "metrics/distributions/softmax_sums.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/zeros.h>

#include <cmath>

#include "kernels/cpu/launch.h"
#include "metrics/classes/labels.h"
#include "ops/device_launch.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {

using kernels::SoftmaxStatistic;

namespace {

/// The inputs as the kernels read them, with any copies that it takes.
struct SoftmaxViews {
  SoftmaxViews(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y)
      : logits(y_pred, /*has_series=*/true),
        targets(spec.uses_y() ? Series(y, spec.compares()) : logits),
        problem{.y_pred = logits.view,
                .y = targets.view,
                .batch = logits.batch,
                .columns = logits.columns,
                .classes = y_pred.size(1),
                .statistic = spec.statistic,
                .sums_marginals = spec.sums_marginals,
                .in_double = !fits_float(y_pred.scalar_type()) ||
                             (spec.compares() && !fits_float(y.scalar_type())),
                .ignored = spec.ignore_index ? static_cast<double>(*spec.ignore_index) : NAN} {}

  Series logits;
  Series targets;
  kernels::SoftmaxProblem problem;
};

SoftmaxRows rows_on_host(SoftmaxViews views, const at::Tensor& weights) {
  const at::Tensor rows = at::zeros({views.problem.rows(), kernels::kMarginals}, at::kDouble);
  views.problem.each_row = rows.mutable_data_ptr<double>();
  std::array<double, kernels::kMarginals> unused{};
  kernels::cpu::run(views.problem, unused.data());
  const at::Tensor flags = weights.defined() ? rows.ne(0) & weights.gt(0).unsqueeze(1) : rows.ne(0);
  const at::Tensor kept = flags.select(1, kernels::kSoftmaxRows);
  const at::Tensor terms = rows.select(1, kernels::kSoftmaxTotal);
  return {.terms = weights.defined() ? terms.mul(weights).where(kept, 0) : terms,
          .kept = kept,
          .bad_logits = flags.select(1, kernels::kBadLogits),
          .bad_targets = flags.select(1, kernels::kBadSoftmaxTargets),
          .marginals = {}};
}

at::Tensor sums_on_host(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y) {
  at::Tensor total;
  for_each_even_part(
      y_pred, /*has_classes=*/true, y, [&](const at::Tensor& logits, const at::Tensor& targets) {
        const SoftmaxViews views(spec, logits, targets);
        const at::Tensor sums = y_pred.new_empty({1, views.problem.width()}, at::kDouble);
        kernels::cpu::run(views.problem, sums.mutable_data_ptr<double>());
        total = total.defined() ? total.add_(sums) : sums;
      });
  return total;
}

}  // namespace

SoftmaxRows softmax_rows(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                         const at::Tensor& weights) {
  if (y_pred.is_cpu() && !spec.sums_marginals && can_fuse(y_pred) &&
      (!spec.uses_y() || can_fuse(y)))
    return rows_on_host({spec, y_pred, y}, weights);
  const at::ScalarType real = widest_float(y_pred.device());
  const auto log_rows = [&](const at::Tensor& logits) {
    return logits.to(real).movedim(1, -1).flatten(0, -2).log_softmax(1);
  };
  const auto relative = [](const at::Tensor& log_a, const at::Tensor& log_b) {
    const at::Tensor terms =
        (log_a.exp() * (log_a - log_b)).masked_fill(log_b.eq(-HUGE_VAL), HUGE_VAL);
    return terms.masked_fill(log_a.eq(-HUGE_VAL), 0).sum(1);
  };
  const at::Tensor log_p = log_rows(y_pred);
  at::Tensor kept = weights.defined() ? weights.gt(0) : log_p.new_ones({log_p.size(0)}, at::kBool);
  at::Tensor bad_targets = kept.new_zeros({});
  at::Tensor terms;
  if (spec.statistic == SoftmaxStatistic::kNegativeLog) {
    const Targets targets({.op = spec.op, .ignore_index = spec.ignore_index}, y.flatten(),
                          y_pred.size(1), kept);
    kept = targets.kept;
    bad_targets = targets.bad;
    terms = -log_p.gather(1, targets.labels.unsqueeze(1)).squeeze(1);
  } else if (spec.statistic == SoftmaxStatistic::kEntropy) {
    if (spec.ignore_index)
      kept = kept & y.flatten().to(y.is_floating_point() ? real : at::kLong).ne(*spec.ignore_index);
    terms = -relative(log_p, log_p.new_zeros({}));
  } else {
    const at::Tensor log_q = log_rows(y);
    bad_targets = log_q.isnan().any(1) & kept;
    if (spec.statistic == SoftmaxStatistic::kKullbackLeibler) {
      terms = relative(log_q, log_p);
    } else {
      // XLA would run logaddexp on the host.
      const at::Tensor log_middle =
          log_p.maximum(log_q) + (log_p - log_q).abs().neg().exp().log1p() - std::log(2.0);
      terms = (relative(log_p, log_middle) + relative(log_q, log_middle)) / 2;
    }
  }
  const auto counted = [&](const at::Tensor& rows) {
    const at::Tensor clean = rows.masked_fill(kept.eq(0).unsqueeze(1), 0);
    return weights.defined() ? clean.mul(weights.unsqueeze(1)) : clean;
  };
  return {.terms = counted(terms.unsqueeze(1)).squeeze(1),
          .kept = kept,
          .bad_logits = log_p.isnan().any(1) & kept,
          .bad_targets = bad_targets,
          .marginals = spec.sums_marginals ? counted(log_p.exp()) : at::Tensor()};
}

void check_logits(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y) {
  check_real(spec.op, "y_pred", y_pred);
  TORCH_CHECK_VALUE(y_pred.dim() >= 2 && (y_pred.numel() > 0 || y_pred.size(0) == 0), spec.op,
                    ": y_pred has shape ", y_pred.sizes(), ", but must be logits (B, C, ...)");
  if (!spec.uses_y()) return;
  check_real(spec.op, "y", y);
  const bool has_labels = !spec.compares();
  at::DimVector wanted(y_pred.sizes());
  if (has_labels) wanted.erase(wanted.begin() + 1);
  TORCH_CHECK_VALUE(y.sizes() == wanted, spec.op, ": y has shape ", y.sizes(),
                    ", but the logits call for ", at::IntArrayRef(wanted),
                    has_labels ? "; if their classes come last, set class_dim=-1" : "");
}

at::Tensor softmax_tiles(const SoftmaxSpec& spec, const at::Tensor& y_pred, const at::Tensor& y) {
  if (y_pred.is_cpu()) return sums_on_host(spec, y_pred, spec.uses_y() ? y : y_pred);
  const SoftmaxViews views(spec, y_pred, y);
  const kernels::SoftmaxProblem& problem = views.problem;
  const DeviceLaunch launch(y_pred.device(), spec.op);
  at::Tensor tiles =
      y_pred.new_empty({launch.kernels().softmax_tiles(problem), problem.width()}, at::kDouble);
  launch.run(&kernels::DeviceKernels::softmax, problem, tiles.mutable_data_ptr<double>());
  return tiles;
}

}  // namespace devmetrics::ops
