#include "core/snapshot.h"

#include <algorithm>
#include <numeric>

namespace devmetrics {
namespace {

State merged_on_host(const State& first, const State& second) {
  State both = detail::WholeState::blank_like(first);
  const DeviceArbiter unused;
  for (const State* part : {&first, &second}) detail::WholeState::merge(both, *part, unused);
  return both;
}

}  // namespace

int64_t SharedState::token() const {
  return std::accumulate(tokens.begin(), tokens.end(), int64_t{0}, std::bit_xor());
}

std::shared_ptr<const SharedState> joined(const std::shared_ptr<const SharedState>& some,
                                          const std::shared_ptr<const SharedState>& others) {
  if (!some || !others) return some ? some : others;
  if (some->token() == others->token()) return some;
  std::vector<int64_t> tokens;
  std::ranges::set_union(some->tokens, others->tokens, std::back_inserter(tokens));
  if (tokens.size() == some->tokens.size()) return some;
  if (tokens.size() == others->tokens.size()) return others;
  TORCH_CHECK_VALUE(tokens.size() == some->tokens.size() + others->tokens.size(),
                    detail::WholeState::layout(some->state).metric,
                    ": other holds some of the same states saved with sync as this metric does, "
                    "and they would count twice; merge the saved states one at a time");
  return std::make_shared<SharedState>(
      SharedState{merged_on_host(some->state, others->state), std::move(tokens)});
}

State Snapshot::merged() const { return shared ? merged_on_host(shared->state, own) : own; }

}  // namespace devmetrics
