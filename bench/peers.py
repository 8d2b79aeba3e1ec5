"""Imports of peers that need help to load."""

import importlib
from types import ModuleType
from unittest import mock

import torch


def import_torcheval() -> ModuleType:
    """It decorates its functions with torch.jit.script, which new torch lacks; they run without."""
    script = getattr(torch.jit, "script", lambda function: function)
    with mock.patch.object(torch.jit, "script", script, create=True):
        return importlib.import_module("torcheval.metrics")


def optional_peer(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"{name} is left out: {error}")
        return None
