#include "kernels/cpu/label_check.h"
#include "kernels/cpu/predictor.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// What `decide` and `tally` do, without their branches, for a single count, for ranks, or for a
/// matrix that fits an int. False, having counted nothing, if a sample may be at fault.
template <Counter kCounter, DecisionProblem::Input kInput>
bool tally_block(const DecisionProblem& problem, const Position& start, const double* predictions,
                 const double* targets, int count, int64_t& samples, int64_t* out) {
  using V = Vector<double>;
  using enum DecisionProblem::Input;
  const auto classes = static_cast<double>(problem.classes);
  const double threshold = problem.threshold;
  const auto top_k = static_cast<double>(problem.top_k);
  LabelCheck check(problem.classes, problem.ignored);
  Prefetcher next_targets =
      Prefetcher::after(problem.y, start.in(problem.y), count, kLanes<double>);
  Prefetcher next_predictions =
      Prefetcher::after(problem.y_pred, start.in(problem.y_pred), count, kLanes<double>);
  int cells[kBlock];
  Vector<int64_t> counted{};
  check.for_each(
      targets, count, [&](int i, V actual, auto is_kept, auto read) DEVMETRICS_INLINE_LAMBDA {
        next_targets.next();
        if (kInput != kScores) next_predictions.next();
        const V given = read(predictions);
        const V predicted = kInput != kThresholded ? given : given > threshold ? V{} + 1 : V{};
        check.see_targets(is_kept, actual);
        check.doubt(is_kept, kInput == kLabels ? check.off_classes(given)
                             : given == given  ? V{}
                                               : given);
        // What is not counted goes to the first cell, and is taken out again.
        if constexpr (kCounter == Counter::kMatrix) {
          LabelCheck::store_cells(
              cells + i, LabelCheck::truncated(is_kept ? (actual * classes) + predicted : V{}));
        } else {
          const auto counts =
              is_kept & (kCounter == Counter::kRanks ? given < top_k : predicted == actual);
          counted = counts ? counted + 1 : counted;
          if (kCounter == Counter::kRanks)
            LabelCheck::store_cells(cells + i, LabelCheck::truncated(counts ? given : V{}));
        }
      });
  if (!check.is_sound()) return false;
  samples += check.kept();
  out[0] += kCounter == Counter::kMatrix ? check.kept() : sum_of_lanes(counted);
  if (kCounter == Counter::kCorrect) return true;
  count_cells(cells, count, problem.cells(kCounter), out);
  out[0] -= count;
  return true;
}

using BlockTally = decltype(&tally_block<Counter::kCorrect, DecisionProblem::Input::kScores>);

template <Counter kCounter>
BlockTally block_tally_of(DecisionProblem::Input input) {
  using enum DecisionProblem::Input;
  return input == kScores   ? tally_block<kCounter, kScores>
         : input == kLabels ? tally_block<kCounter, kLabels>
                            : tally_block<kCounter, kThresholded>;
}

/// Null where there is none.
BlockTally block_tally_for(const DecisionProblem& problem) {
  if (problem.counter == Counter::kCorrect) return block_tally_of<Counter::kCorrect>(problem.input);
  if (problem.counter == Counter::kRanks)
    return tally_block<Counter::kRanks, DecisionProblem::Input::kScores>;
  if (problem.counter != Counter::kMatrix || problem.classes >= (1 << 15)) return nullptr;
  return block_tally_of<Counter::kMatrix>(problem.input);
}

/// Calls `use(start, predictions, targets, count)` for each block of samples in turn.
template <class T, class Use>
void for_each_block(const DecisionProblem& problem, int64_t begin, int64_t end, Use use) {
  Predictor<T> predictor(problem);
  alignas(kCacheLine) double scratch[kBlock];
  alignas(kCacheLine) double predictions[kBlock];
  while (begin < end) {
    const Position start{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const int count = static_cast<int>(
        smaller<int64_t>(kBlock, smaller(end - begin, problem.columns - start.column)));
    const double* targets = read_run(problem.y, start.in(problem.y), count, scratch);
    predictor.predict(start, count, targets, predictions);
    begin += count;
    use(start, predictions, targets, count);
  }
}

template <class T, bool kLists>
DecisionChunk decide(const DecisionProblem& problem, int64_t begin, int64_t end, int64_t* out) {
  const auto tally = kLists ? nullptr : block_tally_for(problem);
  DecisionChunk chunk{};
  for_each_block<T>(
      problem, begin, end,
      [&](const Position& start, const double* predictions, const double* targets, int count) {
        if (tally != nullptr &&
            tally(problem, start, predictions, targets, count, chunk.samples, out))
          return;
        const DecisionProblem own = problem;  // so that the counts cannot alias it
        for (int i = 0; i < count; ++i) {
          chunk.faults |=
              own.decide(predictions[i], targets[i], [&](int64_t predicted, int64_t actual) {
                ++chunk.samples;
                own.tally(own.counter, predicted, actual, [&](int64_t cell) {
                  if constexpr (kLists) {
                    out[chunk.listed++] = cell;
                  } else {
                    ++out[cell];
                  }
                });
              });
        }
      });
  return chunk;
}

/// Counts the hits of each part, for a block with no weights and no mask. False, having counted
/// nothing, if a sample is ignored or may be at fault.
bool share_hits(const DecisionProblem& problem, const Position& start, const double* predictions,
                const double* targets, int count, const int64_t* parts, uint64_t part_count,
                double* out) {
  int64_t kept = 0;
  int64_t all_hits = 0;
  if (!block_tally_for(problem)(problem, start, predictions, targets, count, kept, &all_hits) ||
      kept != count)
    return false;
  const bool is_thresholded = problem.input == DecisionProblem::Input::kThresholded;
  double hits[kBlock];
  for (int i = 0; i < count; ++i) {
    const double given = predictions[i];
    hits[i] = (is_thresholded ? (given > problem.threshold ? 1 : 0) : given) == targets[i] ? 1 : 0;
  }
  for (int i = 0; i < count; ++i) {
    if (static_cast<uint64_t>(parts[i]) >= part_count) continue;
    double* const row = out + (parts[i] * (1 + Shares::kTotals));
    const double hit = hits[i];
    row[0] += hit;
    row[1 + Shares::kTargets] += 1;
  }
  return true;
}

template <class T>
int share(const DecisionProblem& problem, const Shares& shares, int64_t begin, int64_t end,
          double* out) {
  alignas(kCacheLine) double scratch[2][kBlock];
  int faults = 0;
  for_each_block<T>(
      problem, begin, end,
      [&](const Position& start, const double* predictions, const double* targets, int count) {
        const auto run_of = [&](const View& view, double* room) {
          return view.data == nullptr ? nullptr : read_run(view, start.in(view), count, room);
        };
        const double* weights = run_of(shares.weights, scratch[0]);
        const double* mask = run_of(shares.mask, scratch[1]);
        const auto* parts = static_cast<const int64_t*>(shares.parts.data);
        if (parts != nullptr) parts += start.in(shares.parts);
        const int64_t step = shares.parts.strides[kViewRank - 1];
        // Copies, so that the counts cannot alias them.
        const DecisionProblem own = problem;
        const auto part_count = static_cast<uint64_t>(shares.part_count);
        if (own.counter == Counter::kCorrect && weights == nullptr && mask == nullptr &&
            step == 1 &&
            share_hits(own, start, predictions, targets, count, parts, part_count, out))
          return;
        const int64_t cells = own.cells(own.counter);
        int found = 0;
        for (int i = 0; i < count; ++i) {
          const int64_t part = parts != nullptr ? parts[i * step] : 0;
          const double weight = weights != nullptr ? weights[i] : 1;
          if (static_cast<uint64_t>(part) >= part_count || (mask != nullptr && mask[i] == 0))
            continue;
          if (const bool counts = weight > 0 && weight < __builtin_inf(); !counts) {
            found |= weight == 0 ? 0 : kBadWeight;
            continue;
          }
          double* const row = out + (part * (cells + Shares::kTotals));
          found |= own.decide(predictions[i], targets[i], [&](int64_t predicted, int64_t actual) {
            row[cells + Shares::kTargets] += 1;
            if (weights != nullptr) row[cells + Shares::kWeight] += weight;
            if (own.counter != Counter::kCorrect)
              return own.tally(own.counter, predicted, actual,
                               [&](int64_t cell) { row[cell] += weight; });
            // A branch on this would often be mispredicted.
            const auto all_or_none = -static_cast<int64_t>(predicted == actual);
            row[0] += __builtin_bit_cast(double, __builtin_bit_cast(int64_t, weight) & all_or_none);
          });
        }
        faults |= found;
      });
  return faults;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
DecisionChunk decide_samples<DEVMETRICS_LEVEL::kLevel>(const DecisionProblem& problem,
                                                       int64_t begin, int64_t end, bool lists,
                                                       int64_t* out) {
  using DEVMETRICS_LEVEL::decide;
  if (problem.in_double)
    return (lists ? decide<double, true> : decide<double, false>)(problem, begin, end, out);
  return (lists ? decide<float, true> : decide<float, false>)(problem, begin, end, out);
}

template <>
int share_samples<DEVMETRICS_LEVEL::kLevel>(const DecisionProblem& problem, const Shares& shares,
                                            int64_t begin, int64_t end, double* out) {
  using DEVMETRICS_LEVEL::share;
  return (problem.in_double ? share<double> : share<float>)(problem, shares, begin, end, out);
}

template <>
void predict_samples<DEVMETRICS_LEVEL::kLevel>(const DecisionProblem& problem, int64_t begin,
                                               int64_t end, double* out) {
  const auto keep = [&](const Position& /*start*/, const double* predictions,
                        const double* /*targets*/, int count) {
    for (int i = 0; i < count; ++i) *out++ = predictions[i];
  };
  problem.in_double ? DEVMETRICS_LEVEL::for_each_block<double>(problem, begin, end, keep)
                    : DEVMETRICS_LEVEL::for_each_block<float>(problem, begin, end, keep);
}

}  // namespace devmetrics::kernels::cpu
