#pragma once

#include <bit>
#include <cstdint>
#include <vector>

// Scores as whole numbers that a radix sort can order. Keys rise as scores fall.
namespace devmetrics::ops {

inline constexpr uint64_t kKeySign = uint64_t{1} << 63;

/// It negates the bits where inverting them would do, so that the low bits of a float32 stay zero.
inline uint64_t key_of(double score) {
  const auto bits = std::bit_cast<uint64_t>(score);
  return (bits & kKeySign) != 0 ? bits : kKeySign - bits;
}

inline double score_of(uint64_t key) {
  return std::bit_cast<double>(key > kKeySign ? key : kKeySign - key);
}

/// The low bits that are zero in the key of every float32.
inline constexpr int kSpareKeyBits = 29;

std::vector<uint64_t> room_for_keys(size_t count);

/// By their bits from `lowest_bit` up. at::sort would carry indices along, and take several times
/// as long.
void sort_keys(std::vector<uint64_t>& keys, int lowest_bit = 0);

}  // namespace devmetrics::ops
