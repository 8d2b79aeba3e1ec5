"""Placement on the real objects of other libraries. `make test-libraries` runs it."""

import copy

import pytest
import torch

from checks import library
from devmetrics import Accuracy, DeviceArbiter, watch

DEVICE, HOST = torch.device("sim:0"), torch.device("cpu")


def devices_in(x):
    return set(DeviceArbiter().locate(x).values())


def moved_whole(original, dtype=None):
    arbiter = DeviceArbiter()
    moved = arbiter.to({"it": original}, DEVICE, dtype)["it"]
    assert type(moved) is type(original)
    assert (devices_in(moved), devices_in(original)) == ({DEVICE}, {HOST})
    assert arbiter.ledger().host_to_device.copies > 0
    assert not arbiter.will_copy(moved, DEVICE, dtype)
    assert devices_in(next(arbiter.prefetch([original], DEVICE))) == {DEVICE}
    assert devices_in(arbiter.place(torch.ones(1, device=DEVICE), moved, original)) == {DEVICE}
    return moved


@pytest.mark.parametrize("device", [None, "cpu"])
@pytest.mark.parametrize("locked", [False, True])
def test_tensordict(device, locked):
    entries = {"x": torch.ones(2, 3), "inner": {"label": torch.arange(2)}}
    batch = library("tensordict").TensorDict(entries, [2], device=device, lock=locked)
    moved = moved_whole(batch, torch.float16)
    assert (moved.device, moved.batch_size, batch["x"].dtype) == (DEVICE, (2,), torch.float32)
    assert (moved["x"].dtype, moved["inner", "label"].dtype) == (torch.float16, torch.int64)


def test_a_batch_of_graphs():
    data = library("torch_geometric.data")
    graphs = [data.Data(torch.ones(n, 2), torch.tensor([[0], [n - 1]])) for n in (2, 3)]
    moved = moved_whole(data.Batch.from_data_list(graphs), torch.float16)
    assert (moved[1].edge_index.tolist(), moved.x.dtype) == ([[0], [2]], torch.float16)
    mixed = data.HeteroData(paper={"x": torch.ones(2, 2)}, author={"x": torch.ones(1, 2)})
    moved = moved_whole(mixed)
    assert moved["author"].num_nodes == 1


def test_a_medical_scan():
    scan = library("monai.data").MetaTensor(torch.ones(1, 2, 2), 2 * torch.eye(4), {"id": "a"})
    moved = moved_whole(scan, torch.float16)
    assert (moved.meta["id"], moved.affine.dtype, moved.affine.device) == ("a", torch.float64, HOST)
    moved.meta["id"] = "b"
    assert scan.meta["id"] == "a"


def test_boxes_and_images():
    kinds = library("torchvision.tv_tensors")
    boxes = moved_whole(kinds.BoundingBoxes([[0, 0, 1, 1]], format="XYWH", canvas_size=(4, 5)))
    assert (boxes.format.name, boxes.canvas_size) == ("XYWH", (4, 5))
    assert moved_whole(kinds.Image(torch.ones(3, 2, 2))).sum().item() == 12


@pytest.fixture
def gpt():
    transformers, name = library("transformers"), "distilbert/distilgpt2"
    text = transformers.AutoTokenizer.from_pretrained(name)("The sky is", return_tensors="pt")
    return transformers.AutoModelForCausalLM.from_pretrained(name), text


def test_a_language_model_goes_on_generating_after_a_move(gpt):
    model, text = gpt
    options = {"do_sample": False, "pad_token_id": 50256}
    wanted = model.generate(**text, max_new_tokens=6, **options)
    begun = model.generate(**text, max_new_tokens=3, return_dict_in_generate=True, **options)
    moved_whole(text)
    with torch.no_grad():
        output = moved_whole(model(**text))
    assert output.logits is output["logits"]
    begun = moved_whole(begun)
    assert devices_in(DeviceArbiter().to(model, DEVICE)) == {DEVICE}
    assert model.device == begun.past_key_values.layers[0].device == DEVICE
    rest = model.generate(
        begun.sequences,
        attention_mask=torch.ones_like(begun.sequences),
        past_key_values=begun.past_key_values,
        max_new_tokens=3,
        **options,
    )
    assert rest.tolist() == wanted.tolist()


def losses_of(model, loss_of, device):
    model = DeviceArbiter().to(copy.deepcopy(model), device)
    optimizer, losses = torch.optim.AdamW(model.parameters(), lr=1e-5), []
    for _ in range(3):
        optimizer.zero_grad()
        losses.append(loss_of(model, device))
        losses[-1].backward()
        optimizer.step()
    with torch.autocast(torch.device(device).type, torch.bfloat16):
        rough = loss_of(model.eval(), device)
    rough.backward()
    return [each.item() for each in losses], rough.item()


def check_training(model, loss_of):
    (losses, rough), (wanted, wanted_rough) = (losses_of(model, loss_of, x) for x in (DEVICE, HOST))
    assert losses == pytest.approx(wanted, rel=1e-3)
    assert losses[-1] < losses[0]
    assert rough == pytest.approx(wanted_rough, rel=0.05)


def test_the_simulator_trains_a_language_model(gpt):
    model, text = gpt
    check_training(
        model, lambda model, on: model(text.input_ids.to(on), labels=text.input_ids.to(on)).loss
    )


def test_the_simulator_trains_and_evaluates_resnet18():
    torch.manual_seed(0)
    model = library("torchvision.models").resnet18(num_classes=4)
    x, y = torch.rand(8, 3, 64, 64), torch.arange(8) % 4
    check_training(
        model, lambda net, on: torch.nn.functional.cross_entropy(net(x.to(on)), y.to(on))
    )
    wanted = (model.eval()(x).argmax(1) == y).double().mean().item()
    model, x, y = DeviceArbiter().to((model, x, y), DEVICE)
    with watch(quiet=True) as seen, torch.inference_mode():
        accuracy = Accuracy().update(model(x), y)
    assert (seen.transfers, accuracy.compute()) == ([], wanted)
