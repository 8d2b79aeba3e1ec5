#include "devmetrics/watch.h"

#include <algorithm>
#include <array>
#include <exception>

#include "placement/observer.h"

namespace devmetrics {
namespace {

std::string table_of(const std::vector<Transfers>& transfers) {
  if (transfers.empty()) return "no copies between devices, and no blocking reads";
  constexpr size_t kColumns = 6;
  const bool located = std::ranges::any_of(transfers, [](auto& row) { return !row.where.empty(); });
  std::vector<std::array<std::string, kColumns>> lines{
      {"direction", "op", "blocks", "count", "bytes", located ? "line" : ""}};
  for (const Transfers& row : transfers) {
    lines.push_back({row.source.str() + " -> " + row.destination.str(), row.op,
                     row.blocking ? "yes" : "no", std::to_string(row.count),
                     std::to_string(row.bytes), row.where});
  }
  std::array<size_t, kColumns> widths{};
  for (const auto& line : lines) {
    for (size_t i = 0; i < kColumns; ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string table;
  for (const auto& line : lines) {
    if (!table.empty()) table += '\n';
    for (size_t i = 0; i < kColumns; ++i) {
      const std::string padding(widths[i] - line[i].size(), ' ');
      const bool is_number = i == 3 || i == 4;
      table += (is_number ? padding + line[i] : line[i] + padding) + "  ";
    }
    table.erase(table.find_last_not_of(' ') + 1);
  }
  return table;
}

}  // namespace

Watch::Watch(std::ostream* report, detail::Locate locate)
    : observer_(std::make_shared<detail::Observer>(std::nullopt, std::move(locate))),
      report_(report) {
  placement::attach(observer_);
}

Watch::~Watch() { close(); }  // NOLINT(bugprone-exception-escape): only if memory runs out

void Watch::close() {
  if (placement::detach(observer_) && report_ != nullptr) *report_ << table() << '\n';
}

std::vector<Transfers> Watch::transfers() const { return observer_->snapshot(); }

std::string Watch::table() const { return table_of(transfers()); }

TransferGuard::TransferGuard(GuardLevel level, detail::Locate locate)
    : observer_(std::make_shared<detail::Observer>(level, std::move(locate))),
      exceptions_at_start_(std::uncaught_exceptions()) {
  placement::attach(observer_);
}

// NOLINTNEXTLINE(bugprone-unsafe-to-allow-exceptions): closing is when a guard reports
TransferGuard::~TransferGuard() noexcept(false) {
  if (std::uncaught_exceptions() > exceptions_at_start_) dismiss();
  close();
}

void TransferGuard::close() {
  if (!placement::detach(observer_)) return;
  const std::vector<Transfers> seen = observer_->snapshot();
  TORCH_CHECK(seen.empty(), "transfer_guard: these transfers are disallowed:\n", table_of(seen));
}

void TransferGuard::dismiss() { placement::detach(observer_); }

}  // namespace devmetrics
