// Float32 multiply-adds at the GPU's peak rate: independent chains that never leave the registers.
#include <cstdint>

namespace {

constexpr int kChains = 8;
constexpr int kRounds = 4096;
constexpr int kBlocks = 8192;
constexpr int kThreads = 256;

__device__ float kept;

__global__ void multiply_add(float factor) {
  float chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = static_cast<float>(threadIdx.x + i);
#pragma unroll 64
  for (int round = 0; round < kRounds; ++round) {
    for (float& chain : chains) chain = fmaf(chain, factor, 1.0F);
  }
  float sum = 0;
  for (const float chain : chains) sum += chain;
  if (sum < 0) kept = sum;
}

}  // namespace

/// Launches them on the default stream, and returns how many; 0 if the launch failed.
extern "C" __attribute__((visibility("default"))) int64_t multiply_adds() {
  multiply_add<<<kBlocks, kThreads>>>(0.5F);
  return cudaGetLastError() == cudaSuccess ? int64_t{kBlocks} * kThreads * kRounds * kChains : 0;
}
