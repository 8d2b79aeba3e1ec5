#include "kernels/cpu/launch.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <c10/util/SmallVector.h>

#include <algorithm>
#include <bit>
#include <numeric>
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

/// Adds up `size` numbers over chunks of the targets, each of which takes about `cost` steps.
template <class Share>
SharedRows share_out(int64_t targets, int64_t cost, int64_t size, Share share) {
  // The chunks do not depend on the threads, so that the weights add up to the same bits.
  const auto chunks = static_cast<int64_t>(std::bit_floor<uint64_t>(std::clamp<int64_t>(
      targets * cost / larger(kStreamingGrain, 256 * size), 1, smaller<int64_t>(targets, 64))));
  const int64_t each = ceil_div(targets, chunks);
  const int64_t room = round_up(size, 16);  // threads get whole cache lines
  SharedRows found{std::vector<double>(chunks * room)};
  double* const all = found.numbers.data();
  c10::SmallVector<int, 64> faults(chunks);
  in_parallel(chunks, 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      faults[i] = share(tag, i * each, smaller((i + 1) * each, targets), all + (i * room));
  });
  for (int64_t i = 0; i < chunks; ++i) {
    found.faults |= faults[i];
    for (int64_t cell = 0; i > 0 && cell < size; ++cell) all[cell] += all[(i * room) + cell];
  }
  found.numbers.resize(size);
  return found;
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

std::vector<ImageSum> run(const BlockSsimProblem& problem, int64_t groups) {
  const int64_t windows =
      smaller<int64_t>(problem.rows, BlockSsimProblem::kRowsInTile) * problem.columns;
  return sum_images(groups, problem.batch * problem.channels * problem.tiles_per_channel(),
                    ceil_div(kSsimGrain, windows),
                    [&](auto tag, auto... range) { block_ssim_tiles<tag()>(problem, range...); });
}

void run(const FeatureDistanceProblem& problem) {
  in_parallel(problem.pixels, ceil_div(kStreamingGrain, problem.channels),
              [&](auto tag, auto... range) { feature_distance_pixels<tag()>(problem, range...); });
}

RowSummary run(const RowScan& scan, int64_t row, void* dense, int32_t* listed) {
  RowSummary summary{};
  at_level([&](auto tag) { summary = scan_row<tag()>(scan, row, dense, listed); });
  return summary;
}

RowPlace place_of(const RowScan& scan, const void* row, double value) {
  RowPlace place{};
  at_level([&](auto tag) { place = place_in_row<tag()>(scan, row, value); });
  return place;
}

void fold(const RowScan& scan, const void* row, int64_t groups, void* maxima) {
  at_level([&](auto tag) { fold_row<tag()>(scan, row, groups, maxima); });
}

void run(const SsimGradientProblem& problem) {
  const SsimTiling tiling(problem);
  in_parallel(problem.forward.batch * tiling.per_image(), ceil_div(kSsimGrain, tiling.tile_size()),
              [&](auto tag, auto... range) { ssim_gradient_tiles<tag()>(problem, range...); });
}

DecisionCounts run(const DecisionProblem& problem) {
  DecisionCounts found{problem};
  Counter& counter = found.problem.counter;
  const int64_t samples = problem.batch * problem.columns;
  // With many samples of few classes, one count for each is faster than three and a branch.
  if (counter == Counter::kPerClass && problem.classes <= 256 &&
      samples >= 16 * problem.classes * problem.classes)
    counter = Counter::kMatrix;
  const int64_t work =
      samples * (problem.input == DecisionProblem::Input::kScores ? problem.classes : 1);
  const int64_t chunks =
      work < 2 * kStreamingGrain ? 1 : smaller<int64_t>(at::get_num_threads(), samples);
  const int64_t each = ceil_div(samples, chunks);
  const int64_t cells = problem.cells(counter);
  found.is_list = cells > each;
  const int64_t most_listed = (counter == Counter::kPerClass ? 3 : 1) * each;
  // Threads get whole cache lines.
  const int64_t room = round_up(found.is_list ? most_listed : cells, chunks > 1 ? 16 : 1);
  found.cells.resize(chunks * room);
  int64_t* const all = found.cells.data();
  c10::SmallVector<DecisionChunk, 2> results(chunks);
  in_parallel(chunks, 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      results[i] = decide_samples<tag()>(found.problem, i * each, smaller((i + 1) * each, samples),
                                         found.is_list, all + (i * room));
    }
  });
  int64_t listed = 0;
  for (int64_t i = 0; i < chunks; ++i) {
    const int64_t* own = all + (i * room);
    found.faults |= results[i].faults;
    found.samples += results[i].samples;
    for (int64_t j = 0; j < results[i].listed; ++j) all[listed++] = own[j];
    for (int64_t cell = 0; i > 0 && !found.is_list && cell < cells; ++cell) all[cell] += own[cell];
  }
  found.cells.resize(found.is_list ? listed : cells);
  return found;
}

namespace {

/// Dense rows of a few labels, read as longer rows that fill the vectors.
int count_joined_rows(const DecisionProblem& problem, int64_t joined, int64_t* of_labels) {
  DecisionProblem wide = problem;
  wide.classes *= joined;
  wide.columns /= joined;
  DecisionProblem rest = problem;
  rest.columns %= joined;
  for (const auto view : {&DecisionProblem::y_pred, &DecisionProblem::y}) {
    (wide.*view).strides[kViewRank - 1] = wide.classes;
    (rest.*view).data = static_cast<const char*>((rest.*view).data) +
                        (wide.columns * wide.classes * element_size((rest.*view).dtype));
  }
  std::vector<int64_t> table(LabelCounts::kRows * wide.classes);
  const int faults = run(wide, LabelCounts{table.data(), nullptr});
  for (int64_t row = 0; row < LabelCounts::kRows * joined; ++row) {
    for (int64_t label = 0; label < problem.classes; ++label)
      of_labels[(row / joined * problem.classes) + label] += table[(row * problem.classes) + label];
  }
  return faults | (rest.columns > 0 ? run(rest, LabelCounts{of_labels, nullptr}) : 0);
}

}  // namespace

int run(const DecisionProblem& problem, const LabelCounts& out) {
  const int64_t positions = problem.batch * problem.columns;
  const auto has_dense_rows = [&](const View& view) {
    return view.strides[1] == 1 && view.strides[kViewRank - 1] == problem.classes;
  };
  if (out.of_positions == nullptr && out.matches == nullptr && problem.batch == 1 &&
      problem.classes > 1 && problem.classes < 64 && positions >= 1024 &&
      has_dense_rows(problem.y_pred) && has_dense_rows(problem.y))
    return count_joined_rows(problem, problem.classes < 16 ? 64 : 16, out.of_labels);
  const int64_t chunks = positions * problem.classes < kStreamingGrain
                             ? 1
                             : smaller<int64_t>(at::get_num_threads(), positions);
  const int64_t each = ceil_div(positions, chunks);
  const int64_t cells = LabelCounts::kRows * problem.classes;
  const int64_t room = round_up(cells + 2, 16) + 16;  // threads share no cache line
  std::vector<int64_t> tables((chunks - 1) * room);
  c10::SmallVector<int, 16> faults(chunks);
  in_parallel(chunks, 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      LabelCounts own = out;
      if (i > 0) own.of_labels = &tables[(i - 1) * room];
      if (i > 0 && out.matches != nullptr) own.matches = own.of_labels + cells;
      faults[i] = count_positions<tag()>(problem, smaller(i * each, positions),
                                         smaller((i + 1) * each, positions), own);
    }
  });
  for (int64_t i = 1; i < chunks; ++i) {
    faults[0] |= faults[i];
    for (int64_t cell = 0; cell < cells; ++cell)
      out.of_labels[cell] += tables[((i - 1) * room) + cell];
    for (int64_t j = 0; out.matches != nullptr && j < 2; ++j)
      out.matches[j] += tables[((i - 1) * room) + cells + j];
  }
  return faults[0];
}

SharedRows run(const DecisionProblem& problem, const Shares& shares) {
  return share_out(
      problem.batch * problem.columns,
      problem.input == DecisionProblem::Input::kScores ? problem.classes : 1,
      shares.part_count * (problem.cells(problem.counter) + Shares::kTotals),
      [&](auto tag, auto... range) { return share_samples<tag()>(problem, shares, range...); });
}

SharedRows run(const PairProblem& problem, const PairShares& shares) {
  return share_out(
      problem.length(), 4, shares.part_count * (shares.cells() + Shares::kTotals),
      [&](auto tag, auto... range) { return share_pairs<tag()>(problem, shares, range...); });
}

SharedRows run(const ProbabilityProblem& problem) {
  const DecisionProblem& labels = problem.labels;
  return share_out(
      labels.batch * labels.columns, problem.has_scores() ? labels.classes : 4, problem.width(),
      [&](auto tag, auto... range) { return probability_samples<tag()>(problem, range...); });
}

SharedRows run(const ValuesProblem& problem) {
  return share_out(
      problem.rows, 4 * problem.columns, ValuesProblem::kResults + problem.columns,
      [&](auto tag, auto... range) { return sum_columns<tag()>(problem, range...), 0; });
}

void run(const RowTermsProblem& problem, double* terms) {
  in_parallel(problem.rows, ceil_div(kStreamingGrain, problem.columns + 16),
              [&](auto tag, auto... range) { row_terms<tag()>(problem, range..., terms); });
}

int64_t run(const SidesProblem& problem, const SidesState& state) {
  const int64_t samples = problem.samples();
  const int64_t cells = state.counts != nullptr ? 2 * problem.columns * problem.bins : 0;
  // Threads share out the columns, or else the samples, for which each needs counts of its own.
  const bool by_columns = cells > samples;
  const int64_t length = by_columns ? problem.columns : samples;
  const int64_t chunks = samples * problem.columns < kStreamingGrain
                             ? 1
                             : smaller<int64_t>(at::get_num_threads(), length);
  const int64_t each = ceil_div(length, chunks);
  const int64_t room = by_columns ? 0 : round_up(cells, 16) + 16;
  std::vector<int64_t> tables(((chunks - 1) * room) + 16);
  std::vector<int64_t> found(chunks);
  in_parallel(chunks, 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t last = smaller((i + 1) * each, length);
      SidesState own = state;
      if (i > 0 && cells > 0 && !by_columns) own.counts = &tables[((i - 1) * room) + 16];
      found[i] = side_samples<tag()>(problem,
                                     by_columns ? Extents{0, samples, i * each, last}
                                                : Extents{i * each, last, 0, problem.columns},
                                     own);
    }
  });
  for (int64_t i = 1; i < chunks && !by_columns; ++i) {
    for (int64_t cell = 0; cell < cells; ++cell)
      state.counts[cell] += tables[((i - 1) * room) + 16 + cell];
  }
  return std::ranges::min(found) < 0 ? -1 : std::reduce(found.begin(), found.end());
}

void predict(const DecisionProblem& problem, double* predictions) {
  in_parallel(problem.batch * problem.columns, ceil_div(kStreamingGrain, problem.classes),
              [&](auto tag, int64_t begin, int64_t end) {
                predict_samples<tag()>(problem, begin, end, predictions + begin);
              });
}

void DecisionCounts::add_to(const DecisionTable& table) const {
  *table.samples += samples;
  // Copies, so that the counts cannot alias them.
  const DecisionProblem own = problem;
  const DecisionTable into = table;
  const auto add = [&](int64_t cell, int64_t amount) {
    own.spread(own.counter, cell, into, [&](int64_t index) { into.counts[index] += amount; });
  };
  if (is_list) {
    for (const int64_t cell : cells) add(cell, 1);
    return;
  }
  for (int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    if (cells[cell] != 0) add(cell, cells[cell]);
  }
}

std::vector<PairSums> run(const PairProblem& problem) {
  const int64_t per_series = ceil_div(problem.length(), kStreamingTile);
  const int64_t formulas = problem.formula_count;
  std::vector<PairSums> sums(problem.series * per_series * formulas);
  in_parallel(
      problem.series * per_series,
      ceil_div(kStreamingGrain, smaller(problem.length(), kStreamingTile)),
      [&](auto tag, auto... range) { pairwise_tiles<tag()>(problem, range..., sums.data()); });
  for (int64_t series = 0; per_series > 1 && series < problem.series; ++series) {
    for (int64_t formula = 0; formula < formulas; ++formula) {
      PairSums all;
      for (int64_t tile = 0; tile < per_series; ++tile)
        all.add(sums[(((series * per_series) + tile) * formulas) + formula]);
      sums[(series * formulas) + formula] = all;
    }
  }
  sums.resize(problem.series * formulas);
  return sums;
}

void run(const SoftmaxProblem& problem, double* sums) {
  const int64_t rows =
      round_up(larger(problem.tile_rows(256), ceil_div(kStreamingGrain / 2, problem.classes)),
               problem.classes_adjoin() ? 1 : 256);  // whole blocks, where lanes are rows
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

Summary run(const SummaryProblem& problem) {
  const int64_t count = problem.batch * problem.columns;
  Summary all;
  if (count <= kStreamingGrain) {
    at_level([&](auto tag) { all = summarise_values<tag()>(problem, 0, count); });
    return all;
  }
  std::vector<Summary> tiles(ceil_div(count, kStreamingGrain));
  in_parallel(std::ssize(tiles), 1, [&](auto tag, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      tiles[i] = summarise_values<tag()>(problem, i * kStreamingGrain,
                                         smaller((i + 1) * kStreamingGrain, count));
  });
  for (const Summary& tile : tiles) all.add(tile);
  return all;
}

void run(const HalveProblem& problem) {
  in_parallel(problem.rows(), ceil_div(kStreamingGrain, 2 * problem.width.size),
              [&](auto tag, auto... range) { halve_rows<tag()>(problem, range...); });
}

}  // namespace devmetrics::kernels::cpu
