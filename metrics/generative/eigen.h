#pragma once

#include <cstdint>

namespace devmetrics::ops {

/// Whether this build found Eigen.
bool has_eigen();

/// Of a dense symmetric matrix: its rising eigenvalues, and unless `vectors` is null, a row there
/// for each. False if it fails, or if there is no Eigen.
bool symmetric_eigenproblem(const double* matrix, int64_t size, double* values, double* vectors);

}  // namespace devmetrics::ops
