#include "kernels/cpu/predictor.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// What `decide` and `tally` do, without their branches, for a single count or a matrix that fits
/// an int. False, having counted nothing, if a sample may be at fault.
template <Counter kCounter, bool kThresholded>
bool tally_block(const DecisionProblem& problem, const double* predictions, const double* targets,
                 int count, int64_t& samples, int64_t* out) {
  const auto classes = static_cast<double>(problem.classes);
  const auto is_label = [&](double value) DEVMETRICS_INLINE_LAMBDA {
    return (value >= 0) & (value < classes) & ((value + 0x1p52) - 0x1p52 == value);
  };
  int cells[kBlock];
  int64_t kept = 0;
  int64_t sound = 0;
  int64_t hits = 0;
  for (int i = 0; i < count; ++i) {
    const double actual = targets[i];
    const double given = predictions[i];
    const double predicted = kThresholded ? (given > problem.threshold ? 1 : 0) : given;
    const bool is_kept = actual != problem.ignored;
    const bool is_sound =
        is_kept & is_label(actual) & (kThresholded ? given == given : is_label(given));
    kept += is_kept;
    sound += is_sound;
    hits += is_kept & (predicted == actual);
    if (kCounter == Counter::kMatrix)
      cells[i] = static_cast<int>(is_sound ? (actual * classes) + predicted : 0);
  }
  if (sound != kept) return false;
  samples += kept;
  if (kCounter == Counter::kMatrix) {
    for (int i = 0; i < count; ++i) ++out[cells[i]];
    hits = kept - count;  // the ignored went to the first cell
  }
  out[0] += hits;
  return true;
}

/// Null where there is none.
auto block_tally_for(const DecisionProblem& problem)
    -> decltype(&tally_block<Counter::kCorrect, true>) {
  const bool is_thresholded = problem.input == DecisionProblem::Input::kThresholded;
  if (problem.counter == Counter::kCorrect)
    return is_thresholded ? tally_block<Counter::kCorrect, true>
                          : tally_block<Counter::kCorrect, false>;
  if (problem.counter != Counter::kMatrix || problem.classes >= (1 << 15)) return nullptr;
  return is_thresholded ? tally_block<Counter::kMatrix, true>
                        : tally_block<Counter::kMatrix, false>;
}

/// Calls `use(predictions, targets, count)` for each block of samples in turn.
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
    use(predictions, targets, count);
  }
}

template <class T, bool kLists>
DecisionChunk decide(const DecisionProblem& problem, int64_t begin, int64_t end, int64_t* out) {
  const auto tally = kLists ? nullptr : block_tally_for(problem);
  DecisionChunk chunk{};
  for_each_block<T>(
      problem, begin, end, [&](const double* predictions, const double* targets, int count) {
        if (tally != nullptr && tally(problem, predictions, targets, count, chunk.samples, out))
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
void predict_samples<DEVMETRICS_LEVEL::kLevel>(const DecisionProblem& problem, int64_t begin,
                                               int64_t end, double* out) {
  const auto keep = [&](const double* predictions, const double* /*targets*/, int count) {
    for (int i = 0; i < count; ++i) *out++ = predictions[i];
  };
  problem.in_double ? DEVMETRICS_LEVEL::for_each_block<double>(problem, begin, end, keep)
                    : DEVMETRICS_LEVEL::for_each_block<float>(problem, begin, end, keep);
}

}  // namespace devmetrics::kernels::cpu
