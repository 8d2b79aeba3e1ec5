#include "devmetrics/metrics/text.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {
namespace {

metrics::RougeOptions rouge_options(const py::args& positional, const py::kwargs& keywords) {
  const bool is_first = positional.size() == 1 && !keywords.contains("variants");
  if (is_first) keywords["variants"] = positional[0];
  if (keywords.contains("variants") && is_sequence(keywords["variants"])) {
    py::list names;
    for (const py::handle variant : keywords["variants"]) names.append(py::str(variant));
    keywords["variants"] = py::str(",").attr("join")(names);
  }
  return read_options<metrics::RougeOptions>("Rouge", is_first ? py::args() : positional, keywords);
}

}  // namespace

void bind_text(py::module_& module) {
  const Binder bind{module, "[\"a cat sat on it\".split()], [[\"a cat sat on me\".split()]]"};
  bind.metric<metrics::Bleu>("Bleu",
                             "The geometric mean of the clipped n-gram precisions, times the "
                             "brevity penalty. It takes tokens.",
                             "ngram");
  bind.metric<metrics::RougeN>("RougeN",
                               "The mean precision, recall and F-score of n-grams, as "
                               "\"Rouge-n-P\", \"-R\" and \"-F\". It takes tokens.",
                               "ngram");
  bind.metric<metrics::RougeL>(
      "RougeL",
      "The mean precision, recall and F-score of the longest common subsequence, as \"Rouge-L-P\", "
      "\"-R\" and \"-F\". It takes tokens.");
  bind.custom<metrics::Rouge>("Rouge", "RougeN and RougeL for several variants at once.",
                              rouge_options);
  Binder{module, "[\"a cat\"], [\"a hat\"]"}.metric<metrics::CharacterErrorRate>(
      "CharacterErrorRate",
      "The edit distance between strings, in code points, over the length of the references.");
  Binder{module, "[\"a cat\"], [\"a hat\"]"}.metric<metrics::WordErrorRate>(
      "WordErrorRate",
      "The edit distance between tokens, or strings split at white space, over the length of the "
      "references.");
}

}  // namespace devmetrics::python
