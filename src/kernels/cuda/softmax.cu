#include "kernels/cuda/approximate.cuh"
#include "kernels/cuda/chunks.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kMostTiles = 4096;

/// The largest logit so far, and the sum of the exponentials of each less that.
template <class T>
struct Normaliser {
  static constexpr T kNever = -static_cast<T>(INFINITY);

  T largest = kNever;
  double sum = 0;

  /// The quick way has an error of about 1e-7, which would swamp a small entropy but not a
  /// perplexity.
  template <bool Quick, int Size>
  __device__ __forceinline__ void see(const T (&logits)[Size]) {
    T top = largest;
#pragma unroll
    for (const T logit : logits) top = fmax(top, logit);
    if (top > largest) sum *= exp(largest - top);
    largest = top;
    const T shift = top == kNever ? 0 : top;
    std::conditional_t<Quick, T, double> part = 0;
#pragma unroll
    for (const T logit : logits) part += Quick ? quick_exp(logit - shift) : exp(logit - shift);
    sum += part;
  }

  __device__ __forceinline__ void add(const Normaliser& other) {
    if (other.largest == kNever && other.sum == other.sum) return;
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

  /// Every thread must call it.
  __device__ __forceinline__ void write_block_total(double* out) const {
    const TileSums all = group_total<kThreads>(*this);
    if (thread_index() != 0) return;
    out[kSoftmaxTotal] = all.total;
    out[kSoftmaxRows] = all.rows;
    out[kBadLogits] = all.bad_logits;
    out[kBadSoftmaxTargets] = all.bad_targets;
  }
};

/// `lanes` neighbouring threads share a row, and the first gets its normaliser.
template <class T, class Reader, bool Quick>
__device__ __forceinline__ Normaliser<T> normalise(const View& logits, int64_t offset,
                                                   int64_t classes, int lanes) {
  Normaliser<T> own;
  for_each_chunk<kChunk<Reader>>(classes, lanes, [&]<int Size>(const Chunk<Size>& chunk) {
    T values[Size];
    chunk.read(Reader(), logits, offset, logits.strides[1], Normaliser<T>::kNever, values);
    own.template see<Quick>(values);
  });
  return group_total<kThreads>(own, lanes);
}

/// How a launch shares out the rows.
struct Sharing {
  int64_t tile_rows;
  int lanes;    ///< Threads for each row.
  int at_once;  ///< Rows for each block.
};

/// The rows that a block has in hand.
struct Step {
  Position at;  ///< This thread's row. A thread to spare has the last, to reach the barriers.
  int own;      ///< Its number among the rows.
  int rows;
  bool is_first;  ///< Of its tile.
  bool leads;     ///< Whether this thread is the first of its row.
};

/// Calls `visit(step, tile's row of sums, this thread's sums)` for each step of this block's tiles.
template <class Visit>
__device__ __forceinline__ void sum_row_tiles(const SoftmaxProblem& problem, const Sharing& sharing,
                                              double* tiles, Visit visit) {
  const int own = thread_index() / sharing.lanes;
  for (int64_t tile = blockIdx.x; tile * sharing.tile_rows < problem.rows(); tile += gridDim.x) {
    double* out = tiles + (tile * problem.width());
    const int64_t begin = tile * sharing.tile_rows;
    const int64_t end = smaller(begin + sharing.tile_rows, problem.rows());
    TileSums sums;
    for (int64_t first = begin; first < end; first += sharing.at_once) {
      const int64_t row = smaller(first + own, end - 1);
      visit(Step{{row / problem.columns, 0, 0, 0, row % problem.columns},
                 own,
                 static_cast<int>(smaller<int64_t>(end - first, sharing.at_once)),
                 first == begin,
                 thread_index() == own * sharing.lanes},
            out, sums);
    }
    sums.write_block_total(out);
  }
}

/// The negative log-probability of each row's label: one pass, and none over an ignored row.
template <class T, class Reader>
__global__ void __launch_bounds__(kThreads, smaller(kBlocks<Reader>, 7))
    labels_kernel(const __grid_constant__ SoftmaxProblem problem, const Sharing sharing,
                  double* tiles) {
  const View& logits = problem.y_pred;
  sum_row_tiles(problem, sharing, tiles, [&](const Step& step, double* /*out*/, TileSums& sums) {
    const int64_t offset = step.at.in(logits);
    const auto label = ReadAny::channel<double>(problem.y, step.at.in(problem.y));
    const bool counts = step.own < step.rows && label != problem.ignored;
    const bool is_good = is_label(label, problem.classes);
    const int64_t index = is_good ? static_cast<int64_t>(label) : 0;
    const T chosen = Reader::template at<T>(logits, offset + (index * logits.strides[1]));
    const Normaliser<T> p =
        normalise<T, Reader, true>(logits, offset, counts ? problem.classes : 0, sharing.lanes);
    if (!counts || !step.leads) return;
    const double loss = (static_cast<double>(p.largest) - chosen) + log(p.sum);
    sums.add({is_good ? loss : 0, 1, p.is_bad(), !is_good});
  });
}

/// What the threads of a block know of a row that it has in hand.
template <class T>
struct Row {
  int64_t offset;  ///< Negative for a row that is passed over.
  T largest;
  T log_sum;

  __device__ __forceinline__ T log_probability(T logit) const {
    return (logit - largest) - log_sum;
  }
};

/// The statistics of whole distributions: a pass for the normalisers, and one for the terms.
template <class T, class Reader>
__global__ void __launch_bounds__(kThreads, smaller(kBlocks<Reader>, 5))
    distributions_kernel(const __grid_constant__ SoftmaxProblem problem, const Sharing sharing,
                         double* tiles) {
  __shared__ Row<T> rows[2][kThreads];  // of p, and of q
  sum_row_tiles(problem, sharing, tiles, [&](const Step& step, double* out, TileSums& sums) {
    const bool counts =
        step.own < step.rows &&
        (!problem.reads_labels() ||
         ReadAny::channel<double>(problem.y, step.at.in(problem.y)) != problem.ignored);
    sums.rows += counts && step.leads;
#pragma unroll 1
    for (int side = 0; side < (problem.compares() ? 2 : 1); ++side) {
      const View& logits = side == 0 ? problem.y_pred : problem.y;
      const Normaliser<T> whole =
          normalise<T, Reader, false>(logits, step.at.in(logits), problem.classes, sharing.lanes);
      if (!step.leads) continue;
      rows[side][step.own] = {counts ? step.at.in(logits) : -1, whole.largest,
                              static_cast<T>(log(whole.sum))};
      if (counts && whole.is_bad()) sums.add({0, 0, side == 0, side == 1});
    }
    __syncthreads();

    for_each_chunk<kQuad>(
        counts ? problem.classes : 0, sharing.lanes, [&](const Chunk<kQuad>& chunk) {
          const auto read = [&](const View& logits, const Row<T>& row, T(&values)[kQuad]) {
            chunk.read(Reader(), logits, row.offset, logits.strides[1], Normaliser<T>::kNever,
                       values);
#pragma unroll
            for (T& value : values) value = row.log_probability(value);
          };
          T log_p[kQuad];
          T log_q[kQuad] = {};
          read(problem.y_pred, rows[0][step.own], log_p);
          if (problem.compares()) read(problem.y, rows[1][step.own], log_q);
#pragma unroll
          for (int i = 0; i < kQuad; ++i)
            sums.total +=
                softmax_term<T>(problem.statistic, log_p[i], log_q[i], [](T x) { return exp(x); });
        });

    // A class always falls to the same thread, so its sum needs no atomics.
    for (int64_t index = thread_index(); index < problem.width() - kMarginals; index += kThreads) {
      double sum = step.is_first ? 0 : out[kMarginals + index];
      for (int i = 0; i < step.rows; ++i) {
        if (rows[0][i].offset < 0) continue;
        const int64_t offset = rows[0][i].offset + (index * problem.y_pred.strides[1]);
        sum += exp(rows[0][i].log_probability(Reader::template at<T>(problem.y_pred, offset)));
      }
      out[kMarginals + index] = sum;
    }
    __syncthreads();
  });
}

Sharing sharing_of(const SoftmaxProblem& problem) {
  // Neighbouring threads should read neighbouring logits, and each at least a whole chunk.
  const int lanes = !problem.classes_adjoin()          ? 1
                    : problem.classes >= 16 * kThreads ? kThreads
                                                       : kWarp;
  return {round_up(problem.tile_rows(kMostTiles), kThreads / lanes), lanes, kThreads / lanes};
}

}  // namespace

int64_t softmax_tiles(const SoftmaxProblem& problem) {
  return ceil_div(problem.rows(), sharing_of(problem).tile_rows);
}

Error softmax(const SoftmaxProblem& problem, double* tiles, void* stream) {
  const auto run = [&]<auto Kernel>() {
    return launch<Kernel>(softmax_tiles(problem), kThreads, stream, problem, sharing_of(problem),
                          tiles);
  };
  if (problem.has_labels()) {
    if (problem.in_double) return run.template operator()<labels_kernel<double, ReadAny>>();
    return with_reader(problem.y_pred, problem.y_pred, [&]<class Reader>(Reader) {
      return run.template operator()<labels_kernel<float, Reader>>();
    });
  }
  if (problem.in_double) return run.template operator()<distributions_kernel<double, ReadAny>>();
  const bool floats = problem.y_pred.dtype == Dtype::kFloat &&
                      (!problem.compares() || problem.y.dtype == Dtype::kFloat);
  return floats ? run.template operator()<distributions_kernel<float, ReadAs<float>>>()
                : run.template operator()<distributions_kernel<float, ReadAny>>();
}

}  // namespace devmetrics::kernels::cuda
