// Scores of ranked queries, with no sort. A block walks down a query's relevant items, and each
// pass over the query both counts the items that rank above one of them and finds the next.
#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kRankingThreads = 256;
constexpr int64_t kNoItem = -1;

struct Item {
  double score = -static_cast<double>(INFINITY);
  double relevance = 0;
  int64_t precedence = kNoItem;  ///< Among equal scores, the higher ranks first.

  __device__ __forceinline__ bool outranks(const Item& other) const {
    return score > other.score || (score == other.score && precedence > other.precedence);
  }

  /// Keeps the one that ranks higher.
  __device__ __forceinline__ void add(const Item& other) {
    if (other.outranks(*this)) *this = other;
  }
};

/// The first pass over a query.
struct Survey {
  enum Count : uint8_t { kPresent, kRanked, kRelevant, kSlight, kBad };

  Doubles<5> counts{};
  Item best_hit;
  double highest_relevance = 0;

  __device__ __forceinline__ void add(const Survey& other) {
    counts.add(other.counts);
    best_hit.add(other.best_hit);
    highest_relevance = larger(highest_relevance, other.highest_relevance);
  }
};

/// Where one relevant item stands.
struct Standing {
  enum Count : uint8_t { kAbove, kTied, kTiedAhead, kTiedUnequal, kTiedHits, kTiedGain };

  Doubles<6> counts{};
  Item next_hit;

  __device__ __forceinline__ void add(const Standing& other) {
    counts.add(other.counts);
    next_hit.add(other.next_hit);
  }
};

/// How many items have some relevance, and the next lower one.
struct Grade {
  int64_t count = 0;
  double next = 0;

  __device__ __forceinline__ void add(const Grade& other) {
    count += other.count;
    next = larger(next, other.next);
  }
};

/// One query, which all the threads of a block read together.
class Query {
 public:
  __device__ __forceinline__ Query(const RankingProblem& problem, int64_t row)
      : problem_(problem), row_(row) {}

  __device__ __forceinline__ Survey survey() const {
    return pass<Survey>([&](Survey& found, const Item& item) {
      const bool is_hit = is_relevant(item);
      const bool is_sound = item.score < INFINITY && 0 * item.relevance == 0;
      found.counts.add({{1, one_if(item.score > -static_cast<double>(INFINITY)), one_if(is_hit),
                         one_if(item.relevance > 0 && !is_hit), one_if(!is_sound)}});
      if (is_hit) found.best_hit.add(item);
      found.highest_relevance = larger(found.highest_relevance, item.relevance);
    });
  }

  __device__ __forceinline__ Standing standing_of(const Item& hit) const {
    const bool averages = problem_.ties == Ties::kAverage;
    return pass<Standing>([&](Standing& found, const Item& item) {
      const bool is_hit = is_relevant(item);
      if (item.score > hit.score) {
        found.counts.each[Standing::kAbove] += 1;
      } else if (item.score == hit.score) {
        found.counts.add(
            {{0, 1, one_if(item.outranks(hit)), one_if(item.relevance != hit.relevance),
              one_if(is_hit), is_hit && averages ? problem_.scoring.gain_of(item.relevance) : 0}});
      }
      if (is_hit && (averages ? item.score < hit.score : hit.outranks(item)))
        found.next_hit.add(item);
    });
  }

  __device__ __forceinline__ Grade grade_of(double relevance) const {
    return pass<Grade>([&](Grade& found, const Item& item) {
      found.add(
          {item.relevance == relevance ? 1 : 0, item.relevance < relevance ? item.relevance : 0});
    });
  }

 private:
  __device__ __forceinline__ static double one_if(bool condition) { return condition ? 1 : 0; }

  __device__ __forceinline__ bool is_relevant(const Item& item) const {
    return item.relevance >= problem_.least_relevant;
  }

  /// Calls `see(found, item)` for each item that the mask keeps. Every thread gets the total.
  template <class Found, class See>
  __device__ __forceinline__ Found pass(See see) const {
    Found found;
    for (int64_t i = thread_index(); i < problem_.items; i += kRankingThreads) {
      const Position at{row_, 0, 0, 0, i};
      if (!is_kept(problem_.mask, at)) continue;
      see(found, Item{ReadAny::channel<double>(problem_.scores, at.in(problem_.scores)),
                      ReadAny::channel<double>(problem_.relevance, at.in(problem_.relevance)),
                      problem_.ties == Ties::kLast ? i : problem_.items - i});
    }
    return block_total<kRankingThreads>(found);
  }

  const RankingProblem& problem_;
  int64_t row_;
};

/// Shows `score` the hits within the depth. Returns whether a tie among them could change it.
__device__ __forceinline__ bool walk_hits(const RankingProblem& problem, const Query& query,
                                          Item hit, CutOffScore& score) {
  bool has_telling_tie = false;
  while (hit.precedence != kNoItem) {
    const Standing standing = query.standing_of(hit);
    const auto& counts = standing.counts.each;
    const auto above = static_cast<int64_t>(counts[Standing::kAbove]);
    if (above >= problem.depth) break;
    has_telling_tie = has_telling_tie || counts[Standing::kTiedUnequal] > 0;
    if (problem.ties == Ties::kAverage) {
      score.see({above, above + static_cast<int64_t>(counts[Standing::kTied]),
                 counts[Standing::kTiedHits], counts[Standing::kTiedGain]});
    } else {
      const int64_t rank = above + static_cast<int64_t>(counts[Standing::kTiedAhead]);
      if (rank >= problem.depth) break;
      score.see({rank, rank + 1, 1, problem.scoring.gain_of(hit.relevance)});
    }
    if (problem.scoring.needs_only_first()) break;
    hit = standing.next_hit;
  }
  return has_telling_tie;
}

__device__ __forceinline__ void walk_grades(const RankingProblem& problem, const Query& query,
                                            double relevance, CutOffScore& score) {
  for (int64_t rank = 0; relevance >= problem.least_relevant && rank < problem.depth;) {
    const Grade grade = query.grade_of(relevance);
    score.see_ideal(rank, rank + grade.count, relevance);
    rank += grade.count;
    relevance = grade.next;
  }
}

/// A block for each tile of queries. Its first threads each keep the score at one cut-off.
__global__ void __launch_bounds__(kRankingThreads, 1)
    ranking_kernel(const __grid_constant__ RankingProblem problem, int64_t tile_count,
                   double* tiles) {
  const bool has_cut_off = thread_index() < problem.cut_off_count;
  const int64_t cut_off = has_cut_off ? problem.cut_offs[thread_index()] : 0;
  for (int64_t tile = blockIdx.x; tile < tile_count; tile += gridDim.x) {
    Doubles<RankingProblem::kTotals> queries{};
    double total = 0;
    for (int64_t row = tile; row < problem.queries; row += tile_count) {
      const Query query(problem, row);
      const Survey survey = query.survey();
      const auto& counts = survey.counts.each;
      const auto items = static_cast<int64_t>(counts[Survey::kPresent]);
      const auto relevant = static_cast<int64_t>(counts[Survey::kRelevant]);
      if (counts[Survey::kBad] > 0 || (items > 0 && counts[Survey::kRanked] == 0)) {
        queries.add({{1, 1, 0, 0}});
        continue;
      }
      CutOffScore score(problem.scoring, cut_off);
      const bool has_telling_tie = walk_hits(problem, query, survey.best_hit, score);
      if (problem.scoring.needs_gains())
        walk_grades(problem, query, survey.highest_relevance, score);
      if (has_cut_off) total += score.result(items, relevant);
      queries.add({{(problem.ignores_zero_hits ? relevant : items) > 0 ? 1.0 : 0.0, 0,
                    counts[Survey::kSlight], has_telling_tie ? 1.0 : 0.0}});
    }
    double* const sums = tiles + (tile * (RankingProblem::kTotals + problem.cut_off_count));
    if (has_cut_off) sums[RankingProblem::kTotals + thread_index()] = total;
    if (thread_index() != 0) continue;
#pragma unroll
    for (int i = 0; i < RankingProblem::kTotals; ++i) sums[i] = queries.each[i];
  }
}

}  // namespace

Error score_rankings(const RankingProblem& problem, int64_t tile_count, double* tiles,
                     void* stream) {
  return launch<ranking_kernel>(tile_count, kRankingThreads, stream, problem, tile_count, tiles);
}

}  // namespace devmetrics::kernels::cuda
