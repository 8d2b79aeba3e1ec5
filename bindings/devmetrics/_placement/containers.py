"""Opens containers, and copies them so that the caller's never change."""

import contextlib
import copy
import dataclasses
import functools
import types
from collections import OrderedDict, defaultdict, deque
from collections.abc import Mapping, MutableMapping, MutableSequence
from typing import Any

import torch
from torch.utils import _pytree

from devmetrics._placement.attributes import attributes_of, is_a, set_attributes
from devmetrics._placement.locating import MOST_SEARCHED
from devmetrics._placement.opened import Opened
from devmetrics._placement.reach import names_that_stay, reached

_BUILT_IN = (OrderedDict, dict, list, tuple, deque, set, frozenset)
_CACHES = (
    "transformers.Cache",
    "transformers.CacheLayerMixin",
    "transformers.LinearAttentionCacheLayerMixin",
)
_RECORDS = ("types.SimpleNamespace", "argparse.Namespace", *_CACHES)


def open_plainly(value: Any) -> Opened | None:
    """For objects that are nothing but their entries and attributes."""
    base: Any = next((each for each in _BUILT_IN if isinstance(value, each)), None)
    is_record = dataclasses.is_dataclass(value) or is_a(value, *_RECORDS)
    if base is None and not is_record and not hasattr(type(value), "__attrs_attrs__"):
        return None
    entries = [] if base is None else list(base.values(value) if issubclass(base, dict) else value)
    attributes = {} if _is_own_attributes(value) else attributes_of(value)
    kept = names_that_stay(value)
    held = {i: x for i, x in enumerate(entries) if kept and value._fields[i] in kept}

    def rebuild(items: list[Any]) -> Any:
        own = [held.get(index, item) for index, item in enumerate(items[: len(entries)])]
        result = shallow_copy(value) if base is None else _refilled(value, base, own)
        changed = dict(zip(attributes, items[len(entries) :], strict=True))
        set_attributes(result, _with_new_device(changed) if is_a(value, *_CACHES) else changed)
        return result

    shown = [None if index in held else each for index, each in enumerate(entries)]
    return Opened([*shown, *attributes.values()], rebuild)


def open_by_protocol(value: Any) -> Opened | None:
    """For the types in torch's pytree registry, and for other mappings and sequences."""
    if node := _pytree.SUPPORTED_NODES.get(type(value)):
        children, context = node.flatten_fn(value)
        return Opened(list(children), lambda items: node.unflatten_fn(items, context))
    if isinstance(value, Mapping):
        entries = {key: value[key] for key in value}
    elif isinstance(value, MutableSequence) and not has_buffer(value):
        entries = dict(enumerate(value))
    else:
        return None
    return Opened(list(entries.values()), functools.partial(_with_entries, value, entries))


def has_buffer(value: Any) -> bool:
    try:
        memoryview(value).release()
    except (TypeError, ValueError):
        return False
    return True


def shallow_copy(value: Any) -> Any:
    if not hasattr(type(value), "__copy__"):
        # Not copy.copy, which fails on a class that forwards every attribute it lacks.
        with contextlib.suppress(TypeError):  # its base is written in C
            result = object.__new__(type(value))
            set_attributes(result, attributes_of(value))
            return result
    return copy.copy(value)


def outer_copy(root: Any, swaps: dict[int, Any] | None = None) -> Any:
    """A copy of an object, of the containers that are its attributes, and of whatever else lies
    between it and its tensors. Those are shared, unless `swaps` has another for their id."""
    copies, originals = dict(swaps or {}), []

    def copied(value: Any, depth: int) -> Any:
        if id(value) in copies:
            return copies[id(value)]
        is_own_table = depth == 1 and isinstance(value, dict | list)
        if depth > 0 and not is_own_table and not _leads_to_tensors(value):
            return value
        originals.append(value)  # so that its id is not used again
        copies[id(value)] = value  # for a container that holds itself
        if isinstance(value, _BUILT_IN) and (opened := open_plainly(value)):
            copies[id(value)] = opened.rebuild([copied(x, depth + 1) for x in opened.items])
        elif isinstance(value, types.MappingProxyType):
            copies[id(value)] = types.MappingProxyType(copied(dict(value), 0))
        else:
            result = copies[id(value)] = shallow_copy(value)
            attributes = attributes_of(result).items()
            set_attributes(result, {name: copied(each, depth + 1) for name, each in attributes})
        return copies[id(value)]

    return copied(root, 0)


def _leads_to_tensors(value: Any) -> bool:
    if isinstance(value, torch.Tensor | torch.optim.Optimizer) or callable(value):
        return False
    return any(not each.stays for each in reached(value, most=MOST_SEARCHED))


def _is_own_attributes(value: Any) -> bool:
    return isinstance(value, dict) and bool(type(value).__dictoffset__) and vars(value) is value


def _refilled(value: Any, base: Any, entries: list[Any]) -> Any:
    """A copy with new entries. It skips the subclass's constructor, which may take anything."""
    kind = type(value)
    if hasattr(kind, "n_fields"):  # a named tuple that is written in C
        return kind(entries)
    result = base.__new__(kind, entries) if base in (tuple, frozenset) else base.__new__(kind)
    if base is deque:
        deque.__init__(result, entries, value.maxlen)
    elif base in (list, set):
        base.__init__(result, entries)
    elif issubclass(base, dict):
        for key, entry in zip(base.keys(value), entries, strict=True):
            base.__setitem__(result, key, entry)
    if isinstance(value, defaultdict):
        result.default_factory = value.default_factory
    if _is_own_attributes(value):
        object.__setattr__(result, "__dict__", result)
    return result


def _with_entries(value: Any, entries: dict[Any, Any], items: list[Any]) -> Any:
    wanted = dict(zip(entries, items, strict=True))
    changed = {key: new for key, new in wanted.items() if new is not entries[key]}
    result = outer_copy(value, {id(entries[key]): new for key, new in changed.items()})
    for key, new in changed.items():
        if result[key] is not new:  # it makes its entries when it is asked for them
            if not isinstance(value, MutableMapping | MutableSequence):
                return wanted
            result[key] = new
    return result


def _with_new_device(attributes: dict[str, Any]) -> dict[str, Any]:
    """A layer of a transformer's cache notes where its keys are, and makes later tensors there."""
    like = next((each for each in attributes.values() if isinstance(each, torch.Tensor)), None)
    like = attributes.get("keys", like)
    noted = {name for name in ("device", "dtype") if like is not None and attributes.get(name)}
    return attributes | {name: getattr(like, name) for name in noted}
