#include "devmetrics/metrics/text.h"

namespace devmetrics::metrics {

RougeN::RougeN(const Options& options)
    : MetricOf("RougeN", options, std::to_string(options.ngram), options.multiref, options.alpha) {}

}  // namespace devmetrics::metrics
