#include "placement/borrowed.h"

#include <ATen/ops/from_blob.h>
#include <c10/core/Event.h>
#include <c10/util/strides.h>

#include <algorithm>
#include <atomic>
#include <list>

#include "placement/devices.h"

#include "placement/mutex.h"

namespace devmetrics::placement {
namespace {

struct Loan {
  std::shared_ptr<const void> owner;
  c10::Device device;
  std::vector<c10::Stream> streams{};
  std::vector<c10::Event> ends{};  // of the work on those streams, once the last tensor has gone
};

struct Loans {
  Mutex mutex;
  std::list<std::unique_ptr<Loan>> ending;
  std::atomic<bool> any_ending = false;
};

// Never destroyed: at exit an owner's runtime, such as Python, may be gone already.
Loans& loans() {
  static auto* const all = new Loans;
  return *all;
}

void note_use(Loan& loan) {
  const std::optional<c10::Stream> stream = current_stream(loan.device);
  const std::scoped_lock lock(loans().mutex);
  if (stream && std::ranges::find(loan.streams, *stream) == loan.streams.end()) {
    loan.streams.push_back(*stream);
  }
}

void end_loan(void* context) {
  std::unique_ptr<Loan> loan(static_cast<Loan*>(context));
  if (loan->device.is_cpu()) return;  // uploads never read the host late
  try {
    note_use(*loan);
    for (const c10::Stream& stream : loan->streams) {
      if (is_capturing(stream)) {
        static_cast<void>(loan.release());  // NOLINT(bugprone-unused-return-value)
        return;                             // a graph may read the memory at any time
      }
      loan->ends.emplace_back(stream.device_type()).record(stream);
    }
    {
      const std::scoped_lock lock(loans().mutex);
      loans().ending.push_back(std::move(loan));
      loans().any_ending = true;
    }
    release_finished_owners();
  } catch (const c10::Error& error) {
    // A deleter must not throw. The device has failed, so nothing reads the memory any more.
    TORCH_WARN("could not wait for work on borrowed memory: ", error.what_without_backtrace());
  }
}

}  // namespace

at::Tensor wrap(const ForeignMemory& memory, c10::Device device) {
  const auto item_size = static_cast<int64_t>(c10::elementSize(memory.dtype));
  const bool is_empty = std::ranges::count(memory.sizes, 0) > 0;
  TORCH_CHECK_VALUE(memory.strides.empty() || memory.strides.size() == memory.sizes.size(),
                    "borrow: there are ", memory.sizes.size(), " sizes but ", memory.strides.size(),
                    " strides; give one stride for each size, or none");
  TORCH_CHECK_VALUE(std::ranges::all_of(memory.sizes, [](int64_t size) { return size >= 0; }),
                    "borrow: sizes must not be negative, but are ", at::IntArrayRef(memory.sizes));
  TORCH_CHECK_VALUE(memory.data != nullptr || is_empty, "borrow: data is null");

  std::vector<int64_t> strides = memory.strides;
  if (strides.empty()) {
    const at::DimVector row_major = c10::contiguous_strides(memory.sizes);
    strides.assign(row_major.begin(), row_major.end());
  }
  const char* lowest = static_cast<const char*>(memory.data);
  for (size_t dim = 0; dim < strides.size(); ++dim) {
    if (strides[dim] < 0 && !is_empty) lowest += strides[dim] * (memory.sizes[dim] - 1) * item_size;
    strides[dim] = std::abs(strides[dim]);
  }
  auto loan = std::make_unique<Loan>(Loan{.owner = memory.owner, .device = device});
  if (!device.is_cpu()) note_use(*loan);
  return at::for_blob(const_cast<char*>(lowest), memory.sizes)
      .strides(strides)
      .context(loan.release(), end_loan)
      .options(at::device(device).dtype(memory.dtype))
      .target_device(device)
      .make_tensor();
}

void note_use_if_borrowed(const at::Tensor& tensor) {
  if (!is_plain_memory(tensor)) return;
  if (auto* loan = tensor.storage().data_ptr().cast_context<Loan>(end_loan)) note_use(*loan);
}

void release_finished_owners() {
  if (!loans().any_ending) return;
  std::list<std::unique_ptr<Loan>> finished;  // outlives the lock, as an owner may need the GIL
  const std::scoped_lock lock(loans().mutex);
  auto& ending = loans().ending;
  for (auto next = ending.begin(); next != ending.end();) {
    const auto loan = next++;
    const std::optional<c10::Stream> now = current_stream((*loan)->device);
    if (now && is_capturing(*now)) continue;  // a query would spoil the capture
    if (std::ranges::all_of((*loan)->ends, &c10::Event::query)) {
      finished.splice(finished.end(), ending, loan);
    }
  }
  loans().any_ending = !ending.empty();
}

}  // namespace devmetrics::placement
