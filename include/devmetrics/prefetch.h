#pragma once

#include <exception>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "devmetrics/arbiter.h"

namespace devmetrics {
namespace detail {

/// Uploads batches on a side stream, and hands each to the current stream in turn.
class DEVMETRICS_API Uploader {
 public:
  Uploader(DeviceArbiter arbiter, c10::Device device);
  Uploader(const Uploader&) = delete;
  Uploader& operator=(const Uploader&) = delete;
  ~Uploader();

  /// Replaces the tensors with copies on the device, which may be used after this batch's
  /// `deliver`. Returns whether the batch no longer uses the loader's buffers, so that the next
  /// batch may be fetched early.
  bool start(std::span<at::Tensor> tensors);

  /// Orders the current stream after the oldest undelivered batch.
  void deliver();

  c10::Device device() const;

 private:
  struct Queue;
  std::unique_ptr<Queue> queue_;
};

}  // namespace detail

/// The range that DeviceArbiter::prefetch returns. Iterate over it once.
template <class Batches>
class Prefetch {
  using Position = decltype(std::declval<Batches&>().begin());

 public:
  using Batch = std::remove_cvref_t<decltype(*std::declval<Position&>())>;

  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming)
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;
    // NOLINTEND(readability-identifier-naming)

    explicit Iterator(Prefetch* range) : range_(range) {}
    Batch& operator*() const { return *range_->current_; }
    Batch* operator->() const { return &**this; }
    Iterator& operator++() { return range_->advance(), *this; }
    void operator++(int) { range_->advance(); }
    bool operator==(std::default_sentinel_t /*end*/) const { return !range_->current_; }

   private:
    Prefetch* range_;
  };

  Prefetch(const DeviceArbiter& arbiter, Batches batches, c10::Device device)
      : batches_(std::forward<Batches>(batches)), uploader_(arbiter, device) {}

  Iterator begin() { return advance(), Iterator(this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  void advance() {
    current_.reset();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    if (!next_) take();
    current_ = std::exchange(next_, std::nullopt);
    if (!current_) return;
    try {
      if (may_take_early_) take();
    } catch (...) {
      error_ = std::current_exception();  // it belongs after the batch in hand
    }
    uploader_.deliver();
  }

  void take() {
    if (exhausted_) return;
    exhausted_ = true;  // unless all of this succeeds
    if (position_) {
      ++*position_;
    } else {
      position_.emplace(batches_.begin());
    }
    if (*position_ == batches_.end()) return;
    Batch batch = **position_;
    detail::change_tensors(batch,
                           [&](auto tensors) { may_take_early_ = uploader_.start(tensors); });
    next_ = std::move(batch);
    exhausted_ = false;
  }

  Batches batches_;  // a reference, unless the caller passed a temporary
  detail::Uploader uploader_;
  std::optional<Position> position_;
  std::optional<Batch> current_;
  std::optional<Batch> next_;
  std::exception_ptr error_;
  bool may_take_early_ = false;
  bool exhausted_ = false;
};

template <class Batches>
Prefetch<Batches> DeviceArbiter::prefetch(Batches&& batches, c10::Device device) const {
  return {*this, std::forward<Batches>(batches), device};
}

}  // namespace devmetrics
