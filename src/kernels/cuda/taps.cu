#include <cstring>

#include "kernels/cuda/taps.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kSpillThreads = 512;

struct Words {
  unsigned values[kSpillThreads];
};

__global__ void __launch_bounds__(kSpillThreads)
    spill_kernel(const __grid_constant__ Words words, int count, unsigned* destination) {
  if (thread_index() < count) destination[thread_index()] = words.values[thread_index()];
}

template <class T>
int64_t spilled_bytes(const SsimProblem& problem) {
  return stored_taps(problem) > Taps<T, 0>::kRoom ? stored_taps(problem) * int64_t{sizeof(T)} : 0;
}

}  // namespace

Error spill(const void* values, size_t bytes, void* destination, void* stream) {
  for (size_t done = 0; done < bytes; done += sizeof(Words)) {
    const size_t size = smaller(bytes - done, sizeof(Words));
    Words words{};
    std::memcpy(&words, static_cast<const char*>(values) + done, size);
    const Error error = launch<spill_kernel>(
        1, kSpillThreads, stream, words, static_cast<int>(size / sizeof(unsigned)),
        static_cast<unsigned*>(destination) + (done / sizeof(unsigned)));
    if (error != nullptr) return error;
  }
  return nullptr;
}

int64_t ssim_spilled_bytes(const SsimProblem& problem) {
  return problem.in_double ? spilled_bytes<double>(problem) : spilled_bytes<float>(problem);
}

}  // namespace devmetrics::kernels::cuda
