#include "metrics/clustering/label_pairs.h"

#include <ATen/ops/stack.h>
#include <c10/util/flat_hash_map.h>

#include <algorithm>

namespace devmetrics::builtin {
namespace {

/// Counts the keys, and numbers them as they first come.
struct KeyCounts {
  void add(int64_t key) {
    const auto [entry, is_new] = places.emplace(key, std::ssize(sizes));
    if (is_new) sizes.push_back(0);
    ++sizes[entry->second];
  }

  /// In order, so that a sum over them does not depend on the order of the samples.
  std::vector<double> sorted() && {
    std::ranges::sort(sizes);
    return std::move(sizes);
  }

  ska::flat_hash_map<int64_t, int64_t> places;
  std::vector<double> sizes;
};

}  // namespace

double Contingency::pairs(const std::vector<double>& sizes) {
  double total = 0;
  for (const double size : sizes) total += size * (size - 1) / 2;
  return total;
}

double Contingency::entropy(const std::vector<double>& sizes) const {
  double total = 0;
  for (const double size : sizes) total += size * std::log(samples / size);
  return total / samples;
}

double Contingency::mutual_information() const {
  return std::max(entropy(predicted) + entropy(actual) - entropy(shared), 0.0);
}

LabelPairs::LabelPairs(Setup& setup)
    : Numeric(setup, "a label that is not a whole number"),
      labels_(setup.declare(StateSpec::list("labels", at::kLong, std::vector<int64_t>{2}))) {
  setup.traits().finishes_on_host = setup.traits().extras.named_labels = true;
  share_as("label pairs");
}

void LabelPairs::read(const Batch& batch, Delta& delta) const {
  screen_inputs(batch, {&delta, 1});
  const auto whole = [&](const at::Tensor& labels) {
    if (labels.is_floating_point())
      delta.screen(kBadValues,
                   labels.ne(labels.floor()).bitwise_or(widened(labels).abs().ge(0x1p63)));
    return labels.flatten().to(at::kLong);
  };
  delta.add(labels_, at::stack({whole(batch.y_pred), whole(batch.y)}, 1));
  delta.count(State::kSamples, batch.y.numel());
}

Contingency LabelPairs::contingency(const State& state) const {
  const auto labels = state[labels_].accessor<int64_t, 2>();
  KeyCounts predicted;
  KeyCounts actual;
  const int64_t samples = labels.size(0);
  for (int64_t i = 0; i < samples; ++i) {
    predicted.add(labels[i][0]);
    actual.add(labels[i][1]);
  }
  // A table of all pairs of clusters is far quicker than a hash table, if it is small enough.
  const int64_t width = std::ssize(actual.sizes);
  const bool is_dense = width > 0 && std::ssize(predicted.sizes) <= samples / width;
  KeyCounts shared;
  if (is_dense) shared.sizes.resize(predicted.sizes.size() * width);
  for (int64_t i = 0; i < samples; ++i) {
    const int64_t cell = (predicted.places[labels[i][0]] * width) + actual.places[labels[i][1]];
    is_dense ? void(++shared.sizes[cell]) : shared.add(cell);
  }
  std::erase(shared.sizes, 0);
  return {std::move(predicted).sorted(), std::move(actual).sorted(), std::move(shared).sorted(),
          static_cast<double>(samples)};
}

}  // namespace devmetrics::builtin
