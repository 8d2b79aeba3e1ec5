"""Loads the simulated accelerator, which src/simulator/simulator.h describes."""

import contextlib
import ctypes
import functools
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from devmetrics import _native

_NAME = "sim"
_DEVICES = 2


def accelerator() -> torch.device:
    """A simulated accelerator, for machines with none. It returns the first of its two devices.

    They compute on the CPU, but refuse tensors on mixed devices as CUDA does. From the first call
    on, the process has the device type "sim", and torch.accelerator refers to it.
    """
    native()
    if not _has_autograd_threads():
        torch.autograd.set_multithreading_enabled(False)
    return torch.device(_NAME, 0)


@functools.cache
def native() -> ctypes.CDLL:
    owner = torch._C._get_privateuse1_backend_name()
    if owner != "privateuseone":
        raise RuntimeError(
            f"accelerator: torch has one slot for an outside back end, PrivateUse1, and {owner!r} "
            "has it; use that device, or run these tests in a process that does not load it"
        )
    library = ctypes.CDLL(str(Path(_native.__file__).parent / "lib/libdevmetrics_simulator.so"))
    torch.utils.rename_privateuse1_backend(_NAME)
    torch._register_device_module(_NAME, _device_module(library))
    return library


@functools.cache
def _has_autograd_threads() -> bool:
    """Autograd starts a thread for each device at its first backward pass, and never again."""
    try:
        with torch.inference_mode(False), torch.enable_grad():
            torch.ones((), device=f"{_NAME}:{_DEVICES - 1}", requires_grad=True).neg().backward()
    except RuntimeError:
        return False
    return True


def _device_module(library: ctypes.CDLL) -> types.ModuleType:
    """What torch and other libraries expect of `torch.sim`."""

    def set_device(device: Any) -> None:
        index = device if isinstance(device, int) else torch.device(device).index
        if index is not None and index >= _DEVICES:
            raise ValueError(f"set_device: there is no {_NAME}:{index}, but {_DEVICES} devices")
        library.sim_set_device(-1 if index is None else index)

    @contextlib.contextmanager
    def device(which: Any) -> Iterator[None]:
        before = library.sim_current_device()
        set_device(before if which is None else which)
        try:
            yield
        finally:
            set_device(before)

    module = types.ModuleType(_NAME)
    vars(module).update(
        current_device=library.sim_current_device,
        set_device=set_device,
        device=device,
        device_count=lambda: _DEVICES,
        synchronize=torch.accelerator.synchronize,
        current_stream=torch.accelerator.current_stream,
        is_available=lambda: True,
        is_initialized=lambda: True,
        _is_in_bad_fork=lambda: False,
        get_amp_supported_dtype=lambda: [torch.float16, torch.bfloat16],
        # Random ops run on the CPU, with its generator.
        manual_seed_all=lambda seed: None,
        get_rng_state=lambda device=None: torch.get_rng_state(),
        set_rng_state=lambda state, device=None: torch.set_rng_state(state),
    )
    return module
