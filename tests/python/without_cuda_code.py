"""Run by test_stand_in.py, on a stand-in that cannot load the library's kernels."""

import pytest
import torch

import devmetrics
import reference
import stand_in
from checks import near
from registry import image_pair

data = image_pair((2, 1, 16, 16))
batch = [image.cuda() for image in data]
with pytest.warns(UserWarning, match="no fused kernels for cuda:0") as caught:
    metric = devmetrics.SSIM().update(*batch).update(*batch)
assert len(caught) == 1
assert not any(
    "devmetrics" in event.name for event in stand_in.take_log() if event.kind == "launch"
)

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    metric.update(*batch)
    with pytest.raises(RuntimeError, match="before the capture"):
        devmetrics.SSIM().update(*batch)
metric.reset()
graph.replay()
assert near(reference.ssim(*data)) == metric.compute()

# Without such guards, the stand-in itself would have refused.
with pytest.raises(RuntimeError, match="capture"), torch.cuda.graph(torch.cuda.CUDAGraph()):
    torch.cuda.current_stream().synchronize()
assert "a wait is not permitted" in "".join(event.name for event in stand_in.take_log())
