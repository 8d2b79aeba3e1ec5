#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "devmetrics/export.h"

// Scopes that see the transfers of any torch code on the calling thread, and on the threads that
// autograd runs for it. Close each on the thread that opened it.
namespace devmetrics {

/// One row of a Watch's table: transfers with the same op, direction, blocking and calling line.
struct Transfers {
  std::string op;  ///< "copy", or the op that reads back, such as "item" or "nonzero".
  c10::Device source;
  c10::Device destination;
  bool blocking;      ///< Whether the host waits for the stream.
  std::string where;  ///< The calling line, in Python.
  int64_t count;
  int64_t bytes;
};

enum class GuardLevel : uint8_t { kAllow, kLog, kDisallow };

namespace detail {

/// Names the calling line.
using Locate = std::function<std::string()>;

struct Observer;

}  // namespace detail

/// Records copies between devices, and the blocking reads that docs/placement.md lists, until it is
/// closed.
class DEVMETRICS_API Watch {
 public:
  /// The table goes to `report`, if that is not null, when the scope closes.
  explicit Watch(std::ostream* report, detail::Locate locate = {});
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  void close();

  /// In the order first seen.
  std::vector<Transfers> transfers() const;
  std::string table() const;

 private:
  std::shared_ptr<detail::Observer> observer_;
  std::ostream* report_;
};

/// Warns about transfers, or makes them errors. An arbiter's transfer throws at once, and any other
/// throws when the guard closes. The innermost guard decides.
class DEVMETRICS_API TransferGuard {
 public:
  explicit TransferGuard(GuardLevel level, detail::Locate locate = {});
  TransferGuard(const TransferGuard&) = delete;
  TransferGuard& operator=(const TransferGuard&) = delete;

  /// Closes, but throws only if no other exception is on its way.
  ~TransferGuard() noexcept(false);

  /// Throws c10::Error if it saw a transfer that it disallows.
  void close();

  /// Closes without throwing.
  void dismiss();

 private:
  std::shared_ptr<detail::Observer> observer_;
  int exceptions_at_start_;
};

[[nodiscard]] inline Watch watch(std::ostream* report = &std::cout) { return Watch(report); }

[[nodiscard]] inline TransferGuard transfer_guard(GuardLevel level) { return TransferGuard(level); }

}  // namespace devmetrics
