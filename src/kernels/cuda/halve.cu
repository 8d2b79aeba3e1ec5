#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/read.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// A block for each row of the output.
template <class T>
__global__ void __launch_bounds__(kThreads, 4)
    halve_kernel(const __grid_constant__ HalveProblem problem) {
  const auto weight = static_cast<T>(problem.weight());
  for (int64_t row = blockIdx.x; row < problem.rows(); row += gridDim.x) {
    for (int64_t column = thread_index(); column < problem.width.outputs; column += kThreads) {
      T sum = 0;
      problem.for_each_source_row(row, [&](int64_t offset) {
        for (int which = 0; which < 2; ++which) {
          const int64_t x = problem.width.position(column, which);
          if (x >= 0)
            sum += weight * ReadAny::at<T>(problem.image, offset + (x * problem.image.strides[4]));
        }
      });
      static_cast<T*>(problem.out)[(row * problem.width.outputs) + column] = sum;
    }
  }
}

}  // namespace

Error halve(const HalveProblem& problem, void* stream) {
  return problem.in_double ? launch<halve_kernel<double>>(problem.rows(), kThreads, stream, problem)
                           : launch<halve_kernel<float>>(problem.rows(), kThreads, stream, problem);
}

}  // namespace devmetrics::kernels::cuda
