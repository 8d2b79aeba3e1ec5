#include "metrics/detection/matched_boxes.h"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "ops/host_work.h"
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

/// How far COCO's annotators differ on each of a person's 17 keypoints, in tenths of the person's
/// size.
constexpr std::array kPersonSigmas{0.26, 0.25, 0.25, 0.35, 0.35, 0.79, 0.79, 0.72, 0.72,
                                   0.62, 0.62, 1.07, 1.07, 0.87, 0.87, 0.89, 0.89};

std::vector<double> sigmas_of(const Statistic& metric) {
  if (auto given = metric.find_option<std::vector<double>>("keypoint_sigmas")) {
    TORCH_CHECK_VALUE(
        !given->empty() && metric.option<std::string>("iou_type") == "keypoints", metric.name(),
        ": keypoint_sigmas needs a number for each keypoint, and iou_type='keypoints'");
    for (const double sigma : *given)
      ops::check_positive(metric.name(), "each of keypoint_sigmas", sigma);
    return *given;
  }
  std::vector<double> sigmas(kPersonSigmas.begin(), kPersonSigmas.end());
  for (double& sigma : sigmas) sigma /= 10;
  return sigmas;
}

/// Of rows that are made of numbers of 8 bytes.
template <class Row>
at::Tensor list_of(const std::vector<ops::Matches>& pieces, std::vector<Row> ops::Matches::* rows,
                   at::ScalarType dtype) {
  int64_t count = 0;
  for (const ops::Matches& piece : pieces) count += std::ssize(piece.*rows);
  at::Tensor list = at::empty({count, sizeof(Row) / 8}, dtype);
  auto* next = static_cast<Row*>(list.mutable_data_ptr());
  for (const ops::Matches& piece : pieces) next = std::ranges::copy(piece.*rows, next).out;
  return list.squeeze(1);
}

template <class Row>
std::span<const Row> rows_in(const at::Tensor& list) {
  return {static_cast<const Row*>(list.const_data_ptr()), static_cast<size_t>(list.size(0))};
}

/// A copy on the host, or nothing if they are there already.
std::optional<Boxes> downloaded(const Boxes& boxes, const ops::ObjectSpec& spec,
                                const DeviceArbiter& arbiter) {
  const auto is_on_host = [](const ImageBoxes& image) {
    return std::ranges::all_of(
        std::array{&image.boxes, &image.labels, &image.scores, &image.iscrowd, &image.area,
                   &image.masks, &image.keypoints},
        [](const at::Tensor* each) { return !each->defined() || each->is_cpu(); });
  };
  if (std::ranges::all_of(boxes.y_pred, is_on_host) && std::ranges::all_of(boxes.y, is_on_host))
    return std::nullopt;
  Boxes copy = boxes;
  std::vector<at::Tensor*> places;
  for (std::vector<ImageBoxes>* images : {&copy.y_pred, &copy.y}) {
    for (ImageBoxes& image : *images)
      std::ranges::copy(ops::tensors_read(spec, image), std::back_inserter(places));
  }
  detail::bring_to_host(std::move(places), arbiter);
  return copy;
}

}  // namespace

MatchedBoxes::MatchedBoxes(Setup& setup)
    : Statistic(setup),
      ious_(thresholds(*this, "iou_thresholds", 0.5, 0.95, 10)),
      recalls_(thresholds(*this, "rec_thresholds", 0, 1, 101)),
      sigmas_(sigmas_of(*this)),
      spec_{.op = name(),
            .type = ops::named<ops::IouType>(name(), "iou_type", option<std::string>("iou_type"),
                                             kIouTypes),
            .format = ops::named<ops::BoxFormat>(
                name(), "box_format", find_option<std::string>("box_format").value_or("xyxy"),
                kBoxFormats),
            .num_classes = find_option<int64_t>("num_classes"),
            .keypoints = std::ssize(sigmas_)},
      most_detections_(find_option<int64_t>("max_detections_per_image_per_class")
                           .value_or(has_keypoints() ? 20 : 100)),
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
  traits.extras = {.object_masks = spec_.type == ops::IouType::kMasks,
                   .keypoints = has_keypoints()};
  traits.why_nan = "y has had no object in the area range that is not a crowd";
  share_as("matched boxes", ious_, area, spec_.num_classes, most_detections_,
           option<std::string>("iou_type"), find_option<std::string>("box_format"), sigmas_);
}

void MatchedBoxes::check(const Batch& batch) const {
  if (batch.typed != nullptr) {
    const auto* boxes = dynamic_cast<const Boxes*>(batch.typed);
    TORCH_CHECK_TYPE(boxes != nullptr && boxes->y_pred.size() == boxes->y.size(), name(),
                     ": the batch must be Boxes, with as many images on each side");
    for (size_t i = 0; i < boxes->y.size(); ++i) {
      ops::check_image(spec_, {boxes->y_pred[i], true, i});
      ops::check_image(spec_, {boxes->y[i], false, i});
    }
    return;
  }
  TORCH_CHECK_TYPE(
      spec_.type == ops::IouType::kBoxes, name(),
      ": y_pred and y are tensors, which hold only boxes; for masks or keypoints, give "
      "a dict for each image");
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  const at::IntArrayRef found = batch.y_pred.sizes();
  const at::IntArrayRef wanted = batch.y.sizes();
  TORCH_CHECK_VALUE(found.size() == 3 && wanted.size() == 3 && found[0] == wanted[0] &&
                        found[2] == 6 && (wanted[2] == 5 || wanted[2] == 6),
                    name(), ": y_pred has shape ", found, " and y has shape ", wanted,
                    "; give a dict for each image, or tensors (B, N, 6) and (B, M, 5 or 6)");
}

int64_t MatchedBoxes::match(const Boxes& boxes, size_t image, ops::Matches& matches) const {
  ops::Objects found = ops::read_objects(spec_, {boxes.y_pred[image], true, image});
  ops::Objects wanted = ops::read_objects(spec_, {boxes.y[image], false, image});
  TORCH_CHECK_VALUE(
      found.masks.empty() || wanted.masks.empty() || found.mask_size == wanted.mask_size, name(),
      ": y_pred[", image, "]'s masks have the size ", at::IntArrayRef(found.mask_size), " and y[",
      image, "]'s have ", at::IntArrayRef(wanted.mask_size),
      "; resize the predicted masks to the image");
  const int64_t inverted = std::ranges::count_if(found.all, [](const ops::Object& each) {
    return each.corners[2] < each.corners[0] || each.corners[3] < each.corners[1];
  });
  const auto areas =
      std::span(kAreas).subspan(only_area_.value_or(0), only_area_ ? 1 : kAreas.size());
  matches.add_image({spec_.type, sigmas_, ious_, areas, most_detections_}, std::move(found),
                    std::move(wanted));
  return inverted;
}

void MatchedBoxes::doubt_format(const Boxes& boxes, int64_t inverted) const {
  int64_t detections = 0;
  for (const ImageBoxes& image : boxes.y_pred) detections += image.labels.numel();
  if (2 * inverted > detections) {
    warn_once(
        "most boxes in y_pred end before they start, and so match nothing. If they hold a width "
        "and a height, set box_format to 'xywh' or 'cxcywh'");
  } else if (spec_.type != ops::IouType::kMasks && !find_option<std::string>("box_format") &&
             (std::ranges::any_of(boxes.y_pred, &ImageBoxes::came_as_bbox) ||
              std::ranges::any_of(boxes.y, &ImageBoxes::came_as_bbox))) {
    warn_once(
        "the key 'bbox' is read as corners (x1, y1, x2, y2), but in COCO it holds x, y, width and "
        "height. Set box_format to 'xywh' or 'xyxy' to say which you have");
  }
}

void MatchedBoxes::read(const Batch& batch, Delta& delta) const {
  const auto* given = dynamic_cast<const Boxes*>(batch.typed);
  const std::optional<Boxes> own = [&]() -> std::optional<Boxes> {
    if (given != nullptr) return downloaded(*given, spec_, arbiter());
    const auto [y_pred, y] = arbiter().to(std::tuple(batch.y_pred, batch.y), at::kCPU);
    return Boxes(ops::unpadded_boxes(name(), "y_pred", y_pred),
                 ops::unpadded_boxes(name(), "y", y));
  }();
  const Boxes& boxes = own ? *own : *given;
  const int64_t images_in_piece = spec_.type == ops::IouType::kMasks ? 1 : 16;
  std::vector<ops::Matches> pieces(kernels::ceil_div(boxes.size(), images_in_piece));
  std::atomic<int64_t> inverted = 0;
  ops::for_each_on_threads(std::ssize(pieces), [&](int64_t piece) {
    const int64_t end = std::min((piece + 1) * images_in_piece, boxes.size());
    for (int64_t i = piece * images_in_piece; i < end; ++i)
      inverted += match(boxes, i, pieces[piece]);
  });
  doubt_format(boxes, inverted);
  delta.add(scores_, list_of(pieces, &ops::Matches::scores, at::kDouble));
  delta.add(outcomes_, list_of(pieces, &ops::Matches::outcomes, at::kLong));
  delta.add(truths_, list_of(pieces, &ops::Matches::truths, at::kLong));
  delta.count(State::kSamples, boxes.size());
}

ops::DetectionRanking MatchedBoxes::ranking(const State& state) const {
  TORCH_CHECK_VALUE(state[scores_].size(0) == state[outcomes_].size(0) &&
                        state[scores_].isfinite().all().item<bool>(),
                    name(), ": the loaded state is damaged");
  return {rows_in<double>(state[scores_]), rows_in<ops::Outcome>(state[outcomes_]),
          rows_in<ops::Truth>(state[truths_]), ious_.size(), recalls_};
}

}  // namespace devmetrics::builtin
