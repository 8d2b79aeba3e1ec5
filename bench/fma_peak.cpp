// Float32 multiply-adds at the CPU's peak rate: independent chains that never leave the registers.
#include <cstdint>

namespace {

constexpr int kChains = 12;
constexpr int kRounds = 100000;

template <class Vector>
inline __attribute__((always_inline)) int64_t multiply_add() {
  static volatile float seed = 0.5F;
  const Vector factor = Vector{} + seed;
  Vector chains[kChains];
#pragma GCC unroll 12
  for (int i = 0; i < kChains; ++i) chains[i] = factor + static_cast<float>(i);
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (Vector& chain : chains) chain = (chain * factor) + factor;
  }
  Vector sum{};
#pragma GCC unroll 12
  for (const Vector& chain : chains) sum += chain;
  [[maybe_unused]] const volatile Vector kept = sum;
  return int64_t{kRounds} * kChains * (sizeof(Vector) / sizeof(float));
}

#ifdef __x86_64__
__attribute__((target("avx512f"))) int64_t with_64_bytes() {
  return multiply_add<float __attribute__((vector_size(64)))>();
}

__attribute__((target("avx2,fma"))) int64_t with_32_bytes() {
  return multiply_add<float __attribute__((vector_size(32)))>();
}
#endif

int64_t on_one_thread([[maybe_unused]] int vector_bytes) {
#ifdef __x86_64__
  if (vector_bytes == 64) return with_64_bytes();
  if (vector_bytes == 32) return with_32_bytes();
#endif
  return multiply_add<float __attribute__((vector_size(16)))>();
}

}  // namespace

/// Returns how many it did.
extern "C" __attribute__((visibility("default"))) int64_t
multiply_adds(int vector_bytes, [[maybe_unused]] int threads) {
  int64_t total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : total)
  total += on_one_thread(vector_bytes);
  return total;
}
