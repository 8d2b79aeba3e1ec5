#include "kernels/cpu/launch.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <c10/util/SmallVector.h>

#include <span>
#include <type_traits>

#include "kernels/cpu/threads.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace {

// Waking a thread costs about as much as this many pixels.
constexpr int64_t kSsimGrain = 4096;
constexpr int64_t kStreamingGrain = 65536;

Level level() {
  static const Level chosen = [] {
    const std::string capability = at::get_cpu_capability();
    if (capability == "AVX512") return Level::kAvx512;
    return capability == "AVX2" ? Level::kAvx2 : Level::kPortable;
  }();
  return chosen;
}

template <Level kAt>
using LevelTag = std::integral_constant<Level, kAt>;

template <class Function>
void at_level(Function function) {
#ifdef __x86_64__
  if (level() == Level::kAvx512) return function(LevelTag<Level::kAvx512>());
  if (level() == Level::kAvx2) return function(LevelTag<Level::kAvx2>());
#endif
  function(LevelTag<Level::kPortable>());
}

/// Calls `work(level, begin, end)` on torch's threads.
template <class Work>
void in_parallel(int64_t count, int64_t grain, Work work) {
  on_threads(count, grain, [&](int64_t begin, int64_t end) {
    at_level([&](auto tag) { work(tag, begin, end); });
  });
}

template <class Tiles>
std::vector<ImageSum> sum_images(int64_t images, int64_t count, int64_t grain, Tiles tiles) {
  std::vector<ImageSum> sums(count);
  in_parallel(count, grain, [&](auto... arguments) { tiles(arguments..., sums.data()); });
  const int64_t per_image = count / images;
  for (int64_t image = 0; image < images; ++image) {
    ImageSum sum = ImageSum::empty();
    for (int64_t tile = 0; tile < per_image; ++tile) sum.add(sums[(image * per_image) + tile]);
    sums[image] = sum;
  }
  sums.resize(images);
  return sums;
}

/// With many samples of few classes, one count for each is faster than three and a branch.
int run_by_matrix(DecisionProblem problem, const DecisionState& state) {
  problem.counter = Counter::kMatrix;
  const int64_t classes = problem.classes;
  std::vector<int64_t> matrix(classes * classes);
  const int faults = run(problem, {matrix.data(), state.samples, {}});
  for (int64_t actual = 0; actual < classes; ++actual) {
    state.counts[actual] += matrix[actual * (classes + 1)];
    for (int64_t predicted = 0; predicted < classes; ++predicted) {
      state.counts[classes + predicted] += matrix[(actual * classes) + predicted];
      state.counts[(2 * classes) + actual] += matrix[(actual * classes) + predicted];
    }
  }
  return faults;
}

}  // namespace

const char* level_name() {
  if (level() == Level::kAvx512) return "avx512";
  return level() == Level::kAvx2 ? "avx2" : "portable";
}

std::vector<ImageSum> run(const SsimProblem& problem, int64_t groups) {
  // A sum for each channel needs tiles that keep the channels apart.
  const SsimProblem tiled = groups == problem.batch ? with_channels_joined(problem) : problem;
  const SsimTiling tiling(tiled);
  return sum_images(groups, tiled.batch * tiling.per_image(),
                    ceil_div(kSsimGrain, tiling.tile_size()),
                    [&](auto tag, auto... range) { ssim_tiles<tag()>(tiled, range...); });
}

std::vector<ImageSum> run(const SquaredErrorProblem& problem, int64_t groups) {
  const int64_t size = problem.image_size();
  return sum_images(
      groups, problem.sizes[0] * ceil_div(size, kStreamingTile),
      ceil_div(kStreamingGrain, smaller(size, kStreamingTile)),
      [&](auto tag, auto... range) { squared_error_tiles<tag()>(problem, range...); });
}

void run(const SsimGradientProblem& problem) {
  const SsimTiling tiling(problem);
  in_parallel(problem.forward.batch * tiling.per_image(), ceil_div(kSsimGrain, tiling.tile_size()),
              [&](auto tag, auto... range) { ssim_gradient_tiles<tag()>(problem, range...); });
}

int run(const DecisionProblem& problem, const DecisionState& state) {
  const int64_t samples = problem.batch * problem.columns;
  if (problem.counter == Counter::kPerClass && problem.classes <= 256 &&
      samples >= 16 * problem.classes * problem.classes)
    return run_by_matrix(problem, state);
  const int64_t work =
      samples * (problem.input == DecisionProblem::Input::kScores ? problem.classes : 1);
  const int64_t chunks =
      work < 2 * kStreamingGrain ? 1 : smaller<int64_t>(at::get_num_threads(), samples);
  const int64_t each = ceil_div(samples, chunks);
  // Nothing may reach the state before all is checked. A large table is cheaper to list than to
  // copy.
  const bool lists = problem.cells() > each;
  // Threads get whole cache lines.
  const int64_t room = round_up(lists ? 3 * each : problem.cells(), chunks > 1 ? 16 : 1);
  c10::SmallVector<int64_t, 128> found(chunks * room);
  c10::SmallVector<DecisionChunk, 2> results(chunks);
  in_parallel(chunks, 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      results[i] = decide_samples<tag()>(problem, i * each, smaller((i + 1) * each, samples), lists,
                                         &found[i * room]);
    }
  });
  int faults = 0;
  for (const DecisionChunk& chunk : results) faults |= chunk.faults;
  for (int64_t i = 0; i < chunks && faults == 0; ++i) {
    const int64_t* own = &found[i * room];
    for (int64_t j = 0; j < results[i].listed; ++j) ++state.counts[own[j]];
    for (int64_t cell = 0; !lists && cell < problem.cells(); ++cell)
      state.counts[cell] += own[cell];
    *state.samples += results[i].samples;
  }
  return faults;
}

bool run(const PairProblem& problem, const PairState& state) {
  const int64_t per_series = ceil_div(problem.length(), kStreamingTile);
  const int64_t tiles = problem.series * per_series;
  PairSums only;  // so that a small batch allocates nothing
  std::vector<PairSums> many(tiles > 1 ? tiles : 0);
  const std::span sums = tiles > 1 ? std::span(many) : std::span(&only, 1);
  in_parallel(
      std::ssize(sums), ceil_div(kStreamingGrain, smaller(problem.length(), kStreamingTile)),
      [&](auto tag, auto... range) { pairwise_tiles<tag()>(problem, range..., sums.data()); });
  for (int64_t series = 0; series < problem.series; ++series) {
    PairSums all;
    for (int64_t tile = 0; tile < per_series; ++tile) all.add(sums[(series * per_series) + tile]);
    if (all.is_bad(problem.formula)) return true;
    sums[series] = all;
  }
  for (int64_t series = 0; series < problem.series; ++series) state.add(series, sums[series]);
  return false;
}

void run(const SoftmaxProblem& problem, double* sums) {
  const int64_t rows =
      larger(problem.tile_rows(256), ceil_div(kStreamingGrain / 4, problem.classes));
  const int64_t tiles = ceil_div(problem.rows(), rows);
  const int64_t room = round_up(problem.width(), 16);  // whole cache lines
  std::vector<double> each(tiles * room);
  in_parallel(tiles, 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      softmax_rows<tag()>(problem, i * rows, smaller((i + 1) * rows, problem.rows()),
                          &each[i * room]);
  });
  std::copy_n(each.begin(), problem.width(), sums);
  for (int64_t tile = 1; tile < tiles; ++tile) {
    for (int64_t i = 0; i < problem.width(); ++i) sums[i] += each[(tile * room) + i];
  }
}

void run(const HalveProblem& problem) {
  in_parallel(problem.rows(), ceil_div(kStreamingGrain, 2 * problem.width.size),
              [&](auto tag, auto... range) { halve_rows<tag()>(problem, range...); });
}

}  // namespace devmetrics::kernels::cpu
