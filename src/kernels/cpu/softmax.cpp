#include "kernels/common/plain_math.h"
#include "kernels/cpu/exp.h"
#include "kernels/cpu/planes.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

template <class T>
constexpr T kNever = -static_cast<T>(__builtin_inf());

template <class T, SoftmaxStatistic kStatistic>
DEVMETRICS_INLINE Vector<T> term_of(Vector<T> log_p, Vector<T> log_q) {
  return softmax_term<T>(kStatistic, log_p, log_q, [](Vector<T> x) DEVMETRICS_INLINE_LAMBDA {
    return exp_of_negative<T>(x);
  });
}

/// Where one row's numbers go: to the tile's sums, or to sums of its own.
DEVMETRICS_INLINE void add_row(const SoftmaxProblem& problem, int64_t row, double term,
                               bool has_bad_logits, bool has_bad_target, double* sums) {
  double* const own = problem.each_row != nullptr ? problem.each_row + (row * kMarginals) : sums;
  own[kSoftmaxRows] += 1;
  own[kBadLogits] += has_bad_logits;
  own[kBadSoftmaxTargets] += has_bad_target;
  if (!has_bad_target) own[kSoftmaxTotal] += term;
}

/// For many classes that lie together: lanes are the classes of one row.
template <class T, SoftmaxStatistic kStatistic>
class LongRows {
 public:
  explicit LongRows(const SoftmaxProblem& problem)
      : problem_(problem), p_(problem.y_pred), q_(problem.y) {}

  void add(int64_t begin, int64_t end, double* sums) {
    for (int64_t row = begin; row < end; ++row) {
      const Position start{row / problem_.columns, 0, 0, 0, row % problem_.columns};
      double label = 0;
      if (problem_.reads_labels()) label = *read_run(problem_.y, start.in(problem_.y), 1, &label);
      if (label == problem_.ignored) continue;
      normalise(start, p_);
      if constexpr (kCompares) normalise(start, q_);
      if constexpr (kStatistic == SoftmaxStatistic::kNegativeLog) {
        const bool is_class = is_label(label, problem_.classes);
        const double logit = *p_.run(is_class ? static_cast<int64_t>(label) : 0, 1);
        add_row(problem_, row, (p_.largest - logit) + p_.log_sum, p_.is_bad(), !is_class, sums);
      } else {
        add_row(problem_, row, sum_terms(sums + kMarginals), p_.is_bad(), kCompares && q_.is_bad(),
                sums);
      }
    }
  }

 private:
  using V = Vector<T>;
  static constexpr bool kCompares = kStatistic >= SoftmaxStatistic::kKullbackLeibler;
  static constexpr int kRun = 1024;  // classes converted at a time
  static constexpr int kStep = 4 * kLanes<T>;

  struct Row {
    explicit Row(const View& logits) : view(logits), along_classes(logits) {
      along_classes.strides[kViewRank - 1] = logits.strides[1];
    }

    DEVMETRICS_INLINE const T* run(int64_t first, int count) {
      return read_run(along_classes, offset + (first * view.strides[1]), count, scratch);
    }

    /// After NaN, +inf, or nothing but -inf.
    bool is_bad() const { return log_sum != log_sum; }

    alignas(kCacheLine) T scratch[kRun];
    const View& view;
    View along_classes;
    int64_t offset = 0;
    T largest = 0;  // it stays apart from `log_sum`, so that large logits cost no digits
    double log_sum = 0;
  };

  DEVMETRICS_INLINE static V padded(const T* values, int count) {
    return lane_numbers<T>() < static_cast<T>(count) ? load_first(values, count)
                                                     : broadcast(kNever<T>);
  }

  /// Calls `see` with four vectors at a time.
  template <class See>
  DEVMETRICS_INLINE static void for_each_step(const T* values, int count, See see) {
    int i = 0;
    for (; i + kStep <= count; i += kStep) {
      const T* const x = values + i;
      see(load(x), load(x + kLanes<T>), load(x + (2 * kLanes<T>)), load(x + (3 * kLanes<T>)));
    }
    const auto rest = [&](int j) DEVMETRICS_INLINE_LAMBDA {
      const int first = smaller(i + (j * kLanes<T>), count);
      return padded(values + first, count - first);
    };
    if (i < count) see(rest(0), rest(1), rest(2), rest(3));
  }

  /// Reads the row from memory once, and fetches ahead while it takes the exponentials.
  void normalise(const Position& start, Row& row) const {
    // The quick sum's error of about 1e-7 would swamp a small entropy, but not a perplexity.
    const bool is_quick = kStatistic == SoftmaxStatistic::kNegativeLog && problem_.classes >= 256;
    row.offset = start.in(row.view);
    const int64_t size = element_size(row.view.dtype);
    const int64_t pitch = row.view.strides[1] * size;
    const char* ahead =
        static_cast<const char*>(row.view.data) + (row.offset * size) + (kRun * pitch);
    T top = kNever<T>;
    DoubleSum total;
    for (int64_t first = 0; first < problem_.classes; first += kRun) {
      const int count = static_cast<int>(smaller<int64_t>(kRun, problem_.classes - first));
      const T* const logits = row.run(first, count);
      V most = broadcast(top);
      for_each_step(logits, count, [&](V a, V b, V c, V d) DEVMETRICS_INLINE_LAMBDA {
        most = Lanewise::max(most, Lanewise::max(Lanewise::max(a, b), Lanewise::max(c, d)));
      });
      if (const T higher = largest_lane(most); higher > top) {
        const double shrink = first == 0 ? 0 : __builtin_exp(double{top} - higher);
        total = {total.low * shrink, total.high * shrink};
        top = higher;
      }
      const V origin = broadcast<T>(top == kNever<T> ? 0 : top);
      for_each_step(logits, count, [&](V a, V b, V c, V d) DEVMETRICS_INLINE_LAMBDA {
        for (int i = 0; i < kStep; i += kCacheLine / sizeof(T))
          __builtin_prefetch(ahead + (i * pitch));
        ahead += kStep * pitch;
        if constexpr (sizeof(T) == sizeof(float)) {
          if (is_quick) {
            const V half = add_exp(add_exp(V{}, a - origin), b - origin);
            return total.add(add_exp(add_exp(half, c - origin), d - origin));
          }
        }
        total.add(exp_of_negative<T>(a - origin));
        total.add(exp_of_negative<T>(b - origin));
        total.add(exp_of_negative<T>(c - origin));
        total.add(exp_of_negative<T>(d - origin));
      });
    }
    row.largest = top;
    row.log_sum =
        top == kNever<T> ? __builtin_nan("") : __builtin_log(sum_of_lanes(total.low + total.high));
  }

  double sum_terms(double* marginals) {
    const Row& q = kCompares ? q_ : p_;
    const V origins[]{broadcast(p_.largest), broadcast(q.largest)};
    const V log_sums[]{broadcast(static_cast<T>(p_.log_sum)), broadcast(static_cast<T>(q.log_sum))};
    DoubleSum total;
    for (int64_t first = 0; first < problem_.classes; first += kRun) {
      const int count = static_cast<int>(smaller<int64_t>(kRun, problem_.classes - first));
      const T* const xs = p_.run(first, count);
      const T* const ys = kCompares ? q_.run(first, count) : xs;
      const auto see = [&](V x, V y) DEVMETRICS_INLINE_LAMBDA {
        total.add(
            term_of<T, kStatistic>((x - origins[0]) - log_sums[0], (y - origins[1]) - log_sums[1]));
      };
      int i = 0;
#pragma GCC unroll 2
      for (; i + kLanes<T> <= count; i += kLanes<T>) see(load(xs + i), load(ys + i));
      if (i < count) see(padded(xs + i, count - i), padded(ys + i, count - i));
      if (!problem_.sums_marginals) continue;
      alignas(kCacheLine) T shares[kRun];
      for (i = 0; i < count; i += kLanes<T>)
        store(shares + i,
              exp_of_negative<T>((padded(xs + i, count - i) - origins[0]) - log_sums[0]));
      for (i = 0; i < count; ++i) marginals[first + i] += shares[i];
    }
    return sum_of_lanes(total.low + total.high);
  }

  const SoftmaxProblem& problem_;
  Row p_;
  Row q_;
};

/// For few classes, or classes that are far apart: lanes are rows.
template <class T, SoftmaxStatistic kStatistic>
class RowBlocks {
 public:
  explicit RowBlocks(const SoftmaxProblem& problem)
      : problem_(problem), p_(problem.y_pred, problem.classes), q_(problem.y, problem.classes) {}

  void add(int64_t begin, int64_t end, double* sums) {
    const int64_t block = smaller(kMost, p_.logits.block());
    for (; begin < end; begin += count_) {
      const Position start{begin / problem_.columns, 0, 0, 0, begin % problem_.columns};
      count_ =
          static_cast<int>(smaller(block, smaller(end - begin, problem_.columns - start.column)));
      vectors_ = static_cast<int>(ceil_div(count_, kLanes<T>));
      if (problem_.reads_labels()) widen_run(problem_.y, start.in(problem_.y), count_, labels_);
      normalise(start, p_);
      if constexpr (kCompares) normalise(start, q_);
      if constexpr (kHasLabels) {
        find_negative_logs();
      } else {
        find_terms(sums + kMarginals);
      }
      add_rows(begin, sums);
    }
  }

 private:
  using V = Vector<T>;
  static constexpr bool kHasLabels = kStatistic == SoftmaxStatistic::kNegativeLog;
  static constexpr bool kCompares = kStatistic >= SoftmaxStatistic::kKullbackLeibler;
  static constexpr int kMost = 256;

  struct Block {
    Block(const View& view, int64_t classes) : logits(view, classes, /*rereads=*/true) {}

    Planes<T> logits;
    alignas(kCacheLine) T largest[kMost];       // apart from `log_sum`, so that it costs no digits
    alignas(kCacheLine) double log_sum[kMost];  // NaN after NaN, +inf, or nothing but -inf
    alignas(kCacheLine) T rounded_log_sum[kMost];

    DEVMETRICS_INLINE V log_of(const T* plane, int i) const {
      return (load(plane + i) - load(largest + i)) - load(rounded_log_sum + i);
    }
  };

  DEVMETRICS_INLINE static void add_to(double* sums, V values) {
    if constexpr (sizeof(T) == sizeof(float)) {
      const auto [low, high] = DoubleSum::widen(values);
      store(sums, load(sums) + low);
      store(sums + kLanes<double>, load(sums + kLanes<double>) + high);
    } else {
      store(sums, load(sums) + values);
    }
  }

  void normalise(const Position& start, Block& block) {
    const int length = vectors_ * kLanes<T>;
    block.logits.read(start, count_);
    for (int i = 0; i < length; ++i) {
      block.largest[i] = kNever<T>;
      block.log_sum[i] = 0;
      wanted_[i] = static_cast<T>(labels_[i]);
    }
    for (int64_t plane = 0; plane < problem_.classes; ++plane) {
      const T* const logits = block.logits[plane];
      const V index = broadcast(static_cast<T>(plane));
      for (int i = 0; i < length; i += kLanes<T>) {
        const V logit = load(logits + i);
        store(block.largest + i, Lanewise::max(load(block.largest + i), logit));
        if (kHasLabels) store(own_ + i, load(wanted_ + i) == index ? logit : load(own_ + i));
      }
    }
    for (int64_t plane = 0; plane < problem_.classes; ++plane) {
      const T* const logits = block.logits[plane];
#pragma GCC unroll 2
      for (int i = 0; i < length; i += kLanes<T>) {
        block.logits.prefetch(plane, i / kLanes<T>);
        add_to(block.log_sum + i, exp_of_negative<T>(load(logits + i) - load(block.largest + i)));
      }
    }
    for (int i = 0; i < length; i += kLanes<double>)
      store(block.log_sum + i, PlainMath::log(load(block.log_sum + i)));
    for (int i = 0; i < length; ++i) block.rounded_log_sum[i] = static_cast<T>(block.log_sum[i]);
  }

  void find_negative_logs() {
    for (int i = 0; i < count_; ++i) terms_[i] = (double{p_.largest[i]} - own_[i]) + p_.log_sum[i];
  }

  void find_terms(double* marginals) {
    const int length = vectors_ * kLanes<T>;
    for (int i = 0; i < length; ++i) terms_[i] = 0;
    for (int64_t plane = 0; plane < problem_.classes; ++plane) {
      const T* const xs = p_.logits[plane];
      const T* const ys = kCompares ? q_.logits[plane] : xs;
#pragma GCC unroll 2
      for (int i = 0; i < length; i += kLanes<T>) {
        add_to(terms_ + i,
               term_of<T, kStatistic>(p_.log_of(xs, i), kCompares ? q_.log_of(ys, i) : V{}));
      }
      if (!problem_.sums_marginals) continue;
      alignas(kCacheLine) T shares[kMost];
      for (int i = 0; i < length; i += kLanes<T>)
        store(shares + i, exp_of_negative<T>(p_.log_of(xs, i)));
      marginals[plane] += sum_of_kept(
          [&](int i) DEVMETRICS_INLINE_LAMBDA { return DoubleSum::load_half(shares + i); });
    }
  }

  /// Adds up the vectors `at(i)` over the rows that are not ignored.
  template <class At>
  DEVMETRICS_INLINE double sum_of_kept(At at) const {
    Vector<double> total{};
    for (int i = 0; i < count_; i += kLanes<double>) {
      total += first_lanes<double>(load(labels_ + i) != problem_.ignored ? at(i) : Vector<double>{},
                                   count_ - i);
    }
    return sum_of_lanes(total);
  }

  void add_rows(int64_t first, double* sums) const {
    const auto classes = static_cast<double>(problem_.classes);
    const auto is_bad_target = [&](int i) DEVMETRICS_INLINE_LAMBDA {
      return kHasLabels ? !is_whole_below(labels_[i], classes)
                        : kCompares && q_.log_sum[i] != q_.log_sum[i];
    };
    int64_t kept = 0;
    int64_t bad = 0;
    for (int i = 0; i < count_; ++i) {
      const bool is_kept = labels_[i] != problem_.ignored;
      kept += is_kept;
      bad += is_kept & (is_bad_target(i) | (p_.log_sum[i] != p_.log_sum[i]));
    }
    if (bad == 0 && problem_.each_row == nullptr) {
      sums[kSoftmaxRows] += static_cast<double>(kept);
      sums[kSoftmaxTotal] +=
          sum_of_kept([&](int i) DEVMETRICS_INLINE_LAMBDA { return load(terms_ + i); });
      return;
    }
    for (int i = 0; i < count_; ++i) {
      if (labels_[i] == problem_.ignored) continue;
      add_row(problem_, first + i, terms_[i], p_.log_sum[i] != p_.log_sum[i], is_bad_target(i),
              sums);
    }
  }

  const SoftmaxProblem& problem_;
  int count_ = 0;
  int vectors_ = 0;
  Block p_;
  Block q_;
  alignas(kCacheLine) double labels_[kMost]{};
  alignas(kCacheLine) double terms_[kMost]{};
  alignas(kCacheLine) T wanted_[kMost];
  alignas(kCacheLine) T own_[kMost]{};
};

template <class T, SoftmaxStatistic kStatistic>
void sum_rows(const SoftmaxProblem& problem, int64_t begin, int64_t end, double* sums) {
  if (!Planes<T>::suits(problem.y_pred, problem.classes) || problem.columns <= 2)
    return LongRows<T, kStatistic>(problem).add(begin, end, sums);
  RowBlocks<T, kStatistic>(problem).add(begin, end, sums);
}

template <class T>
auto sum_function(SoftmaxStatistic statistic) {
  using enum SoftmaxStatistic;
  return statistic == kNegativeLog       ? sum_rows<T, kNegativeLog>
         : statistic == kEntropy         ? sum_rows<T, kEntropy>
         : statistic == kKullbackLeibler ? sum_rows<T, kKullbackLeibler>
                                         : sum_rows<T, kJensenShannon>;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void softmax_rows<DEVMETRICS_LEVEL::kLevel>(const SoftmaxProblem& problem, int64_t begin,
                                            int64_t end, double* sums) {
  using DEVMETRICS_LEVEL::sum_function;
  (problem.in_double ? sum_function<double>(problem.statistic)
                     : sum_function<float>(problem.statistic))(problem, begin, end, sums);
}

}  // namespace devmetrics::kernels::cpu
