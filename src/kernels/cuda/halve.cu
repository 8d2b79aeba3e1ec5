#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/read.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// A block for each row of each output.
template <class T>
__global__ void __launch_bounds__(kThreads, 4)
    halve_kernel(const __grid_constant__ HalveProblems problems) {
  const int64_t rows = problems.each[0].rows();
  for (int64_t number = blockIdx.x; number < problems.count * rows; number += gridDim.x) {
    const HalveProblem& problem = problems.each[number / rows];
    const int64_t row = number % rows;
    const auto weight = static_cast<T>(problem.weight());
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

Error halve(const HalveProblems& problems, void* stream) {
  const int64_t rows = problems.count * problems.each[0].rows();
  return problems.each[0].in_double ? launch<halve_kernel<double>>(rows, kThreads, stream, problems)
                                    : launch<halve_kernel<float>>(rows, kThreads, stream, problems);
}

}  // namespace devmetrics::kernels::cuda
