"""DeviceArbiter.borrow, and foreign arrays given to update() and place()."""

import array
import ctypes
import gc
import os
import weakref

import numpy as np
import pytest
import torch

import reference
from accelerators import NEEDS_GPU
from devmetrics import PSNR, SSIM, DeviceArbiter
from registry import image_pair

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
NO_REASONS = {"device": 0, "dtype": 0, "contiguity": 0}


def numbers():
    return np.arange(24, dtype=np.float32).reshape(4, 6)


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "make",
    [
        numbers,
        lambda: numbers().T[1:, ::2],
        lambda: read_only(numbers()),
        lambda: np.broadcast_to(numbers()[0], (3, 6)),
        lambda: numbers()[:1][::-1],
        lambda: np.array(2.5),
        lambda: memoryview(numbers() > 5),
        lambda: array.array("h", [1, -2, 3]),
        lambda: b"bytes",
    ],
)
def test_host_arrays_are_not_copied(make):
    x, arbiter = make(), DeviceArbiter()
    values = np.asarray(memoryview(x))
    assert not arbiter.will_copy(x, "cpu")
    tensor = arbiter.borrow(x, "cpu")
    assert (tensor.data_ptr(), tensor.tolist()) == (values.ctypes.data, values.tolist())
    assert (arbiter.ledger().copies, arbiter.ledger().reasons) == (0, NO_REASONS)


def packed_field():
    records = np.zeros(5, dtype=[("flag", "u1"), ("value", "f4")])
    records["value"] = np.arange(5)
    return records["value"]


@pytest.mark.parametrize(
    ("make", "options", "reasons"),
    [
        (numbers, {"dtype": torch.float64}, ["dtype"]),
        (lambda: numbers().T, {"contiguous": True}, ["contiguity"]),
        (lambda: numbers().T, {"dtype": torch.int32, "contiguous": True}, ["dtype", "contiguity"]),
        (lambda: read_only(numbers())[::-1, ::-2], {}, ["contiguity"]),
        (lambda: numbers().astype(">f4"), {}, ["contiguity"]),
        (packed_field, {}, ["contiguity"]),
        (lambda: np.frombuffer(b"x" + numbers().tobytes(), "f4", offset=1), {}, ["contiguity"]),
    ],
)
def test_one_copy_and_its_reason(make, options, reasons):
    x, arbiter = make(), DeviceArbiter()
    assert arbiter.will_copy(x, **options)
    assert arbiter.borrow(x, **options).tolist() == x.tolist()
    ledger = arbiter.ledger()
    assert (ledger.copies, ledger.reasons) == (1, NO_REASONS | dict.fromkeys(reasons, 1))


def test_device_dtype_and_layout_together_are_one_copy(accelerator):
    x, arbiter = numbers().T, DeviceArbiter()
    tensor = arbiter.borrow(x, accelerator.type, torch.float16, contiguous=True)
    expected = x.tolist()
    x[:] = 0
    assert (tensor.tolist(), tensor.is_contiguous()) == (expected, True)
    assert (arbiter.ledger().copies, arbiter.ledger().reasons) == (1, dict.fromkeys(NO_REASONS, 1))


def test_the_owner_lives_as_long_as_any_view():
    x = numbers()
    alive, view = weakref.ref(x), DeviceArbiter().borrow(x)[2]
    del x
    gc.collect()
    assert (alive() is not None, view[0]) == (True, 12)
    del view
    assert alive() is None


def test_what_cannot_be_borrowed_is_named():
    with pytest.raises(TypeError, match=r"y must be a torch\.Tensor, or an array"):
        PSNR().update(numbers(), [[1.0]])
    for x in (np.array(["text"]), np.array([None])):
        with pytest.raises(TypeError, match="x holds items of format"):
            DeviceArbiter().borrow(x)


class Producer:
    """Another framework's array on the accelerator, from before DLPack 1.0."""

    def __init__(self, tensor):
        self.tensor, self.streams = tensor, []

    def __dlpack_device__(self):
        return (2 if self.tensor.is_cuda else 12, self.tensor.device.index)

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return torch.utils.dlpack.to_dlpack(self.tensor)


def test_device_arrays_stay_there_and_learn_the_consumers_stream(accelerator):
    arbiter, producer = DeviceArbiter(), Producer(torch.ones(3, device=accelerator.device(0)))
    side = accelerator.stream()
    with accelerator.forbid_waits(and_copies=True):
        assert arbiter.borrow(producer).data_ptr() == producer.tensor.data_ptr()
        with side:
            assert arbiter.place(producer)[0].device == producer.tensor.device
    # On CUDA, DLPack calls the legacy default stream 1.
    assert producer.streams == [int(accelerator.type == "cuda"), side.native_handle]


class Altered:
    """A NumPy array whose capsule has one 32-bit field overwritten."""

    def __init__(self, array, offset, value):
        self.array, self.offset, self.value = array, offset, value

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        address = pointer_of(capsule, b"dltensor_versioned") + self.offset
        ctypes.c_uint32.from_address(address).value = self.value
        return capsule


MAJOR, MINOR, DEVICE_TYPE = 0, 4, 40  # offsets in DLManagedTensorVersioned


@pytest.mark.parametrize(
    ("field", "value", "error", "words"),
    [
        (MAJOR, 2, BufferError, "y came as DLPack version 2"),
        (MAJOR, 0, BufferError, "y came as DLPack version 0"),
        (DEVICE_TYPE, 4, ValueError, "y is on DLPack device type 4"),
    ],
)
def test_a_capsule_that_cannot_be_read_is_refused_and_released(field, value, error, words):
    x = numbers()
    alive = weakref.ref(x)
    with pytest.raises(error, match=words):
        PSNR().update(numbers(), Altered(x, field, value))
    del x
    gc.collect()
    assert alive() is None


def test_a_capsule_of_a_later_minor_version_is_read():
    assert DeviceArbiter().borrow(Altered(numbers(), MINOR, 99)).tolist() == numbers().tolist()


def test_update_and_place_take_numpy_and_results_go_back():
    y_pred, y = image_pair((1, 3, 16, 16))
    as_opencv = [
        x.numpy().transpose(0, 2, 3, 1)[..., ::-1].transpose(0, 3, 1, 2) for x in (y_pred, y)
    ]
    result = SSIM().update(*as_opencv).compute_tensor()
    assert np.from_dlpack(result) == pytest.approx(reference.ssim(y_pred, y), rel=1e-6)
    scale = DeviceArbiter().place(lambda kernel, x, gain: (kernel * x).sum() * gain)
    assert scale(np.ones(6, np.float32), numbers(), np.float32(2)) == 2 * numbers().sum()


def check_framework(convert, address, back, device):
    batch = image_pair((2, 1, 16, 16))
    y_pred, y = (convert(x.numpy()) for x in batch)
    metric = SSIM()
    tensor = metric.arbiter.borrow(y)
    assert (tensor.data_ptr(), tensor.device.type) == (address(y), device)
    result = back(metric.update(y_pred, y).compute_tensor().float())
    assert float(result) == pytest.approx(reference.ssim(*batch), rel=1e-6)
    assert metric.arbiter.ledger().device_to_host.copies == 0


@pytest.mark.parametrize("kind", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_jax(kind):
    jax = pytest.importorskip("jax")
    place = jax.devices(kind)[0]
    check_framework(
        lambda x: jax.device_put(x, place),
        lambda x: x.unsafe_buffer_pointer(),
        jax.dlpack.from_dlpack,
        kind,
    )


@NEEDS_GPU
def test_cupy():
    cupy = pytest.importorskip("cupy")
    check_framework(cupy.asarray, lambda x: x.data.ptr, cupy.from_dlpack, "cuda")
    assert DeviceArbiter().borrow(cupy.arange(4)[::-1]).tolist() == [3, 2, 1, 0]
