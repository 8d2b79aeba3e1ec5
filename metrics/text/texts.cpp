#include "devmetrics/texts.h"

#include <unordered_map>

#include "metrics/text/unicode.h"

namespace devmetrics {
namespace {

void check_one_for_each(size_t candidates, size_t references) {
  TORCH_CHECK_VALUE(candidates == references, "Texts: y_pred has ", candidates,
                    " candidates, but y has references for ", references);
}

template <class Token>
std::vector<Texts::Sample> numbered(const Texts::Each<Texts::Each<Token>>& y_pred,
                                    const Texts::Each<Texts::Each<Texts::Each<Token>>>& y) {
  check_one_for_each(y_pred.size(), y.size());
  std::unordered_map<Token, char32_t> numbers;
  const auto number = [&](const Texts::Each<Token>& tokens) {
    std::u32string symbols;
    for (const Token& token : tokens)
      symbols += numbers.try_emplace(token, numbers.size()).first->second;
    return symbols;
  };
  std::vector<Texts::Sample> samples(y.size());
  for (size_t i = 0; i < y.size(); ++i) {
    samples[i].candidate = number(y_pred[i]);
    for (const Texts::Each<Token>& reference : y[i])
      samples[i].references.push_back(number(reference));
  }
  return samples;
}

}  // namespace

Texts::Texts(const Each<std::string>& y_pred, const Each<std::string>& y)
    : symbols(Symbols::kCharacters) {
  check_one_for_each(y_pred.size(), y.size());
  for (size_t i = 0; i < y.size(); ++i)
    samples.push_back({ops::code_points("y_pred", y_pred[i]), {ops::code_points("y", y[i])}});
}

Texts Texts::with_references(const Each<std::string>& y_pred, const Each<Each<std::string>>& y) {
  check_one_for_each(y_pred.size(), y.size());
  Texts texts;
  texts.symbols = Symbols::kCharacters;
  for (size_t i = 0; i < y.size(); ++i) {
    texts.samples.push_back({ops::code_points("y_pred", y_pred[i]), {}});
    for (const std::string& reference : y[i])
      texts.samples.back().references.push_back(ops::code_points("y", reference));
  }
  return texts;
}

Texts::Texts(const Each<Each<std::string>>& y_pred, const Each<Each<Each<std::string>>>& y)
    : symbols(Symbols::kStringTokens), samples(numbered(y_pred, y)) {}

Texts::Texts(const Each<Each<int64_t>>& y_pred, const Each<Each<Each<int64_t>>>& y)
    : samples(numbered(y_pred, y)) {}

const Texts::Sample& detail::TextsInPlace::sample(const Texts& texts, int64_t index,
                                                  Texts::Sample& room) {
  const auto& borrowed = of(texts);
  if (borrowed.empty()) return texts.samples[index];
  const auto copy = [](const detail::BorrowedText& text, std::u32string& out) {
    const auto from = [&](const auto* first) { std::copy_n(first, text.size, out.data()); };
    out.resize(text.size);
    text.width == 1   ? from(static_cast<const uint8_t*>(text.code_points))
    : text.width == 2 ? from(static_cast<const uint16_t*>(text.code_points))
                      : from(static_cast<const uint32_t*>(text.code_points));
  };
  room.references.resize(1);
  copy(borrowed[index][0], room.candidate);
  copy(borrowed[index][1], room.references[0]);
  return room;
}

}  // namespace devmetrics
