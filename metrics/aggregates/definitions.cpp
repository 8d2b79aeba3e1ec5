#include "metrics/aggregates/values.h"

namespace devmetrics::builtin {

Family family::aggregates() {
  using Kept = Values::Kept;
  Family all{.name = "aggregates", .example = "torch.rand(16), weights=torch.rand(16)"};
  const OptionSet options{.type = "AggregateOptions",
                          .all = {{"nan_strategy",
                                   Option::Type::kStringOrNumber,
                                   false,
                                   std::string("error"),
                                   "A number takes the place of each NaN.",
                                   {"error", "warn", "ignore"}}},
                          .was_plain = true};

  all.add({.name = "Average",
           .doc = "The weighted mean of update(values, weights) over the first dimension. Weights "
                  "are optional.",
           .options = options,
           .statistic = reads<Values>(Kept::kMean),
           .readout = &Values::mean,
           .value = kTensor});

  all.add(
      {.name = "GeometricAverage",
       .doc =
           "The weighted geometric mean of update(values, weights). Values must not be negative.",
       .options = options,
       .statistic = reads<Values>(Kept::kMeanOfLogs),
       .readout = [](const Values& logs, const State& state) { return logs.mean(state).exp(); },
       .value = kTensor,
       .sampling = sampled::kFromZero});

  all.add({.name = "Sum",
           .doc = "The weighted sum of update(values, weights) over the first dimension.",
           .options = options,
           .statistic = reads<Values>(Kept::kTotal),
           .readout = &Values::total,
           .value = kTensor});

  all.add({.name = "Minimum",
           .doc = "The least of all the values whose weight is not 0.",
           .options = options,
           .statistic = reads<Values>(Kept::kLeast),
           .readout = &Values::extreme});

  all.add({.name = "Maximum",
           .doc = "The greatest of all the values whose weight is not 0.",
           .options = options,
           .statistic = reads<Values>(Kept::kGreatest),
           .readout = &Values::extreme});
  return all;
}

}  // namespace devmetrics::builtin
