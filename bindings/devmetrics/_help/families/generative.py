"""Help for the metrics of generative models."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes the features of generated samples, of shape (B, D), and those of real
    samples, of shape (B', D). You may leave `y` out, and add real samples with
    `update_reference(y)`. If `feature_extractor` is set, both take what it takes, such as images of
    shape (B, 3, H, W).
"""
_DATA = """
    >>> y = torch.tensor([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0], [1.0, 2.0]])  # real features
    >>> y_pred = y + torch.tensor([1.5, 0.0])  # generated features
"""

OPTIONS: dict[str, str] = {
    "num_features": """
        It is the number of features in a sample. By default it is taken from the first batch.
    """,
    "feature_extractor": """
        It is a callable that turns a batch into features, or the name of a network: "inception" or
        "dinov2". Those two need the extra `models`, download their weights on first use, and take
        images as uint8 or as floats from 0 to 1.
    """,
}

ENTRIES = {
    "FID": Entry(
        title="Fréchet inception distance (FID)",
        formula="FID = ‖μ₁ - μ₂‖² + tr(Σ₁ + Σ₂ - 2 √(Σ₁ Σ₂))",
        explanation="""
            μ and Σ are the mean and the sample covariance of the generated and of the real
            features, and √ is the matrix square root. A value is comparable with a paper's only if
            the features come from the same network.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.FID()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            2.25
        """,
    ),
    "InceptionScore": Entry(
        title="Inception score (IS)",
        formula="IS = exp(mean over samples of Σ p log(p / m))",
        explanation="""
            p is the softmax of one sample's logits, m is the mean of p over all the samples, and
            the sum is over the classes. The samples are not divided into splits.
        """,
        inputs="""
            `update(y_pred)` takes a classifier's logits for the generated samples, of shape (B, C).
            If `feature_extractor` is set, it takes what that takes, such as images of shape (B, 3,
            H, W).
        """,
        options={
            "num_features": """
                It is the number of classes C. By default it is taken from the first batch.
            """,
            "feature_extractor": """
                It is a callable that turns a batch into logits, or "inception". That network needs
                the extra `models`, downloads its weights on first use, and takes images as uint8 or
                as floats from 0 to 1.
            """,
        },
        example="""
            >>> y_pred = torch.tensor([[0.9, 0.1], [0.1, 0.9]]).log()
            >>> metric = devmetrics.InceptionScore()
            >>> value = metric.update(y_pred).compute()
            >>> round(value, 4)
            1.4449
        """,
    ),
    "KID": Entry(
        title="Kernel inception distance (KID)",
        formula="""
            KID = mean over subsets of (mean k(a, a') + mean k(b, b') - 2 mean k(a, b))
            k(a, b) = (gamma a · b + coef)^degree
        """,
        explanation="""
            a and a' are different generated samples, b and b' are different real ones, and k is the
            polynomial kernel function. The estimate is unbiased, so it can be negative.
        """,
        inputs=_INPUTS,
        options={
            "subsets": "It is the number of random subsets. They are drawn with a fixed seed.",
            "subset_size": """
                It is the number of generated samples, and of real ones, in a subset. A side with
                fewer samples gives them all.
            """,
            "degree": "It is the degree of the kernel function.",
            "gamma": "It scales the dot product in the kernel function. By default it is 1 / D.",
            "coef": "It is the constant term of the kernel function.",
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.KID()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            20.2493
        """,
    ),
    "GenerativePrecisionRecall": Entry(
        title="Precision, recall, density and coverage of a generative model",
        formula="""
            precision = share of generated samples that lie in some real sample's ball
            recall = share of real samples that lie in some generated sample's ball
            density = mean over generated samples of (real balls that hold it) / nearest_k
            coverage = share of real samples whose ball holds a generated sample
        """,
        explanation="""
            A sample's ball reaches to its `nearest_k`-th nearest neighbour on its own side, by
            Euclidean distance. The value is a dict.
        """,
        inputs=_INPUTS,
        options={
            "nearest_k": "It says which nearest neighbour sets the radius of a sample's ball.",
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.GenerativePrecisionRecall(nearest_k=1)
            >>> value = metric.update(y_pred, y).compute()
            >>> {name: round(score, 4) for name, score in value.items()}
            {'precision': 0.5, 'recall': 0.5, 'density': 0.5, 'coverage': 0.5}
        """,
    ),
}
