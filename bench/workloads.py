"""Inputs and work that the CPU and GPU benchmarks share."""

from collections.abc import Callable

import torch

from harness import Work


def noisy_pair(shape: tuple[int, ...], device: str = "cpu") -> tuple[torch.Tensor, torch.Tensor]:
    y = torch.rand(shape, device=device)
    return y.lerp(torch.rand_like(y), 0.2), y


def with_backward(loss: Callable[..., torch.Tensor], y_pred: torch.Tensor, y: torch.Tensor) -> Work:
    leaf = y_pred.clone().requires_grad_()
    return lambda: torch.autograd.grad(loss(leaf, y), leaf)
