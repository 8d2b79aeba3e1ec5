#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <algorithm>

#include "metrics/classes/ratios.h"
#include "metrics/fairness/group_rates.h"
#include "metrics/fairness/subgroups.h"

namespace devmetrics::builtin {
namespace {

Fraction selection_rate(const Statistic& /*self*/, const ClassCounts& counts) {
  return {counts.predicted, counts.total};
}

std::shared_ptr<const Statistic> read_for_gap(Setup& setup) {
  auto subgroups = std::make_shared<Subgroups>(setup);
  TORCH_CHECK_VALUE(!setup.traits().clusters, subgroups->name(), ": base_metric is a ",
                    subgroups->base_metric()->name(),
                    ", whose value is not one to compare; use a SubgroupMetric");
  return subgroups;
}

at::Tensor gap_between_groups(const Subgroups& subgroups, const State& state) {
  const at::Tensor values = subgroups.values(state);
  const at::Tensor undefined = values.isnan();
  const at::Tensor gaps = values.masked_fill(undefined, -HUGE_VAL)
                              .amax(0)
                              .sub(values.masked_fill(undefined, HUGE_VAL).amin(0));
  const at::Tensor largest = gaps.masked_fill(undefined.eq(0).sum(0).lt(2), -1).max();
  return largest.masked_fill(largest.lt(0), NAN);
}

at::Tensor tally_right(const ops::Decisions& decisions, const ops::LabelShape& shape) {
  at::Tensor kept = decisions.targets.kept;
  at::Tensor wrong = decisions.predicted.ne(decisions.targets.labels).bitwise_and(kept);
  if (shape.task == ops::Task::kMultilabel) {
    kept = kept.any(1);
    wrong = wrong.any(1);
  }
  return at::stack({kept.bitwise_xor(wrong), kept}, 1).reshape({kept.size(0), 2, -1}).sum(2);
}

at::Tensor tally_selected(const ops::Decisions& decisions, const ops::LabelShape& shape) {
  const int64_t samples = decisions.predicted.size(0);
  if (shape.task == ops::Task::kMultilabel) {
    const at::Tensor predicted = decisions.predicted.reshape({samples, shape.classes, -1});
    return at::cat({predicted.sum(2), predicted.new_full({samples, 1}, predicted.size(2))}, 1);
  }
  const at::Tensor kept = decisions.targets.kept.reshape({samples, -1}).to(at::kLong);
  const at::Tensor selected =
      kept.new_zeros({samples, shape.classes})
          .scatter_add_(1, decisions.predicted.reshape({samples, -1}), kept);
  return at::cat({selected, kept.sum(1, /*keepdim=*/true)}, 1);
}

std::shared_ptr<const Statistic> read_selections(Setup& setup) {
  auto rates = std::make_shared<GroupRates>(setup, Labelled::Needs::kClasses, tally_selected);
  TORCH_CHECK_VALUE(!rates->spec().is_multilabel || !rates->spec().ignore_index, rates->name(),
                    ": ignore_index cannot be used with is_multilabel; use SubgroupDifference of a "
                    "SelectionRate");
  return rates;
}

}  // namespace

Family family::fairness() {
  Family all{.name = "fairness",
             .example = "torch.randn(16, 6), torch.randint(6, (16,)), groups=torch.arange(16) % 2",
             .includes = {"devmetrics/metrics/classes.h", "devmetrics/subgroups.h"}};
  const Option groups{"groups", Option::Type::kIntegers, false, std::vector<int64_t>{0, 1},
                      "Samples of any other group are left out."};
  const Option any_groups{"groups", Option::Type::kGroups, true, groups.fallback,
                          "Samples of any other group are left out. Unset, every group counts."};
  OptionSet of_rates{"DisparityOptions", label_options().all};
  of_rates.all.insert(of_rates.all.begin(), groups);

  all.add(
      {.name = "SelectionRate",
       .doc = "For each class or label, the share of samples for which it is predicted.",
       .options = label_options(),
       .statistic = reads<Ratios>(Ratio::Kind{selection_rate, "every target was ignored", "none"}),
       .readout = &Ratios::averaged,
       .value = kTensor,
       .sampling = sampled::kZeroToOne,
       .example = "torch.randn(16, 6), torch.randint(6, (16,))"});

  all.add({.name = "SubgroupMetric",
           .doc = "The value of base_metric for each group, and NaN for one that has none. "
                  "update() takes groups.",
           .options = {"SubgroupOptions", {any_groups}},
           .positional = "groups",
           .part = Definition::Part::kBaseMetric,
           .statistic = reads<Subgroups>(),
           .readout = &Subgroups::values,
           .value = kForEachGroup,
           .has_own_class = true});

  all.add({.name = "SubgroupDifference",
           .doc = "The largest gap between two groups in any element of base_metric's value. "
                  "update() takes groups.",
           .options = {"SubgroupOptions", {any_groups}},
           .positional = "groups",
           .part = Definition::Part::kBaseMetric,
           .statistic = read_for_gap,
           .readout = gap_between_groups,
           .better = kLower,
           .sampling = sampled::kGap,
           .why_nan = "fewer than two of the groups have a value",
           .has_own_class = true});

  all.add({.name = "SubgroupAccuracyDifference",
           .doc = "The largest gap in Accuracy between two groups. update() takes groups.",
           .options = of_rates,
           .positional = "groups",
           .statistic = reads<GroupRates>(Labelled::Needs::kAnyLabels, tally_right),
           .readout = &GroupRates::largest_gap,
           .better = kLower,
           .sampling = sampled::kGap});

  all.add({.name = "DemographicParityDifference",
           .doc = "The largest gap in any class's SelectionRate between two groups. update() takes "
                  "groups.",
           .options = of_rates,
           .positional = "groups",
           .statistic = read_selections,
           .readout = &GroupRates::largest_gap,
           .better = kLower,
           .sampling = sampled::kGap});
  return all;
}

}  // namespace devmetrics::builtin
