"""An object's attributes, read and written without running any code of its class."""

import contextlib
import copyreg
import functools
from typing import Any


def attributes_of(value: Any) -> dict[str, Any]:
    found = {}
    with contextlib.suppress(AttributeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for name in _slots_of(type(value)):  # type: ignore[arg-type]
        with contextlib.suppress(AttributeError):
            found[name] = object.__getattribute__(value, name)
    return found


def set_attributes(value: Any, attributes: dict[str, Any]) -> None:
    slots = _slots_of(type(value))  # type: ignore[arg-type]
    for name, each in attributes.items():
        if name in slots:
            object.__setattr__(value, name, each)
        else:
            object.__getattribute__(value, "__dict__")[name] = each


@functools.lru_cache(maxsize=1024)
def _slots_of(kind: type) -> tuple[str, ...]:
    return tuple(copyreg._slotnames(kind))  # type: ignore[attr-defined]


@functools.lru_cache(maxsize=1024)
def lineage(kind: Any) -> frozenset[str]:
    """Names such as "monai.MetaTensor" for a class and its bases, so that none need be imported."""
    return frozenset(
        f"{each.__module__.partition('.')[0]}.{each.__name__}" for each in kind.__mro__
    )


def is_a(value: Any, *names: str) -> bool:
    return not lineage(type(value)).isdisjoint(names)  # type: ignore[arg-type]
