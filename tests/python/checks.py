"""Comparisons that take any metric's value: a float, a tensor or a report."""

import numpy as np
import torch


def as_array(value):
    if isinstance(value, dict):
        value = [as_array(each) for each in value.values()]
    return np.asarray(value.cpu() if isinstance(value, torch.Tensor) else value, dtype=np.float64)


class near:
    """Put it on the left of a tensor or an array: `near(expected) == value`."""

    def __init__(self, expected, tolerance=1e-6):
        self.expected, self.tolerance = as_array(expected), tolerance

    def __eq__(self, value):
        value = as_array(value)
        return value.shape == self.expected.shape and np.allclose(
            value, self.expected, self.tolerance, self.tolerance, equal_nan=True
        )

    def __repr__(self):
        return f"near({self.expected})"
