import sys
from types import ModuleType

_THEIRS, _OURS = "ignite.metrics.", "devmetrics.ignite."


def mirror_leaf_modules() -> None:
    """Makes paths such as devmetrics.ignite.gan.fid import: ignite's module, with our metrics."""
    for path in sorted(name for name in sys.modules if name.startswith(_THEIRS)):
        name = _OURS + path.removeprefix(_THEIRS)
        parent, _, leaf = name.rpartition(".")
        if name in sys.modules or leaf.startswith("_") or parent not in sys.modules:
            continue
        module = sys.modules[name] = ModuleType(name)
        for key, value in vars(sys.modules[path]).items():
            if not key.startswith("_"):
                setattr(
                    module,
                    key,
                    getattr(sys.modules[parent], key, value) if callable(value) else value,
                )
        setattr(sys.modules[parent], leaf, module)
