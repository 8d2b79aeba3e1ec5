"""Real processes, with Gloo on loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif("config.accelerator.type != 'sim'", reason="needs no GPU")


def torchrun(ranks, script, *arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    paths = [
        str(HERE.parents[1] / "examples"),
        *environment.get("PYTHONPATH", "").split(os.pathsep),
    ]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    command = [*launcher, *rendezvous, script, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def test_the_contract_on_two_and_three_ranks(tmp_path):
    result = torchrun(3, HERE / "on_ranks.py", tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("*.passed"))) == 3


def test_the_example_is_killed_on_two_ranks_and_resumes_on_one(tmp_path):
    pytest.importorskip("skimage")
    example = HERE.parents[1] / "examples/resume_on_ranks.py"
    killed = torchrun(2, example, tmp_path / "resumed", "--die-after=1")
    assert (killed.returncode != 0, "SIGKILL" in killed.stderr) == (True, True)
    resumed = torchrun(1, example, tmp_path / "resumed").stdout.splitlines()
    alone = subprocess.check_output([sys.executable, example, tmp_path / "alone"], text=True)
    assert resumed == ["2 of 5 images were scored before", alone.splitlines()[-1]]
