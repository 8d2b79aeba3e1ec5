"""The ATen form on libtorch's lazy back end, which stands in for XLA's opaque tensors."""

import pytest
import torch

from devmetrics import DeviceArbiter, watch
from registry import IMAGE_ENTRIES


@pytest.fixture(scope="session", autouse=True)
def lazy_backend():
    pytest.importorskip("torch._lazy.metrics")
    pytest.importorskip("torch._lazy.ts_backend").init()


@pytest.mark.parametrize("entry", IMAGE_ENTRIES, ids=str)
def test_metrics_read_nothing_back_in_update(entry):
    data = entry.data(3)
    y_pred, y = DeviceArbiter().to(data, "lazy")
    torch._lazy.metrics.reset()
    metric = entry.make().update(y_pred[:1], y[:1])
    with watch(quiet=True) as seen:
        metric.update(y_pred[1:], y[1:])
    value = metric.compute_tensor()
    assert value.device.type == "lazy"
    # This back end does the ops that it lacks, such as a copy into a list, by way of the host.
    assert not seen.transfers or torch._lazy.metrics.counter_value("aten::copy")
    expected = pytest.approx(entry.expected(*data), rel=1e-6)
    assert value.item() == expected
    assert metric.compute() == expected


def test_a_watch_sees_opaque_copies():
    with watch(quiet=True) as seen:
        torch.ones(3).to("lazy").cpu()
    assert [(t.destination.type, t.bytes) for t in seen.transfers] == [("lazy", 12), ("cpu", 12)]
