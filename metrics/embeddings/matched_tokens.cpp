#include "metrics/embeddings/matched_tokens.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/stack.h>

#include <algorithm>

#include "devmetrics/interrupt.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

struct TokenVectors {
  TokenVectors(const at::Tensor& embeddings, bool has_special_tokens) {
    vectors = widened(embeddings);
    lengths = vectors.norm(2, 2);
    is_present = lengths.ne(0);
    poison = 0 * lengths.sum(1);
    is_scored = is_present;
    if (!has_special_tokens) return;
    const at::Tensor places = is_present.cumsum(1);
    is_scored = is_present & places.gt(1) & places.lt(places.slice(1, -1));
  }

  /// The mean over its scored tokens.
  at::Tensor mean(const at::Tensor& values) const {
    return values.where(is_scored, 0).sum(1) / is_scored.sum(1);
  }

  at::Tensor vectors;
  at::Tensor lengths;
  at::Tensor is_present;
  at::Tensor is_scored;
  at::Tensor poison;  // 0 for each sample, or NaN if it has bad values
};

}  // namespace

MatchedTokens::MatchedTokens(Setup& setup)
    : Numeric(setup),
      embedder_(setup.parts().embedder),
      has_special_tokens_(is_on("special_tokens")),
      cases_(setup, *this) {
  detail::Traits& traits = setup.traits();
  traits.value_names = {"precision", "recall", "f1"};
  if (embedder_) {
    traits.inputs = Inputs::kTexts;
    return;
  }
  accept_weights(setup, /*keeps_total=*/false);
  traits.pieces = true;
}

void MatchedTokens::check(const Batch& batch) const {
  if (embedder_) {
    const auto* texts = dynamic_cast<const Texts*>(batch.typed);
    TORCH_CHECK_TYPE(
        texts != nullptr && (texts->size() == 0 || texts->symbols == Texts::Symbols::kCharacters),
        name(), ": it has a model, so y_pred must be strings; to pass embeddings, leave model out");
    for (const Texts::Sample& sample : texts->samples)
      TORCH_CHECK_VALUE(!sample.references.empty(), name(),
                        ": y gives a candidate no reference; give each at least one");
    return;
  }
  const at::Tensor& y_pred = batch.y_pred;
  ops::check_real(name(), "y_pred", y_pred);
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(y_pred.dim() == 3 && batch.y.dim() == 3 && y_pred.size(0) == batch.y.size(0) &&
                        y_pred.size(2) == batch.y.size(2) &&
                        y_pred.size(1) * batch.y.size(1) * y_pred.size(2) > 0,
                    name(), ": y_pred has shape ", y_pred.sizes(), " and y has shape ",
                    batch.y.sizes(),
                    "; give embeddings (B, T, D) and (B, T', D), padded with zeros");
}

at::Tensor MatchedTokens::scores_of(const at::Tensor& y_pred, const at::Tensor& y) const {
  const TokenVectors ours(y_pred, has_special_tokens_);
  const TokenVectors theirs(y, has_special_tokens_);
  const at::Tensor cosines =
      ours.vectors.bmm(theirs.vectors.transpose(1, 2))
          .div(ours.lengths.unsqueeze(2) * theirs.lengths.unsqueeze(1))
          .where(ours.is_present.unsqueeze(2) & theirs.is_present.unsqueeze(1), -1);
  const at::Tensor precision = ours.mean(cosines.amax(2));
  const at::Tensor recall = theirs.mean(cosines.amax(1));
  const at::Tensor f1 =
      (2 * precision * recall / (precision + recall)).masked_fill((precision + recall).eq(0), 0);
  // An empty text scores 0, as in the authors' package.
  const at::Tensor has_both = ours.is_scored.any(1) & theirs.is_scored.any(1);
  return at::stack({precision, recall, f1}, 1).where(has_both.unsqueeze(1), 0) +
         (ours.poison + theirs.poison).unsqueeze(1);
}

at::Tensor MatchedTokens::embedded(const std::vector<std::u32string_view>& texts) const {
  at::Tensor embeddings = embedder_(texts);
  TORCH_CHECK_VALUE(
      embeddings.dim() == 3 && embeddings.size(0) == std::ssize(texts) && embeddings.numel() > 0,
      name(), ": model gave the shape ", embeddings.sizes(), " for ", texts.size(),
      " texts; it must give embeddings (texts, T, D), padded with zeros");
  return embeddings;
}

at::Tensor MatchedTokens::scores_of(const Texts& texts) const {
  constexpr size_t kPairsAtOnce = 64;
  struct Pair {
    int64_t sample;
    std::u32string_view candidate;
    std::u32string_view reference;
  };
  std::vector<Pair> pairs;
  std::vector<Texts::Sample> rooms(texts.size());
  for (int64_t i = 0; i < texts.size(); ++i) {
    const Texts::Sample& sample = detail::TextsInPlace::sample(texts, i, rooms[i]);
    for (const std::u32string& reference : sample.references)
      pairs.push_back({i, sample.candidate, reference});
  }
  // Texts of like lengths go through the model together, with little padding.
  std::ranges::sort(pairs, {}, [](const Pair& each) {
    return std::tuple(each.candidate.size() + each.reference.size(), each.sample, each.reference);
  });
  std::vector<at::Tensor> found;
  for (size_t first = 0; first < pairs.size(); first += kPairsAtOnce) {
    detail::allow_interrupt();
    std::vector<std::u32string_view> candidates;
    std::vector<std::u32string_view> references;
    for (size_t i = first; i < std::min(first + kPairsAtOnce, pairs.size()); ++i) {
      candidates.push_back(pairs[i].candidate);
      references.push_back(pairs[i].reference);
    }
    found.push_back(scores_of(embedded(candidates), embedded(references)));
  }
  const at::Tensor of_pairs = arbiter().to(at::cat(found), at::kCPU).to(at::kDouble);
  at::Tensor best = at::full({texts.size(), 3}, -HUGE_VAL, at::kDouble);
  for (size_t i = 0; i < pairs.size(); ++i) {
    const at::Tensor row = best[pairs[i].sample];
    row.copy_(row.maximum(of_pairs[static_cast<int64_t>(i)]));
  }
  return best;
}

void MatchedTokens::read(const Batch& batch, Delta& delta) const {
  const Weights weights = embedder_ ? Weights() : weights_of(batch, {&delta, 1});
  const at::Tensor scores =
      embedder_ ? scores_of(dynamic_cast<const Texts&>(*batch.typed))
                : scores_of(weights.cleaned(batch.y_pred), weights.cleaned(batch.y));
  if (!embedder_ && scores.is_cpu() && scores.isnan().any().item<bool>()) fail_on(batch);
  delta.screen(kBadValues, scores.isnan());
  cases_.add(scores, batch.ids, weights, delta);
}

}  // namespace devmetrics::builtin
