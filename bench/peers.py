"""Imports of peers that need help to load."""

import importlib
from types import ModuleType
from typing import Any
from unittest import mock

import torch


def import_scripted(name: str) -> ModuleType:
    """For a peer that uses the decorators of torch.jit, which new torch lacks; it runs without."""
    decorators: dict[str, Any] = {
        each: getattr(torch.jit, each, lambda function: function)
        for each in ("script", "interface", "script_if_tracing")
    }
    with mock.patch.multiple(torch.jit, create=True, **decorators):
        return importlib.import_module(name)


def import_torcheval() -> ModuleType:
    return import_scripted("torcheval.metrics")


def optional_peer(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"{name} is left out: {error}")
        return None
