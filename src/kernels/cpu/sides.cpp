#include "kernels/cpu/predictor.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// Calls `use(column, first sample, scores, targets, count)` for each run of one column's scores.
/// Neighbouring columns take their turns together, since they may share cache lines.
template <class T, class Use>
DEVMETRICS_INLINE void for_each_side_run(const SidesProblem& problem, Extents part, Use use) {
  constexpr int kColumnsAtOnce = 16;
  const DecisionProblem& labels = problem.labels;
  const int64_t run = problem.columns > 1 ? 256 : kBlock;
  alignas(kCacheLine) T scores[kBlock];
  alignas(kCacheLine) double room[kBlock];
  for (int64_t first = part.first_column; first < part.end_column; first += kColumnsAtOnce) {
    for (int64_t sample = part.first_sample; sample < part.end_sample;) {
      Position at{sample / labels.columns, first, 0, 0, sample % labels.columns};
      const int count = static_cast<int>(
          smaller(run, smaller(part.end_sample - sample, labels.columns - at.column)));
      const View& view = labels.y_pred;
      const int64_t size = element_size(view.dtype);
      // Where the columns lie together, the next ones' cache lines are far apart.
      for (int i = 0; view.strides[1] == 1 && i < count; ++i) {
        const int64_t next = at.in(view) + kColumnsAtOnce + (i * view.strides[kViewRank - 1]);
        __builtin_prefetch(static_cast<const char*>(view.data) + (next * size), 0, 2);
      }
      const double* targets = nullptr;
      for (; at.channel < smaller(first + kColumnsAtOnce, part.end_column); ++at.channel) {
        if (targets == nullptr || !problem.is_multiclass)
          targets = read_run(labels.y, at.in(labels.y), count, room);
        use(at.channel, sample, read_run(labels.y_pred, at.in(labels.y_pred), count, scores),
            targets, count);
      }
      sample += count;
    }
  }
}

template <class T>
int64_t take_sides_as(const SidesProblem& given, Extents part, const SidesState& state) {
  const SidesProblem problem = given;  // so that the state cannot alias it
  const double ignored = problem.labels.ignored;
  const auto classes = static_cast<double>(problem.labels.classes);
  const bool is_unit = problem.lowest == 0 && problem.span == 1;
  int64_t samples = 0;
  bool is_sound = true;
  for_each_side_run<T>(
      problem, part,
      [&](int64_t column, int64_t first, const T* scores, const double* targets,
          int count) DEVMETRICS_INLINE_LAMBDA {
        int cells[kBlock];
        int64_t kept = 0;
        int64_t sound = 0;
        const auto look = [&](auto share_of) DEVMETRICS_INLINE_LAMBDA {
          for (int i = 0; i < count; ++i) {
            const double share = share_of(scores[i]);
            const bool is_kept = targets[i] != ignored;
            const bool is_good =
                is_kept & is_whole_below(targets[i], classes) & (share >= 0) & (share <= 1);
            kept += is_kept;
            sound += is_good;
            cells[i] = problem.cell_of(is_good ? share : 0, is_good ? targets[i] : -1, column);
          }
        };
        if (problem.bins == 0) {
          look([](double score) DEVMETRICS_INLINE_LAMBDA { return score == score ? 0.0 : -1.0; });
        } else if (is_unit) {
          look([](double score) DEVMETRICS_INLINE_LAMBDA { return score; });
        } else {
          look([&](double score) DEVMETRICS_INLINE_LAMBDA { return problem.share_of(score); });
        }
        is_sound = is_sound && sound == kept;
        const bool owns_targets = !problem.is_multiclass || column == 0;
        samples += owns_targets ? kept : 0;
        if (state.counts != nullptr &&
            (!problem.is_multiclass || static_cast<double>(column) != ignored)) {
          int64_t* const counts = state.counts + (2 * column * problem.bins);
          int lowest = 0;
          for (int i = 0; i < count; ++i) lowest += cells[i] == 0 ? 1 : 0;
          // Most scores of many classes fall into the lowest bin, where each addition would wait
          // for the last.
          int others = 2 * lowest > count ? 0 : count;
          if (others == 0 && lowest < count) {
            for (int i = 0; i < count; ++i) {
              cells[others] = cells[i];
              others += cells[others] != 0 ? 1 : 0;
            }
          }
          for (int i = 0; i < others; ++i) ++counts[cells[i]];
          counts[0] += sound - others;  // those that do not count went to the lowest bin too
        }
        if (state.scores == nullptr) return;
        double* __restrict const kept_scores = state.scores + (first * problem.columns) + column;
        for (int i = 0; i < count; ++i)
          kept_scores[i * problem.columns] = targets[i] != ignored ? scores[i] : 0;
        const int64_t step = problem.is_multiclass ? 1 : problem.columns;
        int32_t* __restrict const kept_labels = state.labels + (first * step) + column;
        for (int i = 0; owns_targets && i < count; ++i)
          kept_labels[i * step] = static_cast<int32_t>(targets[i] != ignored ? targets[i] : -1);
      });
  return is_sound ? samples : -1;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
int64_t side_samples<DEVMETRICS_LEVEL::kLevel>(const SidesProblem& problem, Extents part,
                                               const SidesState& state) {
  using DEVMETRICS_LEVEL::take_sides_as;
  return (problem.labels.in_double ? take_sides_as<double> : take_sides_as<float>)(problem, part,
                                                                                   state);
}

}  // namespace devmetrics::kernels::cpu
