#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {

template <>
RowSummary fold_row<DEVMETRICS_LEVEL::kLevel>(const RowFold& fold, int64_t row, double* dense,
                                              double* maxima) {
  using namespace DEVMETRICS_LEVEL;  // NOLINT(google-build-using-namespace)
  constexpr int64_t kRun = 1024;
  constexpr double kInfinity = __builtin_inf();
  alignas(kCacheLine) double scratch[2][kRun];
  int64_t absent = 0;
  int64_t bad = 0;
  int64_t minus_infinite = 0;
  int64_t positive = 0;
  int64_t at_least = 0;
  const double least = fold.least;
  for (int64_t group = 0; group < fold.groups; ++group) maxima[group] = -kInfinity;
  for (int64_t first = 0, count = 0; first < fold.items; first += count) {
    const int64_t group = first % fold.groups;
    count = smaller(smaller(kRun, fold.groups - group), fold.items - first);
    const Position at{row, 0, 0, 0, first};
    const double* values = read_run(fold.values, at.in(fold.values), count, scratch[0]);
    const double* mask = fold.mask.data != nullptr
                             ? read_run(fold.mask, at.in(fold.mask), count, scratch[1])
                             : nullptr;
    double* __restrict const out = dense + first;
    double* __restrict const highest = maxima + group;
    const auto see = [&](auto is_present) DEVMETRICS_INLINE_LAMBDA {
      const double stand_in = fold.absent;
      for (int64_t i = 0; i < count; ++i) {
        const double given = values[i];
        const double value = is_present(i) ? given : 0;
        absent += is_present(i) ? 0 : 1;
        bad += value < kInfinity ? 0 : 1;
        minus_infinite += value == -kInfinity ? 1 : 0;
        positive += value > 0 ? 1 : 0;
        at_least += value >= least ? 1 : 0;
        const double kept = is_present(i) ? given : stand_in;
        out[i] = kept;
        highest[i] = larger(highest[i], kept);
      }
    };
    if (mask == nullptr) {
      see([](int64_t /*item*/) DEVMETRICS_INLINE_LAMBDA { return true; });
    } else {
      see([mask](int64_t item) DEVMETRICS_INLINE_LAMBDA { return mask[item] != 0; });
    }
  }
  return {fold.items - absent, bad, minus_infinite, positive, at_least};
}

}  // namespace devmetrics::kernels::cpu
