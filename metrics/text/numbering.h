#pragma once

#include <c10/util/SmallVector.h>

#include <bit>
#include <cstdint>
#include <string_view>

namespace devmetrics::ops {

/// Numbers distinct keys from 1 as they are added. A sentence's keys need no allocation.
template <class Key>
class Numbering {
 public:
  explicit Numbering(size_t expected) { make_room(std::min<size_t>(expected, 1024)); }

  char32_t add(Key key) {
    char32_t& number = slots_[slot_of(key)];
    if (number != 0) return number;
    keys_.push_back(key);
    number = static_cast<char32_t>(keys_.size());
    if (2 * keys_.size() > slots_.size()) make_room(keys_.size());
    return static_cast<char32_t>(keys_.size());
  }

  /// 0 for a key that was never added.
  char32_t find(Key key) const { return slots_[slot_of(key)]; }

  /// How many numbers there are, with 0.
  size_t size() const { return keys_.size() + 1; }

 private:
  static constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;

  static uint64_t hash(uint64_t key) { return (key ^ (key >> 29)) * kGolden; }
  static uint64_t hash(std::u32string_view word) {
    uint64_t mixed = 0;
    for (const char32_t point : word) mixed = (mixed * 131) + point;
    return hash(mixed);
  }

  size_t slot_of(Key key) const {
    size_t slot = hash(key) >> shift_;
    while (slots_[slot] != 0 && keys_[slots_[slot] - 1] != key)
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  void make_room(size_t keys) {
    slots_.assign(std::bit_ceil((3 * keys) + 2), 0);
    shift_ = std::countl_zero(slots_.size() - 1);
    for (size_t i = 0; i < keys_.size(); ++i)
      slots_[slot_of(keys_[i])] = static_cast<char32_t>(i + 1);
  }

  c10::SmallVector<char32_t, 512> slots_;
  c10::SmallVector<Key, 160> keys_;
  int shift_ = 0;
};

}  // namespace devmetrics::ops
