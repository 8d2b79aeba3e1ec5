"""A large batch on the host, which some metrics take in pieces."""

import math

import pytest
import torch

import devmetrics as dm
from checks import near

SAMPLES = 600_001
LABELS = {"is_multilabel": True, "threshold": 0.5}


def scored(*classes):
    return torch.rand(SAMPLES, *classes), torch.randint(2, (SAMPLES,))


def vectors():
    return torch.rand(SAMPLES // 4, 5), torch.randint(2, (SAMPLES // 4, 5)).index_fill(
        1, torch.tensor(0), 1
    )


CASES = [
    (dm.Average, {}, scored),
    (dm.Maximum, {}, scored),
    (dm.CosineSimilarity, {}, vectors),
    (dm.NDCG, {"top_k": [1, 3]}, vectors),
    (dm.Precision, {**LABELS, "average": "samples"}, vectors),
    (dm.CalibrationError, {}, scored),
    (dm.ROC_AUC, {}, scored),
    (dm.AveragePrecision, {"bins": 50}, lambda: scored(2)),
    (dm.DemographicParityDifference, {}, lambda: (*scored(2), torch.randint(2, (SAMPLES,)))),
]


@pytest.mark.parametrize(
    ("kind", "options", "data"), CASES, ids=[case[0].__name__ for case in CASES]
)
def test_it_counts_as_small_batches_do_or_not_at_all(kind, options, data):
    torch.manual_seed(0)
    batch, in_parts, whole = data(), kind(**options), kind(**options)
    for part in zip(*(x.chunk(7) for x in batch), strict=True):
        in_parts.update(*part)
    spoilt = batch[0].clone()
    spoilt[-1] = math.nan

    with pytest.raises(ValueError, match="NaN"):
        whole.update(spoilt, *batch[1:])
    with pytest.raises(dm.NotComputableError):
        whole.compute()
    assert near(in_parts.compute(), 1e-12) == whole.update(*batch).compute()
    checksum = whole.state_dict()["checksum"]
    with pytest.raises(ValueError, match="NaN"):
        whole.update(spoilt, *batch[1:])
    assert whole.state_dict()["checksum"] == checksum


def test_one_weight_holds_for_every_piece():
    assert dm.Sum().update(torch.ones(SAMPLES), weights=2).compute() == 2 * SAMPLES
