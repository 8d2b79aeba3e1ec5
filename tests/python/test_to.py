"""DeviceArbiter.to and will_copy, on tensors and nests."""

import collections
import dataclasses
import io
import random
import types

import pytest
import torch

from devmetrics import DeviceArbiter

Pair = collections.namedtuple("Pair", "left right")


@dataclasses.dataclass(frozen=True, slots=True)
class Sample:
    image: torch.Tensor
    name: str


def random_view(rng, device):
    dtype = rng.choice([torch.float32, torch.float16, torch.int64, torch.bool])
    base = (torch.arange(120).reshape(2, 3, 4, 5) % 7).to(device, dtype)
    return rng.choice(
        [
            *(base, base.mT, base[:, 1:], base[..., ::2], base[1], base[0, 0, 0, 0], base[:0]),
            base[:1].expand(3, 3, 4, 5),
            base.contiguous(memory_format=torch.channels_last),
        ]
    )


def test_will_copy_says_exactly_what_to_does(accelerator):
    rng, count = random.Random(0), accelerator.module.device_count()
    devices = ["cpu", *map(accelerator.device, range(min(count, 2)))]
    outcomes = collections.Counter()
    for _ in range(500):
        accelerator.set_device(rng.randrange(len(devices) - 1))
        nest = [random_view(rng, rng.choice(devices)) for _ in range(rng.choice([1, 1, 3]))]
        x = nest[0] if len(nest) == 1 else nest
        device = rng.choice([*devices, "cpu:0", accelerator.type, None])
        dtype, contiguous = rng.choice([None, None, torch.float32]), rng.random() < 0.4
        arbiter = DeviceArbiter()

        predicted = arbiter.will_copy(x, device, dtype, contiguous)
        result = arbiter.to(x, device, dtype, contiguous)
        outcomes[predicted] += 1
        assert predicted == (result is not x) == (arbiter.ledger().copies > 0)
        assert arbiter.to(result, device, dtype, contiguous) is result
        for before, after in zip(nest, result if x is nest else [result], strict=True):
            casts = dtype and (x is not nest or before.is_floating_point())
            assert after.dtype == (dtype if casts else before.dtype)
            assert after.device == (arbiter.resolve(device) if device else before.device)
            assert after.is_contiguous() or not contiguous
            assert torch.equal(after.cpu(), before.cpu().to(after.dtype))
    assert min(outcomes[True], outcomes[False]) > 50


def test_every_kind_of_container_keeps_its_type(accelerator):
    def make(t):
        return {
            "list": [t(0), None, "text", (t(1), 2.5)],
            "named": Pair(t(2), [t(3)]),
            "dataclass": Sample(t(4), "name"),
            "ordered": collections.OrderedDict(b=t(5), a=t(6)),
            "default": collections.defaultdict(list, key=t(7)),
            "user": collections.UserDict(key=t(8)),
            "deque": collections.deque([t(9)], maxlen=3),
            "result": torch.return_types.max((t(10), t(11))),
            "others": [torch.Size([2]), bytearray(b"x"), range(3)],
        }

    device, arbiter = accelerator.device(0), DeviceArbiter()
    nest = make(torch.tensor)
    moved = arbiter.to(nest, device)
    assert repr(moved) == repr(make(lambda value: torch.tensor(value).to(device)))
    assert repr(nest) == repr(make(torch.tensor))
    assert moved["others"] is nest["others"]
    assert arbiter.to(types.MappingProxyType({"a": torch.ones(1)}), device)["a"].device == device


def test_a_packed_sequence_keeps_its_batch_sizes_on_the_host(accelerator):
    packed = torch.nn.utils.rnn.pack_sequence([torch.ones(2), torch.ones(1)])
    moved = DeviceArbiter().to(packed, accelerator.type)
    assert (moved.data.device.type, moved.batch_sizes.device.type) == (accelerator.type, "cpu")


def test_a_tensor_replaced_since_is_the_only_one_moved(accelerator):
    arbiter = DeviceArbiter()
    nest = arbiter.to({"a": torch.ones(2), "b": torch.ones(3)}, accelerator.type)
    nest["b"], before = torch.zeros(5), arbiter.ledger()
    again = arbiter.to(nest, accelerator.type)
    assert again["a"] is nest["a"]
    assert again["b"].device == accelerator.device(0)
    assert arbiter.ledger().bytes - before.bytes == 20


def test_tied_tensors_move_once_and_stay_tied(accelerator):
    weight, arbiter = torch.rand(200, 300), DeviceArbiter()
    a, same, detached, transposed = arbiter.to(
        [weight, weight, weight.detach(), weight.T], accelerator.type
    )
    assert a is same
    assert a.data_ptr() == detached.data_ptr() == transposed.data_ptr()
    assert torch.equal(transposed.cpu(), weight.T)
    assert (arbiter.ledger().copies, arbiter.ledger().bytes) == (1, weight.nbytes)


def small_tensors():
    dtypes = [torch.float32, torch.uint8, torch.int64, torch.bool, torch.complex128]
    return [(torch.arange(1 + i % 7) + i).to(dtypes[i % 5]) for i in range(200)]


def test_small_tensors_cross_in_one_copy_and_arrive_independent(accelerator):
    arbiter, originals = DeviceArbiter(), small_tensors()
    with accelerator.forbid_waits():
        moved = arbiter.to(originals, accelerator.type)
    back = arbiter.to(moved, "cpu")
    assert (arbiter.ledger().host_to_device.copies, arbiter.ledger().device_to_host.copies) == (
        1,
        1,
    )
    for tensors in (moved, back):
        assert all(torch.equal(a.cpu(), b) for a, b in zip(tensors, originals, strict=True))
        assert all(t.untyped_storage().nbytes() == t.nbytes for t in tensors)
        version = tensors[5]._version
        tensors[0].add_(1)
        assert tensors[5]._version == version
    file = io.BytesIO()
    torch.save(back, file)
    file.seek(0)
    assert torch.equal(torch.load(file)[-1], originals[-1])


def test_the_simulator_agrees_on_copies_and_waits(sim):
    arbiter, nest = DeviceArbiter(), [*small_tensors(), torch.rand(50_000), torch.rand(400_000)]
    moved = arbiter.to(arbiter.to(nest, "sim:0"), "sim:1")
    counts = sim.take_counts()
    assert (counts.host_to_device, counts.device_to_device, counts.waits) == (3, 3, 0)
    back = arbiter.to(moved, "cpu")
    counts = sim.take_counts()
    assert (counts.device_to_host, counts.waits, counts.copy_waits) == (3, 1, 0)
    assert all(map(torch.equal, back, nest))


def test_tensors_that_require_grad_travel_alone(accelerator):
    arbiter, leaves = DeviceArbiter(), [torch.ones(2, requires_grad=True) for _ in range(2)]
    a, b, *_ = arbiter.to([*leaves, *small_tensors()], accelerator.type)
    assert arbiter.ledger().copies == 3
    (2 * a + 3 * b).sum().backward()
    assert [leaf.grad.tolist() for leaf in leaves] == [[2, 2], [3, 3]]


def test_a_scalar_does_not_stall_the_device(accelerator):
    image, arbiter = torch.ones(4, device=accelerator.device(0)), DeviceArbiter()
    with accelerator.forbid_waits():
        gain, image = arbiter.place(torch.tensor(2.0), image)
    assert (gain * image).tolist() == [2] * 4


def test_bad_nests_and_dtypes():
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="contains itself"):
        DeviceArbiter().to(endless, "cpu")
    with pytest.raises(TypeError, match="dtype is int64"):
        DeviceArbiter().to([torch.ones(1)], "cpu", torch.int64)
