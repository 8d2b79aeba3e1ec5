#include "metrics/text/of_texts.h"

namespace devmetrics::builtin {

Family family::text() {
  Family all{.name = "text",
             .example = R"(["a cat sat on it".split()], [["a cat sat on me".split()]])",
             .includes = {"devmetrics/texts.h"}};
  const Option ngram = option::integer("ngram", 4);
  const Option multiref =
      option::choice("multiref", "average", {"average", "best"},
                     "Pools the references' counts, or takes the highest recall.");
  const Option alpha = option::number("alpha", 0.5, "The weight of precision in F.");
  const char* const strings = R"(["a cat"], ["a hat"])";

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

  all.add({.name = "RougeN",
           .doc = "The mean precision, recall and F-score of n-grams, as \"Rouge-n-P\", \"-R\" and "
                  "\"-F\". It takes tokens.",
           .options = {"RougeNOptions", {ngram, multiref, alpha}},
           .positional = "ngram",
           .statistic = reads<RougeScores>(),
           .readout = &RougeScores::means,
           .value = kNamed,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "RougeL",
           .doc = "The mean precision, recall and F-score of the longest common subsequence, as "
                  "\"Rouge-L-P\", \"-R\" and \"-F\". It takes tokens.",
           .options = {"RougeLOptions", {multiref, alpha}},
           .statistic = reads<RougeScores>(),
           .readout = &RougeScores::means,
           .value = kNamed,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "Rouge",
           .doc = "RougeN and RougeL for several variants at once.",
           .options = {"RougeOptions",
                       {{"variants", Option::Type::kNames, false, std::string("1,2,4,L"),
                         "N-gram lengths and \"L\". Python also takes a list."},
                        multiref,
                        alpha}},
           .positional = "variants",
           .statistic = reads<RougeScores>(),
           .readout = &RougeScores::means,
           .value = kNamed,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add(
      {.name = "CharacterErrorRate",
       .doc =
           "The edit distance between strings, in code points, over the length of the references.",
       .statistic = reads<Edits>(Edits::Of::kCharacters),
       .readout = &Edits::rate,
       .better = kLower,
       .sampling = sampled::kFromZero,
       .example = strings});

  all.add({.name = "WordErrorRate",
           .doc = "The edit distance between tokens, or strings split at white space, over the "
                  "length of the references.",
           .statistic = reads<Edits>(Edits::Of::kWords),
           .readout = &Edits::rate,
           .better = kLower,
           .sampling = sampled::kFromZero,
           .example = strings});
  return all;
}

}  // namespace devmetrics::builtin
