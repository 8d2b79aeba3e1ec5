"""The loop behind `DeviceArbiter.prefetch`."""

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, Generic, TypeVar

from devmetrics import _native

Batch = TypeVar("Batch")


class Prefetched(Generic[Batch]):
    """A loader whose batches are on a device. Each loop over it is a new pass, unless next() has
    begun one, or the loader is itself an iterator."""

    def __init__(
        self, new_uploader: Callable[[], _native.Uploader], loader: Iterable[Batch]
    ) -> None:
        self._new_uploader, self._loader = new_uploader, loader
        self._begun: Generator[Batch, None, None] | None = None

    def __iter__(self) -> Iterator[Batch]:
        is_open = self._begun is not None and self._begun.gi_frame is not None  # type: ignore[attr-defined]
        if is_open or isinstance(self._loader, Iterator):
            return self._own_pass()
        return _one_pass(self._new_uploader(), self._loader)

    def __next__(self) -> Batch:
        return next(self._own_pass())

    def __len__(self) -> int:
        loader: Any = self._loader
        return len(loader)

    def __bool__(self) -> bool:
        return True

    def close(self) -> None:
        """Ends the pass that next() goes through, and frees the batch that was fetched early."""
        self._own_pass().close()

    def _own_pass(self) -> Generator[Batch, None, None]:
        if self._begun is None:
            self._begun = _one_pass(self._new_uploader(), self._loader)
        return self._begun


def _one_pass(uploader: _native.Uploader, batches: Iterable[Batch]) -> Generator[Batch, None, None]:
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
