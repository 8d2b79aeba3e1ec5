#pragma once

#include "devmetrics/metrics/plain_options.h"
#include "devmetrics/texts.h"

namespace devmetrics::metrics {

struct BleuOptions {
  int64_t ngram = 4;
  std::string smooth = "no_smooth";  ///< Or "smooth1", "smooth2" or "nltk_smooth2".
  std::string average = "macro";  ///< The mean of the sentences' scores; "micro" is the corpus's.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ngram", self.ngram);
    visit("smooth", self.smooth);
    visit("average", self.average);
  }
};

struct RougeLOptions {
  std::string multiref =
      "average";       ///< Pools the references' counts; "best" takes the highest recall.
  double alpha = 0.5;  ///< The weight of precision in F.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
  }
};

struct RougeNOptions {
  int64_t ngram = 4;
  std::string multiref =
      "average";       ///< Pools the references' counts; "best" takes the highest recall.
  double alpha = 0.5;  ///< The weight of precision in F.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ngram", self.ngram);
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
  }
};

struct RougeOptions {
  std::string variants = "1,2,4,L";  ///< N-gram lengths and "L". Python also takes a list.
  std::string multiref =
      "average";       ///< Pools the references' counts; "best" takes the highest recall.
  double alpha = 0.5;  ///< The weight of precision in F.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("variants", self.variants);
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
  }
};

namespace detail {

/// The base of metrics of Texts. It also takes integer tokens in tensors: (B, T), with references
/// (B, T') or (B, R, T'), where a negative token is padding.
class DEVMETRICS_API TextMetric : public Metric {
 protected:
  TextMetric(std::string name, Settings settings, const Placement& placement);

  /// Throws before its first write or not at all.
  virtual void add(const Texts& texts, State& state) const = 0;

  /// Throws unless they are tokens, with a reference or more for each candidate.
  void require_tokens(const Texts& texts) const;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
};

/// The base of the edit distance over the length of the references.
class DEVMETRICS_API ErrorRateMetric : public TextMetric {
 protected:
  ErrorRateMetric(std::string name, Settings settings, const Placement& placement, bool of_words);

 private:
  void add(const Texts& texts, State& state) const final;
  at::Tensor finish(const State& state) const final;

  bool of_words_;
  Slot edits_ = declare(StateSpec::count("edits"));
  Slot length_ = declare(StateSpec::count("length"));
};

/// The base of the means of each sample's precision, recall and F-score, for some variants.
class DEVMETRICS_API RougeMetric : public TextMetric {
 protected:
  RougeMetric(std::string name, Settings settings, const Placement& placement,
              const std::string& variants, const std::string& multiref, double alpha);

 private:
  void add(const Texts& texts, State& state) const final;
  at::Tensor finish(const State& state) const final;

  std::vector<int64_t> orders_;  // rising, and 0 for L
  bool takes_best_;
  double alpha_;
  Slot totals_{};
};

}  // namespace detail

/// The geometric mean of the clipped n-gram precisions, times the brevity penalty. It takes tokens.
class DEVMETRICS_API Bleu final : public MetricOf<Bleu, BleuOptions, detail::TextMetric> {
 public:
  explicit Bleu(const Options& options = {});

 private:
  void add(const Texts& texts, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot totals_{};
};

/// The mean precision, recall and F-score of n-grams, as "Rouge-n-P", "-R" and "-F". It takes
/// tokens.
class DEVMETRICS_API RougeN final
    : public MetricOf<RougeN, RougeNOptions, detail::RougeMetric, NamedValues> {
 public:
  explicit RougeN(const Options& options = {});
};

/// The mean precision, recall and F-score of the longest common subsequence, as "Rouge-L-P", "-R"
/// and "-F". It takes tokens.
class DEVMETRICS_API RougeL final
    : public MetricOf<RougeL, RougeLOptions, detail::RougeMetric, NamedValues> {
 public:
  explicit RougeL(const Options& options = {});
};

/// RougeN and RougeL for several variants at once.
class DEVMETRICS_API Rouge final
    : public MetricOf<Rouge, RougeOptions, detail::RougeMetric, NamedValues> {
 public:
  explicit Rouge(const Options& options = {});
};

/// The edit distance between strings, in code points, over the length of the references.
class DEVMETRICS_API CharacterErrorRate final
    : public MetricOf<CharacterErrorRate, PlainOptions, detail::ErrorRateMetric> {
 public:
  explicit CharacterErrorRate(const Options& options = {});
};

/// The edit distance between tokens, or strings split at white space, over the length of the
/// references.
class DEVMETRICS_API WordErrorRate final
    : public MetricOf<WordErrorRate, PlainOptions, detail::ErrorRateMetric> {
 public:
  explicit WordErrorRate(const Options& options = {});
};

}  // namespace devmetrics::metrics
