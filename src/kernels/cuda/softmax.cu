#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kMostTiles = 4096;

/// The largest logit so far, and the sum of the exponentials of each less that.
template <class T>
struct Normaliser {
  T largest = -static_cast<T>(INFINITY);
  double sum = 0;

  __device__ __forceinline__ void add(const Normaliser& other) {
    if (other.largest == -static_cast<T>(INFINITY) && other.sum == other.sum) return;
    const bool rises = other.largest > largest;
    const double scale = exp(rises ? largest - other.largest : other.largest - largest);
    sum = rises ? (sum * scale) + other.sum : sum + (other.sum * scale);
    if (rises) largest = other.largest;
  }

  /// After NaN, +inf, or nothing but -inf.
  __device__ __forceinline__ bool is_bad() const { return !(sum > 0 && largest - largest == 0); }
};

struct TileSums {
  double total = 0;
  int rows = 0;
  int bad_logits = 0;
  int bad_targets = 0;

  __device__ __forceinline__ void add(const TileSums& other) {
    total += other.total;
    rows += other.rows;
    bad_logits += other.bad_logits;
    bad_targets += other.bad_targets;
  }
};

/// What the threads of a block know of the rows that it has in hand.
template <class T>
struct Row {
  int64_t offset;
  T largest;
  T log_sum;
};

template <class T, class Reader>
__device__ __forceinline__ T log_probability(const View& logits, const Row<T>& row, int64_t index) {
  return (Reader::template at<T>(logits, row.offset + (index * logits.strides[1])) - row.largest) -
         row.log_sum;
}

/// `lanes` neighbouring threads share a row. The first gets its normaliser, and writes `out`.
template <class T, class Reader>
__device__ __forceinline__ Normaliser<T> normalise(const View& logits, const Position& at,
                                                   int64_t classes, int lanes, Row<T>* out) {
  const int64_t offset = at.in(logits);
  Normaliser<T> own;
  for (int64_t index = thread_index() % lanes; index < classes; index += lanes)
    own.add({Reader::template at<T>(logits, offset + (index * logits.strides[1])), 1});
  own = group_total<kThreads>(own, lanes);
  if (thread_index() % lanes == 0) *out = {offset, own.largest, static_cast<T>(log(own.sum))};
  return own;
}

template <class T, class Reader>
__global__ void __launch_bounds__(kThreads, 2)
    softmax_kernel(const __grid_constant__ SoftmaxProblem problem, double* tiles, int64_t tile_rows,
                   int lanes) {
  __shared__ Row<T> ps[kThreads];
  __shared__ Row<T> qs[kThreads];
  const int at_once = kThreads / lanes;
  const int own = thread_index() / lanes;
  for (int64_t tile = blockIdx.x; tile * tile_rows < problem.rows(); tile += gridDim.x) {
    double* out = tiles + (tile * problem.width());
    const int64_t begin = tile * tile_rows;
    const int64_t end = smaller(begin + tile_rows, problem.rows());
    TileSums sums;
    for (int64_t first = begin; first < end; first += at_once) {
      const int64_t row = smaller(first + own, end - 1);  // every thread must reach the barriers
      const Position at{row / problem.columns, 0, 0, 0, row % problem.columns};
      const Normaliser<T> p =
          normalise<T, Reader>(problem.y_pred, at, problem.classes, lanes, ps + own);
      bool is_bad_target =
          problem.compares() &&
          normalise<T, Reader>(problem.y, at, problem.classes, lanes, qs + own).is_bad();
      __syncthreads();

      const bool leads = thread_index() % lanes == 0;
      bool counts = first + own < end;
      if (problem.has_labels()) {
        const auto label = ReadAny::at<double>(problem.y, at.in(problem.y));
        counts = counts && label != problem.ignored;
        is_bad_target = !is_label(label, problem.classes);
        if (counts && leads && !is_bad_target) {
          const int64_t offset =
              ps[own].offset + (static_cast<int64_t>(label) * problem.y_pred.strides[1]);
          sums.total +=
              (static_cast<double>(p.largest) - Reader::template at<T>(problem.y_pred, offset)) +
              log(p.sum);
        }
      } else if (counts) {
        for (int64_t index = thread_index() % lanes; index < problem.classes; index += lanes) {
          const T log_p = log_probability<T, Reader>(problem.y_pred, ps[own], index);
          const T log_q =
              problem.compares() ? log_probability<T, Reader>(problem.y, qs[own], index) : log_p;
          sums.total +=
              softmax_term<T>(problem.statistic, log_p, log_q, [](T x) { return exp(x); });
        }
      }
      if (counts && leads) sums.add({0, 1, p.is_bad(), is_bad_target});

      // A class always falls to the same thread, so its sum needs no atomics.
      for (int64_t index = thread_index(); index < problem.width() - kMarginals;
           index += kThreads) {
        double sum = first == begin ? 0 : out[kMarginals + index];
        for (int i = 0; i < at_once && first + i < end; ++i)
          sum += exp(log_probability<T, Reader>(problem.y_pred, ps[i], index));
        out[kMarginals + index] = sum;
      }
      __syncthreads();
    }
    sums = group_total<kThreads>(sums, kThreads);
    if (thread_index() != 0) continue;
    out[kSoftmaxTotal] = sums.total;
    out[kSoftmaxRows] = sums.rows;
    out[kBadLogits] = sums.bad_logits;
    out[kBadSoftmaxTargets] = sums.bad_targets;
  }
}

/// Neighbouring threads should read neighbouring logits.
int lanes_for(const SoftmaxProblem& problem) {
  if (!problem.classes_adjoin()) return 1;
  return problem.classes >= 8 * kThreads ? kThreads : kWarp;
}

int64_t rows_of_tile(const SoftmaxProblem& problem) {
  return round_up(problem.tile_rows(kMostTiles), kThreads / lanes_for(problem));
}

}  // namespace

int64_t softmax_tiles(const SoftmaxProblem& problem) {
  return ceil_div(problem.rows(), rows_of_tile(problem));
}

Error softmax(const SoftmaxProblem& problem, double* tiles, void* stream) {
  const bool floats = problem.y_pred.dtype == Dtype::kFloat &&
                      (!problem.compares() || problem.y.dtype == Dtype::kFloat);
  return launch(problem.in_double ? softmax_kernel<double, ReadAny>
                : floats          ? softmax_kernel<float, ReadAs<float>>
                                  : softmax_kernel<float, ReadAny>,
                softmax_tiles(problem), kThreads, stream, problem, tiles, rows_of_tile(problem),
                lanes_for(problem));
}

}  // namespace devmetrics::kernels::cuda
