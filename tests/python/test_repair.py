"""DeviceArbiter.repair."""

import copy

import pytest
import torch
from torch import nn

import repair_devices
from devmetrics import DeviceArbiter, Policy


@pytest.fixture
def there(sim):
    return torch.arange(4.0).to("sim:0")


def test_the_example_fails_alone_and_names_its_three_lines_under_repair(sim):
    with pytest.raises(RuntimeError, match="same device"):
        repair_devices.train("sim:0")
    with DeviceArbiter().repair() as repairs:
        value = repair_devices.train("sim:0")
    assert value == pytest.approx(repair_devices.train("cpu"), rel=1e-6)
    with open(repair_devices.__file__) as source:
        planted = [number for number, line in enumerate(source, 1) if "# fails" in line]
    assert sorted({int(each.line.rpartition(":")[2]) for each in repairs}) == planted
    assert len(planted) == 3
    for words in ("self.scale float32[8]", "register it as a buffer", "cpu -> sim:0", "count"):
        assert words in str(repairs)


@pytest.mark.parametrize(
    "op",
    [
        lambda a, b: a + b,
        lambda a, b: b @ a,
        lambda a, b: torch.cat([b, a, b]),
        lambda a, b: torch.stack([a.sum(), b.sum()]),
        lambda a, b: torch.where(a > 1, input=b, other=a),
        lambda a, b: b[a.long()],
        lambda a, b: nn.functional.mse_loss(a, b),
        lambda a, b: torch.ops.aten.mul.Tensor(b, a),
        lambda a, b: torch._foreach_add([a, a], [a, b])[1],
    ],
)
def test_values_and_gradients_are_those_of_the_host(op, there):
    ours, theirs = (torch.tensor([3.0, 1, 4, 1], requires_grad=True) for _ in range(2))
    with DeviceArbiter().repair() as repairs:
        result = op(there, ours)
        result.sum().backward()
    wanted = op(there.cpu(), theirs)
    wanted.sum().backward()
    assert (result.device, len(repairs)) == (there.device, 1)
    torch.testing.assert_close((result.cpu(), ours.grad), (wanted, theirs.grad))


def test_what_torch_allows_is_left_alone(there):
    arbiter, index = DeviceArbiter(), torch.tensor([2, 0])
    with arbiter.repair() as repairs:
        assert (there * torch.tensor(2.0))[index].tolist() == [4, 0]
        there[index] = torch.tensor(7.0)
        assert torch.empty(4).copy_(there).tolist() == [7, 1, 7, 3]
        assert index.to(there).device == there.device
        with pytest.raises(RuntimeError, match="must match"):
            there + torch.ones(3)
    assert (str(repairs), torch._C._len_torch_function_stack()) == ("no repairs", 0)


def test_an_op_that_writes_runs_where_its_output_is(there):
    total, rows, out, listed = torch.ones(4), torch.zeros(4), torch.empty(0), torch.ones(4)
    with DeviceArbiter().repair() as repairs:
        for _ in range(2):
            total += there
        rows[there > 1] = there[2:]
        torch.add(there, there, out=out)
        torch._foreach_add_([there, listed], [there, there])
    assert [x.tolist() for x in (total, rows, out)] == [[1, 3, 5, 7], [0, 0, 2, 3], [0, 2, 4, 6]]
    assert there.tolist() == [0, 2, 4, 6]
    assert (repairs[0].count, repairs[0].bytes, repairs[0].destination.type) == (2, 32, "cpu")


@pytest.mark.parametrize("home", ["cpu", "sim:1"])
def test_layers_are_kernels_and_keep_their_statistics(home, there):
    plain = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
    model = copy.deepcopy(plain).to(home)
    with DeviceArbiter().repair() as repairs:
        assert model(there.view(2, 2)).device == there.device
    plain(there.view(2, 2).cpu())
    torch.testing.assert_close(model.cpu().state_dict(), plain.state_dict())
    assert {each.advice for each in repairs} == {"move its module to sim:0"}
    assert repairs[0].tensor == "model.0.weight float32[2, 2]"


def test_the_policy_decides(there):
    layer = nn.Linear(4, 1).to("sim:0")
    with DeviceArbiter(Policy.follow_inputs()).repair():
        assert layer(torch.ones(4)).is_cpu
    with DeviceArbiter(Policy.strict()).repair(), pytest.raises(RuntimeError, match="strict"):
        layer(torch.ones(4))
    with DeviceArbiter().repair(), pytest.raises(RuntimeError, match="sim:0 and sim:1"):
        there + there.to("sim:1")
