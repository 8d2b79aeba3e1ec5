// Curves of scores against targets, by torchmetrics' conventions.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/tensor.h>

#include <atomic>
#include <cmath>

#include "devmetrics/drop_in.h"
#include "kernels/cpu/threads.h"
#include "metrics/curves/curve.h"

namespace devmetrics::detail::drop_in {
namespace {

/// 1 for a positive, 0 for a negative, and -1 for an ignored target.
int8_t side_of(const Classes& classes, int64_t target, int64_t column) {
  if (target == classes.ignored) return -1;
  return static_cast<int8_t>(target == (classes.task == Task::kMulticlass ? column : 1));
}

at::Tensor as_columns(const at::Tensor& rows) { return rows.dim() == 1 ? rows.unsqueeze(1) : rows; }

/// How many thresholds a score reaches. It is a step or two from a guess if they are evenly spaced.
template <class T>
class Bins {
 public:
  explicit Bins(const at::Tensor& thresholds) : edges_{-HUGE_VALF} {
    const at::Tensor values = thresholds.to(c10::CppTypeToScalarType<T>()).contiguous();
    edges_.insert(edges_.end(), values.const_data_ptr<T>(),
                  values.const_data_ptr<T>() + values.numel());
    edges_.push_back(HUGE_VALF);
    last_ = static_cast<T>(values.numel() - 1);
  }

  bool is_sorted() const {
    return std::ranges::adjacent_find(edges_, [](T a, T b) { return !(a <= b); }) == edges_.end();
  }

  /// The score is from 0 to 1.
  int64_t of(T score) const {
    const int64_t guess = static_cast<int64_t>(score * last_) + 1;
    if (edges_[guess] <= score && score < edges_[guess + 1]) return guess;
    return std::ranges::upper_bound(edges_, score) - edges_.begin() - 1;
  }

 private:
  std::vector<T> edges_;
  T last_;
};

template <class T>
bool add_bins(const Classes& classes, const at::Tensor& scores, const at::Tensor& target,
              const at::Tensor& thresholds, std::span<int64_t* const> tables) {
  const Bins<T> bins(thresholds);
  if (!bins.is_sorted()) return false;
  const auto values = scores.accessor<T, 2>();
  const auto labels = target.accessor<int64_t, 2>();
  const int64_t rows = scores.size(0);
  const int64_t columns = scores.size(1);
  const int64_t step = target.size(1) > 1 ? 1 : 0;
  const int64_t levels = thresholds.numel();
  // (bins, classes, sides), so that the sums below run along memory as the tables do.
  std::vector<int64_t> counts((levels + 1) * columns * 2);
  std::atomic<bool> has_nan = false;
  constexpr int64_t kBlock = 16;  // of classes, whose counts stay in the cache
  kernels::cpu::on_threads(
      columns, std::max(kBlock, 32768 / rows), [&](int64_t begin, int64_t end) {
        for (int64_t first = begin; first < end; first += kBlock) {
          for (int64_t row = 0; row < rows; ++row) {
            for (int64_t column = first; column < std::min(first + kBlock, end); ++column) {
              const T score = values[row][column];
              const int8_t side = side_of(classes, labels[row][column * step], column);
              if (std::isnan(score)) has_nan = true;
              if (side >= 0 && score >= 0)
                ++counts[(((bins.of(score) * columns) + column) * 2) + side];
            }
          }
        }
      });
  if (has_nan) return false;
  const int64_t width = 2 * columns;
  for (int64_t cell = width; cell < std::ssize(counts); ++cell)
    counts[cell] += counts[cell - width];
  const int64_t* const all = &counts[levels * width];
  for (int64_t* out : tables) {
    for (const int64_t* below = counts.data(); below < all; below += width, out += 2 * width) {
      for (int64_t cell = 0; cell < width; ++cell) {
        out[2 * cell] += below[cell];
        out[(2 * cell) + 1] += all[cell] - below[cell];
      }
    }
  }
  return true;
}

/// Calls `use(column, curve)` for each class. False, with no call, if a score is NaN.
template <class Use>
bool for_each_curve(const Classes& classes, const at::Tensor& scores, const at::Tensor& target,
                    Use use) {
  if (!is_on_host(scores) || !is_on_host(target) || std::isnan(summary_of(scores)[0])) return false;
  const at::Tensor columns = as_columns(scores).t();
  const at::Tensor targets = as_columns(target).to(at::kLong);
  const auto labels = targets.accessor<int64_t, 2>();
  const int64_t step = targets.size(1) > 1 ? 1 : 0;
  const at::Tensor sides = at::detail::empty_cpu({columns.size(1)}, at::kChar);
  auto* const out = sides.mutable_data_ptr<int8_t>();
  constexpr int64_t kBlock = 16;  // of classes, which share cache lines
  for (int64_t first = 0; first < columns.size(0); first += kBlock) {
    const at::Tensor block = columns.slice(0, first, first + kBlock)
                                 .to(at::kDouble, false, false, at::MemoryFormat::Contiguous);
    for (int64_t column = first; column < first + block.size(0); ++column) {
      for (int64_t row = 0; row < labels.size(0); ++row)
        out[row] = side_of(classes, labels[row][column * step], column);
      use(column, ops::Curve(block[column - first], sides));
    }
  }
  return true;
}

/// A point with its rates in float32, in which torchmetrics chooses among the points.
struct Rates {
  Rates(const ops::Curve& curve, const ops::CurvePoint& point)
      : recall(share(point.positives, curve.positives())),
        fallout(share(point.negatives, curve.negatives())),
        precision(share(point.positives, point.positives + point.negatives)),
        threshold(point.threshold) {}

  static float share(double part, double whole) {
    return whole > 0 ? static_cast<float>(part / whole) : 0;
  }

  float recall;
  float fallout;
  float precision;
  double threshold;
};

constexpr ops::CurvePoint kOrigin{1, 0, 0};  // where an ROC curve starts

/// A score and its threshold, at the first of the points for which `merit` is highest.
struct Choice {
  std::array<double, 3> merit;
  std::array<double, 2> result;
};

template <class Judge>
std::array<double, 2> best_point(const ops::Curve& curve, bool from_origin, Choice best,
                                 Judge judge) {
  const auto see = [&](const ops::CurvePoint& point) {
    const std::optional<Choice> own = judge(Rates(curve, point));
    if (own && own->merit > best.merit) best = *own;
  };
  if (from_origin) see(kOrigin);
  curve.for_each_point(see);
  return best.result;
}

std::array<double, 2> score_of(const ops::Curve& curve, std::string_view score, double parameter) {
  const bool has_both = curve.positives() > 0 && curve.negatives() > 0;
  if (score == "auroc") {
    if (!has_both) return {};
    return {parameter < 1 ? curve.partial_area_under_roc(parameter) : curve.area_under_roc(), 0};
  }
  if (score == "average_precision") return {curve.average_precision(), 0};
  const auto least = static_cast<float>(parameter);
  if (score == "eer") {
    return best_point(curve, true, {{-HUGE_VAL}, {}}, [](const Rates& at) {
      return Choice{{-std::abs(at.fallout - (1 - at.recall))},
                    {(at.fallout + (1 - at.recall)) / 2}};
    });
  }
  const bool wants_recall = score == "recall_at_precision" || score == "sensitivity_at_specificity";
  const bool is_roc = score.starts_with('s');
  const Choice none{{is_roc ? -1.0 : 0.0, HUGE_VAL}, {0, is_roc ? 1e6 : NAN}};
  return best_point(curve, is_roc, none, [&](const Rates& at) -> std::optional<Choice> {
    const float other = is_roc ? 1 - at.fallout : at.precision;
    const auto [wanted, fixed] =
        wants_recall ? std::pair(at.recall, other) : std::pair(other, at.recall);
    if (fixed < least) return {};
    return Choice{{wanted, is_roc ? 0 : fixed, is_roc ? 0 : at.threshold}, {wanted, at.threshold}};
  });
}

}  // namespace

std::optional<std::array<at::Tensor, 2>> scored_rows(const Classes& classes,
                                                     const at::Tensor& preds,
                                                     const at::Tensor& target,
                                                     bool checks_targets) {
  const bool is_multiclass = classes.task == Task::kMulticlass;
  if (!is_on_host(preds) || !is_on_host(target) || !fits(classes, preds, target) ||
      !preds.is_floating_point() || target.is_floating_point() ||
      (is_multiclass && preds.dim() == target.dim()))
    return {};
  const auto rows_of = [&](const at::Tensor& tensor, bool has_classes) {
    if (!has_classes) return tensor.dim() == 1 ? tensor : tensor.flatten();
    return tensor.dim() == 2 ? tensor : tensor.movedim(1, -1).reshape({-1, classes.count});
  };
  at::Tensor scores = rows_of(preds, classes.task != Task::kBinary);
  at::Tensor labels = rows_of(target, classes.task == Task::kMultilabel);
  if (scores.requires_grad()) scores = scores.detach();
  at::Tensor counted = labels;
  if (classes.ignored) {
    const at::Tensor kept = labels.ne(*classes.ignored);
    if (classes.task == Task::kMultilabel) {
      if (checks_targets) counted = labels.mul(kept);
    } else if (const at::Tensor places = kept.nonzero(); places.numel() < kept.numel()) {
      if (places.numel() == 0) return {};
      scores = scores.index_select(0, places.view(-1));
      counted = labels = labels.index_select(0, places.view(-1));
    }
  }
  if (checks_targets) {
    const auto [sum, least, greatest] = summary_of(counted);
    if (least < 0 || greatest >= static_cast<double>(is_multiclass ? classes.count : 2)) return {};
  }
  if (looks_like_logits(scores)) {
    if (scores.element_size() < 4) scores = scores.to(at::kFloat);
    scores = is_multiclass ? scores.softmax(1) : scores.sigmoid();
  }
  return std::array{std::move(scores), std::move(labels)};
}

bool add_thresholded(const Classes& classes, const at::Tensor& scores, const at::Tensor& target,
                     const at::Tensor& thresholds, std::span<int64_t* const> tables) {
  const bool in_double =
      scores.scalar_type() == at::kDouble || thresholds.scalar_type() == at::kDouble;
  return (in_double ? add_bins<double>
                    : add_bins<float>)(classes,
                                       as_columns(scores).to(in_double ? at::kDouble : at::kFloat),
                                       as_columns(target).to(at::kLong), thresholds, tables);
}

at::Tensor curve_scores(const Classes& classes, const at::Tensor& scores, const at::Tensor& target,
                        const std::string& score, double parameter) {
  at::Tensor table = at::detail::empty_cpu({as_columns(scores).size(1), 4}, at::kDouble);
  const auto keep = [&](int64_t column, const ops::Curve& curve) {
    const auto [value, threshold] = score_of(curve, score, parameter);
    std::ranges::copy(std::array{curve.positives(), curve.negatives(), value, threshold},
                      table.mutable_data_ptr<double>() + (4 * column));
  };
  return for_each_curve(classes, scores, target, keep) ? table : at::Tensor();
}

std::vector<std::array<at::Tensor, 3>> curve_points(const Classes& classes,
                                                    const at::Tensor& scores,
                                                    const at::Tensor& target, bool is_roc) {
  std::vector<std::array<at::Tensor, 3>> curves;
  for_each_curve(classes, scores, target, [&](int64_t /*column*/, const ops::Curve& curve) {
    std::array<std::vector<float>, 2> rates;
    std::vector<double> thresholds;
    const auto keep = [&](const ops::CurvePoint& point) {
      const Rates at(curve, point);
      rates[0].push_back(is_roc ? at.fallout : at.precision);
      rates[1].push_back(at.recall);
      thresholds.push_back(at.threshold);
    };
    keep(kOrigin);
    curve.for_each_point(keep);
    if (!is_roc) {
      rates[0].front() = 1;
      if (curve.positives() == 0) std::fill(rates[1].begin() + 1, rates[1].end(), NAN);
      std::ranges::reverse(rates[0]);
      std::ranges::reverse(rates[1]);
      std::ranges::reverse(thresholds);
      thresholds.pop_back();
    }
    curves.push_back({at::tensor(rates[0], at::kFloat), at::tensor(rates[1], at::kFloat),
                      at::tensor(thresholds, at::kDouble).to(scores.scalar_type())});
  });
  return curves;
}

}  // namespace devmetrics::detail::drop_in
