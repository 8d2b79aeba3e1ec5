#include "kernels/cpu/threads.h"
#include "metrics/order/kept_pairs.h"
#include "metrics/order/ranking.h"

namespace devmetrics::builtin {
namespace {

/// It is 0 where the prediction is exact.
at::Tensor relative_to(const at::Tensor& errors, const at::Tensor& scale) {
  return errors.div(scale).abs().masked_fill(errors.eq(0), 0);
}

at::Tensor errors_over_deviations(const KeptPairs::Errors& all) {
  return relative_to(all.errors, all.deviations());
}

at::Tensor spearman(const KeptPairs& pairs, const State& state) {
  return pairs.of_orders(state, [](const at::Tensor& y_pred, const at::Tensor& y) {
    const double middle = static_cast<double>(y.size(0) + 1) / 2;
    std::array sides{y_pred, y};
    kernels::cpu::on_threads(2, y.size(0) > 20000 ? 1 : 2, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        sides.at(i) = ops::ranks_of(sides.at(i));
        for (double& rank : std::span(sides.at(i).mutable_data_ptr<double>(), y.size(0)))
          rank -= middle;
      }
    });
    const auto& [a, b] = sides;
    return a.dot(b).div(a.dot(a).mul(b.dot(b)).sqrt());
  });
}

at::Tensor kendall(const KeptPairs& pairs, const State& state) {
  const bool variant_c = pairs.option<std::string>("variant") == "c";
  return pairs.of_orders(state, [&](const at::Tensor& y_pred, const at::Tensor& y) {
    return y.new_full({}, ops::kendall_tau(y_pred, y, variant_c));
  });
}

}  // namespace

Family family::order() {
  Family all{.name = "order",
             .example = "torch.randn(16), torch.randn(16)",
             .includes = {"devmetrics/metrics/errors.h"}};
  const Option per_output = option::per_output();
  const char* const constant = "y_pred or y is constant, or there is only one sample";

  all.add({.name = "MedianAbsoluteError",
           .doc = "The median of |y - y_pred|.",
           .options = output_options(),
           .statistic = reads<KeptPairs>(),
           .readout =
               [](const KeptPairs& pairs, const State& state) {
                 return pairs.of_errors(state, [](const KeptPairs::Errors& each) {
                   return each.median(each.errors.abs());
                 });
               },
           .better = kLower,
           .sampling = sampled::kMedian});

  all.add({.name = "MedianAbsolutePercentageError",
           .doc = "100 times the median of |y - y_pred| / |y|.",
           .options = output_options(),
           .statistic = reads<KeptPairs>(),
           .readout =
               [](const KeptPairs& pairs, const State& state) {
                 return pairs.of_errors(state, [](const KeptPairs::Errors& each) {
                   return each.median(relative_to(each.errors, each.y)).mul(100);
                 });
               },
           .better = kLower,
           .sampling = sampled::kMedian});

  all.add({.name = "MedianRelativeAbsoluteError",
           .doc = "The median of |y - y_pred| / |y - mean y|.",
           .options = output_options(),
           .statistic = reads<KeptPairs>(),
           .readout =
               [](const KeptPairs& pairs, const State& state) {
                 return pairs.of_errors(state, [](const KeptPairs::Errors& each) {
                   return each.median(errors_over_deviations(each));
                 });
               },
           .better = kLower,
           .sampling = sampled::kMedian});

  all.add({.name = "GeometricMeanRelativeAbsoluteError",
           .doc = "The geometric mean of |y - y_pred| / |y - mean y|.",
           .options = output_options(),
           .statistic = reads<KeptPairs>(),
           .readout =
               [](const KeptPairs& pairs, const State& state) {
                 return pairs.of_errors(state, [](const KeptPairs::Errors& each) {
                   return each.mean(errors_over_deviations(each).log()).exp();
                 });
               },
           .better = kLower,
           .sampling = sampled::kFromZero,
           .why_nan = "one prediction is exact, and another y equals the mean of y"});

  all.add({.name = "SpearmanRankCorrelation",
           .doc = "The correlation of ranks, with ties sharing their mean rank. It pools all the "
                  "outputs unless per_output is set.",
           .options = {.type = "SpearmanOptions", .all = {per_output}, .was_plain = true},
           .statistic = reads<KeptPairs>(KeptPairs::Use::kRanks),
           .readout = spearman,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .why_nan = constant});

  all.add(
      {.name = "KendallRankCorrelation",
       .doc =
           "Kendall's tau-b, or Stuart's tau-c. It pools all the outputs unless per_output is set.",
       .options = {"KendallOptions", {option::choice("variant", "b", {"b", "c"}), per_output}},
       .statistic = reads<KeptPairs>(KeptPairs::Use::kRanks),
       .readout = kendall,
       .better = kHigher,
       .sampling = sampled::kCorrelation,
       .why_nan = constant});
  return all;
}

}  // namespace devmetrics::builtin
