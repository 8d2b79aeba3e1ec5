#include "metrics/segmentation/matched_segments.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/util/hash.h>

#include <map>

#include "ops/host_work.h"
#include "ops/views.h"

namespace devmetrics::builtin {

MatchedSegments::MatchedSegments(Setup& setup)
    : Statistic(setup),
      categories_(option<std::vector<int64_t>>("things")),
      things_(std::ssize(categories_)),
      allows_unknown_(is_on("allow_unknown_preds_category")) {
  std::ranges::copy(option<std::vector<int64_t>>("stuffs"), std::back_inserter(categories_));
  for (const int64_t category : categories_) {
    TORCH_CHECK_VALUE(indices_.emplace(category, std::ssize(indices_)).second, name(),
                      ": the category ", category,
                      " is listed twice in things and stuffs; list it once, in one of them");
  }
  counts_ = setup.declare(StateSpec::sum("counts", StateSpec::kFromFirstBatch));
  accept_weights(setup);
  detail::Traits& traits = setup.traits();
  traits.reads_on_host = traits.finishes_on_host = true;
  traits.value_names = {"PQ", "SQ", "RQ"};
}

void MatchedSegments::check(const Batch& batch) const {
  TORCH_CHECK_VALUE(!categories_.empty(), name(),
                    ": things and stuffs are both empty; construct it with the categories of each");
  for (const auto& [argument, tensor] : {std::pair("y_pred", &batch.y_pred), {"y", &batch.y}}) {
    TORCH_CHECK_TYPE(at::isIntegralType(tensor->scalar_type(), /*includeBool=*/false), name(), ": ",
                     argument, " has dtype ", ops::dtype_name(tensor->scalar_type()),
                     ", but must hold integers");
  }
  TORCH_CHECK_VALUE(
      batch.y_pred.sizes() == batch.y.sizes() && batch.y.dim() >= 3 && batch.y.size(-1) == 2,
      name(), ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ", batch.y.sizes(),
      "; both must be (B, ..., 2), with each pixel's category and instance");
}

MatchedSegments::Segment MatchedSegments::segment_of(const int64_t* pixel,
                                                     bool is_predicted) const {
  const auto found = indices_.find(pixel[0]);
  if (found != indices_.end()) return {found->second, found->second < things_ ? pixel[1] : 0};
  TORCH_CHECK_VALUE(!is_predicted || allows_unknown_, name(), ": y_pred holds the category ",
                    pixel[0],
                    ", which is in neither things nor stuffs; add it, or set "
                    "allow_unknown_preds_category=True to read it as void");
  return {kVoid, 0};
}

void MatchedSegments::match(const int64_t* y_pred, const int64_t* y, int64_t pixels,
                            double* rows) const {
  using Pair = std::pair<Segment, Segment>;
  std::unordered_map<Pair, int64_t, c10::hash<Pair>> overlaps;
  const auto repeats = [](const int64_t* side, int64_t pixel) {
    return side[2 * pixel] == side[(2 * pixel) - 2] &&
           side[(2 * pixel) + 1] == side[(2 * pixel) - 1];
  };
  for (int64_t first = 0, end = 1; first < pixels; first = end++) {
    while (end < pixels && repeats(y_pred, end) && repeats(y, end)) ++end;
    overlaps[{segment_of(y_pred + (2 * first), true), segment_of(y + (2 * first), false)}] +=
        end - first;
  }

  struct Areas {
    int64_t whole = 0;
    int64_t on_void = 0;
    bool is_matched = false;
  };
  std::map<Segment, Areas> found;
  std::map<Segment, Areas> wanted;
  const auto add = [](Areas& areas, const Segment& other, int64_t area) {
    areas.whole += area;
    if (other.first == kVoid) areas.on_void += area;
  };
  for (const auto& [pair, area] : overlaps) {
    add(found[pair.first], pair.second, area);
    add(wanted[pair.second], pair.first, area);
  }
  for (const auto& [pair, area] : overlaps) {
    const int64_t category = pair.first.first;
    if (category == kVoid || category != pair.second.first) continue;
    Areas& one = found[pair.first];
    Areas& other = wanted[pair.second];
    const int64_t either = one.whole - one.on_void + other.whole - other.on_void - area;
    if (2 * area <= either) continue;
    one.is_matched = other.is_matched = true;
    rows[(category * kColumns) + kSummedIou] +=
        static_cast<double>(area) / static_cast<double>(either);
    ++rows[(category * kColumns) + kMatches];
  }
  for (const auto& [side, column] : {std::pair(&found, kFalse), {&wanted, kMissed}}) {
    for (const auto& [segment, areas] : *side) {
      if (segment.first != kVoid && !areas.is_matched && 2 * areas.on_void <= areas.whole)
        ++rows[(segment.first * kColumns) + column];
    }
  }
}

void MatchedSegments::read(const Batch& given, Delta& delta) const {
  const Batch batch = detail::on_host(given, arbiter());
  const Weights weights = weights_of(batch, {&delta, 1});
  const at::Tensor y_pred = batch.y_pred.to(at::kLong).contiguous();
  const at::Tensor y = batch.y.to(at::kLong).contiguous();
  const int64_t samples = y.size(0);
  const int64_t size = y.numel() / samples;
  const at::Tensor rows = at::zeros({samples, std::ssize(categories_), kColumns}, at::kDouble);
  const at::Tensor kept = weights ? weights.kept.contiguous() : at::Tensor();
  auto* out = rows.mutable_data_ptr<double>();
  ops::for_each_on_threads(samples, [&](int64_t i) {
    if (kept.defined() && !kept.const_data_ptr<bool>()[i]) return;
    match(y_pred.const_data_ptr<int64_t>() + (i * size), y.const_data_ptr<int64_t>() + (i * size),
          size / 2, out + (i * rows.stride(0)));
  });
  delta.add_each(counts_, weights.applied(rows));
  weights ? count(weights.kept, weights.values, delta) : delta.count(State::kSamples, samples);
}

Samples MatchedSegments::per_class(const State& state) const {
  const at::Tensor counts = state.sum(counts_).t();
  const at::Tensor segments = counts[kFalse].add(counts[kMissed]).div(2).add(counts[kMatches]);
  const at::Tensor of_matches =
      counts[kSummedIou].div(counts[kMatches]).masked_fill(counts[kMatches].eq(0), 0);
  const at::Tensor figures =
      at::stack({counts[kSummedIou].div(segments), of_matches, counts[kMatches].div(segments)}, 1);
  const at::Tensor seen = segments.gt(0).nonzero().squeeze(1);
  return {at::tensor(categories_, at::kLong).index_select(0, seen), figures.index_select(0, seen)};
}

}  // namespace devmetrics::builtin
