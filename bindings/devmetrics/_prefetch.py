"""The loop behind `DeviceArbiter.prefetch`."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from devmetrics import _native

Batch = TypeVar("Batch")


def prefetch(uploader: _native.Uploader, batches: Iterable[Batch]) -> Iterator[Batch]:
    uploads = map(uploader.start, batches)
    current = next(uploads, None)
    while current is not None:
        batch, may_take_early = current
        try:
            current = next(uploads, None) if may_take_early else None
        except Exception:
            # The loader's error belongs after the batch in hand.
            uploader.deliver()
            yield batch
            raise
        uploader.deliver()
        yield batch
        del batch
        if not may_take_early:
            current = next(uploads, None)
