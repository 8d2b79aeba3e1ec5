#pragma once

#include <vector>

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

// The CPU kernels, on torch's threads and at the widest SIMD level that torch uses.
namespace devmetrics::kernels::cpu {

/// "avx512", "avx2" or "portable". ATEN_CPU_CAPABILITY lowers it.
const char* level_name();

/// Each gives `groups` sums: one for each image, or for SSIM one for each channel of each.
std::vector<ImageSum> run(const SsimProblem& problem, int64_t groups);
std::vector<ImageSum> run(const SquaredErrorProblem& problem, int64_t groups);
std::vector<ImageSum> run(const BlockSsimProblem& problem, int64_t groups);

void run(const SsimGradientProblem& problem);
void run(const FeatureDistanceProblem& problem);
void run(const HalveProblem& problem);
void run(const SoftmaxProblem& problem, double* sums);
Summary run(const SummaryProblem& problem);

/// These three run on the calling thread. `dense` is room for the row, and `listed` for the list.
RowSummary run(const RowScan& scan, int64_t row, void* dense, int32_t* listed);
RowPlace place_of(const RowScan& scan, const void* row, double value);

/// Deals a dense row into groups in turn, and finds each one's maximum. The k-th highest of those
/// is a floor for the row's k highest values, so only the groups that reach it need a second look.
/// `maxima` needs room for 16 more.
void fold(const RowScan& scan, const void* row, int64_t groups, void* maxima);

/// By series, and then by formula.
std::vector<PairSums> run(const PairProblem& problem);

/// What a batch adds to any table that follows from the problem's counter.
struct DecisionCounts {
  void add_to(const DecisionTable& table) const;

  DecisionProblem problem;
  bool is_list = false;  ///< Then `cells` names a cell for each count, and is not the counts.
  std::vector<int64_t> cells{};
  int64_t samples = 0;
  int faults = 0;  ///< With any, the counts are of no use.
};

DecisionCounts run(const DecisionProblem& problem);

/// Adds multilabel input to `out`, and returns the faults.
int run(const DecisionProblem& problem, const LabelCounts& out);

/// A row for each part; see Shares.
struct SharedRows {
  std::vector<double> numbers;
  int faults = 0;
};

SharedRows run(const DecisionProblem& problem, const Shares& shares);
SharedRows run(const PairProblem& problem, const PairShares& shares);

/// Each gives one row of sums. The values are only summed, and the faults are not told apart.
SharedRows run(const ProbabilityProblem& problem);
SharedRows run(const ValuesProblem& problem);

void run(const RowTermsProblem& problem, double* terms);

/// Adds to the state's counts or fills its lists; with neither, it only checks. Returns the targets
/// that count, or -1 on a fault, after which the state is of no use.
int64_t run(const SidesProblem& problem, const SidesState& state);

/// Writes each sample's prediction from its scores, or NaN if one of those is.
void predict(const DecisionProblem& problem, double* predictions);

}  // namespace devmetrics::kernels::cpu
