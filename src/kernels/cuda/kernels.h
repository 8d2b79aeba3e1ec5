#pragma once

#include "kernels/common/device_kernels.h"

// See DeviceKernels.
namespace devmetrics::kernels::cuda {

using Error = DeviceKernels::Error;

const DeviceKernels& all_kernels();

int64_t ssim_spilled_bytes(const SsimProblem& problem);
int64_t ssim_tiles_per_image(const SsimProblem& problem);
Error ssim(const SsimProblem& problem, ImageSum* tiles, void* stream);

Error ssim_gradient(const SsimGradientProblem& problem, void* workspace, void* stream);

Error halve(const HalveProblems& problems, void* stream);

int64_t squared_error_tiles_per_image(const SquaredErrorProblem& problem);
Error squared_error(const SquaredErrorProblem& problem, ImageSum* tiles, void* stream);

Error count_decisions(const DecisionProblem& problem, const DecisionTables& tables, void* stream);

int64_t pairwise_tiles(const PairProblem& problem);
Error pairwise(const PairProblem& problem, PairSums* tiles, const PairStates& states, void* stream);

int64_t softmax_tiles(const SoftmaxProblem& problem);
Error softmax(const SoftmaxProblem& problem, double* tiles, void* stream);

Error fold_images(const ImageFold& fold, void* stream);

Error count_labels(const DecisionProblem& problem, const LabelsState& state, void* stream);
Error take_sides(const SidesProblem& problem, const SidesState& state, void* stream);
Error sum_probabilities(const ProbabilityProblem& problem, int64_t tile_count, double* tiles,
                        void* stream);
Error sum_row_terms(const RowTermsProblem& problem, int64_t tile_count, double* tiles,
                    void* stream);
Error sum_values(const ValuesProblem& problem, int64_t tile_count, double* tiles, void* stream);
Error fold_sums(const TileSumsFold& fold, void* stream);

Error fold_scales(const ScalesFold& fold, void* stream);
Error score_rankings(const RankingProblem& problem, int64_t tile_count, double* tiles,
                     void* stream);
Error score_signals(const PairProblem& problem, const SignalScoring& scoring, PairSums* tiles,
                    double* rows, void* stream);
Error edit_cells(const CellEdits& edits, void* stream);

}  // namespace devmetrics::kernels::cuda
