"""Helps to test code that is written on devmetrics."""

from devmetrics.testing._contract import check_metric

__all__ = ["check_metric"]
