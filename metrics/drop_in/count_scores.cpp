// Scores of counts on the host. Each would be dozens of tensor ops, in float32.
#include <ATen/EmptyTensor.h>

#include <cmath>
#include <numeric>

#include "devmetrics/drop_in.h"

namespace devmetrics::detail::drop_in {
namespace {

using Outcomes = std::array<double, 4>;  // tp, fp, tn and fn

at::Tensor as_float32(double value) {
  at::Tensor tensor = at::detail::empty_cpu({}, at::kFloat);
  *tensor.mutable_data_ptr<float>() = static_cast<float>(value);
  return tensor;
}

bool holds_counts(const at::Tensor& tensor) {
  return is_on_host(tensor) && tensor.scalar_type() == at::kLong && tensor.is_contiguous();
}

/// Of a square matrix, or of the sum of a 2×2 matrix for each label.
struct Margins {
  explicit Margins(const at::Tensor& matrix)
      : size(matrix.size(-1)), hits(size), actual(size), predicted(size) {
    const auto* cells = matrix.const_data_ptr<int64_t>();
    for (int64_t row = 0; row < matrix.numel() / size; ++row, cells += size) {
      hits[row % size] += cells[row % size];
      actual[row % size] += std::accumulate(cells, cells + size, int64_t{0});
      std::ranges::transform(predicted, std::span(cells, size), predicted.begin(), std::plus());
    }
    total = static_cast<double>(std::accumulate(actual.begin(), actual.end(), int64_t{0}));
  }

  int64_t size;
  std::vector<int64_t> hits;
  std::vector<int64_t> actual;
  std::vector<int64_t> predicted;
  double total;
};

std::vector<Outcomes> outcomes_in(std::span<const at::Tensor> counts) {
  const auto real = [](auto... numbers) { return Outcomes{static_cast<double>(numbers)...}; };
  const auto cells = [&](size_t i) { return counts[i].const_data_ptr<int64_t>(); };
  std::vector<Outcomes> each;
  if (counts.size() == 4) {
    each.reserve(counts[0].numel());
    const std::array rows{cells(0), cells(1), cells(2), cells(3)};
    for (int64_t i = 0, end = counts[0].numel(); i < end; ++i)
      each.push_back(real(rows[0][i], rows[1][i], rows[2][i], rows[3][i]));
  } else if (counts[0].dim() == 3) {
    for (const int64_t* m = cells(0); m < cells(0) + counts[0].numel(); m += 4)
      each.push_back(real(m[3], m[1], m[0], m[2]));
  } else {
    const Margins m(counts[0]);
    for (int64_t i = 0; i < m.size; ++i) {
      each.push_back(real(m.hits[i], m.predicted[i] - m.hits[i],
                          m.total - static_cast<double>(m.predicted[i] + m.actual[i] - m.hits[i]),
                          m.actual[i] - m.hits[i]));
    }
  }
  return each;
}

double weighted(const Ratio::Weights& weights, const Outcomes& outcomes) {
  return std::inner_product(weights.begin(), weights.end(), outcomes.begin(), 0.0);
}

}  // namespace

at::Tensor ratio_of(const Ratio& ratio, std::span<const at::Tensor> counts) {
  using Average = Ratio::Average;
  for (const at::Tensor& each : counts) {
    if (!holds_counts(each) || each.sizes() != counts[0].sizes()) return {};
  }
  const std::vector<Outcomes> classes = outcomes_in(counts);
  const auto score = [&](const Outcomes& outcomes) {
    const double divisor = weighted(ratio.denominator, outcomes);
    const double value =
        divisor == 0 ? ratio.zero_division : weighted(ratio.numerator, outcomes) / divisor;
    return ratio.is_complement ? 1 - value : value;
  };
  if (ratio.average == Average::kNone && classes.size() > 1) {
    at::Tensor scores = at::detail::empty_cpu({std::ssize(classes)}, at::kFloat);
    std::ranges::transform(classes, scores.mutable_data_ptr<float>(),
                           [&](const Outcomes& each) { return static_cast<float>(score(each)); });
    return scores;
  }
  const bool is_pooled = ratio.average == Average::kPooled || ratio.average == Average::kNone;
  Outcomes pooled{};
  double total = 0;
  double weights = 0;
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    const Outcomes& each = classes[i];
    if (i == ratio.skipped) continue;
    if (is_pooled) {
      std::ranges::transform(pooled, each, pooled.begin(), std::plus());
      continue;
    }
    const double weight = ratio.average == Average::kWeighted ? each[0] + each[3]
                          : !ratio.presence || weighted(*ratio.presence, each) != 0 ? 1
                                                                                    : 0;
    total += weight == 0 ? 0 : weight * score(each);
    weights += weight;
  }
  if (is_pooled) return as_float32(score(pooled));
  return weights > 0 ? as_float32(total / weights) : at::Tensor();
}

at::Tensor matthews_of(const at::Tensor& matrix) {
  if (!holds_counts(matrix)) return {};
  const Margins m(matrix);
  double hits = 0;
  double covariance = 0;
  double of_actual = 0;
  double of_predicted = 0;
  for (int64_t i = 0; i < m.size; ++i) {
    const auto actual = static_cast<double>(m.actual[i]);
    const auto predicted = static_cast<double>(m.predicted[i]);
    hits += static_cast<double>(m.hits[i]);
    covariance += (static_cast<double>(m.hits[i]) * m.total) - (actual * predicted);
    of_actual += actual * (m.total - actual);
    of_predicted += predicted * (m.total - predicted);
  }
  // torchmetrics has values and dtypes of its own for these.
  if (of_actual * of_predicted == 0 || (m.size == 2 && (hits == 0 || hits == m.total))) return {};
  return as_float32(covariance / std::sqrt(of_actual * of_predicted));
}

at::Tensor kappa_of(const at::Tensor& matrix, int power) {
  if (!holds_counts(matrix)) return {};
  const Margins m(matrix);
  const auto* cells = matrix.const_data_ptr<int64_t>();
  double observed = 0;
  double expected = 0;
  for (int64_t i = 0; i < m.size; ++i) {
    const auto actual = static_cast<double>(m.actual[i]);
    if (power == 0) {
      observed += actual - static_cast<double>(m.hits[i]);
      expected += actual * (m.total - static_cast<double>(m.predicted[i]));
    }
    for (int64_t j = 0; power > 0 && actual > 0 && j < m.size; ++j) {
      const auto weight = static_cast<double>(power == 1 ? std::abs(i - j) : (i - j) * (i - j));
      observed += weight * static_cast<double>(cells[(i * m.size) + j]);
      expected += weight * actual * static_cast<double>(m.predicted[j]);
    }
  }
  return as_float32(1 - (observed * m.total / expected));
}

}  // namespace devmetrics::detail::drop_in
