#include "metrics/generative/kept_features.h"

namespace devmetrics::builtin {
namespace {

std::shared_ptr<const Statistic> read_for_manifolds(Setup& setup) {
  setup.traits().value_names = {"precision", "recall", "density", "coverage"};
  return std::make_shared<KeptFeatures>(setup);
}

Samples spread_of_subsets(const KeptFeatures& features, const State& state) {
  return {{}, kernel_distances(features, state).std(/*unbiased=*/false)};
}

}  // namespace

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

  all.add(
      {.name = "KID",
       .doc =
           "The unbiased squared MMD, with the kernel function (gamma x·y + coef)^degree, between "
           "the features of generated (y_pred) and real (y) samples. It is the mean over "
           "seeded subsets. Its inputs are those of FID.",
       .options =
           {"KIDOptions",
            {of_features.all[0], option::positive(option::integer("subsets", 100)),
             option::integer("subset_size", 1000, "A side with fewer samples gives them all."),
             option::positive(option::integer("degree", 3)),
             option::positive(option::number("gamma", option::kUnset, "Unset, 1 / num_features.")),
             option::number("coef", 1)}},
       .positional = "num_features",
       .part = Definition::Part::kFeatureExtractor,
       .statistic = reads<KeptFeatures>(),
       .readout = [](const KeptFeatures& features,
                     const State& state) { return kernel_distances(features, state).mean(); },
       .listings = {{"spread", "The standard deviation over the subsets.", Listing::Form::kFigures,
                     spread_of_subsets}},
       .better = kLower,
       .sampling = {.why_no_interval =
                        "its two sides are not pairs of samples. Call spread() on it"},
       .has_own_class = true});

  all.add({.name = "GenerativePrecisionRecall",
           .doc = "Precision, recall, density and coverage, by the balls that reach from each "
                  "sample's features to its k-th nearest neighbour. Its inputs are those of FID.",
           .options = {"ManifoldOptions",
                       {of_features.all[0], option::positive(option::integer("nearest_k", 5))}},
           .positional = "num_features",
           .part = Definition::Part::kFeatureExtractor,
           .statistic = read_for_manifolds,
           .readout = manifold_figures,
           .value = kNamed,
           .better = kHigher,
           .sampling = sampled::kBiased,
           .has_own_class = true});
  return all;
}

}  // namespace devmetrics::builtin
