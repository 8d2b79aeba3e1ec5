#include "metrics/order/sort_keys.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "devmetrics/interrupt.h"
#include "ops/memory.h"

namespace devmetrics::ops {
namespace {

constexpr size_t kFewKeys = 48;

/// Moves the keys to `to` in the order of one digit, and leaves the end of each digit's keys in
/// `ends`.
void deal(std::span<const uint64_t> from, uint64_t* to, int shift, std::span<uint32_t> ends) {
  const uint64_t digit = ends.size() - 1;
  std::ranges::fill(ends, 0);
  for (const uint64_t key : from) ++ends[(key >> shift) & digit];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint32_t{0});
  for (const uint64_t key : from) to[ends[(key >> shift) & digit]++] = key;
}

/// A large run is first split by its highest digit, so that the other passes stay in the cache. The
/// result is in `keys`.
void sort_run(std::span<uint64_t> keys, uint64_t* spare, uint64_t considered) {
  constexpr size_t kCachedKeys = 1 << 15;
  constexpr int kMostBits = 11;
  if (keys.size() <= kFewKeys || keys.size() > UINT32_MAX) return std::ranges::sort(keys), void();
  uint64_t varying = 0;
  for (const uint64_t key : keys) varying |= key ^ keys.front();
  varying &= considered;
  if (varying == 0) return;
  const int lowest = std::countr_zero(varying);
  const int width = static_cast<int>(std::bit_width(varying)) - lowest;
  std::array<uint32_t, 1 << kMostBits> table;  // NOLINT(*-member-init): `deal` fills it
  const int most_bits = std::min(kMostBits, static_cast<int>(std::bit_width(keys.size())));
  if (keys.size() > kCachedKeys || width > 4 * most_bits) {
    if (keys.size() > kCachedKeys) detail::allow_interrupt();
    const int bits = std::min(width, most_bits);
    const std::span ends(table.data(), size_t{1} << bits);
    deal(keys, spare, lowest + width - bits, ends);
    for (uint32_t first = 0; const uint32_t end : ends) {
      sort_run({spare + first, end - first}, keys.data() + first, considered);
      std::copy(spare + first, spare + end, keys.data() + first);
      first = end;
    }
    return;
  }
  const int passes = (width + most_bits - 1) / most_bits;
  const int bits = (width + passes - 1) / passes;
  uint64_t* from = keys.data();
  for (int pass = 0; pass < passes; ++pass, std::swap(from, spare))
    deal({from, keys.size()}, spare, lowest + (pass * bits), {table.data(), size_t{1} << bits});
  if (from != keys.data()) std::copy_n(from, keys.size(), keys.data());
}

}  // namespace

std::vector<uint64_t> room_for_keys(size_t count) {
  std::vector<uint64_t> keys;
  keys.reserve(count);
  prefer_huge_pages(keys.data(), count * sizeof(uint64_t));
  keys.resize(count);
  return keys;
}

void sort_keys(std::vector<uint64_t>& keys, int lowest_bit) {
  sort_run(keys, room_for_keys(keys.size()).data(), ~uint64_t{0} << lowest_bit);
}

}  // namespace devmetrics::ops
