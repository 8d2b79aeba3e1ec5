"""The arguments of one update(), and the ways to cut, join and convert them."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from devmetrics import _native
from devmetrics._custom import arguments, values

_ARBITER = _native.DeviceArbiter()


@dataclass
class Batch:
    inputs: tuple[Any, ...]
    named: dict[str, Any]

    @staticmethod
    def of(given: Any) -> "Batch":
        if isinstance(given, Mapping):
            batch = Batch((), dict(given))
        else:
            batch = Batch(tuple(given) if isinstance(given, tuple | list) else (given,), {})
        return batch.mapped(lambda x: _ARBITER.borrow(x) if arguments.is_foreign_array(x) else x)

    def __len__(self) -> int:
        return next(arguments.lengths_in([*self.inputs, *self.named.values()]), 1)

    def tensors(self) -> Iterator[torch.Tensor]:
        leaves = values.leaves((self.inputs, self.named))
        return (leaf for _, leaf in leaves if isinstance(leaf, torch.Tensor))

    def mapped(self, convert: Callable[[Any], Any]) -> "Batch":
        return Batch(*values.mapped(convert, (self.inputs, self.named)))

    def with_tensors(self, convert: Callable[[torch.Tensor], torch.Tensor]) -> "Batch":
        return self.mapped(lambda x: convert(x) if isinstance(x, torch.Tensor) else x)

    def cut_at(self, cuts: Sequence[int]) -> list["Batch"]:
        edges = sorted({0, *(cut for cut in cuts if cut < len(self)), len(self)})
        return [self._rows(list(range(*ends))) for ends in itertools.pairwise(edges)]

    def _rows(self, indices: list[int]) -> "Batch":
        def rows(value: Any) -> Any:
            return arguments.rows_at(value, len(self), indices, _ARBITER)

        return Batch(tuple(map(rows, self.inputs)), rows(self.named))


class CannotJoinError(Exception):
    pass


def _concatenated(parts: Sequence[Any]) -> Any:
    if all(isinstance(part, list | tuple) for part in parts):
        return [row for part in parts for row in part]
    are_tensors = all(map(torch.is_tensor, parts))
    if not are_tensors or len({(x.shape[1:], x.dtype, x.device) for x in parts}) > 1:
        raise CannotJoinError
    return torch.cat(list(parts))


def joined(batches: Sequence[Batch]) -> Batch:
    """Raises CannotJoinError if they differ in more than their samples."""
    lengths = [len(batch) for batch in batches]

    def join(parts: Sequence[Any]) -> Any:
        first = parts[0]
        if isinstance(first, Mapping):
            if any(part.keys() != first.keys() for part in parts):
                raise CannotJoinError
            return {name: join([part[name] for part in parts]) for name in first}
        if all(map(arguments.has_rows, parts)) and list(map(len, parts)) == lengths:
            return _concatenated(parts)
        is_plain = isinstance(first, str | int | float)
        if all(part is first or (is_plain and part == first) for part in parts):
            return first
        raise CannotJoinError

    if len({len(batch.inputs) for batch in batches}) > 1:
        raise CannotJoinError
    columns = zip(*(batch.inputs for batch in batches), strict=True)
    return Batch(tuple(map(join, columns)), join([batch.named for batch in batches]))
