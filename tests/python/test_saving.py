"""Saving, for every metric."""

import copy
import io
import math
import os
import pickle
import random
import struct
from pathlib import Path

import pytest
import torch

import devmetrics
from checks import near
from registry import ENTRIES, image_pair

EACH_METRIC = pytest.mark.parametrize("entry", ENTRIES, ids=str)
FIXTURES = Path(__file__).parents[1] / "fixtures"


def part(batch, start, stop, device="cpu"):
    return tuple(tensor[start:stop].to(device) for tensor in batch)


def through_torch_save(value):
    file = io.BytesIO()
    torch.save(value, file)
    file.seek(0)
    return torch.load(file, weights_only=True)


@EACH_METRIC
@pytest.mark.parametrize("sync", [False, True])
def test_every_way_of_saving_resumes(entry, device, sync, tmp_path):
    data = entry.data(5)
    metric = entry.make().update(*part(data, 0, 1)).update(*part(data, 1, 3, device))
    metric.save(tmp_path / "état", sync=sync)
    used = entry.make().update(*part(entry.data(1, seed=9), 0, 1, device))
    for resumed in [
        used.load_state_dict(through_torch_save(metric.state_dict(sync=sync))),
        entry.make().load(str(tmp_path / "état")),
        pickle.loads(pickle.dumps(used)),
        copy.deepcopy(used),
    ]:
        resumed.update(*part(data, 3, 5, device))
        assert near(entry.expected(*data)) == resumed.compute()
        assert near(entry.expected(*data)) == resumed.compute_tensor()
    assert os.listdir(tmp_path) == ["état"]


@EACH_METRIC
def test_a_state_dict_is_a_copy_on_the_host(entry, device):
    data = entry.data(3)
    metric = entry.make().update(*part(data, 0, 2, device))
    saved = metric.state_dict()
    assert (saved["format"], saved["metric"], saved["options"]) == (1, entry.name, metric.options)
    assert {tensor.device.type for tensor in saved["state"].values()} == {"cpu"}
    moved = saved | {"state": {name: x.to(device) for name, x in saved["state"].items()}}
    for given in (saved, moved, saved):
        metric.update(*part(data, 2, 3)).load_state_dict(given)
        assert near(entry.expected(*part(data, 0, 2))) == metric.compute()


@EACH_METRIC
def test_an_empty_state_empties(entry):
    metric = entry.make().update(*entry.data(1)).load_state_dict(entry.make().state_dict())
    with pytest.raises(devmetrics.NotComputableError):
        metric.compute_tensor()


@EACH_METRIC
def test_a_whole_jobs_state_counts_once_in_a_merge(entry):
    data = entry.data(6)
    first, second = (
        entry.make().update(*part(data, i, i + 2)).state_dict(sync=True) for i in (0, 2)
    )
    metric = entry.make().load_state_dict(first).update(*part(data, 4, 6))
    metric.merge(entry.make().load_state_dict(first)).merge(entry.make().load_state_dict(second))
    assert near(entry.expected(*data)) == metric.compute()


@EACH_METRIC
def test_equal_shards_count_in_full_and_their_copies_once(entry):
    data = entry.data(2)
    shards = [entry.make().update(*data) for _ in range(2)]
    saved = [shard.state_dict(sync=True) for shard in (*shards, *shards)]
    saved += [
        entry.make().load_state_dict(saved[0]).state_dict(sync=sync) for sync in (False, True)
    ]
    total = entry.make()
    for state in saved:
        total.merge(entry.make().load_state_dict(through_torch_save(state)))
    twice = entry.make().update(*data).update(*data).state_dict()["state"]
    assert total.state_dict()["shared_state"]["samples"] == twice["samples"]


@EACH_METRIC
def test_a_bad_state_changes_nothing(entry):
    data = entry.data(2)
    metric = entry.make().update(*data)
    good = entry.make().update(*entry.data(3, seed=1)).state_dict()
    stranger = next(other for other in ENTRIES if other.name != entry.name)

    def with_samples(samples):
        return good | {"state": good["state"] | {"samples": samples}}

    for words, state in [
        *(
            (name, entry.make(**{name: value}).state_dict())
            for name, value in (entry.other_options or {}).items()
        ),
        (f"that of a {stranger.name}", stranger.make().state_dict()),
        ("format version 3.*upgrade", {"format": 3}),
        ("'format' is missing", {}),
        ("'options' is missing or of the wrong type", good | {"options": 3}),
        ("'state' is missing or of the wrong type", with_samples(3)),
        ("'samples' is missing, or has the wrong", with_samples(torch.tensor(-3))),
        ("'samples' is missing, or has the wrong", with_samples(torch.tensor([3]))),
        ("'samples' is missing, or has the wrong", with_samples(torch.tensor(3.0))),
        ("checksum", with_samples(torch.tensor(1234))),
        ("checksum", good | {"state": {}}),
        (
            "tensors that the metric does not",
            good | {"state": good["state"] | {"x": torch.ones(1)}},
        ),
    ]:
        with pytest.raises(ValueError, match=words):
            metric.load_state_dict(state)
    assert near(entry.expected(*data)) == metric.compute()


def kept_psnr():
    return devmetrics.PSNR(per_sample=True).update(*image_pair((3, 1, 4, 4)), ids=[7, 8, 9])


def test_every_truncation_and_bit_flip_of_a_file_is_refused(tmp_path):
    metric, path = kept_psnr(), tmp_path / "state"
    metric.save(path)
    whole, value = path.read_bytes(), metric.compute()
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :]
        for at in range(len(whole))
        for bit in range(8)
    )
    with open(path, "r+b", buffering=0) as file:
        for damaged in [*flipped, whole + b"\0", *(whole[:n] for n in reversed(range(len(whole))))]:
            os.pwrite(file.fileno(), damaged, 0)
            file.truncate(len(damaged))
            with pytest.raises(ValueError, match="damaged"):
                metric.load(path)
    assert metric.compute() == value


def test_bit_flips_in_a_file_from_torch_save_never_give_a_wrong_value():
    metric, file, rng = kept_psnr(), io.BytesIO(), random.Random(0)
    torch.save(metric.state_dict(), file)
    value, refused = metric.compute(), 0
    scores = file.getvalue().index(struct.pack("<d", metric.samples().scores[0]))
    for at in [*range(scores, scores + 72), *rng.sample(range(file.tell()), 150)]:
        damaged = bytearray(file.getvalue())
        damaged[at] ^= 1 << rng.randrange(8)
        try:
            state = torch.load(io.BytesIO(damaged), weights_only=True)
        except Exception:
            continue
        try:
            assert metric.load_state_dict(state).compute() == value
        except ValueError:
            refused += 1
    assert refused >= 72


def test_a_fault_is_saved_too(accelerator):
    y = torch.full((1, 2), math.nan, device=accelerator.type)
    with pytest.raises(ValueError, match="NaN"):
        copy.deepcopy(devmetrics.PSNR().update(y, y)).compute()


class Named(devmetrics.PSNR):
    def __init__(self, label, **options):
        super().__init__(**options)
        self.label = label


def test_a_pickle_keeps_the_class_home_and_policy_and_opens_without_the_device(accelerator):
    arbiter = devmetrics.DeviceArbiter(devmetrics.Policy.strict())
    metric = Named("validation", device=accelerator.device(0), arbiter=arbiter)
    metric.update(*part(image_pair((1, 4)), 0, 1, accelerator.type))
    same = pickle.loads(pickle.dumps(metric))
    assert (type(same), same.label, same.device) == (Named, "validation", metric.device)
    assert same.arbiter.explain(metric.device, "cpu").refused
    elsewhere = pickle.dumps(metric).replace(b":0", b":9", 1)
    with pytest.warns(UserWarning, match="is not here"):
        assert pickle.loads(elsewhere).compute() == metric.compute()


@pytest.mark.parametrize("suffix", [".state", ".pt", ".pickle"])
def test_files_of_format_1_still_open(suffix):
    """These files are never rewritten. Their README gives the images."""

    def opened(name, metric):
        path = FIXTURES / "format1" / (name + suffix)
        if suffix == ".pickle":
            return pickle.loads(path.read_bytes())
        if suffix == ".pt":
            return metric.load_state_dict(torch.load(path, weights_only=True))
        return metric.load(path)

    psnr = opened("psnr", devmetrics.PSNR(per_sample=True))
    assert (psnr.samples().ids.tolist(), psnr.compute()) == ([7, 9], near(30))
    luminance = (2 * 0.25 * 0.5 + 1e-4) / (0.25**2 + 0.5**2 + 1e-4)
    assert near(luminance) == opened("ssim", devmetrics.SSIM(convention="wang")).compute()
    ms_ssim = opened("ms_ssim", devmetrics.MS_SSIM(weights=(0.5, 0.5)))
    assert near(luminance**0.5) == ms_ssim.compute()


def test_cpp_and_python_write_the_same_file(tmp_path):
    """saving_test.cpp opens this fixture, and holds its own file to the same bytes."""
    fixture = FIXTURES / "format1/psnr.state"
    devmetrics.PSNR(per_sample=True).load(fixture).save(tmp_path / "state")
    assert (tmp_path / "state").read_bytes() == fixture.read_bytes()


def test_every_metrics_state_of_format_1_still_opens():
    saved = torch.load(FIXTURES / "format1/every_metric.pt", weights_only=True)
    assert len(saved) >= 80
    for state, value in saved:
        metric = getattr(devmetrics, state["metric"])(**state["options"]).load_state_dict(state)
        assert near(value, 1e-9) == metric.compute(), metric


def test_equal_whole_jobs_of_format_1_count_once_and_those_of_format_2_by_identity():
    def samples_in(*names):
        total = devmetrics.PSNR(per_sample=True)
        for name in names:
            total.merge(devmetrics.PSNR(per_sample=True).load(FIXTURES / name))
        return total.state_dict()["shared_state"]["samples"].item(), total.compute()

    assert samples_in("format1/psnr.state", "format1/psnr.state")[0] == 1
    assert samples_in("format2/psnr_a.state", "format2/psnr_a.state") == (1, near(20))
    assert samples_in("format2/psnr_a.state", "format2/psnr_b.state") == (2, near(20))


def test_found_groups_and_buckets_of_format_2_still_open():
    saved = devmetrics.SubgroupMetric(devmetrics.Interval(devmetrics.MedianAbsoluteError()), None)
    fresh, ids = saved.clone(), torch.arange(24)
    fresh.update(ids, 0 * ids, ["day", ("site", 2)] * 12, ids=ids)
    found = saved.load(FIXTURES / "format2/sliced_interval.state").compute()
    assert (found.value, found) == ({"day": 11, ("site", 2): 12}, fresh.compute())
