// `make generate` writes this file from metrics/distributions/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct LogitOptions {
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// If y is given, the label of the rows to pass over. It is only for Entropy and
  /// MutualInformation.
  std::optional<int64_t> ignore_index{};

  static void fields(auto& self, auto visit) {
    visit("class_dim", self.class_dim);
    visit("ignore_index", self.ignore_index);
  }
};

struct PerplexityOptions {
  std::optional<int64_t> ignore_index = -100;
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
  }
};

struct LogLossOptions {
  /// Whether y_pred holds logits, and not probabilities.
  bool logits = false;
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  /// Keeps probabilities this far from 0 and 1. Unset, a sure miss gives infinity.
  std::optional<double> eps{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("logits", self.logits);
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
    visit("eps", self.eps);
  }
};

struct BrierOptions {
  /// Whether y_pred holds logits, and not probabilities.
  bool logits = false;
  /// Targets to pass over.
  std::optional<int64_t> ignore_index{};
  /// Or -1, as a language model has it.
  int64_t class_dim = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("logits", self.logits);
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
  }
};

struct HsicOptions {
  /// Unset, the square root of the median squared distance.
  std::optional<double> sigma_x{};
  std::optional<double> sigma_y{};
  /// One of fewer than 4 samples; otherwise it is an error.
  bool ignore_invalid_batch = true;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("sigma_x", self.sigma_x);
    visit("sigma_y", self.sigma_y);
    visit("ignore_invalid_batch", self.ignore_invalid_batch);
  }
};

struct DiscrepancyOptions {
  /// The variance of the Gaussian kernel.
  double var = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("var", self.var); }
};

/// The mean of -Σ p log p, in nats, where p is the softmax of y_pred. It needs y only for
/// ignore_index.
class DEVMETRICS_API Entropy final
    : public MetricOf<Entropy, LogitOptions, detail::Defined<Metric>> {
 public:
  explicit Entropy(const Options& options = {});
};

/// The mean of Σ q log(q / p), where q is the softmax of y, and p that of y_pred.
class DEVMETRICS_API KLDivergence final
    : public MetricOf<KLDivergence, LogitOptions, detail::Defined<Metric>> {
 public:
  explicit KLDivergence(const Options& options = {});
};

/// The mean of (KL(p, m) + KL(q, m)) / 2, where p and q are the inputs' softmaxes, and m their
/// mean.
class DEVMETRICS_API JSDivergence final
    : public MetricOf<JSDivergence, LogitOptions, detail::Defined<Metric>> {
 public:
  explicit JSDivergence(const Options& options = {});
};

/// The entropy of the mean softmax of y_pred, less its mean entropy. It needs y only for
/// ignore_index.
class DEVMETRICS_API MutualInformation final
    : public MetricOf<MutualInformation, LogitOptions, detail::Defined<Metric>> {
 public:
  explicit MutualInformation(const Options& options = {});
};

/// exp of the mean of -log p(y), where p is the softmax of y_pred.
class DEVMETRICS_API Perplexity final
    : public MetricOf<Perplexity, PerplexityOptions, detail::Defined<Metric>> {
 public:
  explicit Perplexity(const Options& options = {});

  /// The sum of -log p(y) over all the tokens, in nats.
  at::Tensor total_loss(const Ranks& ranks = {}) const {
    return detail::listed(*this, "total_loss", ranks).scores;
  }

  /// The total loss in bits, over `bytes`: the length in UTF-8 of all the text that was scored, on
  /// all ranks.
  double bits_per_byte(int64_t bytes, const Ranks& ranks = {}) const {
    return detail::listed_per_byte(*this, "bits_per_byte", bytes, ranks);
  }
};

/// The mean of -log p(y), in nats, which is the cross-entropy. y_pred holds the probability of each
/// class, or of class 1.
class DEVMETRICS_API LogLoss final
    : public MetricOf<LogLoss, LogLossOptions, detail::Defined<Metric>> {
 public:
  explicit LogLoss(const Options& options = {});
};

/// The mean squared distance between the probabilities and the one-hot target. With two classes it
/// is that of class 1 alone.
class DEVMETRICS_API BrierScore final
    : public MetricOf<BrierScore, BrierOptions, detail::Defined<Metric>> {
 public:
  explicit BrierScore(const Options& options = {});
};

/// The mean over batches of the unbiased Hilbert-Schmidt independence criterion, each at least 0.
class DEVMETRICS_API HSIC final : public MetricOf<HSIC, HsicOptions, detail::Defined<Metric>> {
 public:
  explicit HSIC(const Options& options = {});
};

/// The square root of the mean over batches of the unbiased squared discrepancy, or else 0.
class DEVMETRICS_API MaximumMeanDiscrepancy final
    : public MetricOf<MaximumMeanDiscrepancy, DiscrepancyOptions, detail::Defined<Metric>> {
 public:
  explicit MaximumMeanDiscrepancy(const Options& options = {});
};

}  // namespace devmetrics::metrics
