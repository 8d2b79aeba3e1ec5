"""Opens the containers that the native walk does not know: all but plain list, tuple and dict."""

import copy
import dataclasses
from collections.abc import Callable, Iterable, Mapping, MutableMapping, MutableSequence
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import PackedSequence

from devmetrics._modules import ModuleMove


class Opened(NamedTuple):
    items: Iterable[Any]
    rebuild: Callable[[list[Any]], Any]  # from the same items, some of them moved
    is_module: bool = False


def open_container(value: Any) -> Opened | None:
    if isinstance(value, torch.nn.Module):
        move = ModuleMove(value)
        return Opened(move.tensors, move.commit, is_module=True)
    if isinstance(value, PackedSequence):  # its batch_sizes must stay on the host
        return Opened(
            [value.data, value.sorted_indices, value.unsorted_indices],
            lambda items: PackedSequence(items[0], value.batch_sizes, *items[1:]),
        )
    if isinstance(value, tuple):
        return Opened(value, getattr(value, "_make", type(value)))
    # Before dataclasses: model outputs that are both keep their fields in step with their keys.
    if isinstance(value, MutableMapping):
        return _opened_copy(value, {key: value[key] for key in value}, type(value).__setitem__)
    if isinstance(value, Mapping):
        return Opened(value.values(), lambda items: dict(zip(value, items, strict=True)))
    if isinstance(value, MutableSequence) and not _has_buffer(value):
        return _opened_copy(value, dict(enumerate(value)), type(value).__setitem__)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if hasattr(value, field.name)]
        # Not dataclasses.replace, which would run __post_init__ again.
        return _opened_copy(value, {n: getattr(value, n) for n in names}, object.__setattr__)
    return None


def _opened_copy(value: Any, entries: dict[Any, Any], put: Callable[..., None]) -> Opened:
    def rebuild(items: list[Any]) -> Any:
        result = copy.copy(value)
        for (key, old), new in zip(entries.items(), items, strict=True):
            if new is not old:
                put(result, key, new)
        return result

    return Opened(entries.values(), rebuild)


def _has_buffer(value: Any) -> bool:
    try:
        memoryview(value).release()
    except TypeError:
        return False
    return True
