"""Loads the simulated accelerator (see simulator.h) into Python as the device type "sim"."""

import ctypes
import functools
import os
import types
from pathlib import Path

import torch

BUILD = Path(os.environ.get("DEVMETRICS_BUILD", Path(__file__).parents[2] / "build"))


class Counts(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_int64)
        for name in (
            *("host_to_device", "device_to_host", "device_to_device"),
            *("waits", "copy_waits", "ops", "launches"),
        )
    ]

    @property
    def copies(self):
        return self.host_to_device + self.device_to_host + self.device_to_device


@functools.cache
def load():
    """Registers the device, and returns the module that is also `torch.sim`."""
    native = ctypes.CDLL(str(BUILD / "tests/simulator/libsimulator.so"))
    torch.utils.rename_privateuse1_backend("sim")

    def take_counts():
        counts = Counts()
        native.sim_take_counts(ctypes.byref(counts))
        return counts

    sim = types.ModuleType("sim")
    sim.take_counts = take_counts
    for name in ("take_hazards", "live_allocations", "pinned_bytes"):
        function = getattr(native, f"sim_{name}")
        function.restype = ctypes.c_int64
        setattr(sim, name, function)
    sim.fail_after = lambda allocations: native.sim_fail_after(ctypes.c_int64(allocations))
    emulator = ctypes.CDLL(str(BUILD / "tests/emulator/libemulator.so"))
    sim.use_cuda_kernels = emulator.emulator_enable
    sim.current_device, sim.set_device = native.sim_current_device, native.sim_set_device
    sim.is_available = sim.is_initialized = lambda: True
    sim.device_count = lambda: 2
    sim.get_amp_supported_dtype = lambda: [torch.float16, torch.bfloat16]
    sim._is_in_bad_fork = lambda: False
    sim.manual_seed_all = lambda seed: None
    sim.get_rng_state = lambda device=None: torch.empty(0, dtype=torch.uint8)
    sim.set_rng_state = lambda state, device=None: None
    torch._register_device_module("sim", sim)
    return sim
