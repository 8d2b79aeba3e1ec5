"""Finds the tensors that can be reached from an object."""

import contextlib
import functools
import itertools
import math
import types
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch

from devmetrics import _native
from devmetrics._placement import optimizers
from devmetrics._placement.attributes import attributes_of, is_a, lineage
from devmetrics._placement.replicas import Replicas

MODULE_BOOKKEEPING = frozenset(vars(torch.nn.Module())) | {"_trainer", "_fabric"}
_DEAD_ENDS = (type(None), int, float, str, bytes, type, types.ModuleType)
_ON_HOST_BY_DESIGN = {
    "monai.MetaTensor": ("_meta", "_applied_operations", "_pending_operations"),
    "torch.DTensor": ("_spec",),
    "torch.DeviceMesh": ("mesh", "_rank_map"),
    "torch.PackedSequence": ("batch_sizes",),
    "torch_geometric.BaseStorage": ("_slice_dict", "_inc_dict"),
}


class Reached(NamedTuple):
    path: str
    value: Any
    stays: bool  # whether it is meant to stay where it is when its owner moves


def reached(root: Any, *, most: float = math.inf, asks: bool = False) -> Iterator[Reached]:
    """Each tensor once, among the first `most` objects. With `asks`, a mapping of another library
    is asked for its entries, which gives better paths but runs its code."""
    seen: dict[int, Any] = {}  # the objects too, so that no id is used again
    stack = [iter([Reached("", root, False)])]
    while stack and most > 0:
        most -= 1
        if (found := next(stack[-1], None)) is None:
            stack.pop()
        elif id(found.value) not in seen and not isinstance(found.value, _DEAD_ENDS):
            seen[id(found.value)] = found.value
            if isinstance(found.value, torch.Tensor):
                yield found
            stack.append(_children(found, asks))


def names_that_stay(value: Any) -> set[str]:
    kinds = lineage(type(value)) & _ON_HOST_BY_DESIGN.keys()  # type: ignore[arg-type]
    return {name for kind in kinds for name in _ON_HOST_BY_DESIGN[kind]}


def _children(parent: Reached, asks: bool) -> Iterator[Reached]:
    path, value, stays = parent
    if isinstance(value, Replicas):  # they belong where they are
        return
    if isinstance(value, torch.optim.Optimizer):
        for step, each, is_on_host in optimizers.contents(value):
            yield Reached(path + step, each, stays or is_on_host)
        return
    for key, each in _entries(value, asks):
        yield Reached(f"{path}[{key!r}]", each, stays)
    staying = names_that_stay(value)
    for name, each in _named(value):
        is_kept = isinstance(value, _native.Kernel) or name in staying
        yield Reached(f"{path}.{name}", each, stays or is_kept)


def _entries(value: Any, asks: bool) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        yield from dict.items(value)
    elif isinstance(value, types.MappingProxyType) or (asks and isinstance(value, Mapping)):
        yield from value.items()
    elif isinstance(value, list | tuple | deque | set | frozenset) and not _fields_of(value):
        yield from enumerate(value)


def _fields_of(value: Any) -> tuple[str, ...]:
    return getattr(type(value), "_fields", ()) if isinstance(value, tuple) else ()


def _named(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.nn.Module):
        yield from _members(value)
        return
    if isinstance(value, torch.Tensor):
        with torch._C.DisableTorchFunctionSubclass():
            gradient = value.grad if value.is_leaf else None
        yield "grad", gradient
    elif isinstance(value, _native.Kernel):
        yield "tensor", value.tensor
    elif isinstance(value, functools.partial):
        yield from {"func": value.func, "args": value.args, "keywords": value.keywords}.items()
    elif isinstance(value, types.MethodType):
        yield "__self__", value.__self__
    elif isinstance(value, types.FunctionType):
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # it is not bound yet
                yield f"<closure {name}>", cell.cell_contents
    elif fields := _fields_of(value):
        yield from zip(fields, value, strict=False)
    yield from attributes_of(value).items()


def _members(module: torch.nn.Module) -> Iterator[tuple[str, Any]]:
    tables: list[Any] = [module._parameters, module._buffers, module._modules]
    yield from itertools.chain.from_iterable(table.items() for table in tables)
    if script_type := vars(module).get("_concrete_type"):  # TorchScript keeps them all in C++
        yield from ((name, getattr(module, name)) for name in script_type.get_attributes())
        return
    if has_packed_weights(module):
        yield "_weight_bias()", module._weight_bias()  # type: ignore[operator]
    yield from (each for each in vars(module).items() if each[0] not in MODULE_BOOKKEEPING)


def has_packed_weights(module: torch.nn.Module) -> bool:
    """torch's quantised layers keep them in C++, for the host alone."""
    return "_packed_params" in vars(module) and is_a(
        module, "torch.LinearPackedParams", "torch._ConvNd"
    )
