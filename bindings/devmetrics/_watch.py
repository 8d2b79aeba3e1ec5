"""Scopes that see every copy between devices and every blocking read, in anyone's torch code."""

import contextlib
import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Literal

import torch

from devmetrics import _native

_LIBRARIES = tuple(os.path.dirname(file) + os.sep for file in (torch.__file__, __file__))


class Watch:
    """What a `watch()` scope has seen. As a string it is the table."""

    def __init__(self, scope: _native.OpenWatch) -> None:
        self._scope = scope

    @property
    def transfers(self) -> list[_native.Transfers]:
        return self._scope.transfers()

    def __str__(self) -> str:
        return self._scope.table()


@contextlib.contextmanager
def watch(*, quiet: bool = False) -> Iterator[Watch]:
    """Records this thread's transfers, and prints their table at the end unless `quiet`."""
    scope = _native.OpenWatch()
    try:
        yield Watch(scope)
    finally:
        scope.close()
        if not quiet:
            print(scope.table())


@contextlib.contextmanager
def transfer_guard(level: Literal["allow", "log", "disallow"]) -> Iterator[None]:
    """Warns of this thread's transfers ("log"), or raises RuntimeError for them ("disallow").

    An arbiter's transfer raises at once, and any other when the scope closes. The innermost guard
    decides, so "allow" makes an exception.
    """
    if level not in ("allow", "log", "disallow"):
        raise ValueError(f"transfer_guard: level is {level!r}; use 'allow', 'log' or 'disallow'")
    scope = _native.OpenGuard(level)
    try:
        yield
        scope.close()
    finally:
        scope.dismiss()


def calling_frame() -> FrameType | None:
    """The innermost outside torch and this package."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_LIBRARIES):
        frame = frame.f_back
    return frame


def calling_line() -> str:
    return line_of(calling_frame())


def line_of(frame: FrameType | None) -> str:
    """With its path cut short."""
    if frame is None:
        return "(no Python frame, as in a backward pass)"
    path = frame.f_code.co_filename.rpartition("site-packages" + os.sep)[2]
    return f"{path.removeprefix(os.getcwd() + os.sep)}:{frame.f_lineno}"
