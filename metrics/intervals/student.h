#pragma once

namespace devmetrics::ops {

/// The chance that Student's t with so many degrees of freedom is further from 0 than `t` is.
double student_tails(double t, double freedom);

/// The t for which that chance is `tails`.
double student_quantile(double tails, double freedom);

}  // namespace devmetrics::ops
