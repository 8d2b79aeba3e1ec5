"""Opens tensors that are more than their values: those of a subclass, and parameters."""

import copy
from typing import Any

import torch
from torch import Tensor

from devmetrics._placement.attributes import attributes_of, set_attributes
from devmetrics._placement.opened import Opened
from devmetrics._placement.reach import names_that_stay


def has_own_to(tensor: Tensor) -> bool:
    return type(tensor).to is not Tensor.to


def is_wrapper(tensor: Tensor) -> bool:
    """Such as a DTensor. It keeps other tensors inside, and moves them itself."""
    return type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__


def open_subclass(tensor: Tensor) -> Opened:
    attributes, kept = attributes_of(tensor), names_that_stay(tensor)
    moving = [name for name in attributes if name not in kept]

    def rebuild(items: list[Any]) -> Tensor:
        with torch._C.DisableTorchFunctionSubclass():
            result = items[0].as_subclass(type(tensor))
        changed = attributes | dict(zip(moving, items[1:], strict=True))
        for name, each in changed.items():  # its metadata is then its own to change
            set_attributes(result, {name: copy.copy(each) if type(each) in (dict, list) else each})
        return result  # type: ignore[no-any-return]

    with torch._C.DisableTorchFunctionSubclass():
        return Opened([tensor.as_subclass(Tensor), *(attributes[name] for name in moving)], rebuild)


def open_parameter(parameter: Tensor, moved: Tensor | None = None) -> Opened:
    """`moved` is what its own `to` gave, if it has one."""

    def commit(items: list[Any]) -> Tensor:
        data, gradient, attributes = items
        with torch._C.DisableTorchFunctionSubclass():
            result = _holding(parameter, data if moved is None else moved, attributes or {})
            result.grad = gradient
        return result

    with torch._C.DisableTorchFunctionSubclass():
        if moved is not None:
            return Opened([None, parameter.grad, None], commit, always=True)
        data = parameter.detach() if is_wrapper(parameter) else parameter.data
        return Opened(
            [data, parameter.grad, None if is_wrapper(parameter) else vars(parameter)], commit
        )


def _holding(parameter: Tensor, data: Tensor, attributes: dict[str, Any]) -> Tensor:
    """The same object with the new data, so that optimizers see it; a new one only if need be."""
    if is_wrapper(parameter):  # assigning its data would leave the tensors inside behind
        parameter.grad = None
        other = torch.nn.Parameter(data, parameter.requires_grad)
        try:
            torch.utils.swap_tensors(parameter, other)
        except RuntimeError:  # something else holds it
            return other
    elif torch._has_compatible_shallow_copy_type(parameter, data):
        parameter.data = data
    else:
        attributes = vars(parameter) | attributes
        parameter = Tensor._make_subclass(type(parameter), data, parameter.requires_grad)
    vars(parameter).update(attributes)
    return parameter
