"""Run by test_ranks.py under torchrun on 3 ranks: on_ranks.py FOLDER."""

import copy
import math
import os
import sys
from datetime import timedelta
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import (
    DTensor,
    Partial,
    Replicate,
    Shard,
    distribute_tensor,
    init_device_mesh,
)

import devmetrics
import own_examples
import reference
from batch_registry import BATCH_ENTRIES, features, frechet
from checks import as_array, near, profiled
from registry import ENTRIES, WEIGHED, classified, image_pair

folder = Path(sys.argv[1])
dist.init_process_group("gloo", timeout=timedelta(seconds=30))
rank, pair = dist.get_rank(), dist.new_group([0, 1])


def part(batch, start, stop):
    return tuple(tensor[start:stop] for tensor in batch)


def shared_out(entry, data, cuts):
    return entry.make().update(*part(data, cuts[rank], cuts[rank + 1]))


def same_everywhere(value):
    values = [None] * 3
    dist.all_gather_object(values, value)
    assert len({as_array(v).tobytes() for v in values}) == 1
    return value


def check_contract(entry):
    data = entry.data(7)
    whole = near(entry.expected(*data))
    for cuts in [(0, 1, 5, 7), (0, 0, 7, 7), (0, 3, 3, 7)]:
        metric = shared_out(entry, data, cuts)
        assert whole == same_everywhere(metric.compute())
        assert whole == metric.compute()
    if rank == 0:
        assert near(entry.expected(*part(data, 0, 3))) == metric.compute(sync=False)
    with pytest.raises(devmetrics.NotComputableError):
        entry.make().compute()

    path = folder / f"{entry}.state"
    if rank < 2:
        metric = shared_out(entry, data, (0, 1, 4))
        assert near(entry.expected(*part(data, 0, 4))) == metric.compute(group=pair)
        metric.save(path, sync=True, group=pair)
    dist.barrier()
    metric = entry.make().load(path)
    assert near(entry.expected(*part(data, 0, 4))) == metric.compute(sync=False)
    metric.update(*part(data, 4 + rank, 5 + rank))
    assert whole == same_everywhere(metric.compute())
    for sync in (False, True):
        assert whole == entry.make().load_state_dict(metric.state_dict(sync=sync)).compute()
    only_one = entry.make().load(path) if rank == 1 else entry.make()
    assert near(entry.expected(*part(data, 0, 4))) == only_one.compute()

    stranger = entry.make(**entry.other_options) if entry.other_options else devmetrics.SSIM()
    odd = stranger if rank == 2 else metric
    with pytest.raises(ValueError, match="different metrics or options"):
        odd.compute()
    assert whole == metric.compute()


def check_batch_contract(entry):
    whole = near(entry.expected(0, 1, 2), entry.tolerance)
    metric = entry.fed(*[(0, 1), (), (2,)][rank])
    assert whole == same_everywhere(metric.compute())
    assert whole == entry.make().load_state_dict(metric.state_dict(sync=True)).compute()


class Doubled(devmetrics.MeanAbsoluteError):
    def compute(self):
        return 2 * super().compute()


def check_python_metrics():
    data = own_examples.pair(20)
    for cuts in [(0, 1, 13, 20), (0, 0, 20, 20)]:
        mine = part(data, cuts[rank], cuts[rank + 1])
        members = {kind.__name__: kind() for kind in own_examples.FORMULAS}
        group = devmetrics.MetricGroup(members | {"doubled": Doubled()}).update(*mine)
        values = group.compute()
        assert near(2 * (data[0] - data[1]).abs().mean()) == values["doubled"]
        for kind in own_examples.FORMULAS:
            whole, metric = near(own_examples.expected(kind, data)), members[kind.__name__]
            assert whole == same_everywhere(metric.compute())
            assert whole == values[kind.__name__]
            assert whole == kind().load_state_dict(metric.state_dict(sync=True)).compute()
    window = devmetrics.RunningWindow(own_examples.Concordance(), 1).update(*data)
    window.update(*part(data, 5 * rank, 5 * rank + 5))
    assert (
        near(own_examples.expected(own_examples.Concordance, part(data, 0, 15))) == window.compute()
    )


def check_weights(entry):
    """Only one rank has any."""
    data = entry.data(3)
    metric = entry.make().update(*part(data, rank, rank + 1), weights=2 if rank == 1 else None)
    assert near(entry.expected(*(x[[0, 1, 1, 2]] for x in data))) == metric.compute()


def check_slices_and_intervals():
    """The ranks find different groups, and one has none. A cluster may be on two ranks."""
    data, ids = own_examples.pair(90), torch.arange(90) % 37
    labels = ["dawn"] * 20 + [("site", 2)] * 30 + [7] * 40
    rows = [slice(0, 35), slice(0, 0), slice(35, 90)][rank]
    for base in (devmetrics.R2Score, devmetrics.MedianAbsoluteError, own_examples.Concordance):
        whole, mine = (devmetrics.SubgroupMetric(devmetrics.Interval(base()), None) for _ in "ab")
        wanted = whole.update(*data, labels, ids=ids).compute(sync=False)
        mine.update(*(x[rows] for x in data), labels[rows], ids=ids[rows])
        found = same_everywhere(mine.compute())
        assert (list(wanted), near(wanted, 1e-9)) == (list(found), found)
        assert mine.counts() == {7: 40, "dawn": 20, ("site", 2): 30}
        assert near(wanted, 1e-9) == whole.load_state_dict(mine.state_dict(sync=True)).compute()


def check_dtensors():
    mesh, (y_pred, y) = init_device_mesh("cpu", (3,)), classified(7)
    wanted = devmetrics.ConfusionMatrix().update(y_pred, y).compute(sync=False)
    sharded = distribute_tensor(y_pred, mesh, [Shard(0)])
    summed = DTensor.from_local(y_pred * (rank == 1), mesh, [Partial()])
    for scores in [
        sharded,
        summed,
        *(sharded.redistribute(mesh, [x]) for x in (Replicate(), Shard(1))),
    ]:
        for labels in [y, *(distribute_tensor(y, mesh, [x]) for x in (Replicate(), Shard(0)))]:
            assert wanted.equal(devmetrics.ConfusionMatrix().update(scores, labels).compute())
    assert wanted.equal(devmetrics.ConfusionMatrix().update((sharded, y.chunk(3)[rank])).compute())
    assert wanted.equal(devmetrics.functional.confusion_matrix(sharded, y))
    ones = distribute_tensor(torch.ones(4), mesh, [Replicate()])
    assert devmetrics.Sum().update(ones.sum()).update(ones, weights=2).compute() == 12
    named = devmetrics.SubgroupMetric(devmetrics.mean_of(lambda x: x), None)
    assert named.update(ones, groups=list("abbb")).counts() == {"a": 1, "b": 3}
    with pytest.raises(ValueError, match="has 5 rows, but the DTensor has 7"):
        devmetrics.Accuracy().update(sharded, y[:5])


def check_sharded_modules():
    mesh, x = init_device_mesh("cpu", (3,)), torch.ones(2, 6, dtype=torch.float64)
    torch.manual_seed(0)
    whole = torch.nn.Linear(6, 6)
    sharded, by_hand = fully_shard(copy.deepcopy(whole), mesh=mesh), torch.nn.Module()
    by_hand.weight = weight = torch.nn.Parameter(distribute_tensor(whole.weight, mesh, [Shard(0)]))
    devmetrics.DeviceArbiter().to([whole, sharded, by_hand], dtype=torch.float64)
    assert by_hand.weight is weight
    assert weight.to_local().dtype == sharded.weight.to_local().dtype == torch.float64
    torch.testing.assert_close(sharded(x), whole(x))


def check_reference_statistics():
    real = devmetrics.FID().update_reference(features(rank)[1]).reference()
    both = (torch.cat(side) for side in zip(*map(features, range(3)), strict=True))
    assert (
        near(frechet(*both), 1e-9)
        == devmetrics.FID().merge(real).update(features(rank)[0]).compute()
    )


def check_a_constant_output():
    y_pred, y = (x.double() for x in features(0))
    y[:, 1] = 0.3
    for kind in (devmetrics.R2Score, devmetrics.ExplainedVariance, devmetrics.PearsonCorrelation):
        whole = kind().update(y_pred, y).compute(sync=False)
        assert near(whole, 1e-12) == kind().update(y_pred[rank::3], y[rank::3]).compute()


def check_faults():
    batch = image_pair((1, 1, 12, 12), seed=rank)
    with pytest.raises(ValueError, match="different metrics or options"):
        (devmetrics.SSIM if rank == 0 else devmetrics.PSNR)().update(*batch).compute()
    own = devmetrics.PSNR().update(*batch).state_dict(sync=True, group=dist.new_subgroups(1)[0])
    with pytest.raises(ValueError, match="loaded different states"):
        devmetrics.PSNR().load_state_dict(own).compute()
    if rank == 2:
        with pytest.raises(TypeError, match="this rank belongs to"):
            devmetrics.PSNR().compute(group=pair)

    # The lazy back end is an accelerator, so a NaN there is found late.
    import torch._lazy.ts_backend

    torch._lazy.ts_backend.init()
    y_pred, y = (x.to("lazy") for x in batch)
    metric = devmetrics.PSNR().update(y_pred * (math.nan if rank == 1 else 1), y)
    with pytest.raises(ValueError, match="NaN"):
        metric.compute()
    metric.reset().update(y_pred, y)
    guard = devmetrics.transfer_guard("disallow" if rank == 1 else "allow")
    with (
        pytest.raises(RuntimeError, match="disallowed" if rank == 1 else "rank 1 could not"),
        guard,
    ):
        metric.compute()


def check_samplers():
    y_pred, y = image_pair((5, 1, 6, 6))
    padded = torch.utils.data.DistributedSampler(range(5), shuffle=False)
    exact = devmetrics.EvaluationSampler(range(5))
    assert (len(padded), len(exact)) == (2, 1 if rank == 2 else 2)
    with_ids, plain = devmetrics.PSNR(per_sample=True), devmetrics.PSNR()
    with_ids.update(y_pred[list(padded)], y[list(padded)], ids=list(padded))
    plain.update(y_pred[list(exact)], y[list(exact)])
    assert [with_ids.compute(), plain.compute()] == near([reference.psnr(y_pred, y)] * 2)
    assert sorted(with_ids.samples().ids.tolist()) == [0, 1, 2, 3, 4]
    assert with_ids.worst(1).ids.tolist() == [0]


def check_a_group():
    entries = [entry for entry in ENTRIES if entry.data is classified]
    data, group = classified(7), devmetrics.MetricGroup({str(e): e.make() for e in entries})
    group.update(*part(data, *[(0, 2), (2, 2), (2, 7)][rank]))
    with profiled() as profile:
        values = group.compute()
    assert sum(event.name.startswith("c10d::") for event in profile.events()) == 4
    resumed = group.clone().load_state_dict(group.state_dict(sync=True)).compute()
    for entry in entries:
        assert near(entry.expected(*data)) == values[str(entry)]
        assert near(entry.expected(*data)) == resumed[str(entry)]


def check_a_dead_rank():
    batch = image_pair((1, 4), seed=rank)
    metric = devmetrics.PSNR().update(*batch)
    dist.barrier()
    if rank == 1:
        finish()
    if rank == 0:
        with pytest.raises(RuntimeError, match=r"(?i)connection|timed out"):
            metric.compute(group=pair)
        assert near(reference.psnr(*batch)) == metric.compute(sync=False)


def finish():
    (folder / f"rank{rank}.passed").touch()
    os._exit(0)


for entry in ENTRIES:
    check_contract(entry)
for entry in BATCH_ENTRIES:
    check_batch_contract(entry)
for entry in WEIGHED:
    check_weights(entry)
check_python_metrics()
check_slices_and_intervals()
check_dtensors()
check_sharded_modules()
check_reference_statistics()
check_a_constant_output()
check_faults()
check_samplers()
check_a_group()
check_a_dead_rank()
finish()
