"""torch's ABI changes with each minor version, and a mismatch would show as an undefined symbol."""

import sys

import torch  # also loads the libraries that _native links to

from devmetrics._built_for import TORCH

if torch.__version__.split(".")[:2] != TORCH.split("."):
    raise ImportError(
        f"devmetrics was built for torch {TORCH}, but this is torch {torch.__version__}. "
        "Build it again, in its source folder:\n"
        f"  {sys.executable} -m pip install scikit-build-core pybind11 cmake ninja\n"
        f"  {sys.executable} -m pip install --no-build-isolation --no-deps --force-reinstall ."
    )
