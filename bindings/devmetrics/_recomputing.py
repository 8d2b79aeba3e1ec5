"""The gradient of a batch's value, which costs nothing until it is asked for."""

from collections.abc import Callable, Sequence
from typing import Any

import torch


class _Recomputed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: Callable[[], torch.Tensor], formula: Any, *inputs: Any) -> Any:
        ctx.formula = formula
        ctx.others = [None if isinstance(each, torch.Tensor) else each for each in inputs]
        ctx.save_for_backward(
            *(each if isinstance(each, torch.Tensor) else None for each in inputs)
        )
        return value()

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> Any:
        needed, keeps_graph = ctx.needs_input_grad[2:], torch.is_grad_enabled()
        with torch.enable_grad():
            # Views, so that the inputs' own hooks and history are left to the outer pass.
            inputs = [
                other if saved is None else saved.view_as(saved)
                for saved, other in zip(ctx.saved_tensors, ctx.others, strict=True)
            ]
            value = ctx.formula(*inputs)
            found = iter(
                torch.autograd.grad(
                    value,
                    [each for each, is_needed in zip(inputs, needed, strict=True) if is_needed],
                    gradients[0].to(value.dtype).view_as(value),
                    create_graph=keeps_graph,
                    allow_unused=True,
                )
            )
        return None, None, *(next(found) if is_needed else None for is_needed in needed)


def with_gradient_of(formula: Callable[..., Any], value: torch.Tensor, batch: Sequence[Any]) -> Any:
    """The value, with the gradient that `formula(*batch)` has."""
    return _Recomputed.apply(value.detach, formula, *batch)
