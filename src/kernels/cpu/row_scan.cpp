#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// Calls `see(i, values, is_inside)` for each vector of a dense row. The last may not be whole.
template <class T, class See>
DEVMETRICS_INLINE void for_each_vector(const T* row, int64_t count, See see) {
  using Mask = decltype(Vector<T>{} < Vector<T>{});
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) see(i, load(row + i), Mask{} == 0);
  if (const int left = static_cast<int>(count - i); left > 0)
    see(i, load_first(row + i, left), lane_numbers<T>() < static_cast<T>(left));
}

/// Appends the index of each lane that reaches `least`. `out` needs room for a whole vector.
template <class T>
DEVMETRICS_INLINE int list_lanes(Vector<T> values, T least, int64_t first, int32_t* out) {
#if defined(DEVMETRICS_WIDE_LEVEL) && defined(__AVX512F__)
  __mmask16 lanes = 0;
  if constexpr (sizeof(T) == sizeof(float)) {
    lanes = _mm512_cmp_ps_mask(values, broadcast(least), _CMP_GE_OQ);
  } else {
    lanes = _mm512_cmp_pd_mask(values, broadcast(least), _CMP_GE_OQ);
  }
  const Vector<int32_t> indices = lane_numbers<int32_t>() + static_cast<int32_t>(first);
  _mm512_storeu_si512(out,
                      _mm512_maskz_compress_epi32(lanes, __builtin_bit_cast(__m512i, indices)));
  return __builtin_popcount(lanes);
#else
  const auto reaches = values >= least;
  int count = 0;
  for (int lane = sum_of_lanes(reaches) == 0 ? kLanes<T> : 0; lane < kLanes<T>; ++lane) {
    out[count] = static_cast<int32_t>(first + lane);
    count += reaches[lane] != 0 ? 1 : 0;
  }
  return count;
#endif
}

template <class T, bool kLists>
RowSummary scan_as(const RowScan& scan, int64_t row, T* dense, int32_t* listed) {
  using Mask = decltype(Vector<T>{} < Vector<T>{});
  constexpr auto kInfinity = static_cast<T>(__builtin_inf());
  const Position start{row, 0, 0, 0, 0};
  const T* values = read_run(scan.values, start.in(scan.values), scan.items, dense);
  int64_t absent = 0;
  if (scan.mask.data != nullptr) {
    constexpr int64_t kRun = 1024;
    alignas(kCacheLine) T scratch[kRun];
    for (int64_t first = 0; first < scan.items; first += kRun) {
      const int64_t count = smaller(kRun, scan.items - first);
      const T* mask =
          read_run(scan.mask, Position{row, 0, 0, 0, first}.in(scan.mask), count, scratch);
      for (int64_t i = 0; i < count; ++i) {
        absent += mask[i] == 0 ? 1 : 0;
        dense[first + i] = mask[i] == 0 ? static_cast<T>(scan.absent) : values[first + i];
      }
    }
    values = dense;
  }
  auto least = static_cast<T>(scan.least);
  if (least < scan.least) least = __builtin_nextafterf(static_cast<float>(least), __builtin_inff());
  Mask finite{};
  Mask minus_infinite{};
  Mask positive{};
  int64_t at_least = 0;
  for_each_vector(
      values, scan.items, [&](int64_t i, Vector<T> given, Mask inside) DEVMETRICS_INLINE_LAMBDA {
        const Vector<T> each = inside ? given : broadcast<T>(__builtin_nanf(""));
        __builtin_prefetch(values + i + 512);
        finite = each < kInfinity ? finite + 1 : finite;
        minus_infinite = each == -kInfinity ? minus_infinite + 1 : minus_infinite;
        if constexpr (kLists) {
          positive = each > 0 ? positive + 1 : positive;
          at_least +=
              list_lanes<T>(each, least, i, listed + smaller(at_least, RowSummary::kMostListed));
        }
      });
  const int64_t absent_nans = scan.absent == scan.absent ? 0 : absent;
  return {values,
          scan.items - absent,
          scan.items - sum_of_lanes(finite) - absent_nans,
          sum_of_lanes(minus_infinite),
          sum_of_lanes(positive),
          at_least};
}

template <class T>
void fold_as(const T* row, int64_t count, int64_t groups, T* maxima) {
  const Vector<T> lowest = broadcast(-static_cast<T>(__builtin_inf()));
  for (int64_t group = 0; group < groups; group += kLanes<T>) store(maxima + group, lowest);
  for (int64_t first = 0; first < count; first += groups) {
    for_each_vector(row + first, smaller(groups, count - first),
                    [&](int64_t i, Vector<T> each, auto inside) DEVMETRICS_INLINE_LAMBDA {
                      store(maxima + i, Lanewise::max(load(maxima + i), inside ? each : lowest));
                    });
  }
}

template <class T>
RowPlace place_as(const T* row, int64_t count, T value) {
  using Mask = decltype(Vector<T>{} < Vector<T>{});
  Mask above{};
  Mask equal{};
  for_each_vector(row, count,
                  [&](int64_t /*i*/, Vector<T> each, Mask inside) DEVMETRICS_INLINE_LAMBDA {
                    const Vector<T> own = inside ? each : broadcast<T>(__builtin_nanf(""));
                    above = own > value ? above + 1 : above;
                    equal = own == value ? equal + 1 : equal;
                  });
  return {sum_of_lanes(above), sum_of_lanes(equal)};
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
RowSummary scan_row<DEVMETRICS_LEVEL::kLevel>(const RowScan& scan, int64_t row, void* dense,
                                              int32_t* listed) {
  using DEVMETRICS_LEVEL::scan_as;
  const bool lists = scan.least < __builtin_inf();
  if (scan.in_double)
    return (lists ? scan_as<double, true>
                  : scan_as<double, false>)(scan, row, static_cast<double*>(dense), listed);
  return (lists ? scan_as<float, true> : scan_as<float, false>)(scan, row,
                                                                static_cast<float*>(dense), listed);
}

template <>
void fold_row<DEVMETRICS_LEVEL::kLevel>(const RowScan& scan, const void* row, int64_t groups,
                                        void* maxima) {
  using DEVMETRICS_LEVEL::fold_as;
  if (scan.in_double)
    return fold_as(static_cast<const double*>(row), scan.items, groups,
                   static_cast<double*>(maxima));
  fold_as(static_cast<const float*>(row), scan.items, groups, static_cast<float*>(maxima));
}

template <>
RowPlace place_in_row<DEVMETRICS_LEVEL::kLevel>(const RowScan& scan, const void* row,
                                                double value) {
  using DEVMETRICS_LEVEL::place_as;
  if (scan.in_double) return place_as(static_cast<const double*>(row), scan.items, value);
  return place_as(static_cast<const float*>(row), scan.items, static_cast<float>(value));
}

}  // namespace devmetrics::kernels::cpu
