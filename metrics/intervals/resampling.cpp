#include "metrics/intervals/resampling.h"

#include <algorithm>
#include <bit>

#include "metrics/intervals/student.h"

namespace devmetrics::ops {
namespace {

constexpr int64_t kFewestBuckets = 8;
constexpr double kRounding = 1e-13;

constexpr const char* kTooFew =
    "the samples or clusters fill fewer than 8 buckets; add data, or give more distinct ids";
constexpr const char* kUndefined =
    "the value is infinite, or is undefined without a few of the samples; add data";
constexpr const char* kNoSpread =
    "the samples do not differ in what they give it, so they cannot show its uncertainty; add data";

/// The ends of value ± reach, on a scale that has no bounds: the logit between two, or the
/// logarithm of the distance from one. They then stay in the range, and lean away from a bound as
/// errors do.
std::pair<double, double> ends_around(double value, double reach, double least, double most) {
  const double below = value - least;
  const double above = most - value;
  if (below <= 0 || above <= 0 || (std::isinf(below) && std::isinf(above)))
    return {std::max(value - reach, std::min(least, value)),
            std::min(value + reach, std::max(most, value))};
  const double factor = std::exp((reach / below) + (reach / above));
  if (std::isinf(above)) return {least + (below / factor), least + (below * factor)};
  if (std::isinf(below)) return {most - (above * factor), most - (above / factor)};
  const auto at_odds = [&](double odds) { return least + ((most - least) / (1 + (1 / odds))); };
  return {at_odds(below / above / factor), at_odds(below / above * factor)};
}

}  // namespace

Resampling::Resampling(std::span<const int64_t> buckets, bool in_halves) {
  choices_.emplace_back(buckets.begin(), buckets.end());
  if (std::ssize(buckets) < kFewestBuckets) return;
  // The halves are the rows of Sylvester's Hadamard matrix, all but the first.
  const size_t count = in_halves ? std::bit_ceil(buckets.size()) - 1 : buckets.size();
  for (size_t choice = 0; choice < count; ++choice) {
    std::vector<int64_t>& chosen = choices_.emplace_back();
    for (size_t i = 0; i < buckets.size(); ++i) {
      // The sign alternates from row to row, or the first bucket would be in every half.
      const bool is_in =
          in_halves ? (std::popcount((choice + 1) & i) + choice) % 2 == 0 : i != choice;
      if (is_in) chosen.push_back(buckets[i]);
    }
  }
}

// Shao and Wu's delete-d jackknife (1989), of which both kinds of resample are cases.
double Resampling::standard_error(std::span<const double> values) const {
  const auto resamples = static_cast<double>(values.size() - 1);
  double shift = 0;
  double scale = 0;  // so that no square overflows or vanishes
  for (const double value : values.subspan(1)) {
    shift += (value - values.front()) / resamples;
    scale = std::max(scale, std::abs(value - values.front()));
  }
  if (!std::isfinite(shift)) return NAN;
  if (scale == 0) return 0;
  double variance = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    const auto kept = static_cast<double>(choices_[i].size());
    const double deviation = (values[i] - values.front() - shift) / scale;
    variance += kept / (static_cast<double>(buckets()) - kept) * deviation * deviation / resamples;
  }
  return scale * std::sqrt(variance);
}

Estimator::Estimator(const Resampling& resampling, const detail::Sampling& sampling,
                     double confidence, int64_t independent)
    : resampling_(resampling),
      sampling_(sampling),
      quantile_(
          resampling.has_enough()
              ? student_quantile(1 - confidence, static_cast<double>(resampling.buckets() - 1))
              : NAN),
      unseen_share_(
          -std::expm1(std::log((1 - confidence) / 2) / static_cast<double>(independent))) {}

const char* Estimator::doubt_about(double error, double size) const {
  if (!resampling_.has_enough()) return kTooFew;
  if (std::isnan(error)) return kUndefined;
  return error <= kRounding * size ? kNoSpread : nullptr;
}

Estimator::Found Estimator::of(std::span<const double> values) const {
  const double value = values.front();
  if (std::isnan(value)) return {value, value, value};
  const double error = resampling_.standard_error(values);
  const char* const doubt = doubt_about(error, std::abs(value));
  if (doubt == nullptr) {
    const auto [low, high] = ends_around(value, quantile_ * error, sampling_.least, sampling_.most);
    return {value, low, high};
  }
  // With all hits or none, this is Clopper and Pearson's interval.
  if (doubt == kNoSpread && sampling_.kind == detail::Sampling::Kind::kShare) {
    if (value == 0) return {value, 0, unseen_share_};
    if (value >= 1 - kRounding) return {value, 1 - unseen_share_, std::max(value, 1.0)};
  }
  return {value, std::min(sampling_.least, value), std::max(sampling_.most, value), NAN, doubt};
}

Estimator::Found Estimator::of_gap(std::span<const double> a, std::span<const double> b) const {
  std::vector<double> gaps(a.size());
  std::ranges::transform(a, b, gaps.begin(), std::minus());
  const double gap = gaps.front();
  if (std::isnan(gap)) return {gap, gap, gap};
  const double widest = std::max(sampling_.most - sampling_.least, std::abs(gap));
  const double error = resampling_.standard_error(gaps);
  const double size = std::max(std::abs(a.front()), std::abs(b.front()));
  const char* const doubt = doubt_about(error, size);
  const auto freedom = static_cast<double>(resampling_.buckets() - 1);
  const auto within = [&](double reach, double p_value) -> Found {
    return {gap, std::max(gap - reach, -widest), std::min(gap + reach, widest), p_value};
  };
  if (doubt == nullptr) return within(quantile_ * error, student_tails(gap / error, freedom));
  if (doubt != kNoSpread) return {gap, -widest, widest, NAN, doubt};
  // Every bucket shows the same gap, so the sign test holds.
  const double p_value = std::abs(gap) <= kRounding * size ? 1 : std::exp2(-freedom);
  if (sampling_.kind == detail::Sampling::Kind::kShare && gap == std::round(gap))
    return within(unseen_share_ * (1 + std::abs(gap)), p_value);
  return {gap, -widest, widest, p_value, doubt};
}

}  // namespace devmetrics::ops
