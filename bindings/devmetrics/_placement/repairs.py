"""The record of what `DeviceArbiter.repair` moved, with what to change in the program."""

import dataclasses
from collections.abc import Iterator
from types import FrameType
from typing import Any

import torch

from devmetrics._placement.locating import MOST_SEARCHED
from devmetrics._placement.reach import reached
from devmetrics._placement.tables import aligned
from devmetrics._watch import calling_frame, line_of


@dataclasses.dataclass
class Repair:
    """One tensor's moves for one op on one line."""

    line: str
    op: str
    tensor: str  # its name on that line if it has one, its dtype and its first shape
    source: torch.device
    destination: torch.device
    advice: str
    count: int = 0
    bytes: int = 0


class Repairs:
    """A sequence of Repair, in the order in which they first came up. As a string it is a table."""

    def __init__(self) -> None:
        self._rows: dict[tuple[Any, ...], Repair] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Repair]:
        return iter(self._rows.values())

    def __getitem__(self, index: int) -> Repair:
        return list(self)[index]

    def __str__(self) -> str:
        if not self:
            return "no repairs"
        heading = ("line", "op", "tensor", "direction", "bytes", "count", "what to change")
        rows = [
            (x.line, x.op, x.tensor, f"{x.source} -> {x.destination}", x.bytes, x.count, x.advice)
            for x in self
        ]
        return aligned([heading, *rows])

    def _add(
        self, op: str, tensors: list[torch.Tensor], device: torch.device, *, to_output: bool
    ) -> None:
        frame = calling_frame()
        line = line_of(frame)
        for index, tensor in enumerate(tensors):
            # Several layers may be called from one line.
            which = id(tensor) if isinstance(tensor, torch.nn.Parameter) else index
            key = line, op, which, tensor.device, device
            if key not in self._rows:
                name, holder = _name_in(frame, tensor)
                kind = f"{str(tensor.dtype).removeprefix('torch.')}{list(tensor.shape)}"
                advice = _advice(tensor, holder, device, to_output)
                self._rows[key] = Repair(
                    line, op, f"{name} {kind}".strip(), tensor.device, device, advice
                )
            self._rows[key].count += 1
            self._rows[key].bytes += tensor.numel() * tensor.element_size()


def _name_in(frame: FrameType | None, tensor: torch.Tensor) -> tuple[str, Any]:
    """Its path from a variable of the frame, and that variable's value."""
    variables = {}
    if frame is not None:
        used = [name for name in frame.f_code.co_names if name in frame.f_globals]
        variables = dict(frame.f_locals) | {name: frame.f_globals[name] for name in used}
    paths = [
        (name + found.path, value)
        for name, value in variables.items()
        for found in reached(value, most=MOST_SEARCHED)
        if found.value is tensor
    ]
    return min(paths, key=lambda each: len(each[0]), default=("", None))


def _advice(tensor: torch.Tensor, holder: Any, device: torch.device, to_output: bool) -> str:
    is_module = isinstance(holder, torch.nn.Module)
    if isinstance(tensor, torch.nn.Parameter) or (
        is_module and any(x is tensor for x in holder.buffers())
    ):
        return f"move its module to {device}"
    if is_module:
        return "register it as a buffer, so that it moves with its module"
    if to_output:
        return f"keep the tensor that is written to on {tensor.device}"
    return f"make it on {device}, or move it there once"
