"""Fixtures for pytest. In conftest.py, write: pytest_plugins = ["devmetrics.testing.fixtures"]"""

import pytest
import torch

from devmetrics import testing


@pytest.fixture
def accelerator() -> torch.device:
    """The simulated accelerator's first device."""
    return testing.accelerator()
