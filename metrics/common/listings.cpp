#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/metric_core.h"

namespace devmetrics::detail {
namespace {

const Listing& listing_of(const Metric& metric, std::string_view name) {
  if (const Definition* definition = definition_of(metric)) {
    const auto found = std::ranges::find(definition->listings, name, &Listing::name);
    if (found != definition->listings.end()) return *found;
  }
  C10_THROW_ERROR(TypeError, c10::str(metric.name(), " has no method ", name));
}

}  // namespace

Samples listed(const Metric& metric, std::string_view listing, const Ranks& ranks) {
  const Listing& found = listing_of(metric, listing);
  const PlainOps plain;
  return found.read(*Inside::core(metric).statistic, Inside::checked_state(metric, ranks));
}

Samples worst_listed(const Metric& metric, int64_t k, const Ranks& ranks) {
  TORCH_CHECK_VALUE(k >= 0, metric.name(), ": k must not be negative, but is ", k);
  const Samples all = listed(metric, "samples", ranks);
  at::Tensor merits = all.scores.dim() > 1 ? all.scores.flatten(1).nanmean(1) : all.scores;
  if (definition_of(metric)->better == Definition::Better::kLower) merits = merits.neg();
  const at::Tensor order = merits.argsort(/*stable=*/true, 0, false).slice(0, 0, k);  // NaN is last
  return {all.ids.index_select(0, order), all.scores.index_select(0, order)};
}

Samples text_listing(std::string_view text) {
  return {{}, at::tensor(std::vector<uint8_t>(text.begin(), text.end()), at::kByte)};
}

std::string listed_text(const Metric& metric, std::string_view listing, const Ranks& ranks) {
  const at::Tensor bytes = listed(metric, listing, ranks).scores;
  return {static_cast<const char*>(bytes.const_data_ptr()), bytes.nbytes()};
}

double listed_per_byte(const Metric& metric, std::string_view listing, int64_t bytes,
                       const Ranks& ranks) {
  TORCH_CHECK_VALUE(bytes > 0, metric.name(), ": bytes must be positive, but is ", bytes,
                    "; give the length of all the text that was scored");
  return listed(metric, listing, ranks).scores.item<double>() / static_cast<double>(bytes);
}

NamedValues named_figures(const Metric& metric, std::string_view listing, const Ranks& ranks) {
  const at::Tensor values = listed(metric, listing, ranks).scores;
  NamedValues named;
  for (const char* name : listing_of(metric, listing).figures)
    named.emplace(name, values[std::ssize(named)].item<double>());
  return named;
}

}  // namespace devmetrics::detail
