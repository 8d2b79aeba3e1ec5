// The sum or the moments of a formula of pairs, with weights, a mask or parts.
#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kRun = 512;  // elements at a time, to stay in L1

template <int kIndex = 0>
void write_terms(const PairProblem& problem, const double* x, const double* y, int count,
                 double* out) {
  constexpr auto kFormula = static_cast<PairFormula>(kIndex);
  if constexpr (kFormula < PairFormula::kResidualMoments) {
    if (problem.formulas[0] != kFormula) return write_terms<kIndex + 1>(problem, x, y, count, out);
  }
  const double parameter = problem.parameter;
  int i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>)
    store(out + i, pair_term<PlainMath>(kFormula, load(x + i), load(y + i), parameter));
  for (; i < count; ++i) out[i] = pair_term<PlainMath>(kFormula, x[i], y[i], parameter);
}

/// Each element's weight, and 0 where it is masked out. Returns whether one is bad.
bool write_weights(const Shares& shares, const Position& at, int count, double* out) {
  alignas(kCacheLine) double scratch[kRun];
  const double* given = out;
  if (shares.weights.data != nullptr) {
    given = read_run(shares.weights, at.in(shares.weights), count, out);
  } else {
    for (int i = 0; i < count; ++i) out[i] = 1;
  }
  const double* mask = shares.mask.data != nullptr
                           ? read_run(shares.mask, at.in(shares.mask), count, scratch)
                           : given;
  int64_t bad = 0;
  for (int i = 0; i < count; ++i) {
    out[i] = mask[i] != 0 ? given[i] : 0;
    bad += out[i] >= 0 && out[i] < __builtin_inf() ? 0 : 1;
  }
  return bad != 0;
}

/// A part's row: `a` alone, or with `kMoments` all five sums about the origin; and then the totals.
template <bool kMoments, class V>
DEVMETRICS_INLINE void add_pair(V* row, V term, V y, V weight, const double* origin) {
  constexpr int kCells = kMoments ? PairShares::kMomentCells : 1;
  row[kCells + Shares::kTargets] += weight != 0 ? V{} + 1 : V{};
  row[kCells + Shares::kWeight] += weight;
  const V a = weight != 0 ? term - (kMoments ? origin[0] : 0) : V{};
  row[0] += weight * a;
  if constexpr (kMoments) {
    const V b = weight != 0 ? y - origin[1] : V{};
    row[1] += weight * b;
    row[2] += weight * a * a;
    row[3] += weight * a * b;
    row[4] += weight * b * b;
  }
}

template <bool kMoments>
int share(const PairProblem& problem, const PairShares& shares, int64_t begin, int64_t end,
          double* out) {
  constexpr int kRow = (kMoments ? PairShares::kMomentCells : 1) + Shares::kTotals;
  const auto origin_of = [&](int64_t part) DEVMETRICS_INLINE_LAMBDA {
    return kMoments ? shares.origins + (2 * part) : nullptr;
  };
  alignas(kCacheLine) double scratch[2][kRun];
  alignas(kCacheLine) double terms[kRun];
  alignas(kCacheLine) double weights[kRun];
  const auto* const all_parts = static_cast<const int64_t*>(shares.parts.data);
  const int64_t step = all_parts != nullptr ? shares.parts.strides[kViewRank - 1] : 0;
  const auto part_count = static_cast<uint64_t>(shares.part_count);
  for (int count = 0; begin < end; begin += count) {
    const Position at = problem.position(shares.series, begin);
    count =
        static_cast<int>(smaller(smaller<int64_t>(kRun, end - begin), problem.columns - at.column));
    if (write_weights(shares, at, count, weights)) return 1;
    const double* y = read_run(problem.y, at.in(problem.y), count, scratch[1]);
    write_terms(problem, read_run(problem.x, at.in(problem.x), count, scratch[0]), y, count, terms);
    const int64_t* parts = all_parts != nullptr ? all_parts + at.in(shares.parts) : nullptr;
    int done = 0;
    if (step == 0) {  // the run is in one part
      const int64_t part = parts != nullptr ? *parts : 0;
      if (static_cast<uint64_t>(part) >= part_count) continue;
      Vector<double> row[kRow] = {};
      for (; done + kLanes<double> <= count; done += kLanes<double>)
        add_pair<kMoments>(row, load(terms + done), load(y + done), load(weights + done),
                           origin_of(part));
      for (int cell = 0; cell < kRow; ++cell) out[(part * kRow) + cell] += sum_of_lanes(row[cell]);
    }
    for (int i = done; i < count; ++i) {
      const int64_t part = parts != nullptr ? parts[i * step] : 0;
      const double weight = weights[i];
      if (static_cast<uint64_t>(part) < part_count && weight != 0)
        add_pair<kMoments>(out + (part * kRow), terms[i], y[i], weight, origin_of(part));
    }
  }
  return 0;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
int share_pairs<DEVMETRICS_LEVEL::kLevel>(const PairProblem& problem, const PairShares& shares,
                                          int64_t begin, int64_t end, double* out) {
  using DEVMETRICS_LEVEL::share;
  return (shares.origins != nullptr ? share<true> : share<false>)(problem, shares, begin, end, out);
}

}  // namespace devmetrics::kernels::cpu
