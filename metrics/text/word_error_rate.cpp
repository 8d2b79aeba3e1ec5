#include "devmetrics/metrics/text.h"

namespace devmetrics::metrics {

WordErrorRate::WordErrorRate(const Options& options)
    : MetricOf("WordErrorRate", options, /*of_words=*/true) {}

}  // namespace devmetrics::metrics
