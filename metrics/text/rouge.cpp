#include "devmetrics/metrics/text.h"

namespace devmetrics::metrics {

Rouge::Rouge(const Options& options)
    : MetricOf("Rouge", options, options.variants, options.multiref, options.alpha) {}

}  // namespace devmetrics::metrics
