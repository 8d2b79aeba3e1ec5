#include "metrics/intervals/student.h"

#include <cfloat>
#include <cmath>

namespace devmetrics::ops {
namespace {

/// The regularised incomplete beta function, by its power series (DLMF 8.17.8). `rest` is 1 - x.
double incomplete_beta(double a, double b, double x, double rest) {
  double sum = 1;
  double term = 1;
  for (int n = 0; term > sum * DBL_EPSILON; ++n) {
    term *= x * (a + b + n) / (a + 1 + n);
    sum += term;
  }
  return sum * std::pow(x, a) * std::pow(rest, b) * std::tgamma(a + b) /
         (std::tgamma(a + 1) * std::tgamma(b));
}

}  // namespace

double student_tails(double t, double freedom) {
  if (std::isinf(t * t)) return 0;
  const double x = freedom / (freedom + (t * t));
  const double rest = t * t / (freedom + (t * t));
  // The series is slow near 1, where the tails are large enough to take as a difference.
  return x < 0.9 ? incomplete_beta(freedom / 2, 0.5, x, rest)
                 : 1 - incomplete_beta(0.5, freedom / 2, rest, x);
}

double student_quantile(double tails, double freedom) {
  double low = 0;
  double high = 1;
  while (student_tails(high, freedom) > tails) high *= 2;
  for (int halvings = 0; halvings < DBL_MANT_DIG; ++halvings) {
    const double middle = (low + high) / 2;
    (student_tails(middle, freedom) > tails ? low : high) = middle;
  }
  return high;
}

}  // namespace devmetrics::ops
