"""The build backend: scikit-build-core's, told which versions of torch to build for.

DEVMETRICS_TORCH lists minor versions such as "2.9 2.11", or is "all". They are downloaded to build
against. Without it, the build is for the torch of the environment that is being installed into.
"""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (  # noqa: F401
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

OLDEST, NEWEST = (2, 9), (2, 16)
_FIND_TORCH = """
import importlib.metadata as m, importlib.util as u
if spec := u.find_spec("torch"): print(m.version("torch"), spec.submodule_search_locations[0])
"""


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    needed = build.get_requires_for_build_wheel(config_settings)
    if _listed_versions():
        return [*needed, "pip"]
    return needed if _users_torch() else [*needed, "torch"]  # the newest, as the install brings


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    first, *others = [_downloaded(each) for each in _listed_versions()] or [_users_torch() or ""]
    roots = {
        "cmake.define.DEVMETRICS_TORCH_ROOT": first,
        "cmake.define.DEVMETRICS_OTHER_TORCH_ROOTS": ";".join(others),
    }
    return build.build_wheel(wheel_directory, roots | (config_settings or {}), metadata_directory)


def _listed_versions() -> list[str]:
    """The newest first."""
    every = [f"2.{minor}" for minor in range(NEWEST[1], OLDEST[1] - 1, -1)]
    listed = os.environ.get("DEVMETRICS_TORCH", "").split()
    if listed == ["all"]:
        return every
    for version in listed:
        if (
            not all(map(str.isdigit, version.split(".")))
            or _minor(version) < OLDEST
            or version.count(".") != 1
        ):
            sys.exit(
                f"devmetrics: {version!r} is not a minor version of torch from 2.9 on, such as 2.11"
            )
    return sorted(set(listed), key=_minor, reverse=True)


def _minor(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))


def _downloaded(version: str) -> str:
    folder = Path(os.environ.get("DEVMETRICS_TORCH_FOLDER", "build-wheel/torch"), version).resolve()
    if not (folder / "torch").is_dir():
        command = ["install", "--quiet", "--no-deps", "--no-compile", "--target", str(folder)]
        subprocess.run([sys.executable, "-m", "pip", *command, f"torch=={version}.*"], check=True)
    return str(folder / "torch")


def _users_torch() -> str | None:
    """None if pip is installing into an environment that has none."""
    # pip hides that environment by variables alone, which -E passes over.
    found = subprocess.check_output([sys.executable, "-E", "-c", _FIND_TORCH], text=True, cwd="/")
    version, _, root = found.strip().partition(" ")
    if root and _minor(version) < OLDEST:
        sys.exit(f"devmetrics needs torch 2.9 or later, but this is {version}; upgrade it first")
    backend = importlib.util.find_spec("scikit_build_core")
    is_own_environment = backend is not None and Path(str(backend.origin)).is_relative_to(
        sys.prefix
    )
    if not root and is_own_environment:
        sys.exit(
            "devmetrics must be built for the torch that will run it, but this build cannot see "
            "one. Install torch, and then run these with the same folder or address in place of "
            "the dot, and with `uv pip` if you use that:\n"
            "  pip install scikit-build-core pybind11 cmake ninja\n"
            "  pip install --no-build-isolation .\n"
            "Or name the versions to build for, as in DEVMETRICS_TORCH='2.9 2.11'."
        )
    return root or None
