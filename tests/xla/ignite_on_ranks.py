"""Run by test_xla.py, with two devices."""

import ignite.distributed
import torch
import torch_xla
from torch_xla import runtime
from torch_xla.core import xla_model

import devmetrics
import devmetrics.ignite

# ignite 0.5.5 still calls these, which torch_xla has dropped.
xla_model.xrt_world_size = runtime.world_size
xla_model.get_ordinal, xla_model.get_local_ordinal = runtime.global_ordinal, runtime.local_ordinal


def check(rank):
    y_pred, y = torch.arange(9.0), torch.zeros(9)
    rows = [slice(0, 2), slice(2, 9)][ignite.distributed.get_rank()]
    metric, resumed = (devmetrics.ignite.Adapted(devmetrics.MedianAbsoluteError()) for _ in "ab")
    metric.update([x[rows].to(ignite.distributed.device()) for x in (y_pred, y)])
    resumed.load_state_dict(metric.state_dict())
    assert metric.compute() == metric.compute() == resumed.compute() == 4
    print("right", flush=True)


if __name__ == "__main__":
    torch_xla.launch(check)
