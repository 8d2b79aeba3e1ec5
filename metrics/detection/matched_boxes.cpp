#include "metrics/detection/matched_boxes.h"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <cstring>

#include "devmetrics/interrupt.h"
#include "metrics/detection/box_reading.h"
#include "ops/option_checks.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

constexpr std::array<ops::AreaRange, 4> kAreas{
    {{0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}}};

/// Rising. The default is rounded as NumPy's linspace does, since a recall often lies exactly on
/// one.
std::vector<double> thresholds(const Statistic& metric, const char* name, double first, double last,
                               int count) {
  const auto given = metric.find_option<std::vector<double>>(name);
  std::vector<double> values = given.value_or(std::vector<double>(count, last));
  for (int i = 0; !given && i + 1 < count; ++i) {
    const volatile double offset = i * ((last - first) / (count - 1));  // never fused with the sum
    values[i] = first + offset;
  }
  TORCH_CHECK_VALUE(
      !values.empty() &&
          std::ranges::all_of(values, [](double value) { return value >= 0 && value <= 1; }),
      metric.name(), ": ", name, " must be one or more numbers from 0 to 1, but is ",
      at::ArrayRef<double>(values));
  std::ranges::sort(values);
  return values;
}

/// Of rows that are made of numbers of 8 bytes.
template <class Row>
at::Tensor list_of(const std::vector<Row>& rows, at::ScalarType dtype) {
  constexpr int64_t kWidth = sizeof(Row) / 8;
  at::Tensor list = at::empty({std::ssize(rows), kWidth}, dtype);
  std::ranges::copy(rows, static_cast<Row*>(list.mutable_data_ptr()));
  return list.squeeze(1);
}

template <class Row>
std::span<const Row> rows_in(const at::Tensor& list) {
  return {static_cast<const Row*>(list.const_data_ptr()), static_cast<size_t>(list.size(0))};
}

/// In one move, so with one wait.
Boxes on_host(const DeviceArbiter& arbiter, Boxes boxes) {
  std::vector<at::Tensor*> places;
  for (std::vector<ImageBoxes>* images : {&boxes.y_pred, &boxes.y}) {
    for (ImageBoxes& image : *images)
      places.insert(places.end(),
                    {&image.boxes, &image.labels, &image.scores, &image.iscrowd, &image.area});
  }
  std::erase_if(places,
                [](const at::Tensor* tensor) { return !tensor->defined() || tensor->is_cpu(); });
  std::vector<at::Tensor> tensors;
  tensors.reserve(places.size());
  for (const at::Tensor* place : places) tensors.push_back(place->detach());
  tensors = arbiter.to(std::move(tensors), at::kCPU);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = tensors[i];
  return boxes;
}

}  // namespace

MatchedBoxes::MatchedBoxes(Setup& setup, std::vector<std::string> value_names)
    : Statistic(setup),
      ious_(thresholds(*this, "iou_thresholds", 0.5, 0.95, 10)),
      recalls_(thresholds(*this, "rec_thresholds", 0, 1, 101)),
      num_classes_(find_option<int64_t>("num_classes")),
      most_detections_(find_option<int64_t>("max_detections_per_image_per_class").value_or(100)),
      scores_(setup.declare(StateSpec::list("scores", at::kDouble))),
      outcomes_(setup.declare(StateSpec::list("outcomes", at::kLong, std::vector<int64_t>{4}))),
      truths_(setup.declare(StateSpec::list("truths", at::kLong, std::vector<int64_t>{2}))) {
  const auto area = find_option<std::string>("area_range");
  if (area) only_area_ = ops::index_named(name(), "area_range", *area, kAreaNames);
  TORCH_CHECK_VALUE(ious_.size() <= 64, name(), ": there are ", ious_.size(),
                    " iou_thresholds; give at most 64");
  detail::Traits& traits = setup.traits();
  traits.inputs = Inputs::kBoxes;
  traits.finishes_on_host = true;
  traits.value_names = std::move(value_names);
  traits.why_nan = "y has had no object in the area range that is not a crowd";
  share_as("matched boxes", ious_, area, num_classes_, most_detections_);
}

void MatchedBoxes::check(const Batch& batch) const {
  if (batch.typed != nullptr) {
    const auto* boxes = dynamic_cast<const Boxes*>(batch.typed);
    TORCH_CHECK_TYPE(boxes != nullptr && boxes->y_pred.size() == boxes->y.size(), name(),
                     ": the batch must be Boxes, with as many images on each side");
    ops::check_boxes(name(), "y_pred", boxes->y_pred);
    return ops::check_boxes(name(), "y", boxes->y);
  }
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  const at::IntArrayRef found = batch.y_pred.sizes();
  const at::IntArrayRef wanted = batch.y.sizes();
  TORCH_CHECK_VALUE(found.size() == 3 && wanted.size() == 3 && found[0] == wanted[0] &&
                        found[2] == 6 && (wanted[2] == 5 || wanted[2] == 6),
                    name(), ": y_pred has shape ", found, " and y has shape ", wanted,
                    "; give a dict for each image, or tensors (B, N, 6) and (B, M, 5 or 6)");
}

void MatchedBoxes::read(const Batch& batch, Delta& delta) const {
  const Boxes boxes = [&]() -> Boxes {
    if (batch.typed != nullptr) return on_host(arbiter(), dynamic_cast<const Boxes&>(*batch.typed));
    const auto [y_pred, y] = arbiter().to(std::tuple(batch.y_pred, batch.y), at::kCPU);
    return {ops::unpadded_boxes(name(), "y_pred", y_pred), ops::unpadded_boxes(name(), "y", y)};
  }();
  const ops::Matching matching{
      ious_, std::span(kAreas).subspan(only_area_.value_or(0), only_area_ ? 1 : kAreas.size()),
      most_detections_};
  ops::Matches matches;
  for (int64_t i = 0; i < boxes.size(); ++i) {
    detail::allow_interrupt();
    matches.add_image(matching, ops::read_boxes(name(), "y_pred", boxes.y_pred[i], num_classes_),
                      ops::read_boxes(name(), "y", boxes.y[i], num_classes_));
  }
  delta.add(scores_, list_of(matches.scores, at::kDouble));
  delta.add(outcomes_, list_of(matches.outcomes, at::kLong));
  delta.add(truths_, list_of(matches.truths, at::kLong));
  delta.count(State::kSamples, boxes.size());
}

ops::DetectionRanking MatchedBoxes::ranking(const State& state) const {
  TORCH_CHECK_VALUE(state[scores_].size(0) == state[outcomes_].size(0) &&
                        state[scores_].isfinite().all().item<bool>(),
                    name(), ": the loaded state is damaged");
  return {rows_in<double>(state[scores_]), rows_in<ops::Outcome>(state[outcomes_]),
          rows_in<ops::Truth>(state[truths_])};
}

at::Tensor MatchedBoxes::scores(const ops::DetectionRanking& ranking, size_t area,
                                int64_t most_detections) const {
  const auto each = ranking.scores(area, ious_.size(), most_detections, recalls_);
  at::Tensor table = at::empty({std::ssize(each), 2}, at::kDouble);
  std::memcpy(table.mutable_data_ptr(), each.data(), table.nbytes());
  return table;
}

}  // namespace devmetrics::builtin
