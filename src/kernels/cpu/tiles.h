#pragma once

#include "devmetrics/export.h"
#include "kernels/common/block_ssim.h"
#include "kernels/common/decisions.h"
#include "kernels/common/feature_distance.h"
#include "kernels/common/halve.h"
#include "kernels/common/pairwise.h"
#include "kernels/common/probabilities.h"
#include "kernels/common/row_scan.h"
#include "kernels/common/row_terms.h"
#include "kernels/common/shares.h"
#include "kernels/common/softmax.h"
#include "kernels/common/squared_error.h"
#include "kernels/common/ssim.h"
#include "kernels/common/summary.h"
#include "kernels/cpu/level.h"

// How work is cut up, and each level's entry points. Tiles depend on shape and layout alone and are
// summed in order, so the thread count never changes a result.
namespace devmetrics::kernels::cpu {

/// Part of an axis, in outputs.
struct Extent {
  int64_t first;
  int size;
};

/// An axis cut into nearly equal pieces.
struct Cut {
  int64_t length;
  int step;
  int64_t pieces;

  DEVMETRICS_INLINE Cut(int64_t length, int longest, int multiple = 1)
      : length(length),
        step(static_cast<int>(round_up(ceil_div(length, ceil_div(length, longest)), multiple))),
        pieces(ceil_div(length, step)) {}

  /// Takes this axis's piece out of a tile's number, and leaves the rest.
  DEVMETRICS_INLINE Extent take(int64_t& number) const {
    const int64_t first = number % pieces * step;
    number /= pieces;
    return {first, static_cast<int>(smaller<int64_t>(step, length - first))};
  }
};

struct SsimTile {
  int64_t image;
  int64_t channel;
  Extent slices;
  Extent rows;
  Extent columns;

  /// Of the start of one of the tile's rows.
  DEVMETRICS_INLINE Position position(int slice, int row) const {
    return {image, channel, slices.first + slice, rows.first + row, columns.first};
  }
};

inline constexpr int kRgb = 3;

/// Channels-last RGB as one channel with spacing, where there is a kernel for that. It is then read
/// once and with no shuffle, but its tiles mix the channels.
DEVMETRICS_INLINE SsimProblem with_channels_joined(SsimProblem problem) {
  const auto is_packed = [](const View& view) DEVMETRICS_INLINE_LAMBDA {
    return view.strides[1] == 1 && view.strides[kViewRank - 1] == kRgb;
  };
  const int window = problem.square_window();
  if (problem.channels != kRgb || !is_packed(problem.x) || !is_packed(problem.y) ||
      !problem.only_sums() || problem.in_double || (window != 11 && window != 7) ||
      problem.width.is_zero(-problem.width.padding))
    return problem;
  problem.channels = problem.x.strides[kViewRank - 1] = problem.y.strides[kViewRank - 1] = 1;
  problem.spacing = kRgb;
  return problem;
}

/// Strips narrow enough for the filtered rows, and for a volume's slices, to stay in the cache.
struct SsimTiling {
  int64_t channels;
  Cut slices;
  Cut rows;
  Cut columns;

  /// Of the outputs.
  DEVMETRICS_INLINE explicit SsimTiling(const SsimProblem& problem)
      : channels(problem.channels),
        slices(problem.depth.outputs(), problem.depth.taps > 1 ? 128 : 1),
        rows(problem.height.outputs(),
             problem.depth.taps > 1 ? 32
             : problem.only_sums()  ? 288
                                    : 96,
             4),
        columns(problem.width.outputs() * problem.spacing,
                has_wide_strips(problem) ? 384 : strip_width(problem), 16) {}

  /// Of the pixels. With the margin of outputs that it reaches, a tile is as wide as a strip.
  DEVMETRICS_INLINE explicit SsimTiling(const SsimGradientProblem& gradient)
      : channels(gradient.forward.channels),
        slices(gradient.forward.depth.size, gradient.forward.depth.taps > 1 ? 32 : 1),
        rows(gradient.forward.height.size, gradient.forward.depth.taps > 1 ? 32 : 96, 4),
        columns(gradient.forward.width.size, strip_width(gradient.forward) - 16, 16) {}

  /// The usual windows are filtered so quickly that longer runs from memory gain more than a ring
  /// in L2 loses.
  DEVMETRICS_INLINE static bool has_wide_strips(const SsimProblem& problem) {
    const int window = problem.square_window();
    return problem.map == nullptr && !problem.in_double && (window == 7 || window == 11);
  }

  DEVMETRICS_INLINE static int strip_width(const SsimProblem& problem) {
    return problem.depth.taps > 1 || problem.in_double ? 64 : 128;
  }

  DEVMETRICS_INLINE int64_t tile_size() const {
    return int64_t{slices.step} * rows.step * columns.step;
  }

  DEVMETRICS_INLINE int64_t per_image() const {
    return channels * slices.pieces * rows.pieces * columns.pieces;
  }

  DEVMETRICS_INLINE SsimTile tile(int64_t number) const {
    const Extent tile_columns = columns.take(number);
    const Extent tile_rows = rows.take(number);
    const Extent tile_slices = slices.take(number);
    return {number / channels, number % channels, tile_slices, tile_rows, tile_columns};
  }
};

inline constexpr int64_t kStreamingTile = 32768;

/// Each writes sums[begin] to sums[end - 1], one for each tile.
template <Level kAt>
DEVMETRICS_API void ssim_tiles(const SsimProblem& problem, int64_t begin, int64_t end,
                               ImageSum* sums);
template <Level kAt>
DEVMETRICS_API void squared_error_tiles(const SquaredErrorProblem& problem, int64_t begin,
                                        int64_t end, ImageSum* sums);
template <Level kAt>
DEVMETRICS_API void block_ssim_tiles(const BlockSsimProblem& problem, int64_t begin, int64_t end,
                                     ImageSum* sums);

/// The same, with one for each formula of each tile.
template <Level kAt>
DEVMETRICS_API void pairwise_tiles(const PairProblem& problem, int64_t begin, int64_t end,
                                   PairSums* sums);

/// Adds those rows into one row of sums.
template <Level kAt>
DEVMETRICS_API void softmax_rows(const SoftmaxProblem& problem, int64_t begin, int64_t end,
                                 double* sums);

struct DecisionChunk {
  int64_t samples;
  int64_t listed;
  int faults;
};

/// Raises the counts in `out`; or with `lists`, writes there the cells to raise, at most 3 a
/// sample.
template <Level kAt>
DEVMETRICS_API DecisionChunk decide_samples(const DecisionProblem& problem, int64_t begin,
                                            int64_t end, bool lists, int64_t* out);

/// For multilabel input. Returns the faults.
template <Level kAt>
DEVMETRICS_API int count_positions(const DecisionProblem& problem, int64_t begin, int64_t end,
                                   const LabelCounts& out);

/// Adds to the rows in `out`, and returns the faults.
template <Level kAt>
DEVMETRICS_API int share_samples(const DecisionProblem& problem, const Shares& shares,
                                 int64_t begin, int64_t end, double* out);

/// The same, but it returns whether a weight is bad.
template <Level kAt>
DEVMETRICS_API int share_pairs(const PairProblem& problem, const PairShares& shares, int64_t begin,
                               int64_t end, double* out);

template <Level kAt>
DEVMETRICS_API void predict_samples(const DecisionProblem& problem, int64_t begin, int64_t end,
                                    double* out);

template <Level kAt>
DEVMETRICS_API void ssim_gradient_tiles(const SsimGradientProblem& problem, int64_t begin,
                                        int64_t end);
template <Level kAt>
DEVMETRICS_API void feature_distance_pixels(const FeatureDistanceProblem& problem, int64_t begin,
                                            int64_t end);
template <Level kAt>
DEVMETRICS_API RowSummary scan_row(const RowScan& scan, int64_t row, void* dense, int32_t* listed);
template <Level kAt>
DEVMETRICS_API void fold_row(const RowScan& scan, const void* row, int64_t groups, void* maxima);
template <Level kAt>
DEVMETRICS_API RowPlace place_in_row(const RowScan& scan, const void* row, double value);
template <Level kAt>
DEVMETRICS_API Summary summarise_values(const SummaryProblem& problem, int64_t begin, int64_t end);
template <Level kAt>
DEVMETRICS_API void sum_columns(const ValuesProblem& problem, int64_t begin, int64_t end,
                                double* out);
template <Level kAt>
DEVMETRICS_API void row_terms(const RowTermsProblem& problem, int64_t begin, int64_t end,
                              double* out);

/// Adds to a row of sums, and returns 1 on a fault.
template <Level kAt>
DEVMETRICS_API int probability_samples(const ProbabilityProblem& problem, int64_t begin,
                                       int64_t end, double* out);

struct Extents {
  int64_t first_sample;
  int64_t end_sample;
  int64_t first_column;
  int64_t end_column;
};

/// Writes the counts or the lists that the state has. Returns the targets that count, or -1 on a
/// fault.
template <Level kAt>
DEVMETRICS_API int64_t side_samples(const SidesProblem& problem, Extents part,
                                    const SidesState& state);

template <Level kAt>
DEVMETRICS_API void halve_rows(const HalveProblem& problem, int64_t begin, int64_t end);

}  // namespace devmetrics::kernels::cpu
