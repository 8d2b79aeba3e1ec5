from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from devmetrics import PSNR, DeviceArbiter, Policy

HOST = None


@pytest.mark.filterwarnings("ignore:.*a copy a batch")
@pytest.mark.parametrize(
    ("places", "runs_on", "uploads", "crossings"),
    [
        ((HOST, HOST, HOST), HOST, 0, 0),
        ((0, 0, 0), 0, 0, 0),
        ((HOST, 0, 0), 0, 1, 0),
        ((0, HOST, HOST), 0, 2, 0),
        ((0, 1, 1), 1, 0, 1),
        ((HOST, HOST, 0), 0, 2, 0),
        ((0, 1, HOST), 1, 1, 1),
    ],
)
def test_the_policy_table(accelerator, places, runs_on, uploads, crossings):
    def device(index):
        return torch.device("cpu") if index is HOST else accelerator.device(index)

    arbiter = DeviceArbiter(Policy())
    tensors = [torch.full((3,), float(i)).to(device(index)) for i, index in enumerate(places)]
    decision = arbiter.explain(*tensors)
    assert (decision.device, arbiter.ledger().copies) == (device(runs_on), 0)
    assert arbiter.explain(*map(device, places)).reason == decision.reason

    with accelerator.forbid_waits():
        placed = arbiter.place(*tensors)
    for before, after in zip(tensors, placed, strict=True):
        assert after.device == device(runs_on)
        assert (after is before) == (before.device == after.device)
        assert after.tolist() == before.tolist()
    ledger = arbiter.ledger()
    assert (ledger.host_to_device.copies, ledger.device_to_device.copies) == (uploads, crossings)
    assert (ledger.bytes, ledger.skipped) == (12 * ledger.copies, 3 - ledger.copies)


def test_two_accelerators_are_refused_by_name(accelerator):
    first, second = accelerator.device(0), accelerator.device(1)
    with pytest.raises(ValueError, match=f"{first} and {second}"):
        DeviceArbiter().place(*(torch.zeros(1, device=d) for d in ("cpu", first, second)))
    assert DeviceArbiter().explain("cpu", first, second).refused


def test_resolve_follows_the_current_device(accelerator):
    resolve = DeviceArbiter().resolve
    assert resolve("cpu:0") == torch.device("cpu")
    for index in (0, 1):
        accelerator.set_device(index)
        for name in (accelerator.type, f"{accelerator.type}:-1", accelerator.device(), -1, index):
            assert resolve(name) == accelerator.device(index)


def test_a_kept_kernel_crosses_once_and_a_plain_one_every_time(accelerator):
    arbiter, taps = DeviceArbiter(), torch.ones(3)
    kept, image = arbiter.keep(taps), torch.zeros(3, device=accelerator.device(0))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: arbiter.place(kept, image), range(100)))
    assert arbiter.replica(kept, image.device, torch.float16).dtype == torch.float16
    assert arbiter.ledger().copies == 1

    arbiter.place(taps, image)
    taps.numpy()[:] = 2  # bumps no version counter
    assert arbiter.place(taps, image)[0].tolist() == [2, 2, 2]
    assert arbiter.place(kept, image)[0].tolist() == [1, 1, 1]
    assert (arbiter.ledger().copies, kept.device) == (3, torch.device("cpu"))


def test_place_as_a_decorator(accelerator):
    arbiter, target = DeviceArbiter(), accelerator.device(1)

    class Model:
        @arbiter.place
        def blend(self, weight, image, gain, *, bias):
            """Docs."""
            assert accelerator.module.current_device() == 1
            return gain * weight * image + bias

    weight, bias = torch.tensor([1.0, 2.0], requires_grad=True), arbiter.keep(torch.ones(2))
    result = Model().blend(weight, torch.tensor([3.0, 4.0]).to(target), 10, bias=bias)
    assert (result.device, result.tolist()) == (target, [31, 81])
    assert accelerator.module.current_device() == 0
    assert (Model.blend.__name__, Model.blend.__doc__) == ("blend", "Docs.")
    result.sum().backward()
    assert weight.grad.tolist() == [30, 40]


def test_the_current_device_is_restored_after_an_error(accelerator):
    failing = DeviceArbiter().place(lambda kernel: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        failing(torch.zeros(1, device=accelerator.device(1)))
    assert accelerator.module.current_device() == 0


def test_bad_arguments_are_named():
    arbiter = DeviceArbiter()
    with pytest.raises(TypeError, match="kernel must be"):
        arbiter.place("text", torch.zeros(1))
    with pytest.raises(TypeError, match="each input must be"):
        arbiter.place(torch.zeros(1), 3)
    with pytest.raises(TypeError, match="got no kernel"):
        arbiter.place(abs)(3)


def test_follow_inputs_never_moves_them(accelerator):
    arbiter, host = DeviceArbiter(Policy.follow_inputs()), torch.ones(1, 2)
    there = host.to(accelerator.type)
    kernel, same = arbiter.place(there, host)
    assert (kernel.device.type, same is host) == ("cpu", True)
    with pytest.raises(ValueError, match="never moves inputs"):
        arbiter.place(host, host, there)
    metric = PSNR(device=there.device, arbiter=arbiter).update(host, 2 * host)
    assert metric.compute_tensor().device.type == "cpu"


def test_strict_refuses_to_move_inputs(accelerator):
    arbiter, host = DeviceArbiter(Policy.strict()), torch.ones(1, 2)
    there = host.to(accelerator.type)
    metric = PSNR(device=there.device, arbiter=arbiter)
    for batch in [(host, host), (host, there)]:
        with pytest.raises(ValueError, match="strict"):
            metric.update(*batch)
    assert arbiter.ledger().copies == 0
    assert arbiter.place(host, there)[0].device == arbiter.to(host, there.device).device
    assert metric.arbiter.ledger().copies == 2


def test_a_users_rows_come_first(accelerator):
    row = Policy.Row("host", "other_accelerator", "kernel", "we score on the host", warn=True)
    policy, host = Policy([row]), torch.ones(2)
    assert (policy.rows[0].run_on, len(policy.rows)) == ("kernel", len(Policy().rows) + 1)
    with pytest.warns(UserWarning, match="we score on the host"):
        placed = DeviceArbiter(policy).place(host, host.to(accelerator.type))
    assert placed[1].device.type == "cpu"
    with pytest.raises(ValueError, match="run_on is 'gpu'"):
        Policy.Row("any", "host", "gpu")
