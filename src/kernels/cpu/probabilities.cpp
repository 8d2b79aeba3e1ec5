#include "kernels/common/plain_math.h"
#include "kernels/cpu/predictor.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

using Statistic = ProbabilityProblem::Statistic;

constexpr int kSamplesAtOnce = 512;

/// What SampleProbabilities holds, for a block of samples.
struct Scanned {
  alignas(kCacheLine) double least[kSamplesAtOnce];
  alignas(kCacheLine) double most[kSamplesAtOnce];
  alignas(kCacheLine) double best[kSamplesAtOnce];
  alignas(kCacheLine) double squares[kSamplesAtOnce];
  alignas(kCacheLine) double own[kSamplesAtOnce];
};

/// For many classes that lie together: lanes are classes.
template <class T, bool kSquares>
void scan_rows(const DecisionProblem& problem, const Position& start, int count,
               const double* targets, Scanned& out) {
  using V = Vector<T>;
  alignas(kCacheLine) T scratch[kBlock];
  View scores = problem.y_pred;
  const int64_t step = scores.strides[kViewRank - 1] = scores.strides[1];
  for (int sample = 0; sample < count; ++sample) {
    const int64_t offset =
        start.in(problem.y_pred) + (sample * problem.y_pred.strides[kViewRank - 1]);
    Leader<V> leader{broadcast<T>(-1), V{}, V{}};
    V least = broadcast<T>(1);
    DoubleSum squares;
    for (int64_t first = 0; first < problem.classes; first += kBlock) {
      const int length = static_cast<int>(smaller<int64_t>(kBlock, problem.classes - first));
      const T* run = read_run(scores, offset + (first * step), length, scratch);
      const auto see = [&](V values, int i) DEVMETRICS_INLINE_LAMBDA {
        least = Lanewise::min(least, values);
        leader.see(values, broadcast(static_cast<T>(first + i)));
        if constexpr (kSquares && sizeof(T) == sizeof(double)) squares.low += values * values;
        if constexpr (kSquares && sizeof(T) == sizeof(float)) {
          const auto [low, high] = DoubleSum::widen(values);
          squares.low += low * low;
          squares.high += high * high;
        }
      };
      int i = 0;
      for (; i + kLanes<T> <= length; i += kLanes<T>) see(load(run + i), i);
      if (i == length) continue;
      // The last vector overlaps the one before, where a second look changes only the squares.
      const bool overlaps = !kSquares && i > 0;
      see(overlaps ? load(run + length - kLanes<T>) : load_first(run + i, length - i),
          overlaps ? length - kLanes<T> : i);
    }
    const T most = largest_lane(leader.score);
    out.least[sample] = -largest_lane(-least);
    out.most[sample] = most + sum_of_lanes(leader.nans);
    out.best[sample] = -largest_lane(leader.score == most ? -leader.index - lane_numbers<T>()
                                                          : broadcast<T>(-__builtin_inff()));
    out.squares[sample] = sum_of_lanes(squares.low + squares.high);
    const auto own = static_cast<int64_t>(problem.is_label(targets[sample]) ? targets[sample] : 0);
    out.own[sample] = *read_run(scores, offset + (own * step), 1, scratch);
  }
}

/// Lanes are samples.
template <class T>
void scan_planes(const DecisionProblem& problem, int64_t classes, const Position& start, int count,
                 const double* targets, Scanned& out) {
  alignas(kCacheLine) T scratch[kSamplesAtOnce];
  const View& view = problem.y_pred;
  for (int64_t plane = 0; plane < classes; ++plane) {
    const T* scores = read_run(view, start.in(view) + (plane * view.strides[1]), count, scratch);
    const auto index = static_cast<double>(plane);
    for (int i = 0; plane == 0 && i < count; ++i) {
      out.least[i] = out.most[i] = out.own[i] = scores[i];
      out.squares[i] = out.own[i] * out.own[i];
      out.best[i] = 0;
    }
    for (int i = 0; plane > 0 && i < count; ++i) {
      const double score = scores[i];
      out.best[i] = score > out.most[i] ? index : out.best[i];
      out.most[i] = score > out.most[i] || score != score ? score : out.most[i];
      out.least[i] = smaller(out.least[i], score);
      out.squares[i] += score * score;
      out.own[i] = targets[i] == index ? score : out.own[i];
    }
  }
}

double total_loss(const ProbabilityProblem& given, const Scanned& found, const double* targets,
                  int count) {
  using V = Vector<double>;
  const ProbabilityProblem problem = given;
  const bool has_scores = problem.has_scores();
  V total{};
  for (int i = 0; i < count; i += kLanes<double>) {
    const V target = load_first(targets + i, count - i);
    const V own = load_first(found.own + i, count - i);
    V loss{};
    if (problem.statistic == Statistic::kLogLoss) {
      const V miss = has_scores ? own - 1 : target > 0 ? own - 1 : -own;
      const V share = has_scores ? own : target > 0 ? own : 1 - own;
      loss = -PlainMath::log_of_ratio(share, V{} + 1, miss);
      loss = smaller(larger(loss, V{} + problem.least_loss), V{} + problem.most_loss);
    } else {
      for (int lane = 0; lane < kLanes<double>; ++lane)
        loss[lane] = problem.loss_of({0, 0, 0, found.squares[i + lane], own[lane]}, target[lane]);
    }
    total += first_lanes<double>(target != problem.labels.ignored ? loss : V{}, count - i);
  }
  return sum_of_lanes(total);
}

void add_to_bins(const ProbabilityProblem& given, const Scanned& found, const double* targets,
                 int count, double* bins) {
  using Pair = Vector<double, 2>;
  const ProbabilityProblem problem = given;
  // A count and a sum of confidences for the misses and the hits of each bin, and then a spare
  // pair.
  Pair pairs[(2 * ProbabilityProblem::kMostBins) + 1];
  for (int i = 0; i <= 2 * problem.bins; ++i) pairs[i] = Pair{};
  int cells[kSamplesAtOnce];
  for (int i = 0; i < count; ++i) {
    const bool is_kept = targets[i] != problem.labels.ignored;
    const int bin = problem.bin_of(is_kept ? found.most[i] : 0);
    const int hit = problem.is_hit({0, 0, found.best[i], 0, 0}, targets[i]) ? 1 : 0;
    cells[i] = is_kept ? (2 * bin) + hit : 2 * problem.bins;
  }
  for (int i = 0; i < count; ++i) pairs[cells[i]] += Pair{1, found.most[i]};
  for (int64_t bin = 0; bin < problem.bins; ++bin) {
    const Pair both = pairs[2 * bin] + pairs[(2 * bin) + 1];
    bins[bin] += both[0];
    bins[problem.bins + bin] += both[1];
    bins[problem.bins + problem.bins + bin] += pairs[(2 * bin) + 1][0];
  }
}

template <class T>
int sum_as(const ProbabilityProblem& problem, int64_t begin, int64_t end, double* out) {
  const DecisionProblem labels = problem.labels;
  const View& scores = labels.y_pred;
  const bool by_rows = problem.has_scores() && labels.classes >= 2 * kLanes<float> &&
                       scores.strides[1] < scores.strides[kViewRank - 1];
  alignas(kCacheLine) double scratch[kSamplesAtOnce];
  Scanned found;
  __builtin_memset(found.squares, 0, sizeof(found.squares));
  while (begin < end) {
    const Position start{begin / labels.columns, 0, 0, 0, begin % labels.columns};
    const int count = static_cast<int>(
        smaller<int64_t>(kSamplesAtOnce, smaller(end - begin, labels.columns - start.column)));
    begin += count;
    const double* targets = read_run(labels.y, start.in(labels.y), count, scratch);
    if (!by_rows) {
      scan_planes<T>(labels, problem.has_scores() ? labels.classes : 1, start, count, targets,
                     found);
    } else {
      (problem.statistic == Statistic::kBrier
           ? scan_rows<T, true>
           : scan_rows<T, false>)(labels, start, count, targets, found);
    }
    int64_t kept = 0;
    int64_t sound = 0;
    for (int i = 0; i < count; ++i) {
      const bool is_kept = targets[i] != labels.ignored;
      kept += is_kept;
      sound += is_kept & is_whole_below(targets[i], static_cast<double>(labels.classes)) &
               (found.least[i] >= 0) & (found.most[i] <= 1);
    }
    if (sound != kept) return 1;
    out[ProbabilityProblem::kSamples] += static_cast<double>(kept);
    if (problem.statistic == Statistic::kCalibration) {
      add_to_bins(problem, found, targets, count, out + ProbabilityProblem::kSums);
    } else {
      out[ProbabilityProblem::kSums] += total_loss(problem, found, targets, count);
    }
  }
  return 0;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
int probability_samples<DEVMETRICS_LEVEL::kLevel>(const ProbabilityProblem& problem, int64_t begin,
                                                  int64_t end, double* out) {
  using DEVMETRICS_LEVEL::sum_as;
  return (problem.labels.in_double ? sum_as<double> : sum_as<float>)(problem, begin, end, out);
}

}  // namespace devmetrics::kernels::cpu
