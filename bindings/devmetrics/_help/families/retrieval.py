"""Help for the metrics of retrieval and ranking."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes each item's score and its relevance, both of shape (queries, items).
    An item is relevant if its relevance is above 0. For queries of unequal length, pass a `mask` of
    that shape, or pass flat inputs of shape (items,) with each item's query in `ids`.
"""
_DATA = """
    >>> y_pred = torch.tensor([[0.9, 0.6, 0.4, 0.1], [0.2, 0.8, 0.5, 0.3]])  # two queries
    >>> y = torch.tensor([[0, 1, 0, 1], [0, 1, 0, 0]])
"""

OPTIONS: dict[str, str] = {
    "top_k": """
        It is the cut-off k, or a list of cut-offs, which gives a value for each. With None, every
        item counts.
    """,
    "ignore_zero_hits": """
        If True, a query with no relevant item is left out. Otherwise it scores 0.
    """,
    "relevance_threshold": "A relevance below it counts as 0.",
    "ties": """
        It says which of the items with equal scores ranks higher. By default the first does, with a
        warning if that changes the value.
    """,
}

ENTRIES = {
    "HitRate": Entry(
        title="Hit rate at k",
        formula="HitRate@k = 1 if a relevant item is among the k highest scores, and otherwise 0",
        explanation="The value is the mean over the queries.",
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.HitRate(top_k=[1, 2])
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.5000, 1.0000], dtype=torch.float64)
        """,
    ),
    "NDCG": Entry(
        title="Normalized discounted cumulative gain (NDCG)",
        formula="""
            NDCG@k = DCG@k / the DCG@k of the best possible order
            DCG@k = Σ over the ranks r from 1 to k of gain(r) / log₂(1 + r)
        """,
        explanation="""
            The items are ranked by falling score, and gain(r) follows from the relevance of the
            item at rank r. The value is the mean over the queries.
        """,
        inputs=_INPUTS,
        options={
            "gain_function": """
                "exp_rank" makes the gain 2^y - 1, and "linear_rank" makes it y.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.NDCG(top_k=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.6934], dtype=torch.float64)
        """,
    ),
    "MRR": Entry(
        title="Mean reciprocal rank (MRR)",
        formula="RR@k = 1 / r if r ≤ k, and otherwise 0",
        explanation="""
            r is the rank of the query's first relevant item, counted from 1 by falling score. The
            value is the mean over the queries.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.MRR()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.7500], dtype=torch.float64)
        """,
    ),
    "RetrievalMAP": Entry(
        title="Mean average precision (MAP) of a ranking",
        formula="AP@k = Σ over the relevant items at ranks r ≤ k of precision@r / R",
        explanation="""
            precision@r is the share of the r highest-scoring items that are relevant, and R is by
            default the number of the query's relevant items. The value is the mean over the
            queries.
        """,
        inputs=_INPUTS,
        options={
            "divide_by": """
                It picks R. "relevant" counts all the relevant items, "reachable" at most k of them,
                and "retrieved" those among the k highest scores.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.RetrievalMAP()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.7500], dtype=torch.float64)
        """,
    ),
    "RetrievalPrecision": Entry(
        title="Precision at k",
        formula="Precision@k = relevant items among the k highest scores / k",
        explanation="The value is the mean over the queries.",
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.RetrievalPrecision(top_k=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.5000], dtype=torch.float64)
        """,
    ),
    "RetrievalRecall": Entry(
        title="Recall at k",
        formula="Recall@k = relevant items among the k highest scores / all relevant items",
        explanation="The value is the mean over the queries.",
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.RetrievalRecall(top_k=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.7500], dtype=torch.float64)
        """,
    ),
}
