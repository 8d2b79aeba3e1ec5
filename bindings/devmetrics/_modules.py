"""Finds a module's tensors, and puts their copies back once all of them have been made."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

_BOOKKEEPING = frozenset(vars(torch.nn.Module()))


class ModuleMove:
    def __init__(self, module: torch.nn.Module) -> None:
        self._module = module
        self._slots = [slot for each in module.modules() for slot in _slots_of(each)]
        held = {id(t): t for value, _ in self._slots for t in _tensors_in(value)}
        gradients = [t.grad for t in held.values() if t.is_leaf and t.grad is not None]
        self._originals = list((held | {id(t): t for t in gradients}).values())
        self.tensors = [t.detach() if _is_trainable(t) else t for t in self._originals]

    def commit(self, copies: list[torch.Tensor]) -> torch.nn.Module:
        moved = {
            id(original): copy
            for original, given, copy in zip(self._originals, self.tensors, copies, strict=True)
            if copy is not given
        }
        for tensor in self._originals:
            if id(tensor) in moved and _is_trainable(tensor):
                moved[id(tensor)] = _refilled(tensor, moved)
        for value, put in self._slots:
            if any(moved.get(id(tensor), tensor) is not tensor for tensor in _tensors_in(value)):
                put(_replaced(value, moved))
        for each in self._module.modules():
            if isinstance(each, torch.nn.RNNBase):
                each.flatten_parameters()
        return self._module


def _slots_of(module: torch.nn.Module) -> Iterator[tuple[Any, Callable[[Any], None]]]:
    """Each value that may hold tensors, with the way to replace it."""
    if script_type := vars(module).get("_concrete_type"):  # TorchScript keeps them all in C++
        names = script_type.get_attributes()
        yield from ((getattr(module, n), partial(setattr, module, n)) for n in names)
        return
    tables: list[Any] = [module._parameters, module._buffers, vars(module)]
    for table in tables:
        for name, value in table.items():
            if name not in _BOOKKEEPING:
                yield value, partial(table.__setitem__, name)


def _tensors_in(value: Any) -> list[torch.Tensor]:
    """One level only: deeper, an attribute may lead to anything, such as a trainer."""
    if type(value) is dict:
        value = list(value.values())
    items = value if type(value) in (list, tuple) else [value]
    return [item for item in items if isinstance(item, torch.Tensor)]


def _replaced(value: Any, moved: dict[int, torch.Tensor]) -> Any:
    if type(value) is dict:
        return {key: moved.get(id(item), item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(moved.get(id(item), item) for item in value)
    return moved[id(value)]


def _is_trainable(tensor: torch.Tensor) -> bool:
    return isinstance(tensor, torch.nn.Parameter) or (tensor.is_leaf and tensor.requires_grad)


def _refilled(tensor: torch.Tensor, moved: dict[int, torch.Tensor]) -> torch.Tensor:
    """The same object with the new data, so that optimisers see it; a new one only if need be."""
    data, gradient = moved[id(tensor)], moved.get(id(tensor.grad), tensor.grad)
    if torch._has_compatible_shallow_copy_type(tensor, data):
        tensor.data = data
    elif isinstance(tensor, torch.nn.Parameter):
        tensor = torch.nn.Parameter(data, tensor.requires_grad)
    else:
        tensor = data.requires_grad_()
    tensor.grad = gradient
    return tensor
