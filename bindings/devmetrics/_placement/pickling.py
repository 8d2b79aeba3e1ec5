"""Pickle and deepcopy of arbiters and kernels. Saved pickles name the restore functions."""

from typing import Any

import torch

from devmetrics import _native


def own_rows(arbiter: _native.DeviceArbiter) -> list[tuple[Any, ...]]:
    """The policy's rows that come before the default table."""
    rows = arbiter.policy.rows[: -len(_native.Policy().rows)]
    return [(row.kernel, row.inputs, row.run_on, row.reason, row.warn) for row in rows]


def reduce_arbiter(arbiter: _native.DeviceArbiter) -> tuple[Any, ...]:
    return restore_arbiter, (own_rows(arbiter),)


def restore_arbiter(rows: list[tuple[Any, ...]]) -> _native.DeviceArbiter:
    return _native.DeviceArbiter(_native.Policy([_native.Policy.Row(*row) for row in rows]))


def reduce_kernel(kernel: _native.Kernel) -> tuple[Any, ...]:
    return restore_kernel, (kernel.tensor,)


def restore_kernel(tensor: torch.Tensor) -> _native.Kernel:
    return _native.DeviceArbiter().keep(tensor)
