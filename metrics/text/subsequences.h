#pragma once

#include <cstdint>
#include <span>
#include <string>

// Longest common subsequences of sequences of symbols, by bit vectors.
namespace devmetrics::ops {

int64_t common_subsequence(std::u32string_view a, std::u32string_view b);

/// For ROUGE-Lsum. A word of the reference counts if it is in the longest common subsequence of its
/// sentence and any of the candidate's, but no more often than the candidate has it. Symbols must
/// be small numbers.
int64_t summary_matches(std::span<const std::u32string> candidate,
                        std::span<const std::u32string> reference);

/// The same for texts with a sentence on each line.
int64_t matches_by_sentence(std::u32string_view candidate, std::u32string_view reference);

}  // namespace devmetrics::ops
