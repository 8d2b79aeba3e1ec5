#include "metrics/retrieval/best_items.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <atomic>
#include <cfloat>

#include "metrics/common/tile_sums.h"
#include "ops/device_launch.h"
#include "ops/host_work.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

constexpr const char* kSlightRelevance =
    "y holds a relevance between 0 and 1, which counts as 0; to use it, set relevance_threshold=0 "
    "or convention='sklearn'";
constexpr const char* kTellingTie =
    "items of unequal relevance have equal scores, and the one that comes first ranks higher, "
    "which may flatter a model; set ties to 'first', 'last' or, where it is offered, 'average'";

/// Ranks each query on some thread, and gathers what was noticed.
struct QueryPass {
  /// `rank(index, query)` must rank that query and use it. There are about `items` in all.
  QueryPass(int64_t queries, int64_t items,
            c10::function_ref<void(int64_t, ops::RankedQuery&)> rank) {
    constexpr int64_t kItemsInChunk = 1 << 16;
    const int64_t step = kernels::ceil_div(queries, 1 + (items / kItemsInChunk));
    ops::for_each_on_threads(
        queries == 0 ? 0 : kernels::ceil_div(queries, step), [&](int64_t chunk) {
          ops::RankedQuery query;
          for (int64_t i = chunk * step; i < std::min(queries, (chunk + 1) * step); ++i) {
            rank(i, query);
            if (query.has_slight_relevance && !slight_relevance) slight_relevance = true;
            if (query.has_telling_tie && !telling_tie) telling_tie = true;
          }
        });
  }

  std::atomic<bool> slight_relevance = false;
  std::atomic<bool> telling_tie = false;
};

kernels::View rows_view(const at::Tensor& table) {
  if (!table.defined()) return {};
  kernels::View view = ops::view_of(table);
  view.strides[kernels::kViewRank - 1] = std::exchange(view.strides[1], 0);
  return view;
}

kernels::PrecisionDivisor divisor_named(const std::optional<std::string>& name) {
  using enum kernels::PrecisionDivisor;
  return name == "retrieved" ? kRetrieved : name == "reachable" ? kReachable : kRelevant;
}

}  // namespace

BestItems::BestItems(Setup& setup, kernels::RankingFormula formula)
    : Fanned(setup, "a relevance so large that its gain overflows"),
      scoring_{formula, divisor_named(find_option<std::string>("divide_by")),
               find_option<std::string>("gain_function") == "exp_rank"},
      top_k_(option<std::vector<int64_t>>("top_k")) {
  if (top_k_.empty()) top_k_.push_back(ops::kNoCutOff);
  TORCH_CHECK_VALUE(std::ranges::min(top_k_) > 0, name(),
                    ": top_k must be one or more positive integers, but is ",
                    at::IntArrayRef(top_k_));
  const auto threshold = option<double>("relevance_threshold");
  TORCH_CHECK_VALUE(threshold >= 0, name(), ": relevance_threshold must be 0 or more, but is ",
                    threshold);
  const auto ties = find_option<std::string>("ties");
  const int64_t depth = std::ranges::max(top_k_);
  spec_ = {.least_relevant = std::max<double>(threshold, FLT_MIN),
           .ties = ties == "last"      ? ops::Ties::kLast
                   : ties == "average" ? ops::Ties::kAverage
                                       : ops::Ties::kFirst,
           .depth = depth,
           .ideal_depth = scoring_.needs_gains() ? depth : 0,
           .needs_only_first = scoring_.needs_only_first()};
  warns_of_ties_ = !ties;
  warns_of_slight_relevance_ = threshold == 1 && spec_.ideal_depth > 0;

  totals_ = setup.declare(StateSpec::sum("totals", std::vector<int64_t>{std::ssize(top_k_)}));
  accept_weights(setup);
  rows_ = setup.declare(StateSpec::list("rows", at::kDouble, StateSpec::kFromFirstBatch));
  ids_ = setup.declare(StateSpec::list("query_ids", at::kLong, StateSpec::kFromFirstBatch));
  slight_relevance_ =
      setup.declare(as_optional(StateSpec::warning("slight_relevance", kSlightRelevance)));
  telling_tie_ = setup.declare(as_optional(StateSpec::warning("telling_tie", kTellingTie)));
  detail::Traits& traits = setup.traits();
  traits.masks = traits.ids = traits.extras.query_ids = true;
  share_as("best items", spec_.least_relevant, static_cast<int64_t>(spec_.ties));
}

void BestItems::check(const Batch& batch) const {
  Numeric::check(batch);
  const bool is_flat = batch.y_pred.dim() == 1 && batch.y.dim() == 1;
  TORCH_CHECK_VALUE(
      is_flat ? batch.ids.defined() : batch.y_pred.dim() == 2 && batch.y.dim() == 2, name(),
      ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ", batch.y.sizes(),
      "; give both as (queries, items), or as flat rows with each one's query in ids");
  TORCH_CHECK_VALUE(
      is_flat || !batch.ids.defined(), name(),
      ": ids are for flat rows, but each row of y_pred is a whole query; leave them out");
  TORCH_CHECK_TYPE(!is_flat || !batch.weights.defined(), name(),
                   ": weights are for whole queries; give y_pred and y as (queries, items)");
  if (batch.mask.defined() && batch.mask.dim() != 1)
    detail::check_weights(name(), "mask", batch.mask, batch.y.sizes());
}

ops::RankingSpec BestItems::spec_for(std::span<const Delta> deltas) {
  ops::RankingSpec all = deltas.front().statistic<BestItems>().spec_;
  for (const Delta& delta : deltas) {
    const ops::RankingSpec& own = delta.statistic<BestItems>().spec_;
    all.depth = std::max(all.depth, own.depth);
    all.ideal_depth = std::max(all.ideal_depth, own.ideal_depth);
    all.needs_only_first = all.needs_only_first && own.needs_only_first;
  }
  return all;
}

void BestItems::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  if (batch.y.dim() == 1) return keep_rows(batch, deltas);
  Batch of_queries = batch;
  at::Tensor mask;
  if (batch.mask.defined() && batch.mask.dim() != 1)
    mask = detail::spread_over(std::exchange(of_queries.mask, {}).to(at::kBool), batch.y.sizes());
  const Weights weights = weights_of(of_queries, deltas);
  const bool can_fuse = ops::can_fuse(batch.y_pred) && ops::can_fuse(batch.y) &&
                        (!mask.defined() || ops::can_fuse(mask)) && !may_round(batch.y_pred);
  if (can_fuse && batch.y.is_cpu()) return read_on_host(batch, mask, weights, deltas);
  const auto suits_kernel = [&](const Delta& each) {
    return each.partition() == nullptr &&
           each.statistic<BestItems>().suits_device_kernel(batch.y.size(1));
  };
  if (can_fuse && !weights && std::ranges::all_of(deltas, suits_kernel))
    return read_on_device(batch, mask, deltas);
  read_by_ops(batch, mask, weights, deltas);
}

void BestItems::score(const ops::RankedQuery& query, double* scores) const {
  TORCH_CHECK_VALUE(!query.has_bad_scores, name(),
                    ": y_pred holds NaN or infinity; only -infinity is allowed, to rule out some "
                    "of a query's items");
  TORCH_CHECK_VALUE(!query.has_bad_relevance, name(),
                    ": y holds NaN or infinity; give finite relevances");
  for (const int64_t k : top_k_) {
    *scores = query.score(scoring_, k);
    if (!std::isfinite(*scores++)) fail(kBadValues);
  }
}

void BestItems::read_on_host(const Batch& batch, const at::Tensor& mask, const Weights& weights,
                             std::span<Delta> deltas) const {
  const ops::RankingSpec spec = spec_for(deltas);
  const int64_t queries = batch.y.size(0);
  const std::array views{rows_view(batch.y_pred), rows_view(batch.y), rows_view(mask)};
  const at::Tensor kept = weights ? weights.kept.contiguous() : at::Tensor();
  const at::Tensor has_items = at::full({queries}, false, at::kBool);
  const at::Tensor has_relevant = at::full({queries}, false, at::kBool);
  std::vector<at::Tensor> scores;
  for (const Delta& delta : deltas)
    scores.push_back(
        at::full({queries, std::ssize(delta.statistic<BestItems>().top_k_)}, 0, at::kDouble));
  const QueryPass pass(queries, batch.y.numel(), [&](int64_t i, ops::RankedQuery& query) {
    if (kept.defined() && !kept.const_data_ptr<bool>()[i]) return;
    query.rank(spec, views[0], views[1], views[2], i, batch.y.size(1));
    has_items.mutable_data_ptr<bool>()[i] = query.items > 0;
    has_relevant.mutable_data_ptr<bool>()[i] = query.relevant > 0;
    for (size_t own = 0; own < deltas.size(); ++own) {
      deltas[own].statistic<BestItems>().score(
          query, scores[own].mutable_data_ptr<double>() + (i * scores[own].size(1)));
    }
  });
  const auto flag = [](bool is_raised) {
    return is_raised ? at::full({}, true, at::kBool) : at::Tensor();
  };
  const Doubts doubts{flag(pass.slight_relevance), flag(pass.telling_tie)};
  for (size_t own = 0; own < deltas.size(); ++own)
    deltas[own].statistic<BestItems>().add(scores[own], has_items, has_relevant, weights, doubts,
                                           deltas[own]);
}

bool BestItems::suits_device_kernel(int64_t items) const {
  using kernels::RankingProblem;
  return top_k_.size() <= RankingProblem::kMostCutOffs &&
         (spec_.needs_only_first || std::min(spec_.depth, items) <= RankingProblem::kMostHits);
}

void BestItems::read_on_device(const Batch& batch, const at::Tensor& mask,
                               std::span<Delta> deltas) const {
  using kernels::RankingProblem;
  using enum SumsWriter::Kind;
  const ops::DeviceLaunch launch(batch.y.device(), name());
  SumsWriter writer;
  for (size_t i = 0; i < deltas.size(); ++i) {
    const auto& own = deltas[i].statistic<BestItems>();
    RankingProblem problem{.scores = rows_view(batch.y_pred),
                           .relevance = rows_view(batch.y),
                           .mask = rows_view(mask),
                           .queries = batch.y.size(0),
                           .items = batch.y.size(1),
                           .least_relevant = spec_.least_relevant,
                           .ties = spec_.ties,
                           .scoring = own.scoring_,
                           .ignores_zero_hits = own.is_on("ignore_zero_hits"),
                           .depth = own.spec_.depth,
                           .cut_off_count = static_cast<int>(own.top_k_.size()),
                           .cut_offs = {}};
    std::ranges::copy(own.top_k_, problem.cut_offs);
    const at::Tensor tiles = batch.y.new_empty(
        {std::min<int64_t>(problem.queries, 4096), RankingProblem::kTotals + problem.cut_off_count},
        at::kDouble);
    launch.run(&kernels::DeviceKernels::score_rankings, problem, tiles.size(0),
               tiles.mutable_data_ptr<double>());
    SumsWriter::Columns columns{
        {State::kSamples, RankingProblem::kCounted, kCount},
        {totals_, RankingProblem::kTotals, kReal},
        {kBadValues, RankingProblem::kBad, kFlag},
        {kBadValues, RankingProblem::kTotals, kNanFlag, problem.cut_off_count}};
    const auto warn = [&](Slot slot, int64_t column) {
      deltas[i].shape(slot, {});
      columns.push_back({slot, column, kFlag});
    };
    if (own.warns_of_slight_relevance_) warn(slight_relevance_, RankingProblem::kSlightRelevance);
    if (own.warns_of_ties_) warn(telling_tie_, RankingProblem::kTellingTie);
    writer.add(i, std::move(columns), tiles, launch);
  }
  std::move(writer).hand_to(deltas);
}

void BestItems::read_by_ops(const Batch& batch, const at::Tensor& mask, const Weights& weights,
                            std::span<Delta> deltas) const {
  Weights of_items = weights.spread(batch.y.sizes());
  if (mask.defined()) of_items.kept = weights ? of_items.kept.bitwise_and(mask) : mask;
  const at::Tensor y_pred = of_items.cleaned(batch.y_pred);
  const at::Tensor y = of_items.cleaned(batch.y);
  // A score of -inf is the usual way to rule an item out.
  screen_inputs({y_pred.is_floating_point() ? y_pred.amax(1) : y_pred, y}, deltas);
  if (y_pred.is_xla())  // its maximum passes over NaN
    Delta::screen_all(deltas, kBadValues, y_pred.ne(y_pred));
  const ops::RankedQueries queries(spec_for(deltas), y_pred, y, of_items.kept);
  const auto any_warns = [&](bool BestItems::* warns) {
    return std::ranges::any_of(
        deltas, [&](const Delta& each) { return each.statistic<BestItems>().*warns; });
  };
  const Doubts doubts{
      any_warns(&BestItems::warns_of_slight_relevance_) ? widened(y).gt(queries.all).any()
                                                        : at::Tensor(),
      any_warns(&BestItems::warns_of_ties_) ? queries.has_telling_tie() : at::Tensor()};
  const at::Tensor has_relevant = queries.all.amax(1).gt(0);
  const at::Tensor has_items = queries.items.gt(0).expand_as(has_relevant);
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<BestItems>();
    const at::Tensor scores =
        queries.scores(own.scoring_, own.top_k_).where(has_relevant.unsqueeze(1), 0);
    delta.screen(kBadValues, is_not_finite(scores));
    own.add(scores, has_items, has_relevant, weights, doubts, delta);
  }
}

void BestItems::add(const at::Tensor& scores, const at::Tensor& has_items,
                    const at::Tensor& has_relevant, const Weights& weights, const Doubts& doubts,
                    Delta& delta) const {
  delta.add_each(totals_, weights.applied(scores));
  count(is_on("ignore_zero_hits") ? has_relevant : has_items, weights.values, delta);
  if (warns_of_slight_relevance_ && doubts.slight_relevance.defined())
    delta.add(slight_relevance_, doubts.slight_relevance);
  if (warns_of_ties_ && doubts.telling_tie.defined()) delta.add(telling_tie_, doubts.telling_tie);
}

void BestItems::keep_rows(const Batch& batch, std::span<Delta> deltas) const {
  const Weights weights = weights_of(batch, deltas);
  const at::Tensor scores = widened(weights.cleaned(batch.y_pred));
  const at::Tensor relevance = widened(weights.cleaned(batch.y));
  screen_inputs({scores.clamp_min(0), relevance}, deltas);
  const at::Tensor rows = at::stack(
      {scores, relevance, weights ? weights.numbers() : scores.new_ones(scores.sizes())}, 1);
  const at::Tensor ids = arbiter().to(batch.ids, rows.device()).to(at::kLong);
  for (Delta& delta : deltas) {
    delta.append(rows_, rows, weights.kept);
    delta.append(ids_, ids, weights.kept);
    weights ? delta.add_each(State::kSamples, weights.kept)
            : delta.count(State::kSamples, rows.size(0));
  }
}

Samples BestItems::scored_rows(const at::Tensor& rows, const at::Tensor& ids) const {
  TORCH_CHECK_VALUE(
      ids.defined() && ids.dim() == 1 && rows.sizes() == at::IntArrayRef({ids.size(0), 3}), name(),
      ": the loaded state is damaged");
  at::Tensor table = rows.to(at::kDouble).contiguous();
  at::Tensor sorted = ids.contiguous();
  const auto all_ids = [&] { return std::span(sorted.const_data_ptr<int64_t>(), sorted.numel()); };
  if (!std::ranges::is_sorted(all_ids())) {
    at::Tensor order;
    std::tie(sorted, order) = ids.sort(/*stable=*/true, 0, /*descending=*/false);
    table = table.index_select(0, order);
  }
  std::vector<int64_t> starts;
  std::vector<int64_t> names;
  for (int64_t row = 0; const int64_t id : all_ids()) {
    if (names.empty() || id != names.back()) {
      starts.push_back(row);
      names.push_back(id);
    }
    ++row;
  }
  starts.push_back(sorted.numel());
  const at::Tensor found = at::empty({std::ssize(names), std::ssize(top_k_) + 2}, at::kDouble);
  const QueryPass pass(std::ssize(names), sorted.numel(), [&](int64_t i, ops::RankedQuery& query) {
    const auto column = [&](int64_t which) {
      return kernels::View{table.const_data_ptr<double>() + (3 * starts[i]) + which,
                           {0, 0, 0, 0, 3},
                           kernels::Dtype::kDouble,
                           {}};
    };
    query.rank(spec_, column(0), column(1), column(2), 0, starts[i + 1] - starts[i]);
    double* const out = found.mutable_data_ptr<double>() + (i * found.size(1));
    score(query, out);
    out[top_k_.size()] = static_cast<double>(query.items);
    out[top_k_.size() + 1] = static_cast<double>(query.relevant);
  });
  const bool is_slight = warns_of_slight_relevance_ && pass.slight_relevance;
  const bool is_tied = warns_of_ties_ && pass.telling_tie;
  if (is_slight || is_tied)
    warn_once(c10::str(is_slight ? kSlightRelevance : "", is_slight && is_tied ? ". Also, " : "",
                       is_tied ? kTellingTie : ""));
  return {at::tensor(names, at::kLong), found};
}

Samples BestItems::each_query(const State& state) const {
  TORCH_CHECK_VALUE(state[rows_].defined(), name(), ": it has had no flat rows");
  return scored_rows(state[rows_], state[ids_]);
}

at::Tensor BestItems::means(const State& state) const {
  if (!state[rows_].defined() || state[rows_].size(0) == 0)
    return state.sum(totals_).div(total_weight(state));
  const auto [rows, ids, totals, weight] = arbiter().to(
      std::tuple(state[rows_], state[ids_], state.sum(totals_), total_weight(state)), at::kCPU);
  const at::Tensor each = scored_rows(rows, ids).scores;
  // So far the flat rows have counted as samples, in place of their queries.
  const at::Tensor queries =
      weight.sub(each.select(1, -2).sum())
          .add(each.select(1, is_on("ignore_zero_hits") ? -1 : -2).count_nonzero());
  if (queries.item<double>() <= 0)
    throw NotComputableError(name() +
                             ": no query has had a relevant item; to score such queries as 0, set "
                             "ignore_zero_hits=False");
  return arbiter().to(each.slice(1, 0, -2).sum(0).add(totals).div(queries).to(totals.scalar_type()),
                      state.device());
}

}  // namespace devmetrics::builtin
