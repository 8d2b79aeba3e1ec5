#pragma once

#include "devmetrics/texts.h"
#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The base of statistics of Texts. It also takes integer tokens in tensors: (B, T), with
/// references (B, T') or (B, R, T'), where a negative token is padding. A group fetches those once.
class OfTexts : public Fanned<> {
 public:
  explicit OfTexts(Setup& setup);

  void check(const Batch& batch) const final;
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const final;

 protected:
  /// Throws unless each candidate has a reference or more, and any tokens are in proper lists.
  void require_references(const Texts& texts) const;

  /// The sums of `width` numbers that `add` adds to for each sample. It runs on several threads,
  /// and their number never changes a sum.
  static std::vector<double> summed(
      const Texts& texts, size_t width,
      c10::function_ref<void(const Texts::Sample&, std::span<double>)> add);

 private:
  virtual void add(const Texts& texts, Delta& delta) const = 0;
};

/// Of a sum on the host.
inline std::span<const double> numbers_in(const State& state, Slot slot) {
  return {state[slot].const_data_ptr<double>(), static_cast<size_t>(state[slot].numel())};
}

}  // namespace devmetrics::builtin
