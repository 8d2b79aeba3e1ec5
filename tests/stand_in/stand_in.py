"""The stand-in for the CUDA runtime (see machine.h), as tests see it.

As a program it runs a command on the stand-in: stand_in.py COMMAND...
"""

import contextlib
import ctypes
import os
import sys
from pathlib import Path
from typing import NamedTuple

BUILD = Path(os.environ.get("DEVMETRICS_BUILD", Path(__file__).parents[2] / "build"))
LIBRARIES = [BUILD / "tests/stand_in" / name for name in ("libcuda.so.1", "libhost_values.so")]

_process = ctypes.CDLL(None)
IS_LOADED = hasattr(_process, "stand_in_take_log")
if IS_LOADED:
    _process.stand_in_take_log.restype = ctypes.c_char_p
    _process.stand_in_pinned_bytes.restype = ctypes.c_int64


class Event(NamedTuple):
    kind: str  # "launch", "copy", "wait", "order" or "refusal"
    name: str
    device: int
    stream: int
    size: int  # the blocks of a launch, or the bytes of a copy


def take_log():
    """What has happened since the last call."""
    lines = (line.split("\t") for line in _process.stand_in_take_log().decode().splitlines())
    return [Event(kind, name, *map(int, numbers)) for kind, name, *numbers in lines]


def pinned_bytes():
    return _process.stand_in_pinned_bytes()


@contextlib.contextmanager
def without_values():
    """No work runs, so tensors may be as large as a GPU's."""
    _process.stand_in_set_values(False)
    try:
        yield
    finally:
        _process.stand_in_set_values(True)


if __name__ == "__main__":
    if not all(library.exists() for library in LIBRARIES):
        print("Skipped: the stand-in is built only with nvcc 13 and a torch for CUDA 13.")
        sys.exit(0)
    preloaded = " ".join(str(library.resolve()) for library in LIBRARIES)
    # The stand-in has cuBLAS, but not cuBLASLt.
    environment = {**os.environ, "LD_PRELOAD": preloaded, "DISABLE_ADDMM_CUDA_LT": "1"}
    os.execvpe(sys.argv[1], sys.argv[1:], environment)
