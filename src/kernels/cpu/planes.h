#pragma once

#include "kernels/cpu/read.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// Turns `count` rows of `classes` floats, `pitch` apart, into a plane for each class, `length`
/// apart. It needs at least a vector of rows, and four classes. For each vector of rows, it
/// prefetches `step` more bytes from `ahead`.
void transpose_rows(const float* rows, int64_t pitch, int count, int classes, float* planes,
                    int64_t length, const char* ahead, int64_t step);

/// A block of samples of a (batch, class, ..., column) view, as a dense run for each class, so that
/// lanes can be samples whatever the layout. A run may be read in whole vectors.
///
/// Dense planes are read where they are. With few classes any other block is copied as a whole, so
/// that channels-last scores are transposed, and narrow ones converted, only once.
template <class T>
class Planes {
 public:
  static constexpr int kMostSamples = 1024;

  /// Otherwise the classes are many and lie together, and lanes should be one sample's classes.
  static bool suits(const View& view, int64_t classes) {
    const bool transposes = sizeof(T) == sizeof(float) && view.strides[1] == 1;
    return classes <= (transposes ? 80 : 16) || view.strides[1] > view.strides[kViewRank - 1];
  }

  /// With `rereads`, dense planes are copied too. They often share a cache set, so that a second
  /// pass would not find them in L1.
  Planes(const View& view, int64_t classes, bool rereads = false)
      : view_(view), classes_(classes), rereads_(rereads) {}

  /// The most samples that a block should have.
  int block() const {
    constexpr int kFewest = 64;
    const int64_t fitting = kValues / classes_ / kFewest * kFewest;
    if (!rereads_ && view_.strides[kViewRank - 1] == 1) return kMostSamples;
    return static_cast<int>(fitting == 0 ? 4 * kFewest : smaller<int64_t>(fitting, kMostSamples));
  }

  void read(const Position& start, int count) {
    offset_ = start.in(view_);
    count_ = count;
    length_ = static_cast<int>(round_up(count, kLanes<T>));
    is_held_ = classes_ * length_ <= kValues && (rereads_ || !(is_in_place() || is_narrow()));
    const int64_t size = element_size(view_.dtype);
    const int64_t step = view_.strides[kViewRank - 1];
    next_ = static_cast<const char*>(view_.data) + ((offset_ + (count * step)) * size);
    next_by_class_ = (step == 1 ? view_.strides[1] : kLanes<T>)*size;
    next_by_vector_ = kLanes<T> * step * size;
    if (!is_held_ || transpose()) return;
    for (int64_t plane = 0; plane < classes_; ++plane) copy(plane, values_ + (plane * length_));
  }

  /// One class's run, which lasts until the next call.
  DEVMETRICS_INLINE const T* operator[](int64_t plane) {
    if (is_held_) return values_ + (plane * length_);
    if (is_in_place()) return static_cast<const T*>(view_.data) + offset_of(plane);
    copy(plane, values_);
    return values_;
  }

  /// `all` has a Found for each vector of samples. It calls `see(found, scores, class)` with each
  /// class in turn. One pass over a block should fetch the next.
  template <bool kFetches = true, class Found, class See>
  DEVMETRICS_INLINE void sweep(Found* all, See see) {
    if constexpr (sizeof(T) == sizeof(float)) {
      if (!is_held_ && is_narrow()) {
        return view_.dtype == Dtype::kHalf ? sweep_in_place<kFetches, Half>(all, see)
                                           : sweep_in_place<kFetches, BFloat16>(all, see);
      }
    }
    if (!is_held_ && is_in_place()) return sweep_in_place<kFetches, T>(all, see);
    const int64_t together = is_held_ ? classes_ : 1;
    for (int64_t first = 0; first < classes_; first += together)
      sweep_runs<kFetches>((*this)[first], length_, first, together,
                           next_ + (first * next_by_class_), all, see);
  }

  /// Fetches a share of the next block, for a call at each vector of each run. The hardware does
  /// not foresee so many short runs.
  DEVMETRICS_INLINE void prefetch(int64_t plane, int vector) const {
    const char* const ahead = next_ + (plane * next_by_class_) + (vector * next_by_vector_);
    __builtin_prefetch(ahead, 0, 2);
    if (view_.dtype == Dtype::kInt64) __builtin_prefetch(ahead + kCacheLine, 0, 2);
  }

 private:
  static constexpr int kValues = 5120;
  static constexpr Dtype kOwn = sizeof(T) == sizeof(float) ? Dtype::kFloat : Dtype::kDouble;

  DEVMETRICS_INLINE int64_t offset_of(int64_t plane) const {
    return offset_ + (plane * view_.strides[1]);
  }

  DEVMETRICS_INLINE bool is_in_place() const { return is_dense(view_, kOwn) && count_ == length_; }

  /// Whether a sweep can convert dense 16-bit floats as it goes.
  DEVMETRICS_INLINE bool is_narrow() const {
    return sizeof(T) == sizeof(float) && count_ == length_ &&
           (is_dense(view_, Dtype::kHalf) || is_dense(view_, Dtype::kBFloat16));
  }

  template <bool kFetches, class Stored, class Found, class See>
  DEVMETRICS_INLINE void sweep_in_place(Found* all, See see) const {
    // Planes are often a power of two apart, and more of them at a time would evict each other.
    constexpr int64_t kTogether = 4;
    for (int64_t first = 0; first < classes_; first += kTogether) {
      const Stored* const runs = static_cast<const Stored*>(view_.data) + offset_of(first);
      const char* const next =
          first + kTogether < classes_
              ? reinterpret_cast<const char*>(runs + (kTogether * view_.strides[1]))
              : next_;
      sweep_runs<kFetches>(runs, view_.strides[1], first, smaller(kTogether, classes_ - first),
                           next, all, see);
    }
  }

  /// For `together` classes from `first` on, whose runs lie `pitch` apart. It fetches from `next`.
  template <bool kFetches, class Stored, class Found, class See>
  DEVMETRICS_INLINE void sweep_runs(const Stored* runs, int64_t pitch, int64_t first,
                                    int64_t together, const char* next, Found* all, See see) const {
    const int64_t next_by_class = next_by_class_;
    for (int i = 0; i < length_ / kLanes<T>; ++i) {
      Found found = all[i];
      const Stored* scores = runs + (i * kLanes<T>);
      const char* ahead = next + (i * next_by_vector_);
      Vector<T> index = broadcast(static_cast<T>(first));
      for (int64_t plane = 0; plane < together; ++plane) {
        if (kFetches) __builtin_prefetch(ahead, 0, 2);
        see(found, in_register(load_floats(scores)), index);
        scores += pitch;
        ahead += next_by_class;
        index += 1;
      }
      all[i] = found;
    }
  }

  DEVMETRICS_INLINE void copy(int64_t plane, T* out) const {
    if (is_in_place()) {
      const T* const source = static_cast<const T*>(view_.data) + offset_of(plane);
      for (int i = 0; i < length_; i += kLanes<T>) store(out + i, in_register(load(source + i)));
      return;
    }
    store(out + length_ - kLanes<T>, Vector<T>{});
    widen_run(view_, offset_of(plane), count_, out);
  }

  /// False, having done nothing, unless each sample's scores lie together.
  bool transpose() {
    if constexpr (sizeof(T) == sizeof(float)) {
      const int64_t pitch = view_.strides[kViewRank - 1];
      const bool are_floats = view_.dtype == Dtype::kFloat;
      if (view_.strides[1] != 1 || classes_ < 4 || count_ < kLanes<T> ||
          (!are_floats && pitch != classes_))
        return false;
      alignas(kCacheLine) float widened[kValues];
      View flat = view_;
      flat.strides[kViewRank - 1] = 1;
      for (int64_t plane = 1; count_ < length_ && plane <= classes_; ++plane)
        store(values_ + (plane * length_) - kLanes<T>, Vector<T>{});
      transpose_rows(read_run(flat, offset_, count_ * classes_, widened), pitch, count_,
                     static_cast<int>(classes_), values_, length_, next_,
                     pitch == classes_ ? next_by_vector_ / 2 : 0);
      // That has fetched half of the next block, and leaves the rest for the work on this one.
      next_by_class_ /= 2;
      next_by_vector_ /= 2;
      next_ += length_ / kLanes<T> * next_by_vector_;
      return true;
    }
    return false;
  }

  alignas(kCacheLine) T values_[kValues];
  const View& view_;
  int64_t classes_;
  bool rereads_;
  int64_t offset_ = 0;
  const char* next_ = nullptr;
  int64_t next_by_class_ = 0;
  int64_t next_by_vector_ = 0;
  int count_ = 0;
  int length_ = 0;
  bool is_held_ = false;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
