"""Picks the libraries that were built for this torch, whose ABI changes with each minor version."""

import sys
from pathlib import Path

import torch  # also loads the libraries that _native links to

_PACKAGE = Path(__file__).parent
FOLDER = _PACKAGE / ("_torch" + "_".join(torch.__version__.split(".")[:2]))

if not FOLDER.is_dir():
    _served = sorted(
        tuple(map(int, each.name.removeprefix("_torch").split("_")))
        for each in _PACKAGE.glob("_torch[0-9]*")
    )
    raise ImportError(
        f"devmetrics was built for torch {', '.join(f'{a}.{b}' for a, b in _served)}, but this is "
        f"torch {torch.__version__}. Install one of those. Or, for torch 2.9 or later, build it "
        "again in its source folder:\n"
        f"  {sys.executable} -m pip install scikit-build-core pybind11 cmake ninja\n"
        f"  {sys.executable} -m pip install --no-build-isolation --no-deps --force-reinstall ."
    )
sys.modules["devmetrics"].__path__.append(str(FOLDER))
