"""DeviceArbiter.to and locate, on objects that are more than lists and dicts."""

import collections
import copy
import dataclasses
import functools
import pickle
import types
import warnings

import pytest
import torch
from torch import nn
from torch.utils import _pytree

from devmetrics import PSNR, DeviceArbiter, Policy
from test_limits import Rewrapping


def devices_in(x):
    return set(DeviceArbiter().locate(x).values())


HOST = {torch.device("cpu")}


class OverADict(collections.abc.MutableMapping):
    def __init__(self, x):
        self.inner = {"x": x}

    def __getitem__(self, key):
        return self.inner[key]

    def __setitem__(self, key, value):
        self.inner[key] = value

    def __delitem__(self, key):
        del self.inner[key]

    def __iter__(self):
        return iter(self.inner)

    def __len__(self):
        return len(self.inner)


class Wrapping(OverADict):
    def __getitem__(self, key):
        return self.inner[key].view(-1)


class ReadOnly(collections.abc.Mapping):
    __init__, __getitem__ = OverADict.__init__, OverADict.__getitem__
    __iter__, __len__ = OverADict.__iter__, OverADict.__len__


class Dots(dict):
    __getattr__ = dict.__getitem__


class OwnAttributes(dict):
    def __init__(self, x):
        super().__init__(x=x)
        self.__dict__ = self


class Ordered(collections.OrderedDict):
    def __init__(self, x):
        super().__init__(x=x)
        self.mask = x > 0

    def __setitem__(self, key, value):
        assert not self
        super().__setitem__(key, value)


class Pair(tuple):
    def __new__(cls, x):
        return super().__new__(cls, (x, "label"))


class ChangesItself:
    def __init__(self, x):
        self.store, self.device = {"features": [x]}, x.device

    def __getattr__(self, name):
        return self.store[name]

    def to(self, device):
        self.features[0], self.device = self.features[0].to(device), device


class Delegates:
    __slots__ = ("x",)

    def __init__(self, x):
        self.x = x

    def to(self, device):
        return DeviceArbiter().to(self, device)


class Registered:
    def __init__(self, x):
        self.x = x


_pytree.register_pytree_node(Registered, lambda r: ([r.x], None), lambda xs, _: Registered(*xs))


@dataclasses.dataclass
class WithExtra:
    x: torch.Tensor

    def __post_init__(self):
        self.doubled = 2 * self.x


class Scan(torch.Tensor):
    pass


def scan(x):
    result = x.as_subclass(Scan)
    result.meta = {"spacing": torch.ones(2), "name": "a"}
    return result


KINDS = [
    *(OverADict, Wrapping, ReadOnly, OwnAttributes, Ordered, Pair, ChangesItself, Delegates),
    *(Registered, WithExtra, scan),
    lambda x: Dots(x=x),
    lambda x: types.SimpleNamespace(x=x),
    lambda x: types.MappingProxyType({"x": x}),
    lambda x: collections.UserList([x]),
    lambda x: collections.ChainMap({}, {"x": x}),
    lambda x: {x},
]


@pytest.mark.parametrize("make", KINDS)
@pytest.mark.parametrize("dtype", [None, torch.float64])
def test_it_moves_whole_keeps_its_type_and_the_original_stays(make, dtype, accelerator):
    arbiter, device, original = DeviceArbiter(), accelerator.device(0), make(torch.ones(3))
    paths = list(arbiter.locate(original))
    assert arbiter.will_copy(original, device, dtype)
    moved = arbiter.to(original, device, dtype)
    assert type(moved) is type(original)
    assert (devices_in(moved), devices_in(original)) == ({device}, HOST)
    assert list(arbiter.locate(moved)) == paths
    assert arbiter.ledger().host_to_device.copies > 0 or make is Delegates
    assert not arbiter.will_copy(moved, device, dtype)
    assert arbiter.to(moved, device, dtype) is moved
    assert devices_in(arbiter.place(torch.ones(1, device=device), original, moved)) == {device}


@pytest.mark.parametrize("make", KINDS)
def test_a_cast_alone(make):
    arbiter, original = DeviceArbiter(), make(torch.ones(3))
    cast = arbiter.to([original], dtype=torch.float64)
    assert not arbiter.will_copy(cast, dtype=torch.float64)
    assert not arbiter.will_copy([original], dtype=torch.float32)
    assert arbiter.ledger().reasons["dtype"] > 0


def test_metadata_follows(accelerator):
    device, x = accelerator.device(0), torch.ones(3, requires_grad=True)
    noting, attributes, image, metric = DeviceArbiter().to(
        [ChangesItself(x), OwnAttributes(x), scan(x), PSNR()], device
    )
    assert noting.device == metric.device == device
    assert vars(attributes) is attributes
    assert image.meta["name"] == "a"
    image.sum().backward()
    assert x.grad.tolist() == [1] * 3


def test_what_its_own_to_keeps_stays_with_one_warning(accelerator):
    class Padded:
        def __init__(self, tokens, lengths):
            self.tokens, self.lengths = tokens, lengths

        def to(self, device, dtype=None):
            return Padded(self.tokens.to(device, dtype), self.lengths)

    arbiter, batch = DeviceArbiter(), {"text": Padded(torch.arange(3), torch.tensor([3]))}
    with pytest.warns(UserWarning, match=r"x\['text']\.lengths \(torch.int64 on cpu\)\. If"):
        arbiter.to(batch, accelerator.device(0))
    moved = arbiter.to(batch, accelerator.device(0), torch.float16)["text"]
    assert (moved.tokens.device, moved.tokens.dtype) == (accelerator.device(0), torch.int64)
    assert moved.lengths.is_cpu


class Opaque:
    def __init__(self, x):
        self.x, self.me = x, self


@pytest.mark.parametrize(
    ("hide", "path"),
    [
        (Opaque, r"x\[0]\.x "),
        (lambda x: lambda: x, r"x\[0]\.<closure x>"),
        (lambda x: functools.partial(torch.add, x), r"x\[0]\.args\[0]"),
    ],
)
def test_a_tensor_that_is_left_behind_is_named_once(hide, path):
    arbiter, hidden = DeviceArbiter(), hide(torch.ones(2))
    with pytest.warns(UserWarning, match=path) as caught:
        assert arbiter.to([hidden], "meta")[0] is hidden
    assert caught[0].filename == __file__
    arbiter.to([hide(torch.ones(2))], "meta")
    DeviceArbiter().to([hidden], "cpu")


def test_a_to_that_is_not_about_devices_is_not_called():
    class Length:
        def to(self, unit):
            raise AssertionError

    length = Length()
    assert DeviceArbiter().to([length, torch.ones(1)], "meta")[0] is length


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_a_shared_container_is_visited_once_and_stays_shared(device):
    nest = [torch.ones(1)]
    for _ in range(60):
        nest = {"a": nest, "b": nest}
    moved = DeviceArbiter().to(nest, device)
    assert moved["a"] is moved["b"]
    assert devices_in(moved) == {torch.device(device)}


def test_locate_prints_a_table():
    packed = nn.utils.rnn.pack_sequence([torch.ones(2)])
    found = DeviceArbiter().locate({"net": nn.Linear(1, 1, bias=False, device="meta"), 3: packed})
    assert str(found).splitlines() == [
        "tensor            device",
        "x['net'].weight   meta",
        "x[3].data         cpu",
        "x[3].batch_sizes  cpu     stays there by design",
    ]


def train(model, optimizer, device, steps):
    def loss():
        optimizer.zero_grad()
        value = model(torch.ones(2, 4).to(device)).square().sum()
        value.backward()
        return value

    for _ in range(steps):
        optimizer.step(loss)


@pytest.mark.parametrize(
    "make",
    [
        *(torch.optim.AdamW, torch.optim.NAdam, torch.optim.ASGD, torch.optim.RMSprop),
        functools.partial(torch.optim.SGD, lr=0.1, momentum=0.9),
        functools.partial(torch.optim.Adam, fused=True),
        functools.partial(torch.optim.LBFGS, lr=0.1, max_iter=2),
    ],
)
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), slice(1, 2)])
def test_training_goes_on_after_a_move(make, order, sim):
    torch.manual_seed(0)
    models = [nn.Linear(4, 3)]
    models.append(copy.deepcopy(models[0]))
    optimizers = [make(each.parameters()) for each in models]
    train(models[0], optimizers[0], "cpu", 4)
    train(models[1], optimizers[1], "cpu", 2)
    setup = [models[1], optimizers[1]]
    assert DeviceArbiter().to(setup[order], "sim:1") == setup[order]
    assert devices_in(setup) == {torch.device("sim:1")}
    train(*setup, "sim:1", 2)
    torch.testing.assert_close(DeviceArbiter().to(setup, "cpu")[0].weight, models[0].weight)
    assert set(DeviceArbiter().locate(setup).staying.values()) <= HOST


def test_an_optimizer_follows_replaced_parameters_and_keeps_its_count():
    model = nn.Linear(4, 3)
    optimizer = torch.optim.Adam(model.parameters())
    train(model, optimizer, "cpu", 1)
    DeviceArbiter().to([model, optimizer], "meta", torch.bfloat16)
    assert optimizer.param_groups[0]["params"][0] is model.weight
    state = optimizer.state[model.weight]
    assert (state["exp_avg"].dtype, state["step"].dtype) == (torch.bfloat16, torch.float32)


class Sparse(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("edges", torch.eye(4).to_sparse())
        self.weights = nn.Parameter(torch.eye(4).flip(0).to_sparse())

    def forward(self, x):
        return self.edges @ (self.weights @ x)


class Nested(nn.Module):
    def __init__(self):
        super().__init__()
        self.tables = {"deep": [WithExtra(torch.ones(4))], "owner": [self]}
        self.tables["again"] = self.tables

    def forward(self, x):
        return x * self.tables["deep"][0].doubled


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.LSTM(4, 3), nn.GRU(3, 2)

    def forward(self, x):
        return self.second(self.first(x)[0])[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Sequential(nn.LazyLinear(3), nn.LazyBatchNorm1d()),
        lambda: nn.utils.parametrizations.weight_norm(nn.Linear(4, 3)),
        lambda: nn.utils.parametrizations.spectral_norm(nn.Linear(4, 3)),
        lambda: torch.compile(nn.Linear(4, 3), backend="eager"),
        Sparse,
        Recurrent,
    ],
)
def test_modules_of_every_sort_run_afterwards(make, sim):
    results, x = [], torch.arange(16.0).view(4, 4)
    for device in ("cpu", "sim:0"):
        torch.manual_seed(0)
        model = DeviceArbiter().to(make(), device)
        assert devices_in(model) == {torch.device(device)}
        results.append(model(x.to(device)).cpu())
    torch.testing.assert_close(*results)


def test_attributes_at_any_depth_and_shared_between_layers(accelerator):
    model = nn.Sequential(Nested(), Nested())
    del model[0].tables["again"]
    model[1].tables = model[0].tables
    DeviceArbiter().to(model, accelerator.type)
    assert model[0].tables is model[1].tables
    assert model(torch.ones(4).to(accelerator.type)).tolist() == [4] * 4


def test_a_module_that_is_hidden_in_a_list_stays_with_a_warning():
    model = nn.Linear(1, 1)
    model.teacher = [nn.Linear(1, 1)]
    with pytest.warns(UserWarning, match=r"x\.teacher\[0]\.weight"):
        DeviceArbiter().to(model, "meta")


def test_a_quantised_layer_says_that_its_weights_stay(sim):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        layer = pytest.importorskip("torch.ao.nn.quantized.dynamic").Linear(2, 2)
        assert not layer.weight().is_meta
    with pytest.warns(UserWarning, match=r"x\._packed_params\._weight_bias\(\)\[0]"):
        DeviceArbiter().to(layer, "sim")


def test_a_modules_own_apply_and_to_decide(accelerator):
    class KeepsPrecision(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("rates", torch.tensor([1 / 3]))

        def _apply(self, fn, recurse=True):
            self.rates = self.rates.to(fn(torch.empty(0)).device)
            return self

    class Counts(nn.Linear):
        def to(self, *args, **kwargs):
            self.calls = getattr(self, "calls", 0) + 1
            return super().to(*args, **kwargs)

    model, arbiter = nn.Sequential(KeepsPrecision(), Counts(2, 2), nn.Linear(2, 2)), DeviceArbiter()
    model[1].extra = torch.ones(1)
    arbiter.to(model, accelerator.type, torch.bfloat16)
    assert devices_in(model) == {accelerator.device(0)}
    assert (model[0].rates.dtype, model[1].weight.dtype) == (torch.float32, torch.bfloat16)
    assert (model[1].calls, arbiter.ledger().reasons["device"] >= 5) == (1, True)


def test_lightning_and_torchmetrics_know_their_device(accelerator):
    model, device = pytest.importorskip("lightning").LightningModule(), accelerator.device(0)
    assert DeviceArbiter().to(model, device, torch.float64).device == device
    model.score = pytest.importorskip("torchmetrics").MeanMetric()
    DeviceArbiter().to(model, device)
    assert (model.score.device, model.dtype, devices_in(model)) == (device, torch.float64, {device})


def test_a_parameter_with_tensors_inside_or_beside_it(accelerator):
    class Scaled(nn.Parameter):
        def to(self, *args, **options):
            self.scale = self.scale.to(*args, **options)
            return super().to(*args, **options)

    layer = nn.Module()
    layer.scaled, layer.plain = Scaled(torch.ones(2)), nn.Parameter(torch.ones(2))
    layer.scaled.scale, layer.plain.scale = torch.ones(1), torch.ones(1)
    layer.wrapped = nn.Parameter(Rewrapping(torch.ones(2)))
    before = list(layer.parameters())
    DeviceArbiter().to(layer, accelerator.type)
    assert (devices_in(layer), len(DeviceArbiter().locate(layer))) == ({accelerator.device(0)}, 6)
    assert list(map(id, layer.parameters())) == list(map(id, before))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_kernels_and_arbiters_can_be_copied(copied, device):
    arbiter = DeviceArbiter(Policy.strict())
    kernel, twin = copied((arbiter.keep(torch.arange(3).to(device)), arbiter))
    assert (kernel.device, kernel.tensor.tolist()) == (torch.device(device), [0, 1, 2])
    assert twin.explain("meta", "cpu").refused
