// The emulated kernels as those of the simulated accelerator.
#include "emulator.h"

#include "kernels/cuda/kernels.h"
#include "kernels/registry.h"
#include "simulator.h"

void emulator_enable(bool enabled) {
  namespace kernels = devmetrics::kernels;
  emulator::submit = sim::launch;
  kernels::register_kernels(sim::kType, enabled ? &kernels::cuda::all_kernels() : nullptr);
}

void emulator_fail_after(int calls) { emulator::calls_before_failure = calls; }
