"""Help for the metrics of clusterings."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes the samples' features, of shape (B, D), and then the cluster of each
    sample, as integers of shape (B,). The metric keeps both until `reset()`.
"""
_LABEL_INPUTS = """
    `update(y_pred, y)` takes the predicted and the true cluster of each sample, as integers of
    shape (B,) or as lists of names. The two need not call a cluster by the same label.
"""
_DATA = """
    >>> y_pred = torch.tensor([[0.0, 0.0], [0.0, 2.0], [4.0, 0.0], [4.0, 2.0]])  # features
    >>> y = torch.tensor([0, 0, 1, 1])  # clusters
"""
_LABELS = """
    >>> y_pred = torch.tensor([1, 1, 0, 0, 2, 2])
    >>> y = torch.tensor([0, 0, 1, 1, 1, 1])
"""

OPTIONS: dict[str, str] = {}

ENTRIES = {
    "SilhouetteScore": Entry(
        title="Silhouette score",
        formula="Silhouette = mean over samples of (b - a) / max(a, b)",
        explanation="""
            For one sample, a is its mean distance to the other members of its cluster, and b is its
            mean distance to the members of the nearest other cluster.
        """,
        inputs=_INPUTS,
        options={
            "metric": "It is the distance between two samples.",
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.SilhouetteScore()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5279
        """,
    ),
    "DaviesBouldinScore": Entry(
        title="Davies-Bouldin index",
        formula="DB = mean over clusters i of (max over j ≠ i of (sᵢ + sⱼ) / dᵢⱼ)",
        explanation="""
            sᵢ is the mean Euclidean distance from the members of cluster i to its centroid, and dᵢⱼ
            is the distance between two centroids.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.DaviesBouldinScore()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
    "CalinskiHarabaszScore": Entry(
        title="Calinski-Harabasz index, or variance ratio criterion",
        formula="""
            CH = (between / (k - 1)) / (within / (n - k))
            between = Σ over clusters of size × ‖centroid - mean of all samples‖²
            within = Σ over samples of ‖sample - its centroid‖²
        """,
        explanation="There are n samples in k clusters.",
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.CalinskiHarabaszScore()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            8.0
        """,
    ),
    "AdjustedRandScore": Entry(
        title="Adjusted Rand index (ARI)",
        formula="""
            ARI = (both - expected) / ((a + b) / 2 - expected)
            expected = a b / (n (n - 1) / 2)
        """,
        explanation="""
            Among the pairs of n samples, a share a cluster in `y_pred`, b share one in `y`, and
            `both` share one in each.
        """,
        inputs=_LABEL_INPUTS,
        data=_LABELS,
        example="""
            >>> metric = devmetrics.AdjustedRandScore()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4444
        """,
    ),
    "NormalizedMutualInformation": Entry(
        title="Normalized mutual information (NMI)",
        formula="NMI = I(y_pred, y) / mean(H(y_pred), H(y))",
        explanation="""
            I is the mutual information of the two clusterings, and H is the entropy of one.
        """,
        inputs=_LABEL_INPUTS,
        options={
            "average_method": "It says which mean of the two entropies is the denominator.",
        },
        data=_LABELS,
        example="""
            >>> metric = devmetrics.NormalizedMutualInformation()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7337
        """,
    ),
    "VMeasure": Entry(
        title="V-measure",
        formula="""
            V = (1 + beta) h c / (beta h + c)
            h = I(y_pred, y) / H(y)
            c = I(y_pred, y) / H(y_pred)
        """,
        explanation="""
            h is the homogeneity and c the completeness. I is the mutual information of the two
            clusterings, and H is the entropy of one.
        """,
        inputs=_LABEL_INPUTS,
        options={
            "beta": "Above 1, completeness counts for more. Below 1, homogeneity does.",
        },
        data=_LABELS,
        example="""
            >>> metric = devmetrics.VMeasure()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7337
        """,
    ),
}
