#pragma once

#include "kernels/common/cell_edits.h"
#include "kernels/common/decisions.h"
#include "kernels/common/halve.h"
#include "kernels/common/image_score.h"
#include "kernels/common/pairwise.h"
#include "kernels/common/probabilities.h"
#include "kernels/common/ranking.h"
#include "kernels/common/row_terms.h"
#include "kernels/common/signals.h"
#include "kernels/common/softmax.h"
#include "kernels/common/squared_error.h"
#include "kernels/common/ssim.h"
#include "kernels/common/summary.h"
#include "kernels/common/tile_sums.h"

namespace devmetrics::kernels {

/// Adds up the tiles of each image. It writes those sums, or the mean of the images' scores, or
/// else it adds the scores to a state.
struct ImageFold {
  const ImageSum* tiles = nullptr;
  int64_t images = 0;
  int64_t tiles_per_image = 0;
  ImageSum* sums = nullptr;
  void* mean = nullptr;
  bool is_mean_double = false;  ///< Otherwise it is a float.
  ImageScoring scoring{};
  ImageState state{};
};

/// Multiplies MS-SSIM's scales together. Each image gets a sum of one term, which is its score, or
/// of none if a mask leaves some scale without a window.
struct ScalesFold {
  static constexpr int kMostScales = 8;

  struct Scale {
    const ImageSum* tiles;
    int64_t tiles_per_image;
    double weight;
  };

  int64_t images;
  int64_t products;  ///< In an image: one for each channel, or one for them all.
  ImageSum* sums;
  int count;
  Scale scales[kMostScales];
};

/// The kernels of one type of accelerator. Each launches on the current device, and returns
/// null or the text of its error. Pointers are the device's; `stream` is its native handle.
struct DeviceKernels {
  using Error = const char*;

  /// Fails if there is no code for the current device.
  Error (*probe)();

  /// How large `problem.spilled_taps` must be; 0 for all but very large windows.
  int64_t (*ssim_spilled_bytes)(const SsimProblem& problem);
  int64_t (*ssim_tiles_per_image)(const SsimProblem& problem);
  Error (*ssim)(const SsimProblem& problem, ImageSum* tiles, void* stream);

  /// `workspace` holds four numbers for each output.
  Error (*ssim_gradient)(const SsimGradientProblem& problem, void* workspace, void* stream);

  Error (*halve)(const HalveProblems& problems, void* stream);

  int64_t (*squared_error_tiles_per_image)(const SquaredErrorProblem& problem);
  Error (*squared_error)(const SquaredErrorProblem& problem, ImageSum* tiles, void* stream);

  Error (*count_decisions)(const DecisionProblem& problem, const DecisionTables& tables,
                           void* stream);

  int64_t (*pairwise_tiles)(const PairProblem& problem);
  Error (*pairwise)(const PairProblem& problem, PairSums* tiles, const PairStates& states,
                    void* stream);

  /// `tiles` gets a row of sums for each.
  int64_t (*softmax_tiles)(const SoftmaxProblem& problem);
  Error (*softmax)(const SoftmaxProblem& problem, double* tiles, void* stream);

  Error (*fold_images)(const ImageFold& fold, void* stream);

  Error (*count_labels)(const DecisionProblem& problem, const LabelsState& state, void* stream);
  Error (*take_sides)(const SidesProblem& problem, const SidesState& state, void* stream);

  /// These three leave a row of sums for each of any number of tiles. For the terms it has
  /// their count and their sum, which is NaN unless it is finite.
  Error (*sum_probabilities)(const ProbabilityProblem& problem, int64_t tile_count, double* tiles,
                             void* stream);
  Error (*sum_row_terms)(const RowTermsProblem& problem, int64_t tile_count, double* tiles,
                         void* stream);
  Error (*sum_values)(const ValuesProblem& problem, int64_t tile_count, double* tiles,
                      void* stream);
  Error (*fold_sums)(const TileSumsFold& fold, void* stream);

  Error (*fold_scales)(const ScalesFold& fold, void* stream);

  /// It leaves a row of sums for each of any number of tiles.
  Error (*score_rankings)(const RankingProblem& problem, int64_t tile_count, double* tiles,
                          void* stream);

  /// `tiles` is room for those of `pairwise`, and `rows` gets a row of sums for each sample.
  Error (*score_signals)(const PairProblem& problem, const SignalScoring& scoring, PairSums* tiles,
                         double* rows, void* stream);

  Error (*edit_cells)(const CellEdits& edits, void* stream);
};

}  // namespace devmetrics::kernels
