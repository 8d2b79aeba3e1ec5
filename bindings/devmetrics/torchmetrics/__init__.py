"""torchmetrics 1.9, with most of its metrics running on devmetrics' kernels.

    import devmetrics.torchmetrics as torchmetrics

It has the same modules, names, signatures and numbers. `is_native` tells which classes and
functions run on devmetrics; every other name is torchmetrics' own.
"""

from typing import Any

from devmetrics._extras import require

_original = require("torchmetrics", extra="torchmetrics")
if not _original.__version__.startswith("1.9."):
    raise ImportError(
        f"devmetrics.torchmetrics needs torchmetrics 1.9, but {_original.__version__} is "
        "installed; run: pip install 'devmetrics[torchmetrics]'"
    )

from devmetrics.torchmetrics import _modules  # noqa: E402
from devmetrics.torchmetrics._modules import is_native  # noqa: E402

__all__ = [*_original.__all__, "is_native"]
_modules.install()


def __dir__() -> list[str]:
    return [*dir(_original), "is_native"]


def __getattr__(name: str) -> Any:
    return globals().setdefault(name, _modules.counterpart(getattr(_original, name)))
