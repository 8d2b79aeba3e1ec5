#include "timeline.h"

#include <algorithm>
#include <utility>

namespace sim {
namespace {

void join(Clock& clock, const Clock& other) {
  for (int i = 0; i < kStreams; ++i) clock[i] = std::max(clock[i], other[i]);
}

}  // namespace

Timeline::Locked Timeline::get() {
  // Never destroyed, since tensors may outlive static destructors.
  static auto* const mutex = new std::recursive_mutex;
  static auto* const timeline = new Timeline;
  return {std::unique_lock(*mutex), *timeline};
}

void Timeline::advance(int stream) {
  join(clocks_[stream], host_);
  ++clocks_[stream][stream];
}

void Timeline::step(int stream, bool is_kernel) {
  advance(stream);
  if (is_kernel) last_kernels_[stream] = clocks_[stream][stream];
  run_deferred(clocks_[stream]);
}

void Timeline::defer(int stream, std::function<void()> copy) {
  advance(stream);
  deferred_.push_back({stream, clocks_[stream][stream], std::move(copy)});
}

Clock Timeline::record(int stream) {
  join(clocks_[stream], host_);
  return clocks_[stream];
}

void Timeline::block(int stream, const Clock& event) {
  TORCH_CHECK(stream != capturing_stream, "a captured stream waits for work outside the graph");
  join(clocks_[stream], event);
}

void Timeline::complete(const Clock& event) {
  join(host_, event);
  run_deferred(host_);
}

bool Timeline::is_pending(const Clock& event) const {
  return std::ranges::any_of(deferred_,
                             [&](const Deferred& copy) { return copy.step <= event[copy.stream]; });
}

void Timeline::count_wait(int stream) {
  TORCH_CHECK(stream != capturing_stream, "the host waits for a captured stream");
  const bool is_default = stream % kStreamsPerDevice == 0;
  bool behind_kernel = false;
  for (int i = 0; i < kStreams; ++i) {
    behind_kernel |= std::min(last_kernels_[i], clocks_[stream][i]) > host_[i];
  }
  ++(is_default || behind_kernel ? counts.waits : counts.copy_waits);
}

void Timeline::run_deferred(const Clock& until) {
  std::list<Deferred> due;
  for (auto next = deferred_.begin(); next != deferred_.end();) {
    const auto copy = next++;
    if (copy->step <= until[copy->stream]) due.splice(due.end(), deferred_, copy);
  }
  for (const Deferred& copy : due) copy.run();
}

void Timeline::allocated(void* data, size_t bytes, int stream) {
  blocks_.emplace(static_cast<const char*>(data),
                  Block{.memory = {static_cast<const char*>(data), bytes}, .owner = stream});
}

void Timeline::freed(void* data) {
  const auto node = blocks_.extract(static_cast<const char*>(data));
  const Block& block = node.mapped();
  // A caching allocator hands the memory straight back to the stream that it was taken for.
  const Clock safe = record(block.owner);
  for (int stream = 0; stream < kStreams; ++stream) {
    if (block.uses[stream] > safe[stream] && !block.kept_alive[stream]) ++hazards;
  }
  run_deferred(block.uses);  // the memory really goes, so copies that use it cannot wait
}

void Timeline::touch(const void* address, int stream, bool writes) {
  Block* block = find(address);
  if (block == nullptr) return;
  const Clock& now = clocks_[stream];
  if (!std::ranges::equal(writes ? block->uses : block->writes, now, std::less_equal())) ++hazards;
  block->uses[stream] = now[stream];
  if (writes) block->writes[stream] = now[stream];
}

void Timeline::keep_alive(const void* address, int stream) {
  if (Block* block = find(address)) block->kept_alive[stream] = true;
}

std::string_view Timeline::allocation_at(const void* address) {
  const Block* block = find(address);
  return block != nullptr ? block->memory : std::string_view();
}

Timeline::Block* Timeline::find(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  auto found = blocks_.upper_bound(byte);
  if (found == blocks_.begin()) return nullptr;
  --found;
  return byte < found->first + found->second.memory.size() ? &found->second : nullptr;
}

namespace {

int number_of_handle(void* stream) { return static_cast<int>(reinterpret_cast<intptr_t>(stream)); }

}  // namespace

void launch(void* stream, const std::vector<const void*>& addresses,
            const std::function<void()>& kernel) {
  const int number = number_of_handle(stream);
  TORCH_CHECK(number / kStreamsPerDevice == sim_current_device(),
              "a launch on a stream of a device that is not the current one");
  const auto timeline = Timeline::get();
  ++timeline->counts.launches;
  timeline->step(number, /*is_kernel=*/true);
  // What a kernel wrote shows in what changed.
  std::vector<std::string> before;
  before.reserve(addresses.size());
  for (const void* address : addresses) before.emplace_back(timeline->allocation_at(address));
  kernel();
  for (size_t i = 0; i < addresses.size(); ++i) {
    timeline->touch(addresses[i], number, timeline->allocation_at(addresses[i]) != before[i]);
  }
}

}  // namespace sim

void sim_set_capturing(bool capturing) {
  sim::Timeline::get()->capturing_stream = capturing ? sim::number_of(sim::current_stream(-1)) : -1;
}

void sim_take_counts(sim::Counts* out) { *out = std::exchange(sim::Timeline::get()->counts, {}); }
int64_t sim_take_hazards() { return std::exchange(sim::Timeline::get()->hazards, 0); }
int64_t sim_live_allocations() { return sim::Timeline::get()->live_allocations(); }
