// `make generate` writes this file from metrics/text/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/plain_options.h"
#include "devmetrics/texts.h"

namespace devmetrics::metrics {

struct BleuOptions {
  int64_t ngram = 4;
  /// It is one of "no_smooth", "smooth1", "smooth2", "nltk_smooth2".
  std::string smooth = "no_smooth";
  /// The mean of the sentences' scores, or the corpus's score. It is one of "macro", "micro".
  std::string average = "macro";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ngram", self.ngram);
    visit("smooth", self.smooth);
    visit("average", self.average);
  }
};

struct RougeNOptions {
  int64_t ngram = 4;
  /// Pools the references' counts, or takes the highest recall. It is one of "average", "best".
  std::string multiref = "average";
  /// The weight of precision in F.
  double alpha = 0.5;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("ngram", self.ngram);
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
  }
};

struct RougeLOptions {
  /// Pools the references' counts, or takes the highest recall. It is one of "average", "best".
  std::string multiref = "average";
  /// The weight of precision in F.
  double alpha = 0.5;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
  }
};

struct RougeOptions {
  /// N-gram lengths and "L". Python also takes a list.
  std::string variants = "1,2,4,L";
  /// Pools the references' counts, or takes the highest recall. It is one of "average", "best".
  std::string multiref = "average";
  /// The weight of precision in F.
  double alpha = 0.5;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("variants", self.variants);
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
  }
};

/// The geometric mean of the clipped n-gram precisions, times the brevity penalty. It takes tokens.
class DEVMETRICS_API Bleu final : public MetricOf<Bleu, BleuOptions, detail::Defined<Metric>> {
 public:
  explicit Bleu(const Options& options = {});
};

/// The mean precision, recall and F-score of n-grams, as "Rouge-n-P", "-R" and "-F". It takes
/// tokens.
class DEVMETRICS_API RougeN final
    : public MetricOf<RougeN, RougeNOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit RougeN(const Options& options = {});
};

/// The mean precision, recall and F-score of the longest common subsequence, as "Rouge-L-P", "-R"
/// and "-F". It takes tokens.
class DEVMETRICS_API RougeL final
    : public MetricOf<RougeL, RougeLOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit RougeL(const Options& options = {});
};

/// RougeN and RougeL for several variants at once.
class DEVMETRICS_API Rouge final
    : public MetricOf<Rouge, RougeOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit Rouge(const Options& options = {});
};

/// The edit distance between strings, in code points, over the length of the references.
class DEVMETRICS_API CharacterErrorRate final
    : public MetricOf<CharacterErrorRate, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit CharacterErrorRate(const Options& options = {});
};

/// The edit distance between tokens, or strings split at white space, over the length of the
/// references.
class DEVMETRICS_API WordErrorRate final
    : public MetricOf<WordErrorRate, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit WordErrorRate(const Options& options = {});
};

}  // namespace devmetrics::metrics
