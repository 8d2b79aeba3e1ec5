"""weights= and mask= on update()."""

import copy
import math

import numpy as np
import pytest
import torch

import devmetrics as dm
from batch_registry import BATCH_ENTRIES, batch_on, of_tensors
from checks import near
from own_examples import FORMULAS, Concordance, ErrorPercentiles, Within, expected, pair
from registry import ENTRIES, RANKS, WEIGHED

COUNTS = torch.tensor([2, 0, 1, 3, 0])
KEPT = COUNTS > 0


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=str)


def with_nan_left_out(batch, device):
    """In the samples that KEPT leaves out."""
    spoilt = [x.clone() for x in batch]
    for x in spoilt:
        x[~KEPT] = math.nan
    return [x.to(device) for x in spoilt]


def joined(*batches):
    return [torch.cat(side) for side in zip(*batches, strict=True)]


@each(WEIGHED)
def test_a_whole_weight_is_that_many_copies(entry, device):
    data, plain = entry.data(5), entry.data(2, 1)
    metric = entry.make().update(*with_nan_left_out(data, device), weights=COUNTS.to(device))
    repeated = [x.repeat_interleave(COUNTS, 0) for x in data]
    assert near(entry.expected(*repeated)) == metric.compute_tensor()
    metric = copy.deepcopy(metric).update(*(x.to(device) for x in plain))
    assert near(entry.expected(*joined(repeated, plain))) == metric.compute()


@each(ENTRIES)
def test_a_mask_leaves_samples_out(entry, device):
    data = entry.data(5)
    mask = KEPT if entry.name in RANKS else KEPT.to(device)
    value = entry.make().update(*with_nan_left_out(data, device), mask=mask).compute()
    alone = [x[KEPT] for x in data]
    assert near(entry.expected(*alone)) == value
    if isinstance(value, torch.Tensor):
        assert value.dtype == entry.make().update(*alone).compute().dtype
    with pytest.raises(dm.NotComputableError):
        entry.make().update(*data, mask=[False] * 5).compute()


@each(BATCH_ENTRIES)
def test_a_mask_on_the_host_serves_every_other_metric(entry):
    batch = entry.batch(0)
    flags = [index % 5 != 1 for index in range(len(batch[0]))]
    alone = [
        x[flags] if of_tensors(entry) else [row for row, flag in zip(x, flags, strict=True) if flag]
        for x in batch
    ]
    wanted = near(entry.formula([alone], **entry.options), entry.tolerance)
    assert wanted == entry.make().update(*batch, mask=flags).compute()


@each(WEIGHED)
def test_weights_and_masks_on_a_device_cost_no_wait(entry, accelerator):
    device = accelerator.device(0)
    batch, named = with_nan_left_out(entry.data(5), device), {"mask": KEPT.to(device)}
    weights = torch.ones(5, device=device)
    metric = entry.make().update(*batch, **named, weights=weights)
    with accelerator.forbid_waits(and_copies=True):
        metric.update(*batch, **named).update(*batch, **named, weights=weights)
        metric.update(*batch, **named, weights=0.5)


@each(WEIGHED)
def test_a_reset_forgets_that_there_were_weights(entry):
    data = entry.data(5)
    metric = entry.make().update(*data, weights=COUNTS).reset().update(*data)
    fresh = entry.make().update(*data)
    assert metric.compute_tensor().dtype == fresh.compute_tensor().dtype
    assert metric.state_dict()["checksum"] == fresh.state_dict()["checksum"]


@each(WEIGHED)
@pytest.mark.parametrize("bad", [-1, math.nan, math.inf])
def test_bad_weights(entry, bad, device):
    data = entry.data(2)
    metric, weights = entry.make().update(*data), torch.tensor([1.0, bad]).to(device)
    with pytest.raises(ValueError, match="weights holds"):
        metric.update(*(x.to(device) for x in data), weights=weights).compute()
    if device == "cpu":
        assert near(entry.expected(*data)) == metric.compute()
        metric.update(*data, weights=weights, mask=[True, False])


def sklearn_cases():
    draw = np.random.default_rng(0)
    scores, labels = draw.dirichlet(np.ones(4), 200), draw.integers(4, size=200)
    chances, flags = draw.random((200, 3)).round(2), draw.integers(2, size=(200, 3))
    y = draw.random((200, 2)) + 0.5
    y_pred = y + 0.3 * draw.random((200, 2))
    classes, decided = (scores, labels), (labels, scores.argmax(1))
    multilabel, cut = {"is_multilabel": True, "threshold": 0.5}, (flags, chances > 0.5)
    for name, function in [
        ("Accuracy", "accuracy_score"),
        ("ConfusionMatrix", "confusion_matrix"),
        ("CohenKappa", "cohen_kappa_score"),
        ("MatthewsCorrCoef", "matthews_corrcoef"),
    ]:
        yield name, {}, classes, function, decided, {}
    quadratic = {"weights": "quadratic"}
    yield "CohenKappa", quadratic, classes, "cohen_kappa_score", decided, quadratic
    yield "TopKCategoricalAccuracy", {"k": 2}, classes, "top_k_accuracy_score", classes[::-1], {}
    yield "Accuracy", multilabel, (chances, flags), "accuracy_score", cut, {}
    yield (
        "MultiLabelConfusionMatrix",
        {"threshold": 0.5},
        (chances, flags),
        "multilabel_confusion_matrix",
        cut,
        {},
    )
    for name, function in [
        ("Precision", "precision_score"),
        ("Recall", "recall_score"),
        ("F1Score", "f1_score"),
        ("JaccardIndex", "jaccard_score"),
    ]:
        for average in ("macro", "weighted", "micro"):
            yield name, {"average": average}, classes, function, decided, {"average": average}
        options = {"average": "samples", "zero_division": 0}
        yield name, multilabel | options, (chances, flags), function, cut, options
    binary = chances[:, 0], flags[:, 0]
    for name, function in [
        ("ROC_AUC", "roc_auc_score"),
        ("AveragePrecision", "average_precision_score"),
    ]:
        yield name, {}, binary, function, binary[::-1], {}
        yield name, {"bins": 1000}, (0.999 * binary[0], binary[1]), function, binary[::-1], {}
        for average in ({"average": "weighted"}, {"average": "micro"}):
            yield (
                name,
                {"is_multilabel": True} | average,
                (chances, flags),
                function,
                (flags, chances),
                average,
            )
    yield "ROC_AUC", {}, classes, "roc_auc_score", classes[::-1], {"multi_class": "ovr"}
    for name, function in [
        ("MeanSquaredError", "mean_squared_error"),
        ("MeanAbsoluteError", "mean_absolute_error"),
        ("MeanSquaredLogError", "mean_squared_log_error"),
        ("MeanAbsolutePercentageError", "mean_absolute_percentage_error"),
        ("R2Score", "r2_score"),
        ("ExplainedVariance", "explained_variance_score"),
    ]:
        yield name, {}, (y_pred, y), function, (y, y_pred), {}
    for name, function in [
        ("RootMeanSquaredError", "root_mean_squared_error"),
        ("MedianAbsoluteError", "median_absolute_error"),
    ]:
        yield name, {}, (y_pred[:, 0], y[:, 0]), function, (y[:, 0], y_pred[:, 0]), {}
    yield "Perplexity", {}, (np.log(scores), labels), "log_loss", classes[::-1], {}
    relevance = draw.integers(1, 4, size=(200, 4))
    linear = {"top_k": 3, "gain_function": "linear_rank"}
    yield "NDCG", linear, (scores, relevance), "ndcg_score", (relevance, scores), {"k": 3}


@pytest.mark.parametrize("case", list(sklearn_cases()), ids=lambda case: f"{case[0]}{case[1]}")
@pytest.mark.parametrize("scale", [1, 1e-30])
def test_as_sklearns_sample_weight(case, scale):
    name, options, batch, function, arguments, their_options = case
    weights = np.random.default_rng(1).random(200) * (np.arange(200) % 7 > 0)
    theirs = getattr(pytest.importorskip("sklearn.metrics"), function)
    wanted = theirs(*arguments, sample_weight=weights, **their_options)
    metric = getattr(dm, name)(**options)
    for rows in (slice(0, 3), slice(3, 200)):
        metric.update(*(x[rows] for x in batch), weights=scale * weights[rows])
    value = np.asarray(metric.compute()) / (scale if "Matrix" in name else 1)
    assert near(wanted, 1e-9) == (np.log(value) if name == "Perplexity" else value.squeeze())


@each([entry for entry in WEIGHED if entry.data.__name__ == "classified"])
def test_a_mask_of_elements_is_as_an_ignored_label(entry, device):
    y_pred, y = entry.data(3)
    mask = torch.arange(24).view(3, 8) % 5 > 0
    wanted = near(entry.make(ignore_index=-7).update(y_pred, y.where(mask, -7)).compute())
    batch = y_pred.where(mask[:, None], math.nan).to(device), y.where(mask, 99).to(device)
    assert wanted == entry.make().update(*batch, mask=mask.to(device)).compute()
    assert wanted == entry.make().update(*batch, weights=mask.float().to(device)).compute()


@each(
    [
        e
        for e in WEIGHED
        if e.data.__name__ == "measured" and not e.options and e.name != "CosineSimilarity"
    ]
)
def test_weights_of_elements(entry):
    y_pred, y = (x[:, 0] for x in entry.data(3))
    counts = torch.arange(27).view(3, 9) % 3
    repeated = (x.flatten().repeat_interleave(counts.flatten()) for x in (y_pred, y))
    batch = y_pred.where(counts > 0, math.nan)[:, None], y[:, None]
    value = entry.make().update(*batch, weights=counts[:, None]).compute()
    assert near(entry.expected(*repeated)) == value


def test_what_is_undefined_stays_so_with_weights():
    weights, labels = torch.rand(99, dtype=torch.float64), torch.arange(99) % 3
    constant = torch.full((99,), 0.1, dtype=torch.float64).where(labels > 0, 7)
    for metric, batch, named in [
        (dm.MatthewsCorrCoef(num_classes=3), (0 * labels, labels), {}),
        (dm.R2Score(), (weights, constant), {"mask": labels > 0}),
    ]:
        with pytest.warns(UserWarning, match="undefined"):
            assert math.isnan(metric.update(*batch, weights=weights, **named).compute())


def test_large_batches_come_in_pieces_with_their_weights():
    y_pred, y = (x.view(-1, 3).abs() for x in pair(900_000))
    weights = torch.rand(len(y))
    terms = (y_pred.double().log1p() - y.double().log1p()).square().mean(1)
    value = dm.MeanSquaredLogError().update(y_pred, y, weights=weights).compute()
    assert near(np.average(terms, weights=weights.double()), 1e-12) == value
    counts = torch.arange(len(y)) % 3
    for kind in (dm.R2Score, dm.MeanSquaredError, dm.KLDivergence):
        repeated = (x.double().repeat_interleave(counts, 0) for x in (y_pred, y))
        wanted = near(kind().update(*repeated).compute(), 1e-9)
        assert wanted == kind().update(y_pred, y, weights=counts).compute()


def test_groups_and_wrappers_pass_them_on(device):
    entries = [entry for entry in WEIGHED if entry.data.__name__ == "measured"]
    data = entries[0].data(5)
    batch, weights = with_nan_left_out(data, device), COUNTS.to(device)
    repeated = [x.repeat_interleave(COUNTS, 0) for x in data]
    members = {str(entry): entry.make() for entry in entries}
    members["window"] = dm.RunningWindow(dm.R2Score(), 1).update(*data, weights=9.0)
    members["split"] = dm.SubgroupMetric(dm.R2Score(), groups=[4])
    values = dm.MetricGroup(members).update(*batch, [4] * 5, weights=weights).compute()
    for entry in entries:
        assert near(entry.expected(*repeated)) == values[str(entry)]
    assert near([values["R2Score"]] * 2) == [values["window"], values["split"][4]]


@pytest.mark.parametrize("kind", FORMULAS)
def test_python_metrics(kind, device):
    data = pair(5)
    batch = with_nan_left_out(data, device)
    assert (
        near(expected(kind, [x[KEPT] for x in data])) == kind().update(*batch, mask=KEPT).compute()
    )
    if kind is not ErrorPercentiles:
        metric = kind().update(*batch, weights=COUNTS.to(device)).update(*pair(3, 1))
        repeated = [x.repeat_interleave(COUNTS) for x in data]
        assert near(expected(kind, repeated, pair(3, 1))) == metric.compute()


def test_a_measure_that_names_the_weights_gets_them():
    metric = dm.mean_of(lambda x, weights: x * weights).update(torch.ones(2), weights=3)
    assert metric.compute() == 3


@pytest.mark.parametrize(
    ("kind", "named", "error", "words"),
    [
        (dm.MeanSquaredError, {"weights": torch.ones(4)}, ValueError, "each of the 5 samples"),
        (dm.MeanSquaredError, {"weights": "heavy"}, TypeError, "weights must be a tensor"),
        (dm.MeanSquaredError, {"mask": torch.ones(5)}, TypeError, "pass it as weights"),
        (dm.SpearmanRankCorrelation, {"weights": COUNTS}, TypeError, "takes no weights"),
        (dm.SpearmanRankCorrelation, {"mask": [True]}, ValueError, "one entry for each row"),
        (ErrorPercentiles, {"weights": COUNTS}, TypeError, "takes no weights"),
        (Within, {"weights": -COUNTS}, ValueError, "weights holds"),
        (Concordance, {"mask": [1, 0]}, ValueError, "each of the 5 samples"),
        (dm.Average, {"weights": COUNTS}, TypeError, "given twice"),
    ],
)
def test_refusals(kind, named, error, words):
    with pytest.raises(error, match=words):
        kind().update(*pair(5), **named)


@each([e for e in BATCH_ENTRIES if e.name in ("FID", "SilhouetteScore")])
def test_a_mask_that_must_select_stays_on_the_host(entry, accelerator):
    batch, mask = batch_on(accelerator.device(0), entry, 0), torch.arange(9) != 4
    wanted = near(entry.formula([[x[mask] for x in entry.batch(0)]]), entry.tolerance)
    assert wanted == entry.make().update(*batch, mask=mask).compute()
    with pytest.raises(ValueError, match="leave it on the host"):
        entry.make().update(*batch, mask=mask.to(accelerator.device(0)))


@each(WEIGHED)
def test_a_window_outlives_its_weighted_batches(entry):
    data, window = entry.data(5), dm.RunningWindow(entry.make(), 2)
    window.update(*data, weights=COUNTS)
    for _ in range(3):
        window.update(*data)
    assert near(entry.expected(*joined(data, data))) == window.compute()


def test_functions_take_them_too():
    y_pred, y = pair(5)
    wanted = np.average((y_pred - y).abs(), weights=COUNTS)
    assert near(wanted) == dm.functional.mean_absolute_error(y_pred, y, weights=COUNTS)
    wanted = (y_pred - y)[KEPT].abs().mean()
    assert near(wanted) == dm.functional.mean_absolute_error(y_pred, y, mask=KEPT)


@pytest.mark.parametrize("shape", [(700,), (700, 1), (300, 3), (5, 2, 300), (40, 33)])
@pytest.mark.parametrize("sum_outputs", [False, True])
def test_errors_with_weights_masks_and_groups_in_any_layout(shape, sum_outputs):
    y_pred, y = (
        x.view(shape[::-1]).permute(*range(len(shape))[::-1]) for x in pair(math.prod(shape))
    )
    weights, groups = pair(len(y), 1)[0].abs(), torch.arange(len(y)) % 3
    mask = torch.arange(len(y)) % 4 > 0
    metric = dm.SubgroupMetric(dm.MeanSquaredError(sum_outputs=sum_outputs), [2, 1])
    values = metric.update(y_pred, y.contiguous(), groups, mask=mask, weights=weights).compute()
    squares = (y_pred.double() - y.double()).square().reshape(len(y), -1)
    terms = squares.sum(1) if sum_outputs else squares.mean(1)
    for group in (1, 2):
        wanted = np.average(terms, weights=weights.double() * (mask & (groups == group)))
        assert near(wanted, 1e-12) == values[group]


def test_a_far_outlier_of_little_weight_costs_no_digits():
    y_pred, y = (x.double() + 1e6 for x in pair(999))
    weights = torch.ones(999, dtype=torch.float64)
    y_pred[0], y[0], weights[0] = 1e12, 1e12, 1e-40
    wanted = np.corrcoef(y_pred[1:], y[1:])[0, 1]
    assert (
        near(wanted, 1e-9) == dm.PearsonCorrelation().update(y_pred, y, weights=weights).compute()
    )
