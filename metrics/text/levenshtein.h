#pragma once

#include <cstdint>
#include <string_view>

// Edit distances between sequences of symbols. Memory is linear in their lengths.
namespace devmetrics::ops {

int64_t edit_distance(std::u32string_view candidate, std::u32string_view reference);

struct Alignment {
  int64_t edits = 0;
  int64_t hits = 0;  ///< The symbols that are left as they are.
};

/// Of the alignments with the fewest edits, the one that jiwer reports.
Alignment align(std::u32string_view candidate, std::u32string_view reference);

}  // namespace devmetrics::ops
