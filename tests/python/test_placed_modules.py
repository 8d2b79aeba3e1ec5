"""DeviceArbiter.place on modules, and on functions of nests."""

import copy
import pickle

import pytest
import torch
from torch import nn

from devmetrics import DeviceArbiter, Policy


class Loss(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.full((3,), 2.0))
        self.register_buffer("window", torch.tensor([1.0, 2, 3]))
        self.shift, self.levels = torch.ones(3), [torch.ones(3), (torch.ones(3),)[0]]

    def forward(self, batch, *, scale=1):
        return scale * (batch["x"] * self.window * self.gain + self.shift * self.levels[1]).sum()


@pytest.fixture
def batch(accelerator):
    return {"x": torch.ones(3, device=accelerator.device(0)), "name": "a"}


def test_constants_cross_once_and_the_module_stays_home(batch, accelerator):
    arbiter, loss = DeviceArbiter(), Loss()
    placed = arbiter.place(loss)
    with torch.inference_mode():
        assert placed(batch).item() == 15
    with accelerator.forbid_waits(and_copies=True):
        value = placed(batch, scale=2)
    assert (value.item(), value.device) == (30, accelerator.device(0))
    assert set(arbiter.locate(placed).values()) == {torch.device("cpu")}
    assert placed.gain is loss.gain is next(placed.parameters())
    assert placed({"x": torch.zeros(3)}).item() == 3


@pytest.mark.parametrize(
    "change",
    [
        lambda loss: loss.load_state_dict({"gain": torch.full((3,), 4.0)}, strict=False),
        lambda loss: loss.gain.data.mul_(2),
        lambda loss: loss.window.numpy().__imul__(2),
        lambda loss: setattr(loss, "window", 2 * loss.window),
    ],
)
def test_every_change_is_seen_and_only_it_crosses(change, batch):
    arbiter, loss = DeviceArbiter(), Loss()
    placed = arbiter.place(loss)
    placed(batch)
    before = arbiter.ledger().bytes
    change(loss)
    assert placed(batch).item() == 27
    assert arbiter.ledger().bytes - before == 12


@pytest.mark.parametrize("home", ["cpu", 1])
def test_training_is_as_it_is_at_home(home, accelerator):
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Linear(4, 4), nn.Linear(4, 4))
    plain[3].weight = plain[2].weight
    twin = DeviceArbiter().to(
        copy.deepcopy(plain), home if home == "cpu" else accelerator.device(1)
    )
    x = torch.randn(8, 3)
    for model, device in [(plain, "cpu"), (DeviceArbiter().place(twin), accelerator.device(0))]:
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        for _ in range(3):
            optimizer.zero_grad()
            (model(x.to(device)) + model(2 * x.to(device))).square().mean().backward()
            optimizer.step()
    torch.testing.assert_close(twin.cpu().state_dict(), plain.state_dict())


def test_what_a_call_writes_reaches_the_original(accelerator):
    class Tally(nn.Module):
        def __init__(self):
            super().__init__()
            for name in ("in_place", "by_data", "bound_anew"):
                self.register_buffer(name, torch.zeros(2))

        def forward(self, x):
            self.in_place += x
            self.by_data.data.add_(x)
            self.bound_anew = self.bound_anew + x

    tally = Tally()
    placed = DeviceArbiter().place(tally)
    for _ in range(2):
        placed(torch.ones(2, device=accelerator.device(0)))
    assert [(x.is_cpu, x.tolist()) for x in tally.buffers()] == [(True, [2, 2])] * 3


def test_the_policy_holds_and_an_error_leaves_the_module_whole(batch, accelerator):
    loss = Loss()
    with pytest.raises(KeyError):
        DeviceArbiter().place(loss)({"y": batch["x"]})
    assert (type(loss.gain), loss.gain.is_cpu, loss.levels[1].is_cpu) == (nn.Parameter, True, True)
    with pytest.raises(ValueError, match="strict"):
        DeviceArbiter(Policy.strict()).place(loss.to(accelerator.device(0)))({"x": torch.ones(3)})


def test_it_can_be_copied(batch):
    placed = DeviceArbiter().place(Loss())
    placed(batch)
    for twin in (copy.deepcopy(placed), pickle.loads(pickle.dumps(placed))):
        twin.gain.data.zero_()
        assert (twin(batch).item(), placed(batch).item()) == (3, 15)


def test_the_arguments_of_a_function_may_be_nests(batch, accelerator):
    arbiter = DeviceArbiter()

    @arbiter.place
    def affine(kernel, batch, *, extras):
        return batch["x"] * kernel["gain"] + kernel["bias"] + extras[0][0]

    kernel = {"gain": arbiter.keep(torch.full((3,), 2.0)), "bias": torch.ones(3)}
    extras = [(torch.ones(3),)]
    result = affine(kernel, batch, extras=extras)
    assert (result.device, result.tolist()) == (accelerator.device(0), [4] * 3)
    assert extras[0][0].is_cpu
