#include <ATen/ops/stack.h>

#include "devmetrics/metrics/detection.h"
#include "ops/detection.h"

namespace devmetrics::metrics {

CommonObjectDetectionMetrics::CommonObjectDetectionMetrics(const Options& options)
    : MetricOf("CommonObjectDetectionMetrics", options,
               DetectionOptions{.num_classes = options.num_classes}, /*in_every_range=*/true) {
  name_values({"AP@50..95", "AP@50", "AP@75", "AP-S", "AP-M", "AP-L", "AR-1", "AR-10", "AR-100",
               "AR-S", "AR-M", "AR-L"});
}

at::Tensor CommonObjectDetectionMetrics::finish(const State& state) const {
  const ops::DetectionRanking ranked = ranking(state);
  const auto means = [&](size_t area, int64_t most) { return scores(ranked, area, most).mean(0); };
  const at::Tensor each = scores(ranked, 0, 100);
  const at::Tensor all = each.mean(0);
  const at::Tensor small = means(1, 100);
  const at::Tensor medium = means(2, 100);
  const at::Tensor large = means(3, 100);
  return at::stack({all[0], each[0][0], each[5][0], small[0], medium[0], large[0], means(0, 1)[1],
                    means(0, 10)[1], all[1], small[1], medium[1], large[1]});
}

}  // namespace devmetrics::metrics
