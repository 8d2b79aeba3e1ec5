// The parts of drop_in.h that read plain numbers.
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>
#include <c10/core/DeviceGuard.h>

#include "devmetrics/drop_in.h"
#include "kernels/cpu/launch.h"
#include "metrics/common/numeric.h"
#include "metrics/distributions/softmax_sums.h"
#include "metrics/errors/pair_forms.h"
#include "metrics/generative/frechet.h"
#include "metrics/generative/kept_features.h"
#include "metrics/order/ranking.h"
#include "metrics/perceptual/head.h"
#include "ops/device_launch.h"
#include "ops/sum.h"

namespace devmetrics::detail::drop_in {
namespace {

using kernels::PairFormula;

constexpr std::string_view kOp = "devmetrics.torchmetrics";

constexpr std::pair<std::string_view, PairFormula> kFormulaNames[]{
    {"squared", PairFormula::kSquared},
    {"absolute", PairFormula::kAbsolute},
    {"squared_log", PairFormula::kSquaredLog},
    {"poisson", PairFormula::kPoisson},
    {"gamma", PairFormula::kGamma},
    {"tweedie", PairFormula::kTweedie},
    {"target_size", PairFormula::kTargetSize},
    {"relative", PairFormula::kFlooredRelative},
    {"symmetric", PairFormula::kFlooredSymmetric},
    {"log_cosh", PairFormula::kLogCosh},
    {"power", PairFormula::kPower},
    {"product", PairFormula::kProduct},
    {"moments", PairFormula::kMoments},
    {"residual_moments", PairFormula::kResidualMoments}};

ops::PairViews views_for(const PairFormulas& wanted, const at::Tensor& x, const at::Tensor& y,
                         int64_t series) {
  ops::PairViews views(x, y, series);
  for (const int formula : wanted.formulas)
    views.problem.formulas[views.problem.formula_count++] = static_cast<PairFormula>(formula);
  views.problem.parameter = wanted.parameter;
  return views;
}

PairTotals<at::Tensor> totals_in(const at::Tensor& moments) {
  const std::vector<at::Tensor> cells = moments.view({-1, 9}).unbind(1);
  return {cells[0], cells[1], cells[2], cells[4], cells[5], cells[8]};
}

/// For each formula, its sums or its (series, 3, 3) moments.
std::vector<at::Tensor> pair_sums_on_device(const ops::PairViews& views, const at::Tensor& like) {
  const kernels::PairProblem& problem = views.problem;
  const ops::DeviceLaunch launch(like.device(), kOp);
  const at::Tensor tiles =
      launch.workspace<kernels::PairSums>(launch.kernels().pairwise_tiles(problem));
  const at::Tensor unused = like.new_empty({1}, at::kLong);  // for the count and the fault
  auto* const spare = unused.mutable_data_ptr<int64_t>();
  kernels::PairStates states{.count = problem.formula_count, .each = {}};
  std::vector<at::Tensor> found;
  for (int i = 0; i < problem.formula_count; ++i) {
    found.push_back(
        like.new_zeros({problem.series * (is_moments(problem.formulas[i]) ? 9 : 1)}, at::kDouble));
    states.each[i] = {found.back().mutable_data_ptr<double>(), spare, spare, 0, i};
  }
  launch.run(&kernels::DeviceKernels::pairwise, problem,
             static_cast<kernels::PairSums*>(tiles.mutable_data_ptr()), states);
  return found;
}

}  // namespace

bool is_readable(const at::Tensor& tensor) {
  return tensor.layout() == at::kStrided && !tensor.is_nested() && !tensor.is_meta() &&
         tensor.numel() > 0 &&
         (ops::kernel_dtype(tensor.scalar_type()) || tensor.scalar_type() == at::kBool);
}

bool is_on_host(const at::Tensor& tensor) {
  return tensor.is_cpu() && is_readable(tensor) && ops::can_fuse(tensor);
}

std::array<double, 3> summary_of(const at::Tensor& values) {
  const auto [sum, least, greatest] = ops::summary_of(values);
  return {sum, least, greatest};
}

bool looks_like_logits(const at::Tensor& scores) {
  // Logits nearly always show in the first few scores.
  if (scores.scalar_type() == at::kFloat && scores.is_non_overlapping_and_dense()) {
    const std::span first(scores.const_data_ptr<float>(), std::min<size_t>(scores.numel(), 16));
    if (std::ranges::any_of(first, [](float score) { return score < 0 || score > 1; })) return true;
  }
  const auto [sum, least, greatest] = summary_of(scores);
  return least < 0 || greatest > 1 || std::isnan(sum);
}

PairFormulas::PairFormulas(const std::vector<std::string>& names, double parameter)
    : parameter(parameter) {
  for (const std::string& name : names) {
    const auto* named =
        std::ranges::find(kFormulaNames, name, [](const auto& each) { return each.first; });
    TORCH_INTERNAL_ASSERT(named != std::end(kFormulaNames), name);
    formulas.push_back(static_cast<int>(named->second));
  }
}

std::vector<PairTotals<double>> pair_totals_on_host(const PairFormulas& formulas,
                                                    const at::Tensor& x, const at::Tensor& y,
                                                    int64_t series) {
  const std::vector sums = kernels::cpu::run(views_for(formulas, x, y, series).problem);
  std::vector<PairTotals<double>> totals;
  totals.reserve(sums.size());
  for (const kernels::PairSums& each : sums) {
    if (each.is_bad(PairFormula::kSquared)) return {};
    totals.push_back({each.count, each.a, each.b, each.aa, each.ab, each.bb});
  }
  return totals;
}

std::vector<PairTotals<at::Tensor>> pair_totals(const PairFormulas& formulas, const at::Tensor& x,
                                                const at::Tensor& y, int64_t series) {
  const c10::DeviceGuard current(x.device());
  const bool is_fused = ops::can_fuse(x) && ops::can_fuse(y);
  std::vector<PairTotals<at::Tensor>> totals(formulas.formulas.size());
  if (is_fused && x.is_cpu()) {
    std::vector found = pair_totals_on_host(formulas, x, y, series);
    if (found.empty()) return {};
    const at::Tensor all =
        at::from_blob(found.data(), {series, std::ssize(totals), 6}, at::kDouble).clone();
    for (int64_t i = 0; i < std::ssize(totals); ++i)
      std::ranges::copy(all.select(1, i).unbind(1), totals[i].begin());
    return totals;
  }
  std::vector<at::Tensor> sums;
  if (is_fused) sums = pair_sums_on_device(views_for(formulas, x, y, series), x);
  const auto rows = [&](const at::Tensor& tensor) {
    return builtin::widened(series > 1 ? tensor.transpose(0, 1) : tensor).reshape({series, -1});
  };
  for (size_t i = 0; i < totals.size(); ++i) {
    const auto formula = static_cast<PairFormula>(formulas.formulas[i]);
    if (!is_fused) {
      const at::Tensor targets = rows(y);
      const at::Tensor terms = ops::pair_terms(formula, rows(x), targets, formulas.parameter);
      sums.push_back(is_moments(formula) ? ops::pair_moments(terms, targets) : terms.sum(1));
    }
    totals[i] = is_moments(formula) ? totals_in(sums[i])
                                    : PairTotals<at::Tensor>{
                                          sums[i].new_full({series}, y.numel() / series), sums[i]};
  }
  return totals;
}

at::Tensor cosines_of(const at::Tensor& x, const at::Tensor& y) {
  at::Tensor cosines = y.new_empty({y.size(0)}, at::kDouble);
  kernels::cpu::run(ops::RowViews(x, y).problem, cosines.mutable_data_ptr<double>());
  return cosines;
}

at::Tensor token_losses(const at::Tensor& logits, const at::Tensor& target,
                        std::optional<int64_t> ignored) {
  const c10::DeviceGuard current(logits.device());
  const ops::SoftmaxSpec spec{kOp, kernels::SoftmaxStatistic::kNegativeLog, false, ignored};
  if (ops::can_fuse(logits) && ops::can_fuse(target))
    return ops::softmax_tiles(spec, logits, target).sum(0);
  const ops::SoftmaxRows rows = ops::softmax_rows(spec, logits, target, {});
  const at::ScalarType real = ops::widest_float(logits.device());
  return at::stack({rows.terms.sum(real), rows.kept.sum(real), rows.bad_logits.sum(real),
                    rows.bad_targets.sum(real)});
}

at::Tensor ranks_of(const at::Tensor& values) { return ops::ranks_of(values); }

double kendall_tau(const at::Tensor& x, const at::Tensor& y, bool variant_c) {
  return ops::kendall_tau(x, y, variant_c);
}

double frechet_distance(const at::Tensor& moments, const at::Tensor& other) {
  return ops::frechet_distance(moments, other);
}

at::Tensor kernel_distances(const std::array<at::Tensor, 2>& rows, const at::Tensor& subsets,
                            int64_t degree, double gamma, double coef) {
  const at::Tensor in_turn = subsets.flatten(0, 1);
  int64_t next = 0;
  return builtin::kernel_distances(rows, {degree, gamma, coef}, subsets.size(0), subsets.size(2),
                                   [&](int64_t /*among*/) { return in_turn[next++]; });
}

at::Tensor feature_distances(const at::Tensor& one, const at::Tensor& other,
                             const at::Tensor& weights) {
  const c10::DeviceGuard current(one.device());
  return ops::feature_distances(one, other, weights);
}

}  // namespace devmetrics::detail::drop_in
