"""Odd tensors, limits, and memory that runs out."""

import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.utils._pytree import tree_map_only

from batch_registry import BATCH_ENTRIES, of_tensors
from checks import near
from registry import ENTRIES


class Wrapper(torch.Tensor):
    """A subclass with no storage of its own."""

    @staticmethod
    def __new__(cls, inner):
        self = cls._make_wrapper_subclass(cls, inner.shape, dtype=inner.dtype)
        self.inner = inner
        return self

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        args, kwargs = tree_map_only(cls, lambda x: x.inner, (args, kwargs or {}))
        return op(*args, **kwargs)


class Rewrapping(torch.Tensor):
    """The same, but its results are of its own kind, as those of a DTensor are."""

    @staticmethod
    def __new__(cls, inner):
        self = cls._make_wrapper_subclass(
            cls, inner.shape, inner.stride(), dtype=inner.dtype, device=inner.device
        )
        self.inner = inner
        return self

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        return tree_map_only(
            torch.Tensor, cls, Wrapper.__torch_dispatch__.__func__(cls, op, types, args, kwargs)
        )


def freed(x):
    """As FSDP leaves a parameter."""
    x = x.clone()
    x.untyped_storage().resize_(0)
    return x


ODD = {
    "sparse": lambda x: x.to_sparse(),
    "meta": lambda x: x.to("meta"),
    "nested": lambda x: torch.nested.nested_tensor(list(x)),
    "jagged": lambda x: torch.nested.nested_tensor(list(x[:, None]), layout=torch.jagged),
    "mkldnn": lambda x: x.float().to_mkldnn(),
    "conjugate": lambda x: x.to(torch.complex64).conj(),
    "negative": lambda x: torch.complex(x.double(), -x.double()).conj().imag.to(x.dtype),
    "empty samples": lambda x: x[..., None][..., :0],
    "scalar": lambda x: x.flatten()[0],
    "fake": lambda x: FakeTensorMode().from_tensor(x),
    "freed": freed,
    "parameter": lambda x: torch.nn.Parameter(x, requires_grad=x.is_floating_point()),
}
if hasattr(torch, "quantize_per_tensor"):
    ODD["quantised"] = lambda x: torch.quantize_per_tensor(x.float(), 1, 0, torch.qint32)


@pytest.mark.parametrize("entry", ENTRIES + BATCH_ENTRIES, ids=str)
def test_odd_tensors_give_the_right_value_or_an_error(entry):
    batch = entry.data(3) if entry in ENTRIES else entry.batch(0)
    if not isinstance(batch[0], torch.Tensor):
        return pytest.skip("takes no tensors")
    expected = near(entry.make().update(*batch).compute())
    for kind, make_odd in ODD.items():
        for which in range(len(batch)):
            if kind == "scalar" and entry.name in (
                "Average",
                "GeometricAverage",
                "Sum",
                "Minimum",
                "Maximum",
            ):
                continue  # a good weight
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # that some of these are prototypes
                odd = [make_odd(x) if i == which else x for i, x in enumerate(batch)]
            metric, refusal = entry.make(), entry.name
            try:
                assert expected == metric.update(*odd).compute(), (kind, which)
            except (TypeError, ValueError) as error:
                refusal = str(error)
            assert refusal.split(":")[0] in repr(metric), (kind, which)


@pytest.mark.parametrize("entry", ENTRIES + list(filter(of_tensors, BATCH_ENTRIES)), ids=str)
@pytest.mark.parametrize("kind", [Wrapper, Rewrapping])
def test_a_wrapper_subclass_is_scored_by_its_values(entry, kind):
    batch = entry.data(3) if entry in ENTRIES else entry.batch(0)
    expected = near(entry.make().update(*batch).compute())
    for which in range(len(batch)):
        odd = [kind(x) if i == which else x for i, x in enumerate(batch)]
        assert expected == entry.make().update(*odd).compute()


def test_limits_under_a_cap_on_memory(tmp_path):
    subprocess.run(
        [sys.executable, Path(__file__).with_name("short_of_memory.py"), tmp_path],
        check=True,
        timeout=200,
    )
