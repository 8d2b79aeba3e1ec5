"""One face for the simulator and for real CUDA, so that the same tests run on both."""

import contextlib

import pytest
import torch

import simulator

NEEDS_GPU = pytest.mark.skipif("not config.accelerator.is_real()", reason="needs a GPU")


class Accelerator:
    def is_real(self):
        return self.type == "cuda" and torch.cuda.is_available()

    def device(self, index=None):
        if index is not None and index >= self.module.device_count():
            pytest.skip(f"needs {index + 1} devices")
        return torch.device(self.type, index)

    def set_device(self, index):
        self.module.set_device(self.device(index).index)

    def stream(self):
        """A side stream that starts after the work so far; `with` makes it current."""
        stream = torch.Stream(self.device(0))
        stream.wait_stream(torch.accelerator.current_stream(0))
        return stream


class Simulated(Accelerator):
    type = "sim"

    forms = ("aten", "fused")

    def __init__(self):
        self.module = simulator.load()

    @contextlib.contextmanager
    def session(self, form):
        self.module.use_cuda_kernels(form == "fused")
        self.module.set_device(0)
        for index in range(self.module.device_count()):
            torch.accelerator.synchronize(index)
        self.module.take_counts()
        yield self
        self.module.fail_after(-1)
        assert self.module.take_hazards() == 0, "a race between streams, or an early free"

    @contextlib.contextmanager
    def forbid_waits(self, *, and_copies=False):
        self.module.take_counts()
        yield
        counts = self.module.take_counts()
        assert counts.waits == 0
        if and_copies:
            assert (counts.copies, counts.copy_waits) == (0, 0)


class Cuda(Accelerator):
    type = "cuda"
    module = torch.cuda
    forms = ("fused",)

    @contextlib.contextmanager
    def session(self, form):
        if not self.is_real():
            pytest.skip("needs a GPU")
        torch.cuda.set_device(0)
        yield self
        torch.cuda.synchronize()

    @contextlib.contextmanager
    def forbid_waits(self, *, and_copies=False):
        """Copies are not seen here: tests check the ledger too."""
        torch.cuda.set_sync_debug_mode("error")
        try:
            yield
        finally:
            torch.cuda.set_sync_debug_mode("default")
