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
