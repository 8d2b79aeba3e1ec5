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

template <class T>
RowSummary fold_as(const RowFold& fold, int64_t row, T* dense, T* maxima) {
  using Mask = decltype(Vector<T>{} < Vector<T>{});
  constexpr auto kInfinity = static_cast<T>(__builtin_inf());
  const Position start{row, 0, 0, 0, 0};
  const T* values = read_run(fold.values, start.in(fold.values), fold.items, dense);
  int64_t absent = 0;
  if (fold.mask.data != nullptr) {
    constexpr int64_t kRun = 1024;
    alignas(kCacheLine) T scratch[kRun];
    for (int64_t first = 0; first < fold.items; first += kRun) {
      const int64_t count = smaller(kRun, fold.items - first);
      const T* mask =
          read_run(fold.mask, Position{row, 0, 0, 0, first}.in(fold.mask), count, scratch);
      for (int64_t i = 0; i < count; ++i) {
        absent += mask[i] == 0 ? 1 : 0;
        dense[first + i] = mask[i] == 0 ? static_cast<T>(fold.absent) : values[first + i];
      }
    }
    values = dense;
  }
  auto least = static_cast<T>(fold.least);
  if (least < fold.least) least = __builtin_nextafterf(static_cast<float>(least), __builtin_inff());
  for (int64_t group = 0; group < fold.groups; group += kLanes<T>)
    store(maxima + group, broadcast(-kInfinity));
  Mask finite{};
  Mask minus_infinite{};
  Mask positive{};
  Mask at_least{};
  for (int64_t first = 0; first < fold.items; first += fold.groups) {
    for_each_vector(values + first, smaller(fold.groups, fold.items - first),
                    [&](int64_t i, Vector<T> given, Mask inside) DEVMETRICS_INLINE_LAMBDA {
                      const Vector<T> each = inside ? given : broadcast<T>(__builtin_nanf(""));
                      finite = each < kInfinity ? finite + 1 : finite;
                      minus_infinite = each == -kInfinity ? minus_infinite + 1 : minus_infinite;
                      positive = each > 0 ? positive + 1 : positive;
                      at_least = each >= least ? at_least + 1 : at_least;
                      __builtin_prefetch(values + first + i + 512);
                      store(maxima + i, Lanewise::max(load(maxima + i), each));
                    });
  }
  const int64_t absent_nans = fold.absent == fold.absent ? 0 : absent;
  return {values,
          fold.items - absent,
          fold.items - sum_of_lanes(finite) - absent_nans,
          sum_of_lanes(minus_infinite),
          sum_of_lanes(positive),
          sum_of_lanes(at_least)};
}

template <class T>
RowPlace place_as(const T* row, int64_t count, T value) {
  using Mask = decltype(Vector<T>{} < Vector<T>{});
  Mask above{};
  Mask equal{};
  for_each_vector(row, count,
                  [&](int64_t /*i*/, Vector<T> each, Mask inside) DEVMETRICS_INLINE_LAMBDA {
                    above += each > value ? inside : Mask{};
                    equal += each == value ? inside : Mask{};
                  });
  return {-sum_of_lanes(above), -sum_of_lanes(equal)};
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
RowSummary fold_row<DEVMETRICS_LEVEL::kLevel>(const RowFold& fold, int64_t row, void* dense,
                                              void* maxima) {
  using DEVMETRICS_LEVEL::fold_as;
  if (fold.in_double)
    return fold_as(fold, row, static_cast<double*>(dense), static_cast<double*>(maxima));
  return fold_as(fold, row, static_cast<float*>(dense), static_cast<float*>(maxima));
}

template <>
RowPlace place_in_row<DEVMETRICS_LEVEL::kLevel>(const RowFold& fold, const void* row,
                                                double value) {
  using DEVMETRICS_LEVEL::place_as;
  if (fold.in_double) return place_as(static_cast<const double*>(row), fold.items, value);
  return place_as(static_cast<const float*>(row), fold.items, static_cast<float>(value));
}

}  // namespace devmetrics::kernels::cpu
