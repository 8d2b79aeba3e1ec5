"""What many tests share: comparisons that take any metric's value, peers and the profiler."""

import contextlib
import importlib
import warnings

import numpy as np
import pytest
import torch

PEERS = (
    "sklearn",
    "scipy",
    "ignite",
    "nltk",
    "rouge_score",
    "jiwer",
    "sacrebleu",
    "pytrec_eval",
    "pycocotools",
    "torchmetrics",
)


@contextlib.contextmanager
def skipping_without_peer():
    """The GPU check may have to do without a peer. Then only the tests that ask it are skipped."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (peer := error.name.partition(".")[0]) not in PEERS:
            raise
        pytest.skip(f"needs {peer}")


def library(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # MONAI and PyG still use these names, which torch 2.16 has made private.
        for each in ("script", "interface", "script_if_tracing"):
            if not hasattr(torch.jit, each):
                setattr(torch.jit, each, getattr(torch.jit._script, each, lambda x: x))
        return importlib.import_module(name)


def formula_of(name):
    """As in peer_formulas.py, which is imported only when a value is wanted."""

    def formula(*batch, **options):
        with skipping_without_peer():
            import peer_formulas
        return peer_formulas.evaluate(name, *batch, **options)

    return formula


def profiled(activity=torch.profiler.ProfilerActivity.CPU):
    """Without acc_events, torch 2.11 warns that it keeps the events of one cycle only."""
    return torch.profiler.profile(activities=[activity], acc_events=True)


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
