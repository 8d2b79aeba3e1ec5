#include <algorithm>
#include <cmath>

#include "kernels/cpu/launch.h"
#include "metrics/retrieval/ranked_items.h"

namespace devmetrics::ops {
namespace {

/// It balances the search among the groups against the second look at some of them.
int64_t groups_for(int64_t wanted, int64_t items) {
  if (wanted >= items / 4) return items;
  const auto even = static_cast<int64_t>(std::sqrt(static_cast<double>(wanted * items)));
  return std::min(items, kernels::round_up(std::max<int64_t>(even, 64), 16));
}

bool needs_doubles(const kernels::View& view, int64_t items) {
  using enum kernels::Dtype;
  return view.dtype == kInt32 || view.dtype == kInt64 || view.dtype == kDouble || items > INT32_MAX;
}

}  // namespace

kernels::RowSummary RankedQuery::Row::read(const kernels::RowScan& given, int64_t row,
                                           int32_t* listed) {
  scan = given;
  scan.in_double = needs_doubles(scan.values, scan.items);
  const bool is_in_place =
      scan.values.dtype >= kernels::Dtype::kFloat && scan.mask.data == nullptr &&
      scan.values.strides[kernels::kViewRank - 1] == 1 && scan.items <= INT32_MAX;
  if (!is_in_place) room.resize(std::max(room.size(), scan.items * sizeof(double)));
  const kernels::RowSummary summary = kernels::cpu::run(scan, row, room.data(), listed);
  values = summary.values;
  return summary;
}

void RankedQuery::Row::fold(int64_t wanted) {
  groups = groups_for(wanted, scan.items);
  maxima.resize(std::max(maxima.size(), (groups + 16) * sizeof(double)));
  kernels::cpu::fold(scan, values, groups, maxima.data());
}

double RankedQuery::Row::floor_for(int64_t count) {
  if (count >= groups) return -HUGE_VAL;
  spare.resize(count);
  for (int64_t group = 0; group < count; ++group) spare[group] = maximum(group);
  std::ranges::make_heap(spare, std::greater());
  for (int64_t group = count; group < groups; ++group) {
    if (maximum(group) <= spare.front()) continue;
    std::ranges::pop_heap(spare, std::greater());
    spare.back() = maximum(group);
    std::ranges::push_heap(spare, std::greater());
  }
  return spare.front();
}

template <class Visit>
void RankedQuery::Row::for_each_from(double floor, Visit visit) const {
  for (int64_t group = 0; group < groups; ++group) {
    if (maximum(group) < floor) continue;
    for (int64_t i = group; i < scan.items; i += groups) {
      if (value(i) >= floor) visit(i);
    }
  }
}

bool RankedQuery::lists_relevant() const {
  return relevant <= kernels::RowSummary::kMostListed && relevance_.scan.items <= INT32_MAX;
}

template <class Visit>
void RankedQuery::for_each_relevant(const RankingSpec& spec, Visit visit) const {
  if (!lists_relevant()) return relevance_.for_each_from(spec.least_relevant, visit);
  for (int64_t i = 0; i < relevant; ++i) visit(listed_[i]);
}

bool RankedQuery::place_relevant(const RankingSpec& spec) {
  if (!lists_relevant() || items < 32) return false;
  shortlist_.resize(relevant);
  for (int64_t i = 0; i < relevant; ++i) shortlist_[i] = {scores_.value(listed_[i]), listed_[i]};
  // Few of them are within a shallow depth, and only those are put in order.
  const bool sorts = !spec.needs_only_first && spec.depth >= items / 8;
  if (sorts) std::ranges::sort(shortlist_, std::greater(), &Item::score);
  for (auto next = shortlist_.begin(); next != shortlist_.end(); ++next) {
    if (!sorts)
      std::iter_swap(next, std::ranges::max_element(next, shortlist_.end(), {}, &Item::score));
    const auto [above, equal] = kernels::cpu::place_of(scores_.scan, scores_.values, next->score);
    if (above >= spec.depth) break;
    if (equal > 1) return hits.clear(), false;
    hits.push_back({relevance_.value(next->index), above, above + 1});
    if (spec.needs_only_first && spec.depth >= items / 4) break;
  }
  return true;
}

void RankedQuery::find_ideal(const RankingSpec& spec) {
  const int64_t wanted = std::min(spec.ideal_depth, relevant);
  if (wanted == 0) return;
  if (wanted == relevant || lists_relevant()) {
    for_each_relevant(spec, [&](int64_t i) { ideal.push_back(relevance_.value(i)); });
    std::ranges::partial_sort(ideal, ideal.begin() + wanted, std::greater());
    return ideal.resize(wanted);
  }
  // Grades tie often, so those that equal the floor are not gathered.
  const double floor = std::max(relevance_.floor_for(wanted), spec.least_relevant);
  relevance_.for_each_from(std::nextafter(floor, HUGE_VAL),
                           [&](int64_t i) { ideal.push_back(relevance_.value(i)); });
  std::ranges::sort(ideal, std::greater());
  ideal.resize(wanted, floor);
}

int64_t RankedQuery::find_shortlist(const RankingSpec& spec) {
  const auto keep = [&](int64_t i) { shortlist_.push_back({scores_.value(i), i}); };
  shortlist_.clear();
  if (spec.depth < items / 4 || !spec.needs_only_first) {
    scores_.fold(spec.depth);
    scores_.for_each_from(scores_.floor_for(spec.depth), keep);
    return 0;
  }
  double best = -HUGE_VAL;
  for_each_relevant(spec, [&](int64_t i) { best = std::max(best, scores_.value(i)); });
  int64_t ahead = 0;
  for (int64_t i = 0; i < scores_.scan.items; ++i) {
    ahead += scores_.value(i) > best ? 1 : 0;
    if (scores_.value(i) == best) keep(i);
  }
  return ahead;
}

void RankedQuery::rank(const RankingSpec& spec, const kernels::View& scores,
                       const kernels::View& relevance, const kernels::View& mask, int64_t row,
                       int64_t width) {
  // NaN reaches no floor, so an item that is masked out is never ranked.
  const kernels::RowSummary of_scores =
      scores_.read({scores, mask, width, NAN, HUGE_VAL, false}, row, nullptr);
  const kernels::RowSummary of_relevance =
      relevance_.read({relevance, mask, width, 0, spec.least_relevant, false}, row, listed_.data());
  items = of_scores.present;
  relevant = of_relevance.at_least;
  has_bad_scores = of_scores.bad > 0 || (items > 0 && of_scores.minus_infinite == items);
  has_bad_relevance = of_relevance.bad + of_relevance.minus_infinite > 0;
  has_slight_relevance = of_relevance.positive > relevant;
  has_telling_tie = false;
  hits.clear();
  ideal.clear();
  if (relevant == 0 || has_bad_scores || has_bad_relevance) return;
  if (!lists_relevant()) relevance_.fold(std::max<int64_t>(spec.ideal_depth, 64));
  find_ideal(spec);
  if (place_relevant(spec)) return;

  const int64_t ahead = find_shortlist(spec);
  std::ranges::sort(shortlist_, [&](const Item& a, const Item& b) {
    return a.score != b.score         ? a.score > b.score
           : spec.ties == Ties::kLast ? a.index > b.index
                                      : a.index < b.index;
  });
  const auto relevance_at = [&](int64_t place) {
    const double value = relevance_.value(shortlist_[place].index);
    return value >= spec.least_relevant ? value : 0;
  };
  const int64_t count = std::ssize(shortlist_);
  for (int64_t first = 0, end = 1; first < count && ahead + first < spec.depth; first = end++) {
    while (end < count && shortlist_[end].score == shortlist_[first].score) ++end;
    for (int64_t place = first; place < end; ++place) {
      has_telling_tie = has_telling_tie || relevance_at(place) != relevance_at(first);
      if (relevance_at(place) == 0) continue;
      hits.push_back(spec.ties == Ties::kAverage
                         ? Hit{relevance_at(place), ahead + first, ahead + end}
                         : Hit{relevance_at(place), ahead + place, ahead + place + 1});
    }
  }
}

double RankedQuery::score(const kernels::RankingScoring& scoring, int64_t cut_off) const {
  kernels::CutOffScore score(scoring, cut_off);
  for (auto hit = hits.begin(); hit != hits.end() && hit->first < cut_off;) {
    kernels::RankedHits tied{hit->first, hit->end, 0, 0};
    for (; hit != hits.end() && hit->first == tied.first; ++hit) {
      tied.count += 1;
      if (scoring.needs_gains()) tied.gain += scoring.gain_of(hit->relevance);
    }
    score.see(tied);
  }
  for (int64_t rank = 0; scoring.needs_gains() && rank < std::ssize(ideal); ++rank)
    score.see_ideal(rank, rank + 1, ideal[rank]);
  return score.result(items, relevant);
}

}  // namespace devmetrics::ops
