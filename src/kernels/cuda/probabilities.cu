#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

// Confidences are added as whole numbers of this unit, so that the order of their atomics changes
// nothing. A block empties its bins after so many samples, before they could overflow.
constexpr double kConfidenceUnit = 0x1p-50;
constexpr int64_t kSamplesAtOnce = 4096;

struct Scan {
  double least = INFINITY;
  double most = -static_cast<double>(INFINITY);
  double best = 0;
  double squares = 0;  ///< NaN if a score is.

  __device__ __forceinline__ void add(const Scan& other) {
    if (other.most > most || (other.most == most && other.best < best)) best = other.best;
    least = smaller(least, other.least);
    most = larger(most, other.most);
    squares += other.squares;
  }
};

/// Sums of exp(logit - most) and of its square. They are NaN after NaN or +infinity.
struct SoftmaxScan {
  double most = -static_cast<double>(INFINITY);
  double total = 0;
  double squares = 0;

  __device__ __forceinline__ static double share(double logit, double most) {
    return logit == -static_cast<double>(INFINITY) ? 0 : exp(logit - most);
  }

  __device__ __forceinline__ void add(const SoftmaxScan& other) {
    const double higher = larger(most, other.most);
    const double own = share(most, higher);
    const double theirs = share(other.most, higher);
    *this = {higher, (own * total) + (theirs * other.total),
             (own * own * squares) + (theirs * theirs * other.squares)};
  }
};

/// What the first of a sample's `lanes` threads must know. `score_of(class)` reads a score.
template <bool kLogits, class ScoreOf>
__device__ __forceinline__ SampleProbabilities scan_sample(const ProbabilityProblem& problem,
                                                           int lanes, int64_t own_class,
                                                           ScoreOf score_of) {
  const int64_t scores = problem.has_scores() ? problem.labels.classes : 1;
  const int lane = thread_index() % lanes;
  if constexpr (kLogits) {
    SoftmaxScan scan;
    for (int64_t i = lane; i < scores; i += lanes) scan.most = larger(scan.most, score_of(i));
    for (int64_t i = lane; i < scores; i += lanes) {
      const double share = SoftmaxScan::share(score_of(i), scan.most);
      scan.total += share;
      scan.squares += share * share;
    }
    scan = group_total<kThreads>(scan, lanes);
    const double logit = score_of(own_class);
    const double own = problem.has_scores() ? SoftmaxScan::share(logit, scan.most) / scan.total
                                            : 1 / (1 + exp(-logit));
    return {own, own, 0, scan.squares / (scan.total * scan.total), own};
  } else {
    Scan scan;
    for (int64_t i = lane; i < scores; i += lanes) {
      const double score = score_of(i);
      scan.add({score, score, static_cast<double>(i), score * score});
    }
    scan = group_total<kThreads>(scan, lanes);
    return {scan.least, scan.squares == scan.squares ? scan.most : NAN, scan.best, scan.squares,
            score_of(own_class)};
  }
}

/// `lanes` neighbouring threads share a sample.
template <class Reader, bool kLogits>
__global__ void __launch_bounds__(kThreads, kLogits ? 2 : 4)
    probabilities_kernel(const __grid_constant__ ProbabilityProblem problem, int64_t tile_count,
                         int lanes, double* tiles) {
  __shared__ int64_t binned[3 * ProbabilityProblem::kMostBins];
  const DecisionProblem& labels = problem.labels;
  const bool has_bins = problem.statistic == ProbabilityProblem::Statistic::kCalibration;
  const int cells = has_bins ? 3 * problem.bins : 0;
  const int64_t total = labels.batch * labels.columns;
  const int64_t each = ceil_div(total, tile_count);
  for (int64_t tile = blockIdx.x; tile < tile_count; tile += gridDim.x) {
    double* const row = tiles + (tile * problem.width());
    double* const bins = row + ProbabilityProblem::kSums;
    for (int i = thread_index(); i < cells; i += kThreads) bins[i] = 0;
    Doubles<ProbabilityProblem::kSums + 1> sums{};
    const int64_t last = smaller((tile + 1) * each, total);
    for (int64_t begin = tile * each; begin < last; begin += kSamplesAtOnce) {
      for (int i = thread_index(); i < cells; i += kThreads) binned[i] = 0;
      __syncthreads();
      const int64_t end = smaller(begin + kSamplesAtOnce, last);
      for (int64_t first = begin; first < end; first += kThreads / lanes) {
        const int64_t wanted = first + (thread_index() / lanes);
        const int64_t sample = smaller(wanted, end - 1);  // every lane must reach the shuffles
        const Position at{sample / labels.columns, 0, 0, 0, sample % labels.columns};
        const auto score_of = [&](int64_t index) {
          return Reader::template at<double>(
              labels.y_pred, at.in(labels.y_pred) + (index * labels.y_pred.strides[1]));
        };
        const auto target = ReadAny::channel<double>(labels.y, at.in(labels.y));
        const bool has_own = problem.has_scores() && labels.is_label(target);
        const SampleProbabilities found = scan_sample<kLogits>(
            problem, lanes, has_own ? static_cast<int64_t>(target) : 0, score_of);
        if (wanted >= end || thread_index() % lanes != 0 || target == labels.ignored) continue;
        const int faults = problem.faults_of(found, target);
        sums.add({{static_cast<double>(faults & 1), static_cast<double>(faults & 2),
                   static_cast<double>(faults & 4), 1,
                   faults != 0 || has_bins ? 0 : problem.loss_of(found, target)}});
        if (faults != 0 || !has_bins) continue;
        int64_t* const bin = binned + problem.bin_of(found.most);
        add_to(bin, 1);
        add_to(bin + problem.bins,
               static_cast<int64_t>(floor((found.most / kConfidenceUnit) + 0.5)));
        if (problem.is_hit(found, target)) add_to(bin + (2 * problem.bins), 1);
      }
      __syncthreads();
      for (int i = thread_index(); i < cells; i += kThreads)
        bins[i] += static_cast<double>(binned[i]) * (i / problem.bins == 1 ? kConfidenceUnit : 1);
    }
    sums = group_total<kThreads>(sums);
    if (thread_index() != 0) continue;
#pragma unroll
    for (int i = 0; i < ProbabilityProblem::kSums; ++i) row[i] = sums.each[i];
    if (!has_bins) *bins = sums.each[ProbabilityProblem::kSums];
  }
}

}  // namespace

Error sum_probabilities(const ProbabilityProblem& problem, int64_t tile_count, double* tiles,
                        void* stream) {
  const View& scores = problem.labels.y_pred;
  const bool by_warp = problem.has_scores() && problem.labels.classes >= kWarp &&
                       scores.strides[1] < scores.strides[kViewRank - 1];
  const auto run = [&]<class Reader, bool kLogits>() {
    return launch<probabilities_kernel<Reader, kLogits>>(tile_count, kThreads, stream, problem,
                                                         tile_count, by_warp ? kWarp : 1, tiles);
  };
  if (problem.takes_logits) return run.operator()<ReadAny, true>();
  return scores.dtype == Dtype::kFloat ? run.operator()<ReadAs<float>, false>()
                                       : run.operator()<ReadAny, false>();
}

}  // namespace devmetrics::kernels::cuda
