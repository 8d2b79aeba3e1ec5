#include "kernels/cpu/exp.h"
#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kRun = 1024;   // classes converted at a time
constexpr int kPlane = 128;  // rows at a time, where lanes are rows

/// The softmax of some rows. Lanes are the classes of one row, or else `kByRows` the rows.
template <class T, bool kByRows>
class Rows {
 public:
  static constexpr int kMost = kByRows ? kPlane : 1;

  Rows(const SoftmaxProblem& problem, const Position& start, int count)
      : problem_(problem), start_(start), count_(count) {}

  void add_to(double* sums) {
    double label_scratch[kMost];
    const double* labels = problem_.reads_labels()
                               ? read_run(problem_.y, start_.in(problem_.y), count_, label_scratch)
                               : nullptr;
    if (!kByRows && labels != nullptr && labels[0] == problem_.ignored) return;
    normalise(problem_.y_pred, p_);
    if (problem_.compares()) normalise(problem_.y, q_);
    DoubleSum terms[kVectors];
    const bool has_labels = problem_.has_labels();
    if (!has_labels) sum_terms(terms, labels, sums + kMarginals);
    for (int row = 0; row < count_; ++row) {
      if (labels != nullptr && labels[row] == problem_.ignored) continue;
      const bool is_bad_target = has_labels ? !is_label(labels[row], problem_.classes)
                                            : problem_.compares() && q_.is_bad(row);
      const int64_t number = (start_.image * problem_.columns) + start_.column + row;
      double* const own =
          problem_.each_row != nullptr ? problem_.each_row + (number * kMarginals) : sums;
      own[kSoftmaxRows] += 1;
      own[kBadLogits] += p_.is_bad(row);
      own[kBadSoftmaxTargets] += is_bad_target;
      if (!is_bad_target)
        own[kSoftmaxTotal] += has_labels ? negative_log(row, labels[row]) : of_row(terms, row);
    }
  }

 private:
  using V = Vector<T>;
  static constexpr int kVectors = kByRows ? kPlane / kLanes<T> : 1;
  static constexpr T kNever = -static_cast<T>(__builtin_inf());

  /// The two parts stay apart, so that large logits cost no digits.
  struct Normaliser {
    V largest[kVectors];
    V log_sum[kVectors];
    double exact_log_sum[kMost];

    DEVMETRICS_INLINE V log_of(int vector, V logits) const {
      return (logits - largest[vector]) - log_sum[vector];
    }

    /// After NaN, +inf, or nothing but -inf.
    bool is_bad(int row) const { return exact_log_sum[row] != exact_log_sum[row]; }
  };

  DEVMETRICS_INLINE static V padded(const T* values, int count) {
    if (count >= kLanes<T>) return load(values);
    V vector = broadcast(kNever);
    for (int i = 0; i < count; ++i) vector[i] = values[i];
    return vector;
  }

  static double of_row(const DoubleSum* sums, int row) {
    if (!kByRows) return sums[0].total();
    const DoubleSum& sum = sums[row / kLanes<T>];
    const int lane = row % kLanes<T>;
    return lane < DoubleSum::kHalf ? sum.low[lane] : sum.high[lane - DoubleSum::kHalf];
  }

  /// Calls `see(vector, first class, x's logits, y's logits)` for all of them. `y` may be null.
  template <class See>
  DEVMETRICS_INLINE void sweep(const View& x, const View* y, See see) {
    const auto run = [&](View view, int64_t first, int count, T* scratch) DEVMETRICS_INLINE_LAMBDA {
      const int64_t offset = start_.in(view) + (first * view.strides[1]);
      if (!kByRows) view.strides[kViewRank - 1] = view.strides[1];
      return read_run(view, offset, count, scratch);
    };
    for (int64_t first = 0; first < problem_.classes; first += kByRows ? 1 : kRun) {
      const int count =
          kByRows ? count_ : static_cast<int>(smaller<int64_t>(kRun, problem_.classes - first));
      const T* xs = run(x, first, count, scratch_[0]);
      const T* ys = y != nullptr ? run(*y, first, count, scratch_[1]) : xs;
      int i = 0;
      const auto at = [&](V a, V b) DEVMETRICS_INLINE_LAMBDA {
        see(kByRows ? i / kLanes<T> : 0, first + (kByRows ? 0 : i), a, b);
      };
      for (; i + kLanes<T> <= count; i += kLanes<T>) at(load(xs + i), load(ys + i));
      if (i < count) at(padded(xs + i, count - i), padded(ys + i, count - i));
    }
  }

  /// In one pass, for a row of which only one log-probability is wanted: its error of about 1e-7
  /// would swamp a small entropy, but not a perplexity.
  void normalise_quickly(View logits, Normaliser& out) {
    constexpr int kStep = 4 * kLanes<T>;
    const int64_t offset = start_.in(logits);
    const int64_t stride = logits.strides[kViewRank - 1] = logits.strides[1];
    const int64_t pitch = stride * element_size(logits.dtype);
    const char* ahead = static_cast<const char*>(logits.data) +
                        (offset * element_size(logits.dtype)) + (kRun * pitch);
    T top = kNever;
    DoubleSum sum;
    for (int64_t first = 0; first < problem_.classes; first += kRun) {
      const int count = static_cast<int>(smaller<int64_t>(kRun, problem_.classes - first));
      const T* xs = read_run(logits, offset + (first * stride), count, scratch_[0]);
      const int whole = count / kStep * kStep;
      T* rest = scratch_[1];
      for (int i = 0; whole < count && i < kStep; ++i)
        rest[i] = whole + i < count ? xs[whole + i] : kNever;
      const auto for_each_step = [&](auto see) DEVMETRICS_INLINE_LAMBDA {
        for (int i = 0; i < count; i += kStep) {
          const T* x = i < whole ? xs + i : rest;
          see(load(x), load(x + kLanes<T>), load(x + (2 * kLanes<T>)), load(x + (3 * kLanes<T>)));
        }
      };

      V most = broadcast(top);
      for_each_step([&](V a, V b, V c, V d) DEVMETRICS_INLINE_LAMBDA {
        most = Lanewise::max(most, Lanewise::max(Lanewise::max(a, b), Lanewise::max(c, d)));
      });
      if (const T higher = largest_lane(most); higher > top) {
        const double shrink = __builtin_exp(double{top} - higher);
        sum = {sum.low * shrink, sum.high * shrink};
        top = higher;
      }
      const V origin = broadcast<T>(top == kNever ? 0 : top);
      for_each_step([&](V a, V b, V c, V d) DEVMETRICS_INLINE_LAMBDA {
        for (int i = 0; i < kStep; i += kCacheLine / sizeof(T))
          __builtin_prefetch(ahead + (i * pitch));
        ahead += kStep * pitch;
        sum.add(add_exp(add_exp(add_exp(add_exp(V{}, a - origin), b - origin), c - origin),
                        d - origin));
      });
    }
    out.largest[0] = broadcast(top);
    out.exact_log_sum[0] = top == kNever ? __builtin_nan("") : __builtin_log(sum.total());
  }

  void normalise(const View& logits, Normaliser& out) {
    if constexpr (!kByRows && sizeof(T) == sizeof(float)) {
      if (problem_.has_labels() && problem_.classes >= kRun / 4)
        return normalise_quickly(logits, out);
    }
    V largest[kVectors];
    for (V& each : largest) each = broadcast(kNever);
    sweep(logits, nullptr,
          [&](int vector, int64_t /*first*/, V x, V /*y*/)
              DEVMETRICS_INLINE_LAMBDA { largest[vector] = Lanewise::max(largest[vector], x); });
    if (!kByRows) largest[0] = broadcast<T>(largest_lane(largest[0]));
    DoubleSum sums[kVectors];
    // The next rows arrive while these exponentials are taken.
    const int64_t size = element_size(logits.dtype);
    const char* next = static_cast<const char*>(logits.data) +
                       ((start_.in(logits) + logits.strides[kViewRank - 1]) * size);
    sweep(logits, nullptr, [&](int vector, int64_t first, V x, V /*y*/) DEVMETRICS_INLINE_LAMBDA {
      const int64_t ahead =
          kByRows ? (first * logits.strides[1]) + count_ + (vector * kLanes<T>) : first;
      __builtin_prefetch(next + (ahead * size), 0, 2);
      sums[vector].add(exp_of_negative<T>(x - largest[vector]));
    });
    for (int i = 0; i < kVectors; ++i) {
      out.largest[i] = largest[i];
      out.log_sum[i] = V{};
    }
    for (int row = 0; row < count_; ++row) {
      out.exact_log_sum[row] = __builtin_log(of_row(sums, row));
      out.log_sum[row / kLanes<T>][row % kLanes<T>] = static_cast<T>(out.exact_log_sum[row]);
    }
    if (!kByRows) out.log_sum[0] = broadcast<T>(out.log_sum[0][0]);
  }

  void sum_terms(DoubleSum* terms, const double* labels, double* marginals) {
    const auto exp = [](V x) DEVMETRICS_INLINE_LAMBDA { return exp_of_negative<T>(x); };
    const SoftmaxStatistic statistic = problem_.statistic;
    const Normaliser& q = problem_.compares() ? q_ : p_;
    sweep(problem_.y_pred, problem_.compares() ? &problem_.y : nullptr,
          [&](int vector, int64_t first, V x, V y) DEVMETRICS_INLINE_LAMBDA {
            const V log_p = p_.log_of(vector, x);
            terms[vector].add(softmax_term<T>(statistic, log_p, q.log_of(vector, y), exp));
            if (!problem_.sums_marginals) return;
            const V p = exp(log_p);
            const int64_t lanes =
                kByRows ? count_ - (vector * kLanes<T>) : problem_.classes - first;
            for (int i = 0; i < smaller<int64_t>(kLanes<T>, lanes); ++i) {
              const bool is_ignored = kByRows && labels != nullptr &&
                                      labels[(vector * kLanes<T>)+i] == problem_.ignored;
              if (!is_ignored) marginals[first + (kByRows ? 0 : i)] += p[i];
            }
          });
  }

  double negative_log(int row, double label) {
    Position at = start_;
    at.channel = static_cast<int64_t>(label);
    at.column += row;
    const double logit = *read_run(problem_.y_pred, at.in(problem_.y_pred), 1, scratch_[0]);
    return (p_.largest[row / kLanes<T>][row % kLanes<T>] - logit) + p_.exact_log_sum[row];
  }

  alignas(kCacheLine) T scratch_[2][kRun];
  Normaliser p_;
  Normaliser q_;
  const SoftmaxProblem& problem_;
  Position start_;
  int count_;
};

template <class T, bool kByRows>
void sum_rows(const SoftmaxProblem& problem, int64_t begin, int64_t end, double* sums) {
  while (begin < end) {
    const Position start{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const int64_t count = smaller<int64_t>(Rows<T, kByRows>::kMost,
                                           smaller(end - begin, problem.columns - start.column));
    Rows<T, kByRows>(problem, start, static_cast<int>(count)).add_to(sums);
    begin += count;
  }
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void softmax_rows<DEVMETRICS_LEVEL::kLevel>(const SoftmaxProblem& problem, int64_t begin,
                                            int64_t end, double* sums) {
  using DEVMETRICS_LEVEL::sum_rows;
  const bool by_rows = !problem.classes_adjoin() && problem.columns > 2;
  if (problem.in_double)
    return (by_rows ? sum_rows<double, true> : sum_rows<double, false>)(problem, begin, end, sums);
  (by_rows ? sum_rows<float, true> : sum_rows<float, false>)(problem, begin, end, sums);
}

}  // namespace devmetrics::kernels::cpu
