"""Helps to test code that is written on devmetrics."""

from devmetrics.testing._contract import check_metric
from devmetrics.testing._simulator import accelerator

__all__ = ["accelerator", "check_metric"]
