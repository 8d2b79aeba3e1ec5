#include "kernels/cpu/label_check.h"
#include "kernels/cpu/planes.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kLongestRun = Planes<float>::kMostSamples;

/// One column's scores for some samples in a row, and their targets.
template <class T>
struct SideRun {
  int64_t column;
  int64_t first_sample;
  const T* scores;
  const double* targets;
  int count;
};

/// Takes a part of the batch into a state, a run at a time.
template <class T>
class SideTaker {
 public:
  SideTaker(const SidesProblem& problem, const SidesState& state)
      : problem_(problem), state_(state) {}

  /// Neighbouring columns take their turns together, since they may share cache lines.
  int64_t take(Extents part) {
    const int64_t group = problem_.columns <= 20 ? problem_.columns : 16;
    const DecisionProblem& labels = problem_.labels;
    alignas(kCacheLine) double room[kLongestRun];
    for (int64_t first = part.first_column; first < part.end_column; first += group) {
      const int64_t columns = smaller(group, part.end_column - first);
      Planes<T> planes(labels.y_pred, columns);
      const int64_t block = planes.block();
      for (int64_t sample = part.first_sample; sample < part.end_sample;) {
        Position at{sample / labels.columns, first, 0, 0, sample % labels.columns};
        const int count = static_cast<int>(
            smaller(block, smaller(part.end_sample - sample, labels.columns - at.column)));
        planes.read(at, count);
        const double* targets = nullptr;
        for (; at.channel < first + columns; ++at.channel) {
          if (targets == nullptr || !problem_.is_multiclass) {
            targets = read_run(labels.y, at.in(labels.y), count, room);
            if (!problem_.is_multiclass || at.channel == 0) check_targets(at, targets, count);
          }
          fetch_ahead(at, count, first, columns);
          const SideRun<T> run{at.channel, sample, planes[at.channel - first], targets, count};
          problem_.bins > 0 ? bin(run) : keep(run);
          if (!is_sound_) return -1;
        }
        sample += count;
      }
    }
    return samples_;
  }

 private:
  using V = Vector<double>;

  LabelCheck new_check() const { return {problem_.labels.classes, problem_.labels.ignored}; }

  /// Where a sample's scores lie together, each column fetches a share of the next block's samples.
  void fetch_ahead(const Position& at, int count, int64_t first, int64_t columns) {
    const View& view = problem_.labels.y_pred;
    next_scores_ = Prefetcher::after(view, at.in(view), count, kLanes<double>);
    if (view.strides[1] != 1 || problem_.columns == 1) return;
    const int64_t pitch = view.strides[kViewRank - 1] * element_size(view.dtype);
    const bool is_last = problem_.samples() <= count;  // then the next columns come next
    const char* const block = next_scores_.address + (is_last ? kCacheLine - (count * pitch) : 0);
    for (int64_t i = at.channel - first; i < count; i += columns)
      __builtin_prefetch(block + (i * pitch), 0, 2);
  }

  void check_targets(const Position& at, const double* targets, int count) {
    const View& view = problem_.labels.y;
    LabelCheck check = new_check();
    Prefetcher next = Prefetcher::after(view, at.in(view), count, kLanes<double>);
    check.for_each(targets, count,
                   [&](int /*i*/, V some, auto is_kept, auto /*read*/) DEVMETRICS_INLINE_LAMBDA {
                     next.next();
                     check.see_targets(is_kept, some);
                   });
    samples_ += check.kept();
    is_sound_ = is_sound_ && check.is_sound();
  }

  /// Finds each score's cell as SidesProblem::cell_of does. One that does not count gets the first.
  template <bool kIsUnit>
  bool find_cells(const SideRun<T>& run, int* cells, int64_t& kept) const {
    const auto bins = static_cast<double>(problem_.bins);
    const double positive = problem_.is_multiclass ? static_cast<double>(run.column) : 1;
    const double lowest = problem_.lowest;
    const double span = problem_.span;
    LabelCheck check = new_check();
    Prefetcher next = next_scores_;
    Vector<int64_t> counted{};
    check.for_each(run.targets, run.count,
                   [&](int i, V targets, auto is_kept, auto read) DEVMETRICS_INLINE_LAMBDA {
                     next.next();
                     const V share =
                         kIsUnit ? read(run.scores) : (read(run.scores) - lowest) / span;
                     check.doubt(is_kept, LabelCheck::off_unit_range(share));
                     counted = is_kept ? counted + 1 : counted;
                     const V bin = is_kept ? Lanewise::min(broadcast(bins - 1), share * bins) : V{};
                     const V side = (is_kept & (targets == positive)) ? broadcast(bins) : V{};
                     LabelCheck::store_cells(
                         cells + i, LabelCheck::truncated(bin) + LabelCheck::truncated(side));
                   });
    kept = sum_of_lanes(counted);
    return check.is_sound();
  }

  void bin(const SideRun<T>& run) {
    int cells[kLongestRun];
    int64_t kept = 0;
    const bool is_unit = problem_.lowest == 0 && problem_.span == 1;
    is_sound_ = is_sound_ && (is_unit ? find_cells<true>(run, cells, kept)
                                      : find_cells<false>(run, cells, kept));
    const bool is_ignored =
        problem_.is_multiclass && static_cast<double>(run.column) == problem_.labels.ignored;
    if (!is_sound_ || state_.counts == nullptr || is_ignored) return;
    int64_t* const counts = state_.counts + (2 * run.column * problem_.bins);
    const int others = without_first_cell(cells, run.count);
    count_cells(cells, others, 2 * problem_.bins, counts);
    counts[0] += kept - others;
  }

  /// Most scores of many classes fall into the first cell, where each addition would wait for the
  /// last. If they do, this drops them. It returns how many cells are left.
  static int without_first_cell(int* cells, int count) {
    constexpr int kStep = kLanes<int32_t>;
    int firsts = 0;
    for (int i = 0; i < count; ++i) firsts += cells[i] == 0 ? 1 : 0;
    if (2 * firsts <= count) return count;
    int left = 0;
    for (int first = 0; first < count && left < count - firsts; first += kStep) {
      if (sum_of_lanes(load_first(cells + first, count - first)) == 0) continue;
      for (int i = first; i < smaller(first + kStep, count); ++i) {
        cells[left] = cells[i];
        left += cells[left] != 0 ? 1 : 0;
      }
    }
    return left;
  }

  void keep(const SideRun<T>& run) {
    const auto [column, first, scores, targets, count] = run;
    LabelCheck check = new_check();
    Prefetcher next = next_scores_;
    check.for_each(targets, count,
                   [&](int /*i*/, V /*targets*/, auto is_kept, auto read) DEVMETRICS_INLINE_LAMBDA {
                     next.next();
                     const V some = read(run.scores);
                     check.doubt(is_kept, some == some ? V{} : some);
                   });
    is_sound_ = is_sound_ && check.is_sound();
    if (!is_sound_ || state_.scores == nullptr) return;
    const double ignored = problem_.labels.ignored;
    const int64_t columns = problem_.columns;
    double* __restrict const kept_scores = state_.scores + (first * columns) + column;
    for (int i = 0; i < count; ++i)
      kept_scores[i * columns] = targets[i] != ignored ? scores[i] : 0;
    if (problem_.is_multiclass && column != 0) return;
    const int64_t step = problem_.is_multiclass ? 1 : columns;
    int32_t* __restrict const kept_labels = state_.labels + (first * step) + column;
    for (int i = 0; i < count; ++i)
      kept_labels[i * step] = static_cast<int32_t>(targets[i] != ignored ? targets[i] : -1);
  }

  const SidesProblem& problem_;
  const SidesState& state_;
  Prefetcher next_scores_{};
  int64_t samples_ = 0;
  bool is_sound_ = true;
};

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
int64_t side_samples<DEVMETRICS_LEVEL::kLevel>(const SidesProblem& problem, Extents part,
                                               const SidesState& state) {
  using DEVMETRICS_LEVEL::SideTaker;
  return problem.labels.in_double ? SideTaker<double>(problem, state).take(part)
                                  : SideTaker<float>(problem, state).take(part);
}

}  // namespace devmetrics::kernels::cpu
