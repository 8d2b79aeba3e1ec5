#include "kernels/common/plain_math.h"
#include "kernels/cpu/exp.h"
#include "kernels/cpu/label_check.h"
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
    Leader<V> leader{broadcast<T>(-__builtin_inff()), V{}, V{}};
    V least = broadcast<T>(1);
    DoubleSum squares;
    for (int64_t first = 0; first < problem.classes; first += kBlock) {
      const int length = static_cast<int>(smaller<int64_t>(kBlock, problem.classes - first));
      const T* run = read_run(scores, offset + (first * step), length, scratch);
      const auto see = [&](V values, int i) DEVMETRICS_INLINE_LAMBDA {
        least = Lanewise::min(least, values);
        leader.see(values, broadcast(static_cast<T>(first + i)));
        if constexpr (kSquares) squares.add_squares(values);
      };
      int i = 0;
      for (; i + kLanes<T> <= length; i += kLanes<T>) see(load(run + i), i);
      if (i == length) continue;
      // The last vector overlaps the one before, where a second look changes only the squares.
      const bool overlaps = !kSquares && i > 0;
      const V last = lane_numbers<T>() < static_cast<T>(length - i)
                         ? load_first(run + i, length - i)
                         : broadcast<T>(kSquares ? 0 : run[i]);
      see(overlaps ? load(run + length - kLanes<T>) : last, overlaps ? length - kLanes<T> : i);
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
template <class T, bool kSquares>
void scan_planes(Planes<T>& planes, int count, const double* targets, Scanned& out) {
  using V = Vector<T>;
  struct Found {
    Leader<V> leader;
    V wanted;
    V least;
    V own;
    DoubleSum squares;
  };
  // Not an array of them, which would be constructed as a whole.
  alignas(kCacheLine) char room[kSamplesAtOnce / kLanes<T> * sizeof(Found)];
  auto* const all = reinterpret_cast<Found*>(room);
  alignas(kCacheLine) T wanted[kSamplesAtOnce];
  const int length = static_cast<int>(round_up(count, kLanes<T>));
  store(wanted + length - kLanes<T>, V{});
  for (int i = 0; i < count; ++i) wanted[i] = static_cast<T>(targets[i]);
  for (int i = 0; i < length; i += kLanes<T>) {
    new (all + (i / kLanes<T>))
        Found{{broadcast<T>(-__builtin_inff()), V{}, V{}}, load(wanted + i), V{} + 1, V{}, {}};
  }
  planes.sweep(all, [](Found& found, V scores, V index) DEVMETRICS_INLINE_LAMBDA {
    found.leader.see(scores, index);
    found.least = Lanewise::min(found.least, scores);
    found.own = found.wanted == index ? scores : found.own;
    if constexpr (kSquares) found.squares.add_squares(scores);
  });
  for (int i = 0; i < length; i += kLanes<T>) {
    const Found& found = all[i / kLanes<T>];
    store_widened(out.least + i, found.least);
    store_widened(out.most + i, found.leader.score + found.leader.nans);
    store_widened(out.best + i, found.leader.index);
    store_widened(out.own + i, found.own);
    if (!kSquares) continue;
    store(out.squares + i, found.squares.low);
    if (kLanes<T> > kLanes<double>) store(out.squares + i + kLanes<double>, found.squares.high);
  }
}

/// After a scan of logits, gives what a Brier score needs of their softmax, or of their sigmoid.
/// `planes` is null if the classes lie together.
template <class T>
void take_softmax(const ProbabilityProblem& problem, Planes<T>* planes, const Position& start,
                  int count, Scanned& out) {
  using V = Vector<double>;
  constexpr int kStep = kLanes<double>;
  alignas(kCacheLine) double scratch[kBlock + kStep];
  alignas(kCacheLine) double totals[kSamplesAtOnce];
  const int64_t classes = problem.has_scores() ? problem.labels.classes : 0;
  const View& view = problem.labels.y_pred;
  View along_classes = view;
  along_classes.strides[kViewRank - 1] = view.strides[1];
  __builtin_memset(totals, 0, sizeof(totals));
  __builtin_memset(out.squares, 0, sizeof(out.squares));
  for (int sample = 0; planes == nullptr && sample < count; ++sample) {
    V total{};
    V squares{};
    for (int64_t first = 0; first < classes; first += kBlock) {
      const int length = static_cast<int>(smaller<int64_t>(kBlock, classes - first));
      const Position at{start.image, first, 0, 0, start.column + sample};
      const double* logits = read_run(along_classes, at.in(view), length, scratch);
      for (int i = 0; i < length; i += kStep) {
        const V gaps = load_first(logits + i, length - i) - out.most[sample];
        const V shares = first_lanes<double>(exp_of_negative<double>(gaps), length - i);
        total += shares;
        squares += shares * shares;
      }
    }
    totals[sample] = sum_of_lanes(total);
    out.squares[sample] = sum_of_lanes(squares);
  }
  for (int64_t plane = 0; planes != nullptr && plane < classes; ++plane) {
    const T* logits = (*planes)[plane];
    for (int i = 0; i < count; i += kStep) {
      const V shares =
          exp_of_negative<double>(DoubleSum::load_half(logits + i) - load(out.most + i));
      store(totals + i, load(totals + i) + shares);
      store(out.squares + i, load(out.squares + i) + (shares * shares));
    }
  }
  for (int i = 0; i < count; i += kStep) {
    const V logit = load(out.own + i);
    const V share =
        exp_of_negative<double>(classes > 0 ? logit - load(out.most + i) : -PlainMath::abs(logit));
    const V total = classes > 0 ? load(totals + i) : 1 + share;
    const V own = (classes > 0 ? share : logit > 0 ? V{} + 1 : share) / total;
    store(out.own + i, own);
    store(out.squares + i, load(out.squares + i) / (total * total));
    store(out.least + i, own);  // so that NaN is still found
    store(out.most + i, own);
  }
}

/// The log loss with one logarithm for six floats, whose product always fits a double. Its error is
/// about 1e-16 for each sample, so it gives NaN for a loss that is too small to bear that.
double quick_log_loss(const ProbabilityProblem& problem, const double* own, const double* targets,
                      int count) {
  using V = Vector<double>;
  constexpr int kFactors = 6;
  const bool has_scores = problem.has_scores();
  const double ignored = problem.labels.ignored;
  const V least = broadcast(__builtin_exp(-problem.most_loss));
  const V most = broadcast(__builtin_exp(-problem.least_loss));
  if (least[0] > 0 && least[0] < 1e-45) return __builtin_nan("");
  V total{};
  for (int first = 0; first < count; first += kFactors * kLanes<double>) {
    V product = V{} + 1;
    for (int i = first; i < smaller(first + (kFactors * kLanes<double>), count);
         i += kLanes<double>) {
      const V target = load_first(targets + i, count - i);
      const V given = load(own + i);
      const V share = has_scores ? given : target > 0 ? given : 1 - given;
      const V kept = target != ignored ? Lanewise::min(Lanewise::max(share, least), most) : V{} + 1;
      product *= lane_numbers<double>() < static_cast<double>(count - i) ? kept : V{} + 1;
    }
    total -= PlainMath::log(product);
  }
  const double loss = sum_of_lanes(total);
  return loss > 1e-3 * count ? loss : __builtin_nan("");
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
      loss = problem.brier_score(own, load(found.squares + i), target);
    }
    total += first_lanes<double>(target != problem.labels.ignored ? loss : V{}, count - i);
  }
  return sum_of_lanes(total);
}

void add_to_bins(const ProbabilityProblem& given, const double* most, const double* best,
                 const double* targets, int count, double* bins) {
  using Pair = Vector<double, 2>;
  const ProbabilityProblem problem = given;
  // A count and a sum of confidences for the misses and the hits of each bin, and then a spare
  // pair. Most samples share a bin, so with few bins they take turns among four such tables.
  constexpr int kRoom = (2 * ProbabilityProblem::kMostBins) + 1;
  const int size = (2 * problem.bins) + 1;
  const int tables = problem.bins <= 32 ? 4 : 1;
  Pair pairs[kRoom];
  for (int i = 0; i < tables * size; ++i) pairs[i] = Pair{};
  int cells[kSamplesAtOnce];
  for (int i = 0; i < count; ++i) {
    const bool is_kept = targets[i] != problem.labels.ignored;
    const int bin = problem.bin_of(is_kept ? most[i] : 0);
    const int hit = problem.is_hit({0, 0, best[i], 0, 0}, targets[i]) ? 1 : 0;
    cells[i] = (is_kept ? (2 * bin) + hit : 2 * problem.bins) + ((i & (tables - 1)) * size);
  }
  for (int i = 0; i < count; ++i) pairs[cells[i]] += Pair{1, most[i]};
  for (int i = (tables * size) - 1; i >= size; --i) pairs[i - size] += pairs[i];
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
  const bool by_rows = problem.has_scores() && !Planes<T>::suits(scores, labels.classes);
  alignas(kCacheLine) double scratch[kSamplesAtOnce];
  const bool sums_squares = problem.statistic == Statistic::kBrier && !problem.takes_logits;
  const bool by_planes = problem.has_scores() && !by_rows;
  Planes<T> planes(scores, labels.classes, /*rereads=*/problem.takes_logits);
  const int64_t block = by_planes ? smaller(planes.block(), kSamplesAtOnce) : kSamplesAtOnce;
  Scanned found{};
  // A binary sample's one score is also its least and its most.
  const double* const least = problem.has_scores() ? found.least : found.own;
  const double* const most = problem.has_scores() ? found.most : found.own;
  while (begin < end) {
    const Position start{begin / labels.columns, 0, 0, 0, begin % labels.columns};
    const int count =
        static_cast<int>(smaller(block, smaller(end - begin, labels.columns - start.column)));
    begin += count;
    const double* targets = read_run(labels.y, start.in(labels.y), count, scratch);
    if (by_planes) {
      planes.read(start, count);
      (sums_squares ? scan_planes<T, true> : scan_planes<T, false>)(planes, count, targets, found);
    } else if (by_rows) {
      (sums_squares ? scan_rows<T, true> : scan_rows<T, false>)(labels, start, count, targets,
                                                                found);
    } else {
      widen_run(scores, start.in(scores), count, found.own);
    }
    if (problem.takes_logits)
      take_softmax(problem, by_planes ? &planes : nullptr, start, count, found);
    LabelCheck check(labels.classes, labels.ignored);
    Prefetcher next_targets =
        Prefetcher::after(labels.y, start.in(labels.y), count, kLanes<double>);
    Prefetcher next_scores = Prefetcher::after(scores, start.in(scores), count, kLanes<double>);
    check.for_each(targets, count,
                   [&](int /*i*/, auto some, auto is_kept, auto read) DEVMETRICS_INLINE_LAMBDA {
                     next_targets.next();
                     next_scores.next();
                     check.see_targets(is_kept, some);
                     check.doubt(is_kept, LabelCheck::off_unit_range(read(least)));
                     check.doubt(is_kept, LabelCheck::off_unit_range(read(most)));
                   });
    if (!check.is_sound()) return 1;
    out[ProbabilityProblem::kSamples] += static_cast<double>(check.kept());
    if (problem.statistic == Statistic::kCalibration) {
      add_to_bins(problem, most, found.best, targets, count, out + ProbabilityProblem::kSums);
      continue;
    }
    const double quick = problem.statistic == Statistic::kLogLoss && sizeof(T) == sizeof(float)
                             ? quick_log_loss(problem, found.own, targets, count)
                             : __builtin_nan("");
    out[ProbabilityProblem::kSums] +=
        quick == quick ? quick : total_loss(problem, found, targets, count);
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
