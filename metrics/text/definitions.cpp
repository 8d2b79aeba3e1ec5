#include "metrics/text/chrf.h"
#include "metrics/text/edits.h"
#include "metrics/text/rouge.h"

namespace devmetrics::builtin {
namespace {

constexpr const char* kStrings = R"(["a cat"], ["a hat"])";

/// A variant of ROUGE, whose options start with `own`.
Definition rouge(const char* name, const char* doc, const char* type, std::vector<Option> own) {
  const char* const positional = own.empty() ? nullptr : own.front().name;
  own.insert(
      own.end(),
      {option::choice("multiref", "average", {"average", "best", "best_f", "mean"},
                      "Pools the references' counts, takes the one with the highest recall or the "
                      "highest F-score, or takes the mean of their scores."),
       option::number("alpha", 0.5, "The weight of precision in F."),
       option::choice("tokenize", option::kUnset, {"rouge_score"},
                      "How raw strings become words. Unset, the input is tokens."),
       option::flag("use_stemmer", false, "Whether English words are cut to their stems."),
       option::convention({"rouge_score"})});
  return {.name = name,
          .doc = doc,
          .options = {type, std::move(own)},
          .positional = positional,
          .conventions = {{"rouge_score",
                           {{"tokenize", std::string("rouge_score")},
                            {"multiref", std::string("best_f")}}}},
          .statistic = reads<RougeScores>(),
          .readout = &RougeScores::means,
          .value = kNamed,
          .better = kHigher,
          .sampling = sampled::kZeroToOne};
}

Definition error_rate(const char* name, const char* doc, Edits::Of units) {
  return {.name = name,
          .doc = doc,
          .options = {.type = "ErrorRateOptions",
                      .all = {option::flag("details", false,
                                           "Whether the texts are aligned, which details() needs."),
                              option::choice("convention", option::kUnset, {"jiwer"},
                                             "Treats white space as that package does.")},
                      .was_plain = true},
          .statistic = reads<Edits>(units),
          .readout = &Edits::rate,
          .listings = {{"details",
                        "The counts of each kind of edit, the match error rate, and the word "
                        "information lost and preserved. It needs details=True.",
                        Listing::Form::kFigures,
                        &Edits::details,
                        {Edits::kDetails.begin(), Edits::kDetails.end()}}},
          .better = kLower,
          .sampling = sampled::kFromZero,
          .example = kStrings};
}

Definition of_aligned_words(const char* name, const char* doc, detail::Readout readout,
                            Definition::Better better) {
  return {.name = name,
          .doc = doc,
          .options = {"AlignmentOptions",
                      {option::choice("convention", "jiwer", {"jiwer", "torchmetrics"},
                                      "The hits are those of an alignment, or else the longer "
                                      "text's length less the edits.")}},
          .statistic = reads<Edits>(Edits::Of::kWords),
          .readout = std::move(readout),
          .better = better,
          .sampling = sampled::kZeroToOne,
          .example = kStrings};
}

}  // namespace

Family family::text() {
  Family all{.name = "text",
             .example = R"(["a cat sat on it".split()], [["a cat sat on me".split()]])",
             .includes = {"devmetrics/texts.h"}};
  const Option ngram = option::integer("ngram", 4);
  const Option lowercase = option::flag("lowercase", false);
  const Listing signature{"signature", "The settings, in the form that sacreBLEU reports them.",
                          Listing::Form::kText, &CorpusCounts::signature};
  const char* const translated =
      R"(["The cat sat on it."], [["The cat sat on me.", "A cat sat."]])";

  all.add(
      {.name = "Bleu",
       .doc = "The geometric mean of the clipped n-gram precisions, times the brevity penalty. It "
              "takes tokens.",
       .options = {"BleuOptions",
                   {ngram,
                    option::choice("smooth", "no_smooth",
                                   {"no_smooth", "smooth1", "smooth2", "nltk_smooth2"}),
                    option::choice("average", "macro", {"macro", "micro"},
                                   "The mean of the sentences' scores, or the corpus's score.")}},
       .positional = "ngram",
       .statistic = reads<BleuCounts>(),
       .readout = &BleuCounts::bleu,
       .better = kHigher,
       .sampling = sampled::kZeroToOne});

  all.add(
      {.name = "SacreBLEU",
       .doc = "The corpus's BLEU score from 0 to 100, of raw strings, as sacreBLEU computes it.",
       .options = {"SacreBleuOptions",
                   {option::choice("tokenize", "13a", {"13a", "intl", "zh", "char", "none"}),
                    lowercase,
                    option::choice("smooth_method", "exp", {"exp", "floor", "add-k", "none"}),
                    option::positive(option::number("smooth_value", option::kUnset,
                                                    "Unset, 0.1 for floor and 1 for add-k.")),
                    option::flag("effective_order", false,
                                 "Leaves out the orders that are longer than every candidate."),
                    ngram}},
       .statistic = reads<CorpusBleu>(),
       .readout = &CorpusCounts::score,
       .listings = {signature},
       .better = kHigher,
       .sampling = {0, 100},
       .example = translated});

  all.add({.name = "ChrF",
           .doc = "The corpus's F-score of character n-grams from 0 to 100, of raw strings, as "
                  "sacreBLEU computes it.",
           .options = {"ChrFOptions",
                       {option::positive(option::integer("char_order", 6)),
                        option::integer("word_order", 0, "2 gives chrF++."),
                        option::positive(option::number("beta", 2)), lowercase,
                        option::flag("whitespace", false, "Whether spaces count as characters."),
                        option::flag("eps_smoothing", false,
                                     "Takes the mean of the orders' F-scores, as the original "
                                     "script does, and not the F-score of their means.")}},
           .statistic = reads<CorpusChrF>(),
           .readout = &CorpusCounts::score,
           .listings = {signature},
           .better = kHigher,
           .sampling = {0, 100},
           .example = translated});

  all.add(rouge("RougeN",
                "The mean precision, recall and F-score of n-grams, as \"Rouge-n-P\", \"-R\" and "
                "\"-F\".",
                "RougeNOptions", {ngram}));
  all.add(rouge("RougeL",
                "The mean precision, recall and F-score of the longest common subsequence, as "
                "\"Rouge-L-P\", \"-R\" and \"-F\".",
                "RougeLOptions", {}));
  all.add(rouge("Rouge",
                "RougeN and RougeL for several variants at once. It takes tokens, or with "
                "convention=\"rouge_score\" raw strings.",
                "RougeOptions",
                {{"variants", Option::Type::kNames, false, std::string("1,2,4,L"),
                  "N-gram lengths, \"L\" and \"Lsum\". Python also takes a list."}}));

  all.add(error_rate(
      "CharacterErrorRate",
      "The edit distance between strings, in code points, over the length of the references.",
      Edits::Of::kCharacters));
  all.add(error_rate("WordErrorRate",
                     "The edit distance between tokens, or strings split at white space, over the "
                     "length of the references.",
                     Edits::Of::kWords));
  all.add(of_aligned_words("MatchErrorRate", "The edits of words, over the edits and the hits.",
                           &Edits::match_error_rate, kLower));
  all.add(of_aligned_words(
      "WordInformationLost", "1 - hits² / (the candidates' words × the references' words).",
      [](const Edits& edits, const State& state) {
        return edits.information_preserved(state).neg().add(1);
      },
      kLower));
  return all;
}

}  // namespace devmetrics::builtin
