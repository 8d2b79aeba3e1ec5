#include "devmetrics/metrics/text.h"

namespace devmetrics::metrics {

CharacterErrorRate::CharacterErrorRate(const Options& options)
    : MetricOf("CharacterErrorRate", options, /*of_words=*/false) {}

}  // namespace devmetrics::metrics
