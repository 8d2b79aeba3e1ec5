#include "metrics/fairness/declared_groups.h"

#include <ATen/ops/searchsorted.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

namespace devmetrics::builtin {

DeclaredGroups::DeclaredGroups(const Statistic& statistic)
    : arbiter_(statistic.arbiter()), groups_(statistic.option<std::vector<int64_t>>("groups")) {
  std::vector<int64_t> sorted = groups_;
  std::ranges::sort(sorted);
  TORCH_CHECK_VALUE(!sorted.empty() && std::ranges::adjacent_find(sorted) == sorted.end(),
                    statistic.name(), ": groups must list each group once, but is ",
                    at::IntArrayRef(sorted));
  if (sorted == groups_ && sorted.front() == 0 && sorted.back() == size() - 1) return;
  const auto [groups, places] = at::tensor(groups_, at::kLong).sort();
  table_ = arbiter_.keep(at::stack({groups, places}));
}

at::Tensor DeclaredGroups::places_of(const at::Tensor& labels) const {
  if (!table_) return labels;
  const at::Tensor table = arbiter_.replica(*table_, labels.device());
  // XLA would search on the host, but it fuses a count.
  const at::Tensor below = labels.is_xla() ? labels.unsqueeze(1).gt(table[0]).sum(1)
                                           : at::searchsorted(table[0], labels.contiguous());
  const at::Tensor nearest = below.clamp_max(size() - 1);
  const at::Tensor found = table.index_select(1, nearest);
  return found[1].masked_fill(found[0].ne(labels), -1);
}

}  // namespace devmetrics::builtin
