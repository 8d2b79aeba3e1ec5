#pragma once

#include <cstddef>
#include <new>

#ifdef DEVMETRICS_WIDE_LEVEL
#include <immintrin.h>
#endif

#include "kernels/common/view.h"
#include "kernels/cpu/level.h"

// The compiler's own vector types, at the width of the level being compiled. Everything that uses
// them lives in that level's namespace, so the linker cannot swap one level's code for another's.
namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

#if defined(__AVX512F__) && defined(DEVMETRICS_WIDE_LEVEL)
inline constexpr Level kLevel = Level::kAvx512;
inline constexpr int kVectorBytes = 64;
#elif defined(DEVMETRICS_WIDE_LEVEL)
inline constexpr Level kLevel = Level::kAvx2;
inline constexpr int kVectorBytes = 32;
#else
inline constexpr Level kLevel = Level::kPortable;
inline constexpr int kVectorBytes = 16;
#endif

inline constexpr int kCacheLine = 64;

template <class T>
inline constexpr int kLanes = kVectorBytes / sizeof(T);

// GCC drops a dependent vector_size from an alias, but not from a member typedef.
// NOLINTBEGIN(modernize-use-using)
template <class T, int Lanes>
struct VectorOf {
  typedef T Aligned __attribute__((vector_size(Lanes * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(Lanes * sizeof(T)), aligned(alignof(T))));
};
// NOLINTEND(modernize-use-using)

template <class T, int Lanes = kLanes<T>>
using Vector = typename VectorOf<T, Lanes>::Aligned;

template <class T, int Lanes = kLanes<T>>
DEVMETRICS_INLINE Vector<T, Lanes> load(const T* source) {
  Vector<T, Lanes> vector;
  __builtin_memcpy(&vector, source, sizeof(vector));
  return vector;
}

template <class T>
DEVMETRICS_INLINE void store(T* destination, Vector<T> vector) {
  // Not memcpy: a store through bytes would make the compiler reload every pointer and size.
  *reinterpret_cast<typename VectorOf<T, kLanes<T>>::Unaligned*>(destination) = vector;
}

/// For a row whose last vector is not whole.
template <class T>
DEVMETRICS_INLINE Vector<T> load_first(const T* source, int count) {
  if (count >= kLanes<T>) return load(source);
#if defined(DEVMETRICS_WIDE_LEVEL) && defined(__AVX512F__)
  return __builtin_bit_cast(
      Vector<T>,
      _mm512_maskz_loadu_epi8((uint64_t{1} << (larger(count, 0) * sizeof(T))) - 1, source));
#else
  Vector<T> vector{};
  for (int i = 0; i < count; ++i) vector[i] = source[i];
  return vector;
#endif
}

template <class T>
DEVMETRICS_INLINE void store_first(T* destination, Vector<T> vector, int count) {
  if (count >= kLanes<T>) return store(destination, vector);
  for (int i = 0; i < count; ++i) destination[i] = vector[i];
}

/// Stops the compiler from loading a value again for each use, which is slow when it is unaligned.
template <class V>
DEVMETRICS_INLINE V in_register(V vector) {
#ifdef DEVMETRICS_WIDE_LEVEL
  asm("" : "+v"(vector));
#endif
  return vector;
}

template <class T>
DEVMETRICS_INLINE Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

/// The lanewise extremes, `a` where either is NaN. GCC makes a compare and a blend of `?:` here.
struct Lanewise {
  template <class V>
  DEVMETRICS_INLINE static V min(V a, V b) {
#ifdef DEVMETRICS_WIDE_LEVEL
    if constexpr (sizeof(a[0]) == sizeof(float))
      asm("vminps %1, %2, %0" : "=v"(a) : "v"(a), "v"(b));
    if constexpr (sizeof(a[0]) == sizeof(double))
      asm("vminpd %1, %2, %0" : "=v"(a) : "v"(a), "v"(b));
    return a;
#else
    return smaller(a, b);
#endif
  }

  template <class V>
  DEVMETRICS_INLINE static V max(V a, V b) {
#ifdef DEVMETRICS_WIDE_LEVEL
    if constexpr (sizeof(a[0]) == sizeof(float))
      asm("vmaxps %1, %2, %0" : "=v"(a) : "v"(a), "v"(b));
    if constexpr (sizeof(a[0]) == sizeof(double))
      asm("vmaxpd %1, %2, %0" : "=v"(a) : "v"(a), "v"(b));
    return a;
#else
    return larger(a, b);
#endif
  }

  template <class V>
  DEVMETRICS_INLINE static V at_zero(V value) {
    return max(value, V{});
  }
};

/// load(row + Shift), for a row on a vector's boundary with a whole vector to spare at its end.
/// With AVX-512 every unaligned load spans two cache lines, and a shuffle is cheaper.
template <int Shift, class T>
DEVMETRICS_INLINE Vector<T> load_shifted(const T* row) {
#if defined(DEVMETRICS_WIDE_LEVEL) && defined(__AVX512F__)
  constexpr int kWords = Shift % kLanes<T> * (sizeof(T) / 4);
  const T* first = row + (Shift / kLanes<T> * kLanes<T>);
  if constexpr (kWords == 0) return load(first);
  return __builtin_bit_cast(
      Vector<T>,
      _mm512_maskz_alignr_epi32(0xFFFF, __builtin_bit_cast(__m512i, load(first + kLanes<T>)),
                                __builtin_bit_cast(__m512i, load(first)), kWords));
#else
  return in_register(load(row + Shift));
#endif
}

template <class T, int Lanes = kLanes<T>>
DEVMETRICS_INLINE Vector<T, Lanes> lane_numbers() {
  Vector<T, Lanes> numbers;
  for (int i = 0; i < Lanes; ++i) numbers[i] = static_cast<T>(i);
  return numbers;
}

/// `vector` with the lanes from `count` on set to zero, whatever they held.
template <class T>
DEVMETRICS_INLINE Vector<T> first_lanes(Vector<T> vector, int count) {
  return lane_numbers<T>() < broadcast(static_cast<T>(count)) ? vector : Vector<T>{};
}

/// Each lane holds two 16-bit integers. This multiplies them by those of `b`, and adds the
/// products.
DEVMETRICS_INLINE Vector<int32_t> dot_pairs(Vector<int32_t> a, Vector<int32_t> b) {
#ifdef DEVMETRICS_WIDE_LEVEL
  asm("vpmaddwd %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
  return a;
#else
  const auto low = [](Vector<int32_t> pair) {
    return __builtin_bit_cast(Vector<int32_t>, __builtin_bit_cast(Vector<uint32_t>, pair) << 16) >>
           16;
  };
  return (low(a) * low(b)) + ((a >> 16) * (b >> 16));
#endif
}

/// Four bytes in each lane, as two pairs for `dot_pairs`.
struct BytePairs {
  DEVMETRICS_INLINE explicit BytePairs(Vector<uint8_t> bytes)
      : even(__builtin_bit_cast(Vector<int32_t>, bytes) & 0x00FF00FF),
        odd(__builtin_bit_cast(Vector<int32_t>, __builtin_bit_cast(Vector<uint16_t>, bytes) >> 8)) {
  }

  Vector<int32_t> even;
  Vector<int32_t> odd;
};

/// The least and the greatest of the 8- or 16-bit pixels seen.
template <class Pixel>
struct PixelExtremes {
  Vector<Pixel> least = ~Vector<Pixel>{};
  Vector<Pixel> greatest{};

  DEVMETRICS_INLINE void see(Vector<Pixel> pixels) {
    least = pixels < least ? pixels : least;
    greatest = pixels > greatest ? pixels : greatest;
  }

  /// The same for a vector that is whole only as far as `count`.
  DEVMETRICS_INLINE void see_first(Vector<Pixel> pixels, int count) {
    if (count >= kLanes<Pixel>) return see(pixels);
    see(lane_numbers<Pixel>() < static_cast<Pixel>(count) ? pixels : broadcast(pixels[0]));
  }

  void widen(double& min, double& max) const {
    Pixel low = least[0];
    Pixel high = 0;
    for (int i = 0; i < kLanes<Pixel>; ++i) {
      low = smaller<Pixel>(low, least[i]);
      high = larger<Pixel>(high, greatest[i]);
    }
    min = smaller<double>(min, low);
    max = larger<double>(max, high);
  }
};

/// Folds a vector in halves.
template <class V>
DEVMETRICS_INLINE auto sum_of_lanes(V vector) {
  using T = decltype(vector[0] + vector[0]);
  constexpr int kHalf = sizeof(V) / sizeof(T) / 2;
  if constexpr (kHalf == 1) {
    return vector[0] + vector[1];
  } else {
    Vector<T, kHalf> halves[2];
    __builtin_memcpy(halves, &vector, sizeof(vector));
    return sum_of_lanes(halves[0] + halves[1]);
  }
}

/// The largest lane, in every lane.
template <int Distance = 1, int... Lane, class V>
DEVMETRICS_INLINE V largest_everywhere(V vector) {
  constexpr int kCount = sizeof(V) / sizeof(vector[0]);
  if constexpr (Distance == kCount) {
    return vector;
  } else if constexpr (sizeof...(Lane) < kCount) {
    return largest_everywhere<Distance, Lane..., sizeof...(Lane)>(vector);
  } else {
    const V swapped = __builtin_shufflevector(vector, vector, (Lane ^ Distance)...);
    return largest_everywhere<2 * Distance>(Lanewise::max(vector, swapped));
  }
}

template <class V>
DEVMETRICS_INLINE auto largest_lane(V vector) {
  return largest_everywhere(vector)[0];
}

/// The least and the greatest of the values seen.
template <class T>
struct Extremes {
  Vector<T> least = broadcast(static_cast<T>(__builtin_inf()));
  Vector<T> greatest = -least;

  DEVMETRICS_INLINE void see(Vector<T> values) {
    least = Lanewise::min(least, values);
    greatest = Lanewise::max(greatest, values);
  }

  DEVMETRICS_INLINE void see_where(Vector<T> kept, Vector<T> values) {
    least = Lanewise::min(least, kept != 0 ? values : least);
    greatest = Lanewise::max(greatest, kept != 0 ? values : greatest);
  }

  double min() const { return -largest_lane(-least); }
  double max() const { return largest_lane(greatest); }
};

/// A sum in double, lane by lane.
struct DoubleSum {
  static constexpr int kHalf = kLanes<double>;
  Vector<double> low{};
  Vector<double> high{};

  struct Halves {
    Vector<double> low;
    Vector<double> high;
  };

  DEVMETRICS_INLINE static Halves widen(Vector<float> values) {
    const auto wide = __builtin_convertvector(values, Vector<double, 2 * kHalf>);
    Halves halves;
    __builtin_memcpy(&halves, &wide, sizeof(halves));
    return halves;
  }

  DEVMETRICS_INLINE static Vector<double> load_half(const double* values) { return load(values); }
  DEVMETRICS_INLINE static Vector<double> load_half(const float* values) {
#ifdef DEVMETRICS_WIDE_LEVEL
    // Straight from memory, which saves the shuffle that GCC would put between two halves.
    Vector<double> wide;
    asm("vcvtps2pd %1, %0" : "=v"(wide) : "m"(*reinterpret_cast<const float (*)[kHalf]>(values)));
    return wide;
#else
    return __builtin_convertvector((load<float, kHalf>(values)), Vector<double>);
#endif
  }

  template <class T>
  DEVMETRICS_INLINE static Halves load_widened(const T* values) {
    return {load_half(values), load_half(values + kHalf)};
  }

  DEVMETRICS_INLINE void add(Vector<double> values) { low += values; }
  DEVMETRICS_INLINE void add(Vector<float> values) {
    const Halves halves = widen(values);
    low += halves.low;
    high += halves.high;
  }

  DEVMETRICS_INLINE void add_squares(Vector<double> values) { low += values * values; }
  DEVMETRICS_INLINE void add_squares(Vector<float> values) {
    const Halves halves = widen(values);
    low += halves.low * halves.low;
    high += halves.high * halves.high;
  }

  double total() const {
    double result = 0;
    for (int i = 0; i < kHalf; ++i) result += low[i] + high[i];
    return result;
  }
};

DEVMETRICS_INLINE void store_widened(double* out, Vector<double> values) { store(out, values); }
DEVMETRICS_INLINE void store_widened(double* out, Vector<float> values) {
  const auto [low, high] = DoubleSum::widen(values);
  store(out, low);
  store(out + DoubleSum::kHalf, high);
}

/// Uninitialised memory on a cache line's boundary. std::vector would bring shared inline code.
template <class T>
class Buffer {
 public:
  explicit Buffer(int64_t size)
      : data_(static_cast<T*>(::operator new(size * sizeof(T), kAlignment))) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { ::operator delete(static_cast<void*>(data_), kAlignment); }

  T* data() const { return data_; }

 private:
  static constexpr std::align_val_t kAlignment{kCacheLine};
  T* data_;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
