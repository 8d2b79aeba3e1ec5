#include <ATen/ops/stack.h>

#include "metrics/detection/matched_boxes.h"

namespace devmetrics::builtin {
namespace {

at::Tensor precision_and_recall(const MatchedBoxes& boxes, const State& state) {
  return boxes.scores(boxes.ranking(state), 0, boxes.most_detections()).mean(0);
}

at::Tensor coco_figures(const MatchedBoxes& boxes, const State& state) {
  const ops::DetectionRanking ranked = boxes.ranking(state);
  const auto means = [&](size_t area, int64_t most) {
    return boxes.scores(ranked, area, most).mean(0);
  };
  const at::Tensor each = boxes.scores(ranked, 0, 100);
  const at::Tensor all = each.mean(0);
  const at::Tensor small = means(1, 100);
  const at::Tensor medium = means(2, 100);
  const at::Tensor large = means(3, 100);
  return at::stack({all[0], each[0][0], each[5][0], small[0], medium[0], large[0], means(0, 1)[1],
                    means(0, 10)[1], all[1], small[1], medium[1], large[1]});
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
       .options = {"DetectionOptions",
                   {option::numbers("iou_thresholds", option::kUnset,
                                    "Unset, 0.5 to 0.95 by 0.05."),
                    option::numbers("rec_thresholds", option::kUnset, "Unset, 0 to 1 by 0.01."),
                    num_classes,
                    option::positive(option::integer("max_detections_per_image_per_class", 100)),
                    option::choice("area_range", "all", {areas.begin(), areas.end()})}},
       .statistic = reads<MatchedBoxes>(),
       .readout = precision_and_recall,
       .value = kTensor,
       .better = kHigher,
       .sampling = sampled::kZeroToOne});

  all.add({.name = "CommonObjectDetectionMetrics",
           .doc = "COCO's 12 figures by name, such as \"AP@50..95\". One of a size that no object "
                  "has is NaN.",
           .options = {"CocoOptions", {num_classes}},
           .statistic = reads<MatchedBoxes>(
               std::vector<std::string>{"AP@50..95", "AP@50", "AP@75", "AP-S", "AP-M", "AP-L",
                                        "AR-1", "AR-10", "AR-100", "AR-S", "AR-M", "AR-L"}),
           .readout = coco_figures,
           .value = kNamed,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});
  return all;
}

}  // namespace devmetrics::builtin
