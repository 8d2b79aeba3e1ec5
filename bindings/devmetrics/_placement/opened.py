"""What the native walk over a nest needs to know of an object."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Opened(NamedTuple):
    items: list[Any]
    rebuild: Callable[[list[Any]], Any]  # from the same items, some of them moved
    owns: bool = False  # it changes in place, and so do the parameters among its items
    always: bool = False  # it must be rebuilt even if no item has moved


def replaced_by(result: Any) -> Opened:
    return Opened([], lambda _: result, always=True)
