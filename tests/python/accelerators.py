"""One face for the simulator, a GPU and the stand-in for one, so that all run the same tests."""

import contextlib
import warnings

import pytest
import torch

import simulator
import stand_in
from checks import profiled

NEEDS_GPU = pytest.mark.skipif("not config.accelerator.is_real()", reason="needs a GPU")
NEEDS_CUDA = pytest.mark.skipif(
    "not config.accelerator.has_cuda()", reason="needs a GPU, or the stand-in for one"
)


class Accelerator:
    def has_cuda(self):
        return self.type == "cuda" and torch.cuda.is_available()

    def is_real(self):
        return self.has_cuda() and not stand_in.IS_LOADED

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
    activity = torch.profiler.ProfilerActivity.CUDA

    @contextlib.contextmanager
    def session(self, form):
        if not self.has_cuda():
            pytest.skip("needs a GPU")
        torch.cuda.set_device(0)
        yield self
        torch.cuda.synchronize()

    @contextlib.contextmanager
    def forbid_waits(self, *, and_copies=False):
        """Copies are not seen here: tests check the ledger too."""
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Synchronization debug mode is a prototype")
                torch.cuda.set_sync_debug_mode("error")
            yield
        finally:
            torch.cuda.set_sync_debug_mode("default")

    def work_of(self, action):
        """The name of each kernel and copy that `action()` gives a device."""
        torch.cuda.synchronize()
        with profiled(self.activity) as profile:
            action()
            torch.cuda.synchronize()
        return [event.name for event in profile.events() if event.device_type.name == "CUDA"]


class StandIn(Cuda):
    activity = torch.profiler.ProfilerActivity.CPU  # CUPTI needs a real driver

    @contextlib.contextmanager
    def session(self, form):
        stand_in.take_log()
        # The stand-in has no cuDNN, so convolutions use torch's own kernels.
        with super().session(form), torch.backends.cudnn.flags(enabled=False):
            yield self
        self.take_log()

    def take_log(self):
        log = stand_in.take_log()
        refusals = {event.name for event in log if event.kind == "refusal"}
        assert not refusals, refusals
        return log

    @contextlib.contextmanager
    def forbid_waits(self, *, and_copies=False):
        self.take_log()
        with super().forbid_waits():
            yield
        forbidden = ("wait", "copy") if and_copies else ("wait",)
        assert [event for event in self.take_log() if event.kind in forbidden] == []

    def work_of(self, action):
        self.take_log()
        super().work_of(action)  # the profiler finds nothing here, but its warnings show
        return [event.name for event in self.take_log() if event.kind in ("launch", "copy")]
