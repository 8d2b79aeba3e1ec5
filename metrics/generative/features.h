#pragma once

#include "metrics/common/numeric.h"
#include "metrics/distributions/softmaxes.h"

namespace devmetrics::builtin {

/// From a metric's inputs to (B, num_features): the extractor's output, or else the input itself.
class Features {
 public:
  Features(const Statistic& statistic, const Setup& setup);

  /// What can be told before the extractor runs.
  void check(const char* name, const at::Tensor& input) const;
  at::Tensor of(const char* name, const at::Tensor& input) const;

 private:
  std::string metric_;
  std::optional<int64_t> count_;
  std::function<at::Tensor(const at::Tensor&)> extractor_;
};

/// The base of statistics of the features of generated (y_pred) and of real (y) samples.
class OfFeatures : public Numeric {
 public:
  explicit OfFeatures(Setup& setup);

  void check(const Batch& batch) const override;

 protected:
  static constexpr std::array kSideNames{"y_pred", "y"};

  /// Screened, and undefined for a side that has no samples.
  std::array<at::Tensor, 2> features_of(const Batch& batch, Delta& delta) const;

 private:
  Features features_;
};

/// The moments of each side's features.
class FeatureMoments final : public OfFeatures {
 public:
  explicit FeatureMoments(Setup& setup);

  void read(const Batch& batch, Delta& delta) const override;

  at::Tensor frechet_distance(const State& state) const;

 private:
  std::array<Slot, 2> sides_;
};

/// Entropies and marginals, with the features of y_pred as logits.
class FeatureSoftmaxes final : public Softmaxes {
 public:
  explicit FeatureSoftmaxes(Setup& setup)
      : Softmaxes(setup, SoftmaxStatistic::kEntropy, /*sums_marginals=*/true),
        features_(*this, setup) {}

  void check(const Batch& batch) const override { features_.check("y_pred", batch.y_pred); }
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override {
    Softmaxes::read_for_all({features_.of("y_pred", batch.y_pred), {}}, deltas);
  }

 private:
  Features features_;
};

}  // namespace devmetrics::builtin
