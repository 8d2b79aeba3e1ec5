#include "kernels/cpu/simd.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// One pixel's two vectors.
class UnitPair {
 public:
  UnitPair(const FeatureDistanceProblem& problem, int64_t pixel)
      : problem_(problem), offset_(pixel * problem.channels) {
    for (int side = 0; side < 2; ++side) {
      lengths_[side] =
          __builtin_sqrtf(total([&](int64_t i) { return feature(side, i) * feature(side, i); }));
      scales_[side] = 1 / (lengths_[side] + FeatureDistanceProblem::kEpsilon);
    }
  }

  float distance() const {
    return total([&](int64_t i) { return load(problem_.weights + i) * gap(i) * gap(i); });
  }

  void write_gradient(int side, float upstream) const {
    const float scale = (side == 0 ? 2.0F : -2.0F) * upstream * scales_[side];
    const auto slope = [&](int64_t i) { return load(problem_.weights + i) * gap(i); };
    // The part of the slope that only changes the length has no effect.
    const float along = lengths_[side] == 0
                            ? 0
                            : total([&](int64_t i) { return slope(i) * feature(side, i); }) *
                                  scales_[side] / lengths_[side];
    for (int64_t i = 0; i < problem_.channels; i += kLanes<float>)
      store(problem_.gradients[side] + offset_ + i,
            scale * (slope(i) - (along * feature(side, i))));
  }

 private:
  DEVMETRICS_INLINE Vector<float> feature(int side, int64_t i) const {
    return load(problem_.features[side] + offset_ + i);
  }

  /// Exactly 0 for equal vectors, even if a product is fused with the difference.
  DEVMETRICS_INLINE Vector<float> gap(int64_t i) const {
    const Vector<float> one = feature(0, i) * scales_[0];
    const Vector<float> other = feature(1, i) * scales_[1];
    return one == other ? Vector<float>{} : one - other;
  }

  template <class Term>
  DEVMETRICS_INLINE float total(Term term) const {
    Vector<float> sum{};
    for (int64_t i = 0; i < problem_.channels; i += kLanes<float>) sum += term(i);
    return sum_of_lanes(sum);
  }

  const FeatureDistanceProblem& problem_;
  int64_t offset_;
  float lengths_[2]{};
  float scales_[2]{};
};

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void feature_distance_pixels<DEVMETRICS_LEVEL::kLevel>(const FeatureDistanceProblem& problem,
                                                       int64_t begin, int64_t end) {
  const bool is_forward = problem.gradients[0] == nullptr && problem.gradients[1] == nullptr;
  for (int64_t pixel = begin; pixel < end; ++pixel) {
    const DEVMETRICS_LEVEL::UnitPair pair(problem, pixel);
    if (is_forward) problem.distances[pixel] = pair.distance();
    for (int side = 0; side < 2; ++side) {
      if (problem.gradients[side] != nullptr) pair.write_gradient(side, problem.distances[pixel]);
    }
  }
}

}  // namespace devmetrics::kernels::cpu
