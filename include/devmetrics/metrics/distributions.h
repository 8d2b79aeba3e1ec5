#pragma once

#include "devmetrics/metrics/kernel_test_metric.h"
#include "devmetrics/metrics/softmax_metric.h"

namespace devmetrics::metrics {

struct LogitOptions {
  int64_t class_dim = 1;  ///< Or -1, as a language model has it.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("class_dim", self.class_dim); }
};

struct PerplexityOptions {
  std::optional<int64_t> ignore_index = -100;
  int64_t class_dim = 1;  ///< Or -1, as a language model has it.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ignore_index", self.ignore_index);
    visit("class_dim", self.class_dim);
  }
};

struct HsicOptions {
  std::optional<double> sigma_x{};  ///< Unset, the square root of the median squared distance.
  std::optional<double> sigma_y{};
  bool ignore_invalid_batch = true;  ///< One of fewer than 4 samples; otherwise it is an error.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("sigma_x", self.sigma_x);
    visit("sigma_y", self.sigma_y);
    visit("ignore_invalid_batch", self.ignore_invalid_batch);
  }
};

struct DiscrepancyOptions {
  double var = 1;  ///< The variance of the Gaussian kernel.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("var", self.var); }
};

/// The mean of -Σ p log p, in nats, where p is the softmax of y_pred. It needs no y.
class DEVMETRICS_API Entropy final : public MetricOf<Entropy, LogitOptions, detail::SoftmaxMetric> {
 public:
  explicit Entropy(const Options& options = {});
};

/// The mean of Σ q log(q / p), where q is the softmax of y, and p that of y_pred.
class DEVMETRICS_API KLDivergence final
    : public MetricOf<KLDivergence, LogitOptions, detail::SoftmaxMetric> {
 public:
  explicit KLDivergence(const Options& options = {});
};

/// The mean of (KL(p, m) + KL(q, m)) / 2, where p and q are the inputs' softmaxes, and m their
/// mean.
class DEVMETRICS_API JSDivergence final
    : public MetricOf<JSDivergence, LogitOptions, detail::SoftmaxMetric> {
 public:
  explicit JSDivergence(const Options& options = {});
};

/// The entropy of the mean softmax of y_pred, less its mean entropy. It needs no y.
class DEVMETRICS_API MutualInformation final
    : public MetricOf<MutualInformation, LogitOptions, detail::SoftmaxMetric> {
 public:
  explicit MutualInformation(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// exp of the mean of -log p(y), where p is the softmax of y_pred.
class DEVMETRICS_API Perplexity final
    : public MetricOf<Perplexity, PerplexityOptions, detail::SoftmaxMetric> {
 public:
  explicit Perplexity(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean over batches of the unbiased Hilbert-Schmidt independence criterion, each at least 0.
class DEVMETRICS_API HSIC final : public MetricOf<HSIC, HsicOptions, detail::KernelTestMetric> {
 public:
  explicit HSIC(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const override;
  at::Tensor finish(const State& state) const override;
};

/// The square root of the mean over batches of the unbiased squared discrepancy, or else 0.
class DEVMETRICS_API MaximumMeanDiscrepancy final
    : public MetricOf<MaximumMeanDiscrepancy, DiscrepancyOptions, detail::KernelTestMetric> {
 public:
  explicit MaximumMeanDiscrepancy(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const override;
  at::Tensor finish(const State& state) const override;
};

}  // namespace devmetrics::metrics
