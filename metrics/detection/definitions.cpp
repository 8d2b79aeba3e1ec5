#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include "metrics/detection/matched_boxes.h"

namespace devmetrics::builtin {
namespace {

/// The figures that pycocotools prints, in its order.
class CocoFigures final : public MatchedBoxes {
 public:
  explicit CocoFigures(Setup& setup) : MatchedBoxes(setup) {
    const int64_t most = most_detections();
    const std::string at_limit = most == 1 || most == 10 ? "AR-max" : c10::str("AR-", most);
    using Names = std::vector<std::string>;
    setup.traits().value_names =
        has_keypoints() ? Names{"AP@50..95", "AP@50", "AP@75", "AP-M", "AP-L",
                                "AR@50..95", "AR@50", "AR@75", "AR-M", "AR-L"}
                        : Names{"AP@50..95", "AP@50", "AP@75",  "AP-S", "AP-M", "AP-L",
                                "AR-1",      "AR-10", at_limit, "AR-S", "AR-M", "AR-L"};
  }

  Samples per_class(const State& state) const {
    enum Area : uint8_t { kAll, kSmall, kMedium, kLarge };
    const ops::DetectionRanking ranked = ranking(state);
    const at::Tensor each = ranked.scores(kAll, most_detections());
    const auto means = [&](Area area, int64_t most) {
      return ranked.scores(area, most).mean(1).t();
    };
    const at::Tensor all = each.mean(1).t();
    const at::Tensor loose = each.select(1, 0).t();
    const at::Tensor strict = each.select(1, 5).t();
    const at::Tensor medium = means(kMedium, most_detections());
    const at::Tensor large = means(kLarge, most_detections());
    const at::Tensor labels = at::tensor(ranked.labels(), at::kLong);
    if (has_keypoints()) {
      return {labels, at::stack({all[0], loose[0], strict[0], medium[0], large[0], all[1], loose[1],
                                 strict[1], medium[1], large[1]},
                                1)};
    }
    const at::Tensor small = means(kSmall, most_detections());
    return {labels, at::stack({all[0], loose[0], strict[0], small[0], medium[0], large[0],
                               means(kAll, 1)[1], means(kAll, 10)[1], all[1], small[1], medium[1],
                               large[1]},
                              1)};
  }
};

Samples precision_and_recall(const MatchedBoxes& boxes, const State& state) {
  const ops::DetectionRanking ranked = boxes.ranking(state);
  return {at::tensor(ranked.labels(), at::kLong),
          ranked.scores(0, boxes.most_detections()).mean(1)};
}

Samples precision_curves(const MatchedBoxes& boxes, const State& state) {
  const ops::DetectionRanking ranked = boxes.ranking(state);
  return {at::tensor(ranked.labels(), at::kLong), ranked.curves(0, boxes.most_detections())};
}

std::vector<Listing> detection_listings(detail::ReadoutOf<Samples> per_class) {
  return {{"per_class", "The same figures for each label that y has had.", Listing::Form::kByLabel,
           std::move(per_class)},
          {"_curves", "", Listing::Form::kSamples, precision_curves}};
}

std::vector<Option> with_object_options(std::vector<Option> options) {
  const auto& types = MatchedBoxes::kIouTypes;
  const auto& formats = MatchedBoxes::kBoxFormats;
  options.push_back(option::choice("iou_type", "bbox", {types.begin(), types.end()},
                                   "Whether boxes, masks or keypoints are compared."));
  options.push_back(option::choice("box_format", option::kUnset, {formats.begin(), formats.end()},
                                   "Unset, boxes are corners. COCO's files have \"xywh\"."));
  options.push_back(option::numbers("keypoint_sigmas", option::kUnset,
                                    "One for each keypoint. Unset, COCO's 17 for a person."));
  return options;
}

}  // namespace

Family family::detection() {
  Family all{.name = "detection",
             .example =
                 R"([{"boxes": torch.tensor([[0, 0, 9, 9]]), "labels": torch.tensor([1]), )"
                 R"("scores": torch.tensor([0.9])}], [{"boxes": torch.tensor([[0, 0, 9, 9]]), )"
                 R"("labels": torch.tensor([1])}])",
             .includes = {"devmetrics/boxes.h"}};
  const Option num_classes = option::positive(
      option::integer("num_classes", option::kUnset, "If set, a label must be below it."));
  const auto& areas = MatchedBoxes::kAreaNames;

  all.add(
      {.name = "ObjectDetectionAvgPrecisionRecall",
       .doc = "COCO's average precision and average recall, each the mean over IoU thresholds and "
              "classes.",
       .options =
           {"DetectionOptions",
            with_object_options(
                {option::numbers("iou_thresholds", option::kUnset, "Unset, 0.5 to 0.95 by 0.05."),
                 option::numbers("rec_thresholds", option::kUnset, "Unset, 0 to 1 by 0.01."),
                 num_classes,
                 option::positive(option::integer("max_detections_per_image_per_class", 100)),
                 option::choice("area_range", "all", {areas.begin(), areas.end()})})},
       .statistic = reads<MatchedBoxes>(),
       .readout =
           [](const MatchedBoxes& boxes, const State& state) {
             return precision_and_recall(boxes, state).scores.nanmean(0);
           },
       .listings = detection_listings(precision_and_recall),
       .value = kTensor,
       .better = kHigher,
       .sampling = sampled::kZeroToOne});

  all.add({.name = "CommonObjectDetectionMetrics",
           .doc = "COCO's 12 figures by name, such as \"AP@50..95\", or its 10 for keypoints. One "
                  "of a size that no object has is NaN.",
           .options = {"CocoOptions",
                       with_object_options(
                           {num_classes, option::positive(option::integer(
                                             "max_detections_per_image_per_class", option::kUnset,
                                             "Unset, 100, or 20 for keypoints."))})},
           .statistic = reads<CocoFigures>(),
           .readout = [](const CocoFigures& figures,
                         const State& state) { return figures.per_class(state).scores.nanmean(0); },
           .listings = detection_listings(&CocoFigures::per_class),
           .value = kNamed,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});
  return all;
}

}  // namespace devmetrics::builtin
