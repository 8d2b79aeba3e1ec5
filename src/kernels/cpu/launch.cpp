#include "kernels/cpu/launch.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>

#include <type_traits>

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
  at::parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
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

}  // namespace

const char* level_name() {
  if (level() == Level::kAvx512) return "avx512";
  return level() == Level::kAvx2 ? "avx2" : "portable";
}

std::vector<ImageSum> run(const SsimProblem& problem, int64_t groups) {
  const SsimTiling tiling(problem);
  return sum_images(groups, problem.batch * tiling.per_image(),
                    ceil_div(kSsimGrain, tiling.tile_size()),
                    [&](auto tag, auto... range) { ssim_tiles<tag()>(problem, range...); });
}

std::vector<ImageSum> run(const SquaredErrorProblem& problem, int64_t groups) {
  const int64_t size = problem.image_size();
  return sum_images(
      groups, problem.sizes[0] * ceil_div(size, kSquaredErrorTile),
      ceil_div(kStreamingGrain, smaller(size, kSquaredErrorTile)),
      [&](auto tag, auto... range) { squared_error_tiles<tag()>(problem, range...); });
}

void run(const SsimGradientProblem& problem) {
  const SsimTiling tiling(problem);
  in_parallel(problem.forward.batch * tiling.per_image(), ceil_div(kSsimGrain, tiling.tile_size()),
              [&](auto tag, auto... range) { ssim_gradient_tiles<tag()>(problem, range...); });
}

void run(const HalveProblem& problem) {
  in_parallel(problem.rows(), ceil_div(kStreamingGrain, 2 * problem.width.size),
              [&](auto tag, auto... range) { halve_rows<tag()>(problem, range...); });
}

}  // namespace devmetrics::kernels::cpu
