// Sees transfers through a RecordFunction callback, which exists only while a scope is open.
#include "placement/observer.h"

#include <ATen/record_function.h>

#include <algorithm>
#include <map>

#include "placement/transfer_ops.h"

namespace devmetrics::placement {
namespace {

using Observers = std::vector<std::shared_ptr<detail::Observer>>;

/// The open scopes of each thread, outermost first, by the handle of its callback. Autograd's
/// threads inherit that callback, which a thread_local would not follow.
struct Registry {
  Mutex mutex;
  std::map<at::CallbackHandle, Observers> scopes;

  /// Under the lock.
  auto find_for_this_thread() {
    for (const auto& callback : at::get_record_function_tls_().sorted_tls_callbacks_) {
      if (const auto found = scopes.find(callback.handle_); found != scopes.end()) return found;
    }
    return scopes.end();
  }
};

Registry& registry() {
  static auto* const one = new Registry;  // never destroyed: a scope may be open at exit
  return *one;
}

Observers observers_of_this_thread() {
  if (!at::hasThreadLocalCallbacks()) return {};
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().find_for_this_thread();
  return found == registry().scopes.end() ? Observers() : found->second;
}

detail::Observer* innermost_guard(const Observers& observers) {
  const auto found = std::find_if(observers.rbegin(), observers.rend(),
                                  [](const auto& observer) { return observer->level.has_value(); });
  return found == observers.rend() ? nullptr : found->get();
}

void record(detail::Observer& observer, Transfers transfer) {
  if (observer.level == GuardLevel::kAllow) return;
  if (observer.locate) transfer.where = observer.locate();
  if (observer.level == GuardLevel::kLog) {
    TORCH_WARN("transfer_guard: ", transfer.op, " of ", transfer.bytes, " bytes from ",
               transfer.source, " to ", transfer.destination, transfer.where.empty() ? "" : " at ",
               transfer.where);
    return;
  }
  const auto kind = [](const Transfers& row) {
    return std::tie(row.op, row.source, row.destination, row.blocking, row.where);
  };
  const std::scoped_lock lock(observer.mutex);
  const auto row = std::ranges::find(observer.seen, kind(transfer), kind);
  if (row == observer.seen.end()) {
    observer.seen.push_back(std::move(transfer));
  } else {
    row->count += transfer.count;
    row->bytes += transfer.bytes;
  }
}

/// Lives as long as a recorded op, whose inner ops are the same transfer.
struct Recorded : at::ObserverContext {
  static inline thread_local bool active = false;

  Recorded() { active = true; }
  ~Recorded() override { active = false; }
};

std::unique_ptr<at::ObserverContext> on_op(const at::RecordFunction& op) {
  const std::optional<Transfers> transfer = Recorded::active ? std::nullopt : transfer_of(op);
  if (!transfer) return nullptr;
  const Observers observers = observers_of_this_thread();
  for (const auto& observer : observers) {
    if (!observer->level || observer.get() == innermost_guard(observers))
      record(*observer, *transfer);
  }
  return std::make_unique<Recorded>();
}

}  // namespace

void attach(const std::shared_ptr<detail::Observer>& observer) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().find_for_this_thread();
  const at::CallbackHandle handle =
      found != registry().scopes.end()
          ? found->first
          : at::addThreadLocalCallback(at::RecordFunctionCallback(on_op).needsInputs(true).scopes(
                {at::RecordScope::FUNCTION}));
  registry().scopes[handle].push_back(observer);
}

bool detach(const std::shared_ptr<detail::Observer>& observer) {
  const std::scoped_lock lock(registry().mutex);
  auto& scopes = registry().scopes;
  for (auto entry = scopes.begin(); entry != scopes.end(); ++entry) {
    if (std::erase(entry->second, observer) == 0) continue;
    // Only its own thread can remove a callback. An empty entry serves that thread's next scope.
    if (entry->second.empty() && entry == registry().find_for_this_thread()) {
      at::removeCallback(entry->first);
      scopes.erase(entry);
    }
    return true;
  }
  return false;
}

void check_guard(c10::Device from, c10::Device to, int64_t bytes) {
  const Observers observers = observers_of_this_thread();
  const detail::Observer* guard = innermost_guard(observers);
  TORCH_CHECK(guard == nullptr || guard->level != GuardLevel::kDisallow,
              "transfer_guard: a copy of ", bytes, " bytes from ", from, " to ", to,
              " is disallowed; make it outside the scope, or inside a guard that allows it");
}

}  // namespace devmetrics::placement
