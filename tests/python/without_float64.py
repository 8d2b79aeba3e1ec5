"""Run by test_package.py, in a process whose simulator has no float64."""

import importlib.util
import math
import warnings

import pytest
import torch

import devmetrics
import simulator
from batch_registry import BATCH_ENTRIES
from checks import near
from registry import ENTRIES, image_pair

simulator.load()
with pytest.raises(TypeError):
    torch.zeros(1, dtype=torch.float64, device="sim")

for entry in ENTRIES:
    y_pred, y = entry.data(4)
    metric = entry.make().update(y_pred[:1], y[:1]).update(y_pred[1:].to("sim"), y[1:].to("sim"))
    expected = near(entry.expected(y_pred, y))
    assert expected == metric.compute(), entry
    assert expected == metric.compute_tensor(), entry
    assert expected == metric.to("sim:1").compute(), entry

for entry in BATCH_ENTRIES:
    y_pred, *rest = entry.batch(1)
    if isinstance(y_pred, torch.Tensor):
        metric = entry.fed(0).update(y_pred.to("sim"), *(y.to("sim") for y in rest[:1]), *rest[1:])
        assert near(entry.expected(0, 1), 1e-5) == metric.compute(), entry

if importlib.util.find_spec("ignite"):
    importlib.import_module("test_ignite").check_results_on(torch.device("sim:0"))

# A plain float32 total would be off by about 1e-5 of the score by now.
batch = [image.to("sim") for image in image_pair((1, 1, 4, 4))]
once, often = devmetrics.PSNR().update(*batch), devmetrics.PSNR()
for _ in range(2000):
    often.update(*batch)
assert often.compute() == pytest.approx(once.compute(), rel=1e-7)
warnings.filterwarnings("ignore", ".*ceiling")
assert often.update(batch[1], batch[1]).update(*batch).compute() == math.inf
