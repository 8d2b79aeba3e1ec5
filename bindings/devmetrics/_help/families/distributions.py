"""Help for the metrics of probability distributions."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred)` takes logits of shape (B, C, ...), or (B, ..., C) with `class_dim=-1`. To leave
    out padding, set `ignore_index` and also pass labels `y` of shape (B, ...).
"""
_PAIR_INPUTS = """
    `update(y_pred, y)` takes two tensors of logits, both of shape (B, C, ...), or (B, ..., C) with
    `class_dim=-1`. If you have probabilities, pass their logarithms.
"""
_PROBABILITY_INPUTS = """
    `update(y_pred, y)` takes probabilities of shape (B, C, ...), and the true labels, of shape (B,
    ...). For two classes, `y_pred` may instead hold the probability of class 1, in the shape of
    `y`.
"""
_DATA = """
    >>> y_pred = torch.tensor([[0.5, 0.5], [0.9, 0.1]]).log()
"""
_PAIR = """
    >>> y_pred = torch.tensor([[0.5, 0.5]]).log()
    >>> y = torch.tensor([[0.9, 0.1]]).log()
"""
_PROBABILITIES = """
    >>> y_pred = torch.tensor([0.9, 0.2, 0.6])
    >>> y = torch.tensor([1, 0, 0])
"""

OPTIONS: dict[str, str] = {
    "logits": "If True, `y_pred` holds logits instead of probabilities.",
}

ENTRIES = {
    "Entropy": Entry(
        title="Entropy of the predictions",
        formula="Entropy = mean over samples of -Σ p log p",
        explanation="""
            p is the softmax of `y_pred`, and the sum is over the classes. The value is in nats.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.Entropy()
            >>> value = metric.update(y_pred).compute()
            >>> round(value, 4)
            0.5091
        """,
    ),
    "KLDivergence": Entry(
        title="Kullback-Leibler (KL) divergence",
        formula="KL = mean over samples of Σ q log(q / p)",
        explanation="""
            q is the softmax of the target `y`, and p is that of `y_pred`. The sum is over the
            classes, and the value is in nats.
        """,
        inputs=_PAIR_INPUTS,
        data=_PAIR,
        example="""
            >>> metric = devmetrics.KLDivergence()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.3681
        """,
    ),
    "JSDivergence": Entry(
        title="Jensen-Shannon (JS) divergence",
        formula="""
            JS = mean over samples of (Σ p log(p / m) + Σ q log(q / m)) / 2
            m = (p + q) / 2
        """,
        explanation="""
            p and q are the softmaxes of `y_pred` and `y`. The sums are over the classes, and the
            value is in nats.
        """,
        inputs=_PAIR_INPUTS,
        data=_PAIR,
        example="""
            >>> metric = devmetrics.JSDivergence()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.1017
        """,
    ),
    "MutualInformation": Entry(
        title="Mutual information between the inputs and the predicted classes",
        formula="""
            MI = H(mean over samples of p) - mean over samples of H(p)
            H(p) = -Σ p log p
        """,
        explanation="""
            p is the softmax of `y_pred`, and the value is in nats. To compare two sets of labels,
            use `NormalizedMutualInformation`.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.MutualInformation()
            >>> value = metric.update(y_pred).compute()
            >>> round(value, 4)
            0.1017
        """,
    ),
    "Perplexity": Entry(
        title="Perplexity of a language model",
        formula="Perplexity = exp(mean over tokens of -log p(y))",
        explanation="p(y) is the probability that the softmax of `y_pred` gives to the true token.",
        inputs="""
            `update(y_pred, y)` takes logits of shape (B, C, T), or (B, T, C) with `class_dim=-1`,
            and the true tokens, of shape (B, T). T may be absent, or be several dimensions. The
            tokens are not shifted for you: for a causal model, pass `logits[:, :-1]` and `tokens[:,
            1:]`.
        """,
        example="""
            >>> y_pred = torch.zeros(1, 3, 50)  # all 50 tokens are equally likely
            >>> y = torch.tensor([[7, 42, -100]])
            >>> metric = devmetrics.Perplexity(class_dim=-1)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            50.0
        """,
    ),
    "LogLoss": Entry(
        title="Log loss, or cross-entropy",
        formula="LogLoss = mean over samples of -log p(y)",
        explanation="p(y) is the predicted probability of the true class. The value is in nats.",
        inputs=_PROBABILITY_INPUTS,
        options={
            "eps": """
                If set, probabilities are kept this far from 0 and 1. Without it, a true class with
                a probability of 0 makes the value infinite.
            """,
        },
        data=_PROBABILITIES,
        example="""
            >>> metric = devmetrics.LogLoss()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4149
        """,
    ),
    "BrierScore": Entry(
        title="Brier score",
        formula="Brier = mean over samples of Σ (p - one_hot(y))²",
        explanation="""
            p holds the predicted probabilities, and the sum is over the classes. With two classes,
            only class 1 is in the sum.
        """,
        inputs=_PROBABILITY_INPUTS,
        data=_PROBABILITIES,
        example="""
            >>> metric = devmetrics.BrierScore()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.1367
        """,
    ),
    "HSIC": Entry(
        title="Hilbert-Schmidt independence criterion (HSIC)",
        formula="""
            HSIC = total / (n (n - 3))
            total = tr(K L) + sum(K) sum(L) / ((n - 1) (n - 2)) - 2 sum(K L) / (n - 2)
            k(a, b) = exp(-‖a - b‖² / (2 sigma²))
        """,
        explanation="""
            K and L hold the kernel function k of every pair of a batch's n samples, in `y_pred` and
            in `y`, with zeros on their diagonals. Each batch's estimate is clamped at 0, and the
            value is their mean, so it depends on how the data is split into batches.
        """,
        inputs="""
            `update(y_pred, y)` takes two sets of features of the same samples, of shapes (B, D,
            ...) and (B, D', ...). A batch needs at least 4 samples.
        """,
        options={
            "sigma_x": """
                It is the bandwidth sigma of the kernel function for `y_pred`. By default its square
                is the median squared distance in the batch.
            """,
            "sigma_y": "It is the bandwidth for `y`, with the same default.",
            "ignore_invalid_batch": """
                If True, a batch of fewer than 4 samples is skipped. Otherwise it is an error.
            """,
        },
        example="""
            >>> y_pred = torch.arange(8.0)[:, None]
            >>> y = y_pred**2
            >>> metric = devmetrics.HSIC()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.1045
        """,
    ),
    "MaximumMeanDiscrepancy": Entry(
        title="Maximum mean discrepancy (MMD)",
        formula="""
            MMD² = mean k(a, a') + mean k(b, b') - 2 mean k(a, b)
            k(a, b) = exp(-‖a - b‖² / (2 var))
        """,
        explanation="""
            a and a' are different samples of `y_pred`, b and b' are different samples of `y`, and k
            is the Gaussian kernel function. The value is the square root of the mean of MMD² over
            the batches, or 0 if that mean is negative. It depends on how the data is split into
            batches.
        """,
        inputs="""
            `update(y_pred, y)` takes samples of two distributions, both of shape (B, D, ...). A
            batch needs at least 2 samples.
        """,
        options={
            "var": "It is the variance of the Gaussian kernel function.",
        },
        example="""
            >>> y = torch.tensor([[0.0], [0.5], [1.0]])
            >>> y_pred = y + 2
            >>> metric = devmetrics.MaximumMeanDiscrepancy()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            1.0907
        """,
    ),
}
