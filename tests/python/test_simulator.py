"""devmetrics.testing.accelerator."""

import io
import subprocess
import sys

import pytest
import torch
from torch import nn

pytestmark = pytest.mark.skipif("config.accelerator.type != 'sim'", reason="needs the simulator")


def test_it_trains_under_autocast_and_saves():
    results = []
    for device in ("cpu", "sim:0"):
        torch.manual_seed(0)
        model = nn.Sequential(
            *(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(inplace=True), nn.MaxPool2d(2)),
            *(nn.ConvTranspose2d(4, 4, 2), nn.Flatten(2), nn.Linear(16, 8)),
            nn.TransformerEncoderLayer(8, 2, 8, dropout=0, batch_first=True),
        ).to(device)
        optimizer, x = torch.optim.SGD(model.parameters(), 0.1), torch.rand(2, 1, 8, 8).to(device)
        model(x)[..., 0].mean().backward()
        optimizer.step()
        torch.save(model.state_dict(), file := io.BytesIO())
        results.append(torch.load(io.BytesIO(file.getvalue())))
    assert results[1]["0.bias"].device == x.device
    torch.testing.assert_close(*results, check_device=False)
    with torch.autocast("sim", torch.bfloat16):
        assert model[0](x).dtype == torch.bfloat16
        assert model[0](x).softmax(1).dtype == torch.float32


@pytest.mark.parametrize(
    "op",
    [
        lambda here, there: here + there,
        lambda here, there: here.add_(there),
        lambda here, there: here @ there,
        lambda here, there: torch.cat([there, here]),
        lambda here, there: here[there.long()],
        lambda here, there: there.index_select(0, here[0].long()),
        lambda here, there: there.gather(0, here.long()),
        lambda here, there: there.masked_fill(here > 0, 0),
        lambda here, there: there * there.to("sim:1"),
        lambda here, there: here * there.sum(),
        lambda here, there: nn.functional.embedding(here.long(), there),
        lambda here, there: nn.functional.conv1d(here[None], there[..., None]),
        lambda here, there: nn.functional.conv1d(there[None], here[..., None]),
        lambda here, there: nn.functional.batch_norm(there, here[0], here[1]),
        lambda here, there: nn.functional.layer_norm(there, [2], here[0]),
    ],
)
def test_it_refuses_what_cuda_would(op):
    with pytest.raises(RuntimeError, match=r"device|type"):
        op(torch.ones(2, 2), torch.ones(2, 2, device="sim:0"))


def run(tmp_path, script, *command):
    (tmp_path / "test_it.py").write_text(script)
    arguments = [sys.executable, *command, "test_it.py"]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_fixture_works_after_a_backward_pass_and_an_import_claims_nothing(tmp_path):
    script = """
import torch, devmetrics
pytest_plugins = ["devmetrics.testing.fixtures"]

def test_first():
    assert torch._C._get_privateuse1_backend_name() == "privateuseone"
    torch.ones((), requires_grad=True).neg().backward()

def test_second(accelerator):
    x = torch.ones((), device=accelerator, requires_grad=True)
    x.neg().backward()
    with devmetrics.watch(quiet=True) as seen:
        assert x.grad.item() == -1
    assert [each.source for each in seen.transfers] == [accelerator]
"""
    run(tmp_path, script, "-m", "pytest", "-p", "no:xdist")


def test_a_slot_that_is_taken_is_named(tmp_path):
    script = """
import pytest, torch, devmetrics
torch.utils.rename_privateuse1_backend("npu")
with pytest.raises(RuntimeError, match="PrivateUse1, and 'npu' has it"):
    devmetrics.testing.accelerator()
"""
    run(tmp_path, script)
