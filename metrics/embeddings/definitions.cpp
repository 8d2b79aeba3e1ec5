#include "metrics/embeddings/matched_tokens.h"

namespace devmetrics::builtin {

Family family::embeddings() {
  Family all{.name = "embeddings", .example = "torch.randn(4, 9, 16), torch.randn(4, 7, 16)"};
  all.add(
      {.name = "BERTScore",
       .doc = "The mean cosine between each token's embedding and its best match in the other "
              "text, as "
              "\"precision\", \"recall\" and \"f1\". It takes embeddings, or with a model strings.",
       .options = {"BertScoreOptions",
                   {option::flag("special_tokens", true,
                                 "Whether each text starts and ends with a token such as [CLS] or "
                                 "[SEP], which others may match but which is not scored."),
                    option::positive(
                        option::integer("layer", option::kUnset,
                                        "For a model that is named, the layer whose output is "
                                        "used. Unset, the one that BERTScore's authors chose.")),
                    option::per_sample()}},
       .part = Definition::Part::kEmbedder,
       .statistic = reads<MatchedTokens>(),
       .readout = [](const MatchedTokens& tokens,
                     const State& state) { return tokens.cases().means(state); },
       .listings = {{"samples", "Each sample's id and its three scores. It needs per_sample=True.",
                     Listing::Form::kSamples,
                     [](const MatchedTokens& tokens, const State& state) {
                       return tokens.cases().samples(state);
                     }}},
       .value = kNamed,
       .better = kHigher,
       .sampling = sampled::kCorrelation});
  return all;
}

}  // namespace devmetrics::builtin
