#pragma once

#include "metrics/text/of_texts.h"

namespace devmetrics::builtin {

/// Edit distances and the lengths of the references; and if they are aligned, the hits too.
class Edits final : public OfTexts {
 public:
  enum class Of : uint8_t { kCharacters, kWords };

  static constexpr std::array kDetails{"hits", "substitutions", "deletions", "insertions",
                                       "mer",  "wil",           "wip"};

  Edits(Setup& setup, Of units);

  at::Tensor rate(const State& state) const;
  at::Tensor match_error_rate(const State& state) const;
  at::Tensor information_preserved(const State& state) const;
  Samples details(const State& state) const;

 private:
  void add(const Texts& texts, Delta& delta) const override;

  bool of_words_;
  std::string convention_;
  bool counts_hits_;
  Slot edits_;
  Slot length_;
  Slot hits_{};
  Slot candidate_length_{};
};

}  // namespace devmetrics::builtin
