import numpy as np
import pytest
import torch

import devmetrics as dm
from checks import near

pytrec_eval = pytest.importorskip("pytrec_eval")
sk = pytest.importorskip("sklearn.metrics")

CUTS = (1, 5, 40)
TREC_NAMES = {
    "HitRate": "success",
    "NDCG": "ndcg_cut",
    "RetrievalMAP": "map_cut",
    "RetrievalPrecision": "P",
    "RetrievalRecall": "recall",
}


def judged(seed, items, levels):
    """Scores of so many levels, graded relevance, and which items each query has."""
    generator = torch.Generator().manual_seed(seed)
    scores = torch.randint(levels, (12, items), generator=generator).float()
    relevance = torch.randint(-12, 4, (12, items), generator=generator).clamp_min(0)
    relevance[3], relevance[4] = 0, 1
    lengths = torch.randint(1, items + 1, (12, 1), generator=generator)
    return scores, relevance, torch.arange(items) < lengths


def by_trec_eval(measure, scores, relevance, mask):
    def table(values):
        return {
            str(query): {f"{item:06}": row[item] for item in mask[query].nonzero()[:, 0].tolist()}
            for query, row in enumerate(values.tolist())
        }

    each = pytrec_eval.RelevanceEvaluator(table(relevance), {measure}).evaluate(table(scores))
    return np.mean([list(figures.values()) for figures in each.values()], 0)


@pytest.mark.parametrize(("items", "levels"), [(7, 3), (90, 10**6), (700, 25), (700, 10**6)])
@pytest.mark.parametrize(
    ("name", "top_k", "measure"),
    [
        *((name, CUTS, f"{measure}.1,5,40") for name, measure in TREC_NAMES.items()),
        ("MRR", None, "recip_rank"),
        ("RetrievalMAP", None, "map"),
        ("NDCG", None, "ndcg"),
    ],
)
def test_ragged_queries_score_as_in_trec_eval(name, top_k, measure, items, levels, device):
    scores, relevance, mask = judged(0, items, levels)
    metric = getattr(dm, name)(top_k, convention="trec_eval")

    def check(mask, given):
        expected = near(by_trec_eval(measure, scores, relevance, mask), 1e-12)
        spoilt = scores.masked_fill(~mask, torch.nan)
        metric.reset().update(spoilt.to(device), relevance.to(device), **given)
        assert expected == torch.as_tensor(metric.compute()).reshape(-1)
        # Flat rows, with the queries interleaved and cut across batches.
        ids = torch.arange(12).expand(items, 12) * 7
        rows = [x[mask.T].to(device) for x in (scores.T, relevance.T, ids)]
        metric.reset()
        for part in zip(*(x.chunk(3) for x in rows), strict=True):
            metric.update(part[0], part[1], ids=part[2])
        assert expected == torch.as_tensor(metric.compute()).reshape(-1)

    check(mask, {"mask": mask.to(device)})
    check(torch.ones_like(mask), {})


@pytest.mark.parametrize("levels", [1, 4, 10**6])
def test_fractional_relevance_and_ties_score_as_in_scikit_learn(levels, device):
    scores, relevance, _ = judged(1, 300, levels)
    relevance = relevance / 8
    metric = dm.NDCG(CUTS, convention="sklearn").update(scores.to(device), relevance.to(device))
    assert near([sk.ndcg_score(relevance, scores, k=k) for k in CUTS], 1e-9) == metric.compute()


def test_a_constant_model_gets_the_precision_of_chance_when_ties_are_averaged(device):
    y = torch.tensor([[1, 0, 0, 1, 0]], device=device)
    metric = dm.RetrievalPrecision((1, 3), ties="average").update(torch.zeros_like(y), y)
    assert near([0.4, 0.4]) == metric.compute()


@pytest.mark.parametrize(
    ("scores", "relevance", "words", "value"),
    [
        ([1.0, 1.0, 1.0], [1.0, 0.0, 0.0], "equal scores", 1),
        ([3.0, 2.0, 1.0], [0.9, 0.0, 1.0], "between 0 and 1", 0.5),
    ],
)
def test_the_defaults_warn_where_they_mislead(scores, relevance, words, value, device):
    batch = torch.tensor([[scores], [relevance]], device=device)
    with pytest.warns(UserWarning, match=words):
        assert dm.NDCG().update(*batch).compute() == pytest.approx(value)


def test_ties_that_change_nothing_bring_no_warning(device):
    batch = torch.tensor([[[5.0, 2, 2, 1, 1]], [[1, 0, 0, 0, 0]]], device=device)
    assert dm.MRR().update(*batch).compute() == 1


@pytest.mark.filterwarnings("ignore:.*counts as 0")
@pytest.mark.parametrize("ties", ["first", "last", "average"])
@pytest.mark.parametrize("name", [*TREC_NAMES, "MRR"])
@pytest.mark.parametrize(("items", "levels"), [(7, 3), (300, 50), (700, 10**6)])
def test_the_kernels_rank_as_a_full_sort_does(name, ties, items, levels, device):
    """A weight for each query takes a device's tensor ops, which sort."""
    if ties == "average" and name in ("HitRate", "MRR", "RetrievalMAP"):
        ties = "first"
    scores, relevance, mask = judged(1, items, levels)
    scores[:, 1::5] = -torch.inf
    batch = scores[:6], relevance[:6] * 0.75
    options = {"top_k": CUTS, "ties": ties, "ignore_zero_hits": False}
    on_host = getattr(dm, name)(**options).update(*batch, mask=mask[:6]).compute()
    for extras in {}, {"weights": torch.ones(6).to(device)}:
        metric = getattr(dm, name)(**options)
        metric.update(*(each.to(device) for each in batch), mask=mask[:6].to(device), **extras)
        assert near(on_host, 1e-6) == metric.compute()


@pytest.mark.parametrize(
    ("score", "relevance"),
    [(torch.nan, 1), (torch.inf, 0), (0, torch.nan), (0, -torch.inf), (0, 2e3)],
)
def test_a_bad_item_is_found_anywhere(score, relevance, device):
    y_pred, y = torch.arange(900.0).view(3, 300), torch.ones(3, 300)
    y_pred[2, 290], y[2, 290] = score, relevance
    with pytest.raises(ValueError, match=r"NaN|overflows"):
        dm.NDCG().update(y_pred.to(device), y.to(device)).compute()


def test_queries_may_have_names():
    metric = dm.MRR().update(*np.array([[0.9, 0.1, 0.8], [0, 1, 1]]), ids=["cats", "cats", "dogs"])
    metric.update(*np.array([[0.9, 0.95], [0, 0]]), ids=["dogs", "cats"])
    assert metric.compute() == pytest.approx(5 / 12)


def test_the_query_is_the_unit_of_an_interval():
    scores, relevance, _ = judged(2, 30, 10**6)
    ids = torch.arange(12)[:, None].expand(12, 30)
    whole = (
        dm.Interval(dm.MRR(ignore_zero_hits=False))
        .update(scores, relevance, ids=ids[:, 0])
        .compute()
    )
    flat = dm.Interval(dm.MRR(ignore_zero_hits=False)).update(
        scores.flatten(), relevance.flatten(), ids=ids.flatten()
    )
    estimate = flat.compute()
    assert whole.low < whole.value < whole.high
    assert near([whole.value, whole.low, whole.high], 1e-9) == [
        estimate.value,
        estimate.low,
        estimate.high,
    ]


def test_flat_rows_need_their_queries():
    with pytest.raises(ValueError, match="query in ids"):
        dm.MRR().update(torch.rand(4), torch.ones(4))
