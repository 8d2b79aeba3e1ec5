#include "metrics/generative/eigen.h"

#ifdef DEVMETRICS_EIGEN
#include <Eigen/Eigenvalues>

namespace devmetrics::ops {

bool has_eigen() { return true; }

bool symmetric_eigenproblem(const double* matrix, int64_t size, double* values, double* vectors) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd::Map(matrix, size, size),
      vectors != nullptr ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success) return false;
  Eigen::VectorXd::Map(values, size) = solver.eigenvalues();
  if (vectors != nullptr) Eigen::MatrixXd::Map(vectors, size, size) = solver.eigenvectors();
  return true;
}

}  // namespace devmetrics::ops
#else
namespace devmetrics::ops {

bool has_eigen() { return false; }

bool symmetric_eigenproblem(const double* /*matrix*/, int64_t /*size*/, double* /*values*/,
                            double* /*vectors*/) {
  return false;
}

}  // namespace devmetrics::ops
#endif
