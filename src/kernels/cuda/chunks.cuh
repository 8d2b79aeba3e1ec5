#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/read.cuh"

// How the streaming kernels read a long run of values: a chunk at a time, with all of a chunk's
// loads in flight at once.
namespace devmetrics::kernels::cuda {

inline constexpr int kQuad = 4;

/// The pairs of values that one block reduces.
inline constexpr int kTile = kThreads * 32;

/// Blocks for each multiprocessor, which bounds the registers of a thread. From sm_100 on, the
/// compiler keeps more addresses in registers.
template <class Reader>
inline constexpr int kBlocks =
    (std::is_same_v<Reader, ReadAny> ? 4 : 8) / (kArchitecture < 1000 ? 1 : 2);

/// A thread's values in a chunk. The reader of any dtype repeats its loads for each, so it has few.
template <class Reader>
inline constexpr int kChunk = std::is_same_v<Reader, ReadAny> ? kQuad : 4 * kQuad;

/// The part of a run that `lanes` neighbouring threads read at once, `Size` values each. They take
/// turns at four values in a row, which one vector load can fetch. The alignment of the memory
/// decides only how values are loaded and not who gets them, so it changes no bit of a sum.
template <int Size>
struct Chunk {
  int64_t first;
  int count;  ///< Less than Size * lanes at the end of the run.
  int lanes;  ///< A power of two.

  /// Where this thread's value number `slot` lies in the chunk.
  __device__ __forceinline__ int index(int slot) const {
    return (kQuad * ((slot / kQuad * lanes) + (thread_index() & (lanes - 1)))) + (slot % kQuad);
  }

  /// The run starts at `offset` in the view, which has no luma. Slots past its end get `padding`.
  template <class Stored, class T>
  __device__ __forceinline__ void read(ReadAs<Stored> reader, const View& view, int64_t offset,
                                       int64_t stride, T padding, T (&out)[Size]) const {
    if (stride != 1 || count < Size * lanes)
      return gather(reader, view, offset, stride, padding, out);
    struct alignas(kQuad * sizeof(Stored)) Quad {
      Stored values[kQuad];
    };
    const Stored* own = static_cast<const Stored*>(view.data) + offset + first + index(0);
    const auto load_each = [&](auto load) {
#pragma unroll
      for (int slot = 0; slot < Size; slot += kQuad) {
        const Quad quad = load(own + (slot * lanes));
#pragma unroll
        for (int i = 0; i < kQuad; ++i) out[slot + i] = reader.template widened<T>(quad.values[i]);
      }
    };
    if (reinterpret_cast<uintptr_t>(own) % sizeof(Quad) == 0) {
      load_each([](const Stored* at) { return load_vector<Quad>(at); });
    } else {
      load_each([](const Stored* at) { return Quad{{at[0], at[1], at[2], at[3]}}; });
    }
  }

  template <class T>
  __device__ __forceinline__ void read(ReadAny /*reader*/, const View& view, int64_t offset,
                                       int64_t stride, T padding, T (&out)[Size]) const {
    with_stored<T>(view.dtype,
                   [&](auto reader) { gather(reader, view, offset, stride, padding, out); });
  }

 private:
  /// By way of a built-in vector type, which the compiler does not split into its members.
  template <class Quad>
  __device__ __forceinline__ static Quad load_vector(const void* address) {
    using Words =
        std::conditional_t<sizeof(Quad) == sizeof(uint4), uint4,
                           std::conditional_t<sizeof(Quad) == sizeof(uint2), uint2, unsigned>>;
    const Words words = __ldg(static_cast<const Words*>(address));
    Quad quad;
    memcpy(static_cast<void*>(&quad), &words, sizeof(Quad));
    return quad;
  }

  template <class Stored, class T>
  __device__ __forceinline__ void gather(ReadAs<Stored> reader, const View& view, int64_t offset,
                                         int64_t stride, T padding, T (&out)[Size]) const {
    const Stored* quad =
        static_cast<const Stored*>(view.data) + offset + ((first + index(0)) * stride);
#pragma unroll
    for (int slot = 0; slot < Size; slot += kQuad, quad += kQuad * lanes * stride) {
      const int left = count - index(slot);
#pragma unroll
      for (int i = 0; i < kQuad; ++i)
        out[slot + i] = i < left ? reader.template widened<T>(quad[i * stride]) : padding;
    }
  }
};

/// Calls `visit(chunk)` for each chunk of a run of `length` values. A short last one is smaller.
template <int Size, class Visit>
__device__ __forceinline__ void for_each_chunk(int64_t length, int lanes, Visit visit) {
  const int rest = Size > kQuad ? kQuad * lanes : 0;
  int64_t first = 0;
#pragma unroll 1
  for (; length - first > rest; first += Size * lanes)
    visit(Chunk<Size>{first, static_cast<int>(smaller<int64_t>(length - first, Size * lanes)),
                      lanes});
  if (Size > kQuad && first < length)
    visit(Chunk<kQuad>{first, static_cast<int>(length - first), lanes});
}

}  // namespace devmetrics::kernels::cuda
