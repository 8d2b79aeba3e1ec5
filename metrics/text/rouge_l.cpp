#include "devmetrics/metrics/text.h"

namespace devmetrics::metrics {

RougeL::RougeL(const Options& options)
    : MetricOf("RougeL", options, "L", options.multiref, options.alpha) {}

}  // namespace devmetrics::metrics
