"""The simulated accelerator that users get, with its counters and the emulated CUDA kernels."""

import ctypes
import functools
import os
from pathlib import Path

import torch

from devmetrics.testing import _simulator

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
    _simulator.accelerator()
    native, sim = _simulator.native(), torch.sim

    def take_counts():
        counts = Counts()
        native.sim_take_counts(ctypes.byref(counts))
        return counts

    sim.take_counts = take_counts
    for name in ("take_hazards", "live_allocations", "pinned_bytes"):
        function = getattr(native, f"sim_{name}")
        function.restype = ctypes.c_int64
        setattr(sim, name, function)
    sim.fail_after = lambda allocations: native.sim_fail_after(ctypes.c_int64(allocations))
    emulator = ctypes.CDLL(str(BUILD / "tests/emulator/libemulator.so"))
    sim.use_cuda_kernels = emulator.emulator_enable
    return sim
