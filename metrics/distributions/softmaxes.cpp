#include "metrics/distributions/softmaxes.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>

#include "metrics/classes/labels.h"
#include "metrics/common/tile_sums.h"

namespace devmetrics::builtin {

Softmaxes::Softmaxes(Setup& setup, SoftmaxStatistic statistic, bool sums_marginals)
    : Fanned(setup),
      spec_{.op = name(),
            .statistic = statistic,
            .ignore_index = find_option<int64_t>("ignore_index")},
      class_dim_(class_dim_of(*this)),
      takes_binary_(is_on("logits")),
      total_(setup.declare(StateSpec::sum("total"))),
      bad_logits_(setup.declare(StateSpec::fault(
          "bad_logits", "y_pred holds NaN, +infinity, or a row that is -infinity throughout"))),
      bad_targets_(setup.declare(StateSpec::fault(
          "bad_targets", statistic == SoftmaxStatistic::kNegativeLog
                             ? "y holds NaN, infinity or another value that is not a class; set "
                               "ignore_index to pass over padding"
                             : "y holds NaN, +infinity, or a row that is -infinity throughout"))) {
  if (statistic == SoftmaxStatistic::kEntropy) setup.traits().inputs = Inputs::kOptionalY;
  if (sums_marginals)
    marginals_ = setup.declare(StateSpec::sum("marginals", StateSpec::kFromFirstBatch));
  // The metric without this option scores features, as a measure of a whole set.
  if (find_option<int64_t>("class_dim")) accept_weights(setup);
  setup.traits().weighs_in_pieces = sums_marginals;  // the rest have a kernel on the host
  if (!setup.parts().feature_extractor)
    share_as("softmaxes", static_cast<int64_t>(statistic), class_dim_, spec_.ignore_index,
             takes_binary_);
}

ops::SoftmaxSpec Softmaxes::spec_for(const Batch& batch) const {
  ops::SoftmaxSpec spec = spec_;
  if (!batch.y.defined()) spec.ignore_index.reset();
  return spec;
}

Batch Softmaxes::classes_second(const Batch& batch, bool for_values) const {
  const bool has_spare_one = takes_binary_ && batch.y_pred.dim() == batch.y.dim() + 1 &&
                             batch.y_pred.dim() > 1 && batch.y_pred.size(class_dim_) == 1;
  if (takes_binary_ && batch.y.dim() > 0 &&
      (has_spare_one || batch.y_pred.sizes() == batch.y.sizes())) {
    const at::Tensor logits =
        (has_spare_one ? batch.y_pred.squeeze(class_dim_) : batch.y_pred).unsqueeze(1);
    at::DimVector sizes(logits.sizes());
    sizes[1] = 2;
    return {for_values ? at::cat({at::zeros_like(logits), logits}, 1) : logits.expand(sizes),
            batch.y};
  }
  if (class_dim_ == 1 || batch.y_pred.dim() < 3) return batch;
  const bool has_logits = spec_.compares() && batch.y.dim() > 2;
  return {batch.y_pred.movedim(-1, 1), has_logits ? batch.y.movedim(-1, 1) : batch.y};
}

void Softmaxes::check(const Batch& batch) const {
  const Batch given = classes_second(batch);
  ops::check_logits(spec_for(batch), given.y_pred, given.y);
}

at::DimVector Softmaxes::units(const Batch& batch) const {
  at::DimVector rows(classes_second(batch).y_pred.sizes());
  if (!find_option<int64_t>("class_dim")) return {rows[0]};
  rows.erase(rows.begin() + 1);
  return rows;
}

void Softmaxes::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  if (batch.y_pred.size(0) == 0) return;  // an unused y made the batch look full
  const Batch given = classes_second(batch, /*for_values=*/true);
  ops::SoftmaxSpec spec = spec_for(batch);
  spec.sums_marginals = std::ranges::any_of(deltas, [](const Delta& delta) {
    return delta.statistic<Softmaxes>().marginals_.has_value();
  });
  const Weights weights = weights_of(batch, deltas).reshaped({-1});
  const bool is_fused = ops::can_fuse(given.y_pred) && (!spec.uses_y() || ops::can_fuse(given.y)) &&
                        !weights.values.defined() && !(weights && spec.compares()) &&
                        deltas.front().partition() == nullptr;
  if (!is_fused) {
    return add_rows(
        ops::softmax_rows(spec, given.y_pred, given.y, weights ? weights.numbers() : at::Tensor()),
        weights, deltas);
  }
  at::Tensor y = given.y;
  if (weights) {
    const at::Tensor allowed = weights.kept.reshape(units(batch));
    const ops::MaskedTargets masked(spec.uses_y() ? given.y : allowed, allowed, spec.ignore_index);
    spec.ignore_index = static_cast<int64_t>(masked.ignored);
    y = masked.labels;
  }
  add_sums(ops::softmax_tiles(spec, given.y_pred, y), deltas);
}

void Softmaxes::add_sums(const at::Tensor& tiles, std::span<Delta> deltas) const {
  using enum SumsWriter::Kind;
  const std::span row(tiles.const_data_ptr<double>(), tiles.is_cpu() ? tiles.numel() : 0);
  if (!row.empty() && row[kernels::kBadLogits] > 0) fail(bad_logits_);
  if (!row.empty() && row[kernels::kBadSoftmaxTargets] > 0) fail(bad_targets_);
  SumsWriter writer;
  for (size_t i = 0; i < deltas.size(); ++i) {
    SumsWriter::Columns columns{{total_, kernels::kSoftmaxTotal, kReal},
                                {State::kSamples, kernels::kSoftmaxRows, kCount},
                                {bad_logits_, kernels::kBadLogits, kFlag},
                                {bad_targets_, kernels::kBadSoftmaxTargets, kFlag}};
    if (const std::optional<Slot> marginals = deltas[i].statistic<Softmaxes>().marginals_) {
      deltas[i].shape(*marginals, {tiles.size(1) - kernels::kMarginals});
      columns.push_back({*marginals, kernels::kMarginals, kReal});
    }
    tiles.is_cpu() ? writer.add(i, columns, {row.begin(), row.end()})
                   : writer.add(i, columns, tiles, {tiles.device(), name()});
  }
  std::move(writer).hand_to(deltas);
}

void Softmaxes::add_rows(const ops::SoftmaxRows& rows, const Weights& weights,
                         std::span<Delta> deltas) const {
  Delta::screen_all(deltas, bad_logits_, rows.bad_logits);
  Delta::screen_all(deltas, bad_targets_, rows.bad_targets);
  for (Delta& delta : deltas) {
    const auto& own = delta.statistic<Softmaxes>();
    delta.add_each(total_, rows.terms);
    own.count(rows.kept, weights.values, delta);
    if (own.marginals_) delta.add_each(*own.marginals_, rows.marginals);
  }
}

at::Tensor Softmaxes::mean(const State& state) const {
  return state.sum(total_).div(total_weight(state)).clamp_min(0);
}

at::Tensor Softmaxes::mutual_information(const State& state) const {
  const at::Tensor shares = state.sum(*marginals_).div(total_weight(state));
  return shares.xlogy(shares).sum().add(mean(state)).neg().clamp_min(0);
}

}  // namespace devmetrics::builtin
