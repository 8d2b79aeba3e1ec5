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

  int64_t size() const override { return std::ssize(samples) + std::ssize(borrowed); }

  /// One of `samples`, or else one of `borrowed`, which it copies into `room`.
  const Sample& sample(int64_t index, Sample& room) const;

  Symbols symbols = Symbols::kIntegerTokens;
  std::vector<Sample> samples;

  /// For the Python package, in place of `samples`: each candidate and its one reference, where
  /// Python keeps them. To copy short strings takes longer than to compare them.
  std::vector<std::array<detail::BorrowedText, 2>> borrowed;
};

}  // namespace devmetrics
