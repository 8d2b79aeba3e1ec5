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

struct SacreBleuOptions {
  /// It is one of "13a", "intl", "zh", "char", "none".
  std::string tokenize = "13a";
  bool lowercase = false;
  /// It is one of "exp", "floor", "add-k", "none".
  std::string smooth_method = "exp";
  /// Unset, 0.1 for floor and 1 for add-k.
  std::optional<double> smooth_value{};
  /// Leaves out the orders that are longer than every candidate.
  bool effective_order = false;
  int64_t ngram = 4;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("tokenize", self.tokenize);
    visit("lowercase", self.lowercase);
    visit("smooth_method", self.smooth_method);
    visit("smooth_value", self.smooth_value);
    visit("effective_order", self.effective_order);
    visit("ngram", self.ngram);
  }
};

struct ChrFOptions {
  int64_t char_order = 6;
  /// 2 gives chrF++.
  int64_t word_order = 0;
  double beta = 2;
  bool lowercase = false;
  /// Whether spaces count as characters.
  bool whitespace = false;
  /// Takes the mean of the orders' F-scores, as the original script does, and not the F-score of
  /// their means.
  bool eps_smoothing = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("char_order", self.char_order);
    visit("word_order", self.word_order);
    visit("beta", self.beta);
    visit("lowercase", self.lowercase);
    visit("whitespace", self.whitespace);
    visit("eps_smoothing", self.eps_smoothing);
  }
};

struct RougeNOptions {
  int64_t ngram = 4;
  /// Pools the references' counts, takes the one with the highest recall or the highest F-score, or
  /// takes the mean of their scores. It is one of "average", "best", "best_f", "mean".
  std::string multiref = "average";
  /// The weight of precision in F.
  double alpha = 0.5;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// How raw strings become words. Unset, the input is tokens. It is one of "rouge_score".
  std::optional<std::string> tokenize{};
  /// Whether English words are cut to their stems.
  bool use_stemmer = false;
  /// Gives the options that are not set the values of that tool. It is one of "rouge_score".
  std::optional<std::string> convention{};

  static void fields(auto& self, auto visit) {
    visit("ngram", self.ngram);
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
    visit("tokenize", self.tokenize);
    visit("use_stemmer", self.use_stemmer);
    visit("convention", self.convention);
  }
};

struct RougeLOptions {
  /// Pools the references' counts, takes the one with the highest recall or the highest F-score, or
  /// takes the mean of their scores. It is one of "average", "best", "best_f", "mean".
  std::string multiref = "average";
  /// The weight of precision in F.
  double alpha = 0.5;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// How raw strings become words. Unset, the input is tokens. It is one of "rouge_score".
  std::optional<std::string> tokenize{};
  /// Whether English words are cut to their stems.
  bool use_stemmer = false;
  /// Gives the options that are not set the values of that tool. It is one of "rouge_score".
  std::optional<std::string> convention{};

  static void fields(auto& self, auto visit) {
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
    visit("tokenize", self.tokenize);
    visit("use_stemmer", self.use_stemmer);
    visit("convention", self.convention);
  }
};

struct RougeOptions {
  /// N-gram lengths, "L" and "Lsum". Python also takes a list.
  std::string variants = "1,2,4,L";
  /// Pools the references' counts, takes the one with the highest recall or the highest F-score, or
  /// takes the mean of their scores. It is one of "average", "best", "best_f", "mean".
  std::string multiref = "average";
  /// The weight of precision in F.
  double alpha = 0.5;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// How raw strings become words. Unset, the input is tokens. It is one of "rouge_score".
  std::optional<std::string> tokenize{};
  /// Whether English words are cut to their stems.
  bool use_stemmer = false;
  /// Gives the options that are not set the values of that tool. It is one of "rouge_score".
  std::optional<std::string> convention{};

  static void fields(auto& self, auto visit) {
    visit("variants", self.variants);
    visit("multiref", self.multiref);
    visit("alpha", self.alpha);
    visit("tokenize", self.tokenize);
    visit("use_stemmer", self.use_stemmer);
    visit("convention", self.convention);
  }
};

struct ErrorRateOptions {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Whether the texts are aligned, which details() needs.
  bool details = false;
  /// Treats white space as that package does. It is one of "jiwer".
  std::optional<std::string> convention{};

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator PlainOptions() const { return {device, arbiter}; }

  static void fields(auto& self, auto visit) {
    visit("details", self.details);
    visit("convention", self.convention);
  }
};

struct AlignmentOptions {
  /// The hits are those of an alignment, or else the longer text's length less the edits. It is one
  /// of "jiwer", "torchmetrics".
  std::string convention = "jiwer";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("convention", self.convention); }
};

/// The geometric mean of the clipped n-gram precisions, times the brevity penalty. It takes tokens.
class DEVMETRICS_API Bleu final : public MetricOf<Bleu, BleuOptions, detail::Defined<Metric>> {
 public:
  explicit Bleu(const Options& options = {});
};

/// The corpus's BLEU score from 0 to 100, of raw strings, as sacreBLEU computes it.
class DEVMETRICS_API SacreBLEU final
    : public MetricOf<SacreBLEU, SacreBleuOptions, detail::Defined<Metric>> {
 public:
  explicit SacreBLEU(const Options& options = {});

  /// The settings, in the form that sacreBLEU reports them.
  std::string signature(const Ranks& ranks = {}) const {
    return detail::listed_text(*this, "signature", ranks);
  }
};

/// The corpus's F-score of character n-grams from 0 to 100, of raw strings, as sacreBLEU computes
/// it.
class DEVMETRICS_API ChrF final : public MetricOf<ChrF, ChrFOptions, detail::Defined<Metric>> {
 public:
  explicit ChrF(const Options& options = {});

  /// The settings, in the form that sacreBLEU reports them.
  std::string signature(const Ranks& ranks = {}) const {
    return detail::listed_text(*this, "signature", ranks);
  }
};

/// The mean precision, recall and F-score of n-grams, as "Rouge-n-P", "-R" and "-F".
class DEVMETRICS_API RougeN final
    : public MetricOf<RougeN, RougeNOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit RougeN(const Options& options = {});
};

/// The mean precision, recall and F-score of the longest common subsequence, as "Rouge-L-P", "-R"
/// and "-F".
class DEVMETRICS_API RougeL final
    : public MetricOf<RougeL, RougeLOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit RougeL(const Options& options = {});
};

/// RougeN and RougeL for several variants at once. It takes tokens, or with
/// convention="rouge_score" raw strings.
class DEVMETRICS_API Rouge final
    : public MetricOf<Rouge, RougeOptions, detail::Defined<Metric>, NamedValues> {
 public:
  explicit Rouge(const Options& options = {});
};

/// The edit distance between strings, in code points, over the length of the references.
class DEVMETRICS_API CharacterErrorRate final
    : public MetricOf<CharacterErrorRate, ErrorRateOptions, detail::Defined<Metric>> {
 public:
  explicit CharacterErrorRate(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit CharacterErrorRate(const Options& options) : MetricOf("CharacterErrorRate", options) {}

  /// The counts of each kind of edit, the match error rate, and the word information lost and
  /// preserved. It needs details=True.
  NamedValues details(const Ranks& ranks = {}) const {
    return detail::named_figures(*this, "details", ranks);
  }
};

/// The edit distance between tokens, or strings split at white space, over the length of the
/// references.
class DEVMETRICS_API WordErrorRate final
    : public MetricOf<WordErrorRate, ErrorRateOptions, detail::Defined<Metric>> {
 public:
  explicit WordErrorRate(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit WordErrorRate(const Options& options) : MetricOf("WordErrorRate", options) {}

  /// The counts of each kind of edit, the match error rate, and the word information lost and
  /// preserved. It needs details=True.
  NamedValues details(const Ranks& ranks = {}) const {
    return detail::named_figures(*this, "details", ranks);
  }
};

/// The edits of words, over the edits and the hits.
class DEVMETRICS_API MatchErrorRate final
    : public MetricOf<MatchErrorRate, AlignmentOptions, detail::Defined<Metric>> {
 public:
  explicit MatchErrorRate(const Options& options = {});
};

/// 1 - hits² / (the candidates' words × the references' words).
class DEVMETRICS_API WordInformationLost final
    : public MetricOf<WordInformationLost, AlignmentOptions, detail::Defined<Metric>> {
 public:
  explicit WordInformationLost(const Options& options = {});
};

}  // namespace devmetrics::metrics
