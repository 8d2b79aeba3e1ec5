#pragma once

// What all metrics that keep each sample's score have in common.
namespace devmetrics::detail {

/// A sample scored twice may differ by this share, if its model is not deterministic.
inline constexpr double kSameScore = 1e-2;

inline constexpr const char* kIdsClash =
    "samples with the same id have different scores, and only the first of them counts; give each "
    "sample its own id, such as its index in the data set";

inline constexpr const char* kNoScoresKept =
    ": no sample's score was kept; construct it with per_sample=True";

}  // namespace devmetrics::detail
