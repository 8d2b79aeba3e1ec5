"""An optimizer moves in place, with its parameters."""

from collections.abc import Iterator
from typing import Any

import torch

from devmetrics import _native
from devmetrics._placement.opened import Opened


def contents(optimizer: torch.optim.Optimizer) -> Iterator[tuple[str, Any, bool]]:
    """The path of each value, the value, and whether it belongs on the host."""
    for index, group in enumerate(optimizer.param_groups):
        for key, value in group.items():
            yield f".param_groups[{index}][{key!r}]", value, _is_host_scalar(group, key, value)
        for place, parameter in enumerate(group["params"]):
            for key, value in optimizer.state.get(parameter, {}).items():
                path = f".state[<parameter {place} of group {index}>][{key!r}]"
                yield path, value, _is_host_scalar(group, key, value, parameter)


def open_optimizer(
    optimizer: torch.optim.Optimizer, arbiter: _native.DeviceArbiter, device: torch.device | None
) -> Opened:
    entries, scalars = [], []
    for group in optimizer.param_groups:
        states = [(optimizer.state.get(each, {}), each) for each in group["params"]]
        for table, parameter in [(group, None), *states]:
            for key, value in table.items():
                if not _is_scalar(key, value, parameter):
                    entries.append((table, key))
                elif device not in (None, value.device) and not _is_host_scalar(
                    group, key, value, parameter
                ):
                    scalars.append((table, key))

    def commit(items: list[Any]) -> torch.optim.Optimizer:
        # A count keeps its dtype: bfloat16 could not count past 256.
        moved = arbiter.to([table[key] for table, key in scalars], device)
        for (table, key), item in zip(entries + scalars, items + moved, strict=True):
            if key == "params":
                _follow_replacements(optimizer, table[key], item)
            else:
                table[key] = item
        return optimizer

    return Opened([table[key] for table, key in entries], commit, owns=True, always=bool(scalars))


def _follow_replacements(
    optimizer: torch.optim.Optimizer, parameters: list[Any], moved: list[Any]
) -> None:
    for old, new in zip(parameters, moved, strict=True):
        if new is not old and old in optimizer.state:
            optimizer.state[new] = optimizer.state.pop(old)
    parameters[:] = moved


def _is_scalar(key: str, value: Any, parameter: torch.Tensor | None) -> bool:
    """Such as a count of steps or a learning rate, which is not one value for each weight."""
    if not isinstance(value, torch.Tensor):
        return False
    return parameter is None or key == "step" or value.dim() == 0 < parameter.dim()


def _is_host_scalar(
    group: dict[str, Any], key: str, value: Any, parameter: torch.Tensor | None = None
) -> bool:
    """Most optimizers read these back at every step, which would wait for a device."""
    works_on_device = group.get("fused") or group.get("capturable")
    return _is_scalar(key, value, parameter) and value.is_cpu and not works_on_device
