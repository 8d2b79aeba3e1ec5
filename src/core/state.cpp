#include "devmetrics/state.h"

#include "ops/sum.h"

namespace devmetrics {

at::Tensor State::sum(Slot slot) const { return ops::value_of_sum((*this)[slot]); }

// NOLINTNEXTLINE(readability-make-member-function-const): it writes to the tensor
void State::add(Slot slot, const at::Tensor& value) { ops::add_to_sum((*this)[slot], value); }

}  // namespace devmetrics
