"""DeviceArbiter.to on nn.Module."""

import pytest
import torch
from torch import nn

from devmetrics import DeviceArbiter


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(200, 200), nn.Linear(200, 200)
        self.second.weight = self.first.weight
        self.register_buffer("steps", torch.tensor(3))
        self.scale = torch.full((200,), 2.0)
        self.shifts = [torch.ones(200), self.scale]

    def forward(self, x):
        return self.second(self.first(x)) * self.scale + self.shifts[0] + self.steps

    def everything(self):
        gradients = [p.grad for p in self.parameters() if p.grad is not None]
        return [*self.parameters(), *gradients, self.steps, self.scale, *self.shifts]


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = Model()
    model(torch.ones(200)).sum().backward()
    return model


def test_everything_moves_once_and_ties_hold(model, accelerator):
    arbiter, x = DeviceArbiter(), torch.rand(200)
    expected, weight, gradient = model(x), model.first.weight, model.first.weight.grad.clone()
    assert arbiter.will_copy(model, accelerator.type)
    with torch.inference_mode():
        assert arbiter.to(model, accelerator.type) is model

    assert {t.device for t in model.everything()} == {accelerator.device(0)}
    assert model.first.weight is model.second.weight is weight
    assert model.shifts[1] is model.scale
    assert torch.equal(weight.grad.cpu(), gradient)
    assert arbiter.ledger().reasons["device"] == len({id(t) for t in model.everything()}) == 9
    output = model(x.to(accelerator.type))
    torch.testing.assert_close(output.cpu(), expected)
    output.sum().backward()
    assert not torch.equal(weight.grad.cpu(), gradient)


def test_a_second_call_moves_only_what_was_replaced(model, accelerator):
    arbiter = DeviceArbiter()
    arbiter.to(model, accelerator.type)
    moved = arbiter.ledger().bytes
    with accelerator.forbid_waits(and_copies=True):
        assert not arbiter.will_copy(model, accelerator.type)
        arbiter.to(model, accelerator.type)
    model.scale = torch.zeros(200)
    arbiter.to({"model": model}, accelerator.type)
    assert model.scale.device == accelerator.device(0)
    assert arbiter.ledger().bytes - moved == 800


def test_a_dtype_casts_only_floats(model):
    DeviceArbiter().to(model, dtype=torch.float64)
    assert [t for t in model.everything() if t.dtype != torch.float64] == [model.steps]


def test_a_failed_move_leaves_the_module(model, sim):
    before, live = [(t, t.data_ptr()) for t in model.everything()], sim.live_allocations()
    for allocations in range(9):
        sim.fail_after(allocations)
        with pytest.raises(torch.OutOfMemoryError):
            DeviceArbiter().to(model, "sim")
        for now, (tensor, address) in zip(model.everything(), before, strict=True):
            assert (now is tensor, now.data_ptr()) == (True, address)
    assert sim.live_allocations() <= live


def test_ties_hold_where_parameters_must_be_replaced(model):
    DeviceArbiter().to(model, "meta")
    assert {t.device.type for t in model.everything()} == {"meta"}
    assert model.first.weight is model.second.weight
    assert isinstance(model.first.weight, nn.Parameter)
    assert model.first.weight.grad is not None


def test_a_recurrent_module_runs_afterwards():
    lstm, x = nn.LSTM(3, 4), torch.rand(5, 3)
    expected = lstm(x)[0].double()
    result = DeviceArbiter().to(lstm, dtype=torch.float64)(x.double())[0]
    torch.testing.assert_close(result, expected, atol=1e-6, rtol=0)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_torchscript(model, accelerator):
    script = getattr(torch.jit, "script", None) or torch.jit._script.script
    scripted, x = script(model), torch.rand(200)
    expected = model(x)
    DeviceArbiter().to(scripted, accelerator.type)
    tensors = [*scripted.parameters(), scripted.steps, scripted.scale, *scripted.shifts]
    assert {t.device for t in tensors} == {accelerator.device(0)}
    torch.testing.assert_close(scripted(x.to(accelerator.type)).cpu(), expected)
