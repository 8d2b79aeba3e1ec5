#include "metrics/generative/features.h"

namespace devmetrics::builtin {

Family family::generative() {
  Family all{.name = "generative", .example = "torch.randn(16, 6), torch.randn(16, 6)"};
  const OptionSet of_features{"FeatureOptions",
                              {option::positive(option::integer("num_features", option::kUnset))}};

  all.add({.name = "FID",
           .doc = "|μ₁ - μ₂|² + tr(Σ₁ + Σ₂ - 2 √(Σ₁ Σ₂)), of the features of generated (y_pred) "
                  "and real (y) samples. Their numbers may differ, and y may be left out. With "
                  "feature_extractor, a callable, update() takes what that takes.",
           .options = of_features,
           .positional = "num_features",
           .part = Definition::Part::kFeatureExtractor,
           .statistic = reads<FeatureMoments>(),
           .readout = &FeatureMoments::frechet_distance,
           .better = kLower,
           .sampling = sampled::kBiased,
           .has_own_class = true});

  all.add({.name = "InceptionScore",
           .doc = "exp of the mean KL divergence of each softmax of y_pred from their mean, with "
                  "no splits. It needs no y. With feature_extractor, a callable, update() takes "
                  "what that takes.",
           .options = of_features,
           .positional = "num_features",
           .part = Definition::Part::kFeatureExtractor,
           .statistic = reads<FeatureSoftmaxes>(),
           .readout = [](const Softmaxes& softmaxes,
                         const State& state) { return softmaxes.mutual_information(state).exp(); },
           .better = kHigher,
           .sampling = sampled::kFromOne,
           .has_own_class = true});
  return all;
}

}  // namespace devmetrics::builtin
