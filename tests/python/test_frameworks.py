"""The adapters in whole training runs; see frameworks.py."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch

from test_ranks import torchrun

frameworks = pytest.importorskip("frameworks")


def test_an_ignite_engine(tmp_path):
    frameworks.check_ignite(tmp_path)


def test_a_lightning_trainer(tmp_path):
    frameworks.check_lightning(tmp_path)


def test_both_on_two_ranks_and_ignites_checkpoint_on_one(tmp_path):
    result = torchrun(2, Path(frameworks.__file__), tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("*.passed"))) == 2
    matrix = frameworks.devmetrics.ignite.ConfusionMatrix(10)
    matrix.load_state_dict(torch.load(tmp_path / "checkpoint_4.pt")["matrix"])
    assert matrix.compute().sum() == 2 * 4 * 30


def test_python_metrics_on_one_rank_and_on_three_uneven_ones(tmp_path):
    frameworks.check_python_metrics()
    result = torchrun(3, Path(frameworks.__file__), tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("*.passed"))) == 3


@pytest.mark.parametrize(
    ("adapter", "missing"), [("ignite", "ignite"), ("lightning", "torchmetrics")]
)
def test_a_missing_framework_names_its_extra(adapter, missing):
    script = f"import sys, devmetrics; assert {missing!r} not in sys.modules; "
    script += f"sys.modules[{missing!r}] = None; import devmetrics.{adapter}"
    assert (
        f"devmetrics[{adapter}]"
        in subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=False
        ).stderr
    )
