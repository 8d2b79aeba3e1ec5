// What torch asks of a back end besides ops: devices, streams, events and memory.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/alloc_cpu.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "timeline.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Winconsistent-missing-override"  // see isStreamCapturing
#endif

namespace sim {
namespace {

thread_local c10::DeviceIndex current_device = 0;
thread_local std::array<c10::StreamId, kDevices> current_streams{};

struct Event {
  Clock clock;
  int stream;
};

c10::Stream stream_on(c10::DeviceIndex index, c10::StreamId id) {
  return c10::Stream(c10::Stream::UNSAFE, device(index < 0 ? current_device : index), id);
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kType; }
  c10::DeviceIndex deviceCount() const noexcept override { return kDevices; }
  c10::Device getDevice() const override { return device(current_device); }
  void setDevice(c10::Device next) const override {
    TORCH_CHECK(next.index() < kDevices, "invalid device ordinal");
    uncheckedSetDevice(next);
  }
  void uncheckedSetDevice(c10::Device next) const noexcept override {
    if (next.has_index()) current_device = next.index();
  }
  c10::Device exchangeDevice(c10::Device next) const override {
    const c10::Device previous = getDevice();
    setDevice(next);
    return previous;
  }

  c10::Stream getStream(c10::Device on) const override { return current_stream(on.index()); }
  c10::Stream getDefaultStream(c10::Device on) const override { return stream_on(on.index(), 0); }
  c10::Stream getNewStream(c10::Device on, int priority) const override {
    return getStreamFromGlobalPool(on, priority < 0);
  }
  c10::Stream getStreamFromGlobalPool(c10::Device on, bool high_priority) const override {
    static std::atomic<int> taken = 0;
    constexpr int kLast = kStreamsPerDevice - 1;
    return stream_on(on.index(), high_priority ? kLast : 1 + (taken++ % (kLast - 1)));
  }
  c10::Stream exchangeStream(c10::Stream next) const override {
    const c10::DeviceIndex index = next.device_index();
    return stream_on(index, std::exchange(current_streams.at(index), next.id()));
  }
  // NOLINTNEXTLINE(modernize-use-override): an older torch has no such method
  void* getStreamNativeHandle(c10::Stream stream) const {
    return reinterpret_cast<void*>(intptr_t{number_of(stream)});  // NOLINT(*-no-int-to-ptr)
  }
  // NOLINTNEXTLINE(modernize-use-override): nor this one
  bool isStreamCapturing(const c10::Stream& stream) const {
    return Timeline::get()->capturing_stream == number_of(stream);
  }
  bool queryStream(const c10::Stream& stream) const override {
    Event now{Timeline::get()->record(number_of(stream)), number_of(stream)};
    return queryEvent(&now);
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    Event now{Timeline::get()->record(number_of(stream)), number_of(stream)};
    synchronizeEvent(&now);
  }
  void synchronizeDevice(c10::DeviceIndex index) const override {
    const auto timeline = Timeline::get();
    ++timeline->counts.waits;
    for (int id = 0; id < kStreamsPerDevice; ++id) {
      timeline->complete(timeline->record(number_of(stream_on(index, id))));
    }
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {
    if (*event == nullptr) *event = new Event;
    *static_cast<Event*>(*event) = {Timeline::get()->record(number_of(stream)), number_of(stream)};
  }
  void block(void* event, const c10::Stream& stream) const override {
    if (event == nullptr) return;
    Timeline::get()->block(number_of(stream), static_cast<Event*>(event)->clock);
  }
  bool queryEvent(void* event) const override {
    if (event == nullptr) return true;
    const auto timeline = Timeline::get();
    const Clock& clock = static_cast<Event*>(event)->clock;
    if (timeline->is_pending(clock)) return false;
    timeline->complete(clock);
    return true;
  }
  void synchronizeEvent(void* event) const override {
    if (event == nullptr) return;
    const auto timeline = Timeline::get();
    timeline->count_wait(static_cast<Event*>(event)->stream);
    timeline->complete(static_cast<Event*>(event)->clock);
  }
  void destroyEvent(void* event, c10::DeviceIndex /*index*/) const noexcept override {
    delete static_cast<Event*>(event);
  }

  void recordDataPtrOnStream(const c10::DataPtr& data, const c10::Stream& stream) const override {
    Timeline::get()->keep_alive(data.get(), number_of(stream));
  }
};
C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

struct PoisoningAllocator : c10::Allocator {
  static void* poisoned(size_t bytes) {
    void* data = c10::alloc_cpu(std::max<size_t>(bytes, 1));
    return std::memset(data, 0xFF, bytes);  // NaN in every float type
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

struct DeviceAllocator final : PoisoningAllocator {
  std::atomic<int64_t> allocations_left = -1;

  c10::DataPtr allocate(size_t bytes) override {
    TORCH_CHECK_WITH(OutOfMemoryError, allocations_left != 0, "sim is out of memory");
    if (allocations_left > 0) --allocations_left;
    void* data = poisoned(bytes);
    Timeline::get()->allocated(data, bytes, number_of(current_stream(-1)));
    const auto release = [](void* block) {
      Timeline::get()->freed(block);
      c10::free_cpu(block);
    };
    return {data, data, release, device(current_device)};
  }
};

struct PinnedAllocator final : PoisoningAllocator {
  std::map<const char*, size_t> blocks;  // under the timeline's lock

  c10::DataPtr allocate(size_t bytes) override;

  bool holds(const void* address) const {
    const auto timeline = Timeline::get();
    const auto* byte = static_cast<const char*>(address);
    auto found = blocks.upper_bound(byte);
    if (found == blocks.begin()) return false;
    --found;
    return byte < found->first + found->second;
  }
};

// Never destroyed, since tensors may outlive static destructors.
DeviceAllocator* const device_allocator = new DeviceAllocator;
PinnedAllocator* const pinned_allocator = new PinnedAllocator;

c10::DataPtr PinnedAllocator::allocate(size_t bytes) {
  const auto timeline = Timeline::get();
  void* data = poisoned(bytes);
  blocks.emplace(static_cast<const char*>(data), bytes);
  const auto release = [](void* block) {
    const auto locked = Timeline::get();
    pinned_allocator->blocks.erase(static_cast<const char*>(block));
    c10::free_cpu(block);
  };
  return {data, data, release, c10::kCPU};
}

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
  bool isPinnedPtr(const void* data) const override { return pinned_allocator->holds(data); }
  c10::Allocator* getPinnedMemoryAllocator() const override { return pinned_allocator; }

  // Random ops run on the CPU, with its generator.
  const at::Generator& getDefaultGenerator(c10::DeviceIndex /*index*/) const override {
    return at::detail::getDefaultCPUGenerator();
  }
  at::Generator getNewGenerator(c10::DeviceIndex /*index*/) const override {
    return at::detail::createCPUGenerator();
  }

  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    const c10::DeviceGuard guard(storage.device());
    c10::DataPtr resized = device_allocator->allocate(bytes);
    if (storage.data() != nullptr)
      std::memcpy(resized.get(), storage.data(), std::min(bytes, storage.nbytes()));
    storage.set_data_ptr_noswap(std::move(resized));
    storage.set_nbytes(bytes);
  }
};

[[maybe_unused]] const bool registered = [] {
  c10::register_privateuse1_backend("sim");
  c10::SetAllocator(kType, device_allocator);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  return true;
}();

}  // namespace

c10::Stream current_stream(c10::DeviceIndex index) {
  return stream_on(index, current_streams.at(index < 0 ? current_device : index));
}

}  // namespace sim

int sim_current_device() { return sim::current_device; }
void sim_set_device(int index) { sim::Guard().setDevice(sim::device(index)); }
void sim_fail_after(int64_t allocations) { sim::device_allocator->allocations_left = allocations; }

int64_t sim_pinned_bytes() {
  const auto timeline = sim::Timeline::get();
  size_t total = 0;
  for (const auto& [data, bytes] : sim::pinned_allocator->blocks) total += bytes;
  return static_cast<int64_t>(total);
}
