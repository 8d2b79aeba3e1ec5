#include "metrics/text/of_texts.h"

#include "ops/host_work.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

/// Without padding. Of (B, R, T), a reference that is all padding is left out.
Texts::Each<Texts::Each<Texts::Each<int64_t>>> token_lists(const std::string& metric,
                                                           const char* name,
                                                           const at::Tensor& given) {
  ops::check_finite(metric, name, given);
  const at::Tensor tokens = given.to(at::kLong).resolve_neg();
  TORCH_CHECK_VALUE(!given.is_floating_point() || tokens.eq(given).all().item<bool>(), metric, ": ",
                    name, " holds a fraction; pass tokens, not scores");
  const at::Tensor table = tokens.dim() == 2 ? tokens.unsqueeze(1) : tokens;
  const auto cells = table.accessor<const int64_t, 3>();
  Texts::Each<Texts::Each<Texts::Each<int64_t>>> lists(table.size(0));
  for (int64_t sample = 0; sample < table.size(0); ++sample) {
    for (int64_t row = 0; row < table.size(1); ++row) {
      Texts::Each<int64_t> kept;
      for (int64_t i = 0; i < table.size(2); ++i) {
        if (cells[sample][row][i] >= 0) kept.push_back(cells[sample][row][i]);
      }
      if (tokens.dim() == 2 || !kept.empty()) lists[sample].push_back(std::move(kept));
    }
  }
  return lists;
}

}  // namespace

OfTexts::OfTexts(Setup& setup) : Fanned(setup) {
  setup.traits().inputs = Inputs::kTexts;
  setup.traits().finishes_on_host = true;
  share_as("texts");
}

void OfTexts::check(const Batch& batch) const {
  if (batch.typed != nullptr) {
    TORCH_CHECK_TYPE(dynamic_cast<const Texts*>(batch.typed) != nullptr, name(),
                     ": the batch must be Texts");
    return;
  }
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(batch.y_pred.dim() == 2 && (batch.y.dim() == 2 || batch.y.dim() == 3) &&
                        batch.y.size(0) == batch.y_pred.size(0),
                    name(), ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ",
                    batch.y.sizes(), "; give tokens (B, T), with references (B, T') or (B, R, T')");
}

void OfTexts::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  Texts fetched;
  if (batch.typed == nullptr) {
    const auto [y_pred, y] = arbiter().to(std::tuple(batch.y_pred, batch.y), at::kCPU);
    Texts::Each<Texts::Each<int64_t>> candidates;
    for (auto& only : token_lists(name(), "y_pred", y_pred))
      candidates.push_back(std::move(only[0]));
    fetched = {candidates, token_lists(name(), "y", y)};
  }
  const Texts& texts = batch.typed == nullptr ? fetched : dynamic_cast<const Texts&>(*batch.typed);
  for (Delta& delta : deltas) {
    delta.statistic<OfTexts>().add(texts, delta);
    delta.count(State::kSamples, texts.size());
  }
}

void OfTexts::require_references(const Texts& texts) const {
  for (const Texts::Sample& sample : texts.samples) {
    TORCH_CHECK_TYPE(!sample.is_unlisted || sample.references.at(0).empty() ||
                         texts.symbols == Texts::Symbols::kIntegerTokens,
                     name(),
                     ": y holds plain strings where lists of tokens are expected; give each "
                     "candidate a list of references, as in [[text.split()] for text in texts]");
    TORCH_CHECK_VALUE(
        !sample.references.empty() && !(sample.is_unlisted && sample.references[0].empty()), name(),
        ": y gives a candidate no reference; give each at least one");
  }
}

std::vector<double> OfTexts::summed(
    const Texts& texts, size_t width,
    c10::function_ref<void(const Texts::Sample&, std::span<double>)> add) {
  constexpr size_t kSymbolsInChunk = 8192;
  std::vector<int64_t> starts;
  size_t symbols = kSymbolsInChunk;
  for (int64_t i = 0; i < texts.size(); ++i) {
    if (symbols >= kSymbolsInChunk) {
      starts.push_back(i);
      symbols = 0;
    }
    symbols +=
        16 + (detail::TextsInPlace::of(texts).empty() ? texts.samples[i].candidate.size()
                                                      : detail::TextsInPlace::of(texts)[i][0].size);
  }
  starts.push_back(texts.size());
  std::vector<std::vector<double>> chunks(starts.size() - 1);
  ops::for_each_on_threads(std::ssize(chunks), [&](int64_t chunk) {
    chunks[chunk].resize(width);
    Texts::Sample room;
    for (int64_t i = starts[chunk]; i < starts[chunk + 1]; ++i)
      add(detail::TextsInPlace::sample(texts, i, room), chunks[chunk]);
  });
  std::vector<double> totals(width);
  for (const std::vector<double>& chunk : chunks)
    std::ranges::transform(totals, chunk, totals.begin(), std::plus());
  return totals;
}

}  // namespace devmetrics::builtin
