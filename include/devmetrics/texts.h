#pragma once

#include <array>
#include <string>
#include <vector>

#include "devmetrics/metric.h"

namespace devmetrics {
namespace detail {

struct BorrowedText {
  const void* code_points;
  size_t size;
  int width;  ///< 1, 2 or 4 bytes.
};

struct TextsInPlace;

}  // namespace detail

/// A batch for the text metrics: candidates, each with its references.
struct DEVMETRICS_API Texts : TypedBatch {
  template <class T>
  using Each = std::vector<T>;

  enum class Symbols : uint8_t { kCharacters, kStringTokens, kIntegerTokens };

  /// Code points, or a number for each token that is the same throughout a sample.
  struct Sample {
    std::u32string candidate;
    std::vector<std::u32string> references;
    /// Its one reference came in no list. If its tokens are strings, they may be whole references
    /// that were never split.
    bool is_unlisted = false;
  };

  Texts() = default;

  /// Strings in UTF-8, with one reference for each candidate.
  Texts(const Each<std::string>& y_pred, const Each<std::string>& y);

  /// Strings in UTF-8, with a list of references for each candidate.
  static Texts with_references(const Each<std::string>& y_pred, const Each<Each<std::string>>& y);

  /// Tokens, with a list of references for each candidate.
  Texts(const Each<Each<std::string>>& y_pred, const Each<Each<Each<std::string>>>& y);
  Texts(const Each<Each<int64_t>>& y_pred, const Each<Each<Each<int64_t>>>& y);

  int64_t size() const override { return std::ssize(samples) + std::ssize(borrowed_); }

  Symbols symbols = Symbols::kIntegerTokens;
  std::vector<Sample> samples;

 private:
  friend detail::TextsInPlace;

  std::vector<std::array<detail::BorrowedText, 2>> borrowed_;
};

namespace detail {

/// In place of `samples`, the Python package may give each candidate and its one reference where
/// Python keeps them. To copy short strings takes longer than to compare them.
struct TextsInPlace {
  static auto& of(Texts& texts) { return texts.borrowed_; }
  static const auto& of(const Texts& texts) { return texts.borrowed_; }

  /// One of `samples`, or else a borrowed pair, which it copies into `room`.
  static const Texts::Sample& sample(const Texts& texts, int64_t index, Texts::Sample& room);
};

}  // namespace detail

}  // namespace devmetrics
