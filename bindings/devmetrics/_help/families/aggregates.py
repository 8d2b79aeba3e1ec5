"""Help for means, sums and extremes of plain values."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(values, weights=None)` takes a Python number, or a tensor of shape (B, ...) that holds B
    samples. `weights` is one number for the whole batch, or has the shape (B,). It is 1 by default.
"""

OPTIONS: dict[str, str] = {
    "nan_strategy": """
        It says what becomes of a value that is NaN: it raises an error, or is left out with or
        without a warning. You may also give a number, which takes the place of each NaN.
    """,
}

ENTRIES = {
    "Average": Entry(
        title="Weighted mean",
        formula="Average = Σ w x / Σ w",
        explanation="""
            The value is taken over the first dimension, so values of shape (B, D) give a tensor of
            shape (D,). Each sample x has the weight w. To average a loss over batches of unequal
            size, give each batch's size as its weight.
        """,
        inputs=_INPUTS,
        example="""
            >>> metric = devmetrics.Average()
            >>> value = metric.update(0.5, weights=32).update(0.2, weights=16).compute()
            >>> round(value, 4)
            0.4
        """,
    ),
    "GeometricAverage": Entry(
        title="Weighted geometric mean",
        formula="GeometricAverage = exp(Σ w log x / Σ w)",
        explanation="""
            The value is taken over the first dimension, so values of shape (B, D) give a tensor of
            shape (D,). Each sample x has the weight w.
        """,
        inputs=_INPUTS,
        example="""
            >>> metric = devmetrics.GeometricAverage()
            >>> value = metric.update(torch.tensor([2.0, 8.0])).compute()
            >>> round(value, 4)
            4.0
        """,
    ),
    "Sum": Entry(
        title="Weighted sum",
        formula="Sum = Σ w x",
        explanation="""
            The value is taken over the first dimension, so values of shape (B, D) give a tensor of
            shape (D,). Each sample x has the weight w.
        """,
        inputs=_INPUTS,
        example="""
            >>> metric = devmetrics.Sum()
            >>> value = metric.update(torch.tensor([1.0, 2.0])).update(3.0, weights=2).compute()
            >>> round(value, 4)
            9.0
        """,
    ),
    "Minimum": Entry(
        title="Smallest value",
        formula="Minimum = min(x)",
        explanation="It is taken over every element x of every sample whose weight is not 0.",
        inputs=_INPUTS,
        example="""
            >>> metric = devmetrics.Minimum()
            >>> value = metric.update(torch.tensor([3.0, 1.0])).update(2.0).compute()
            >>> round(value, 4)
            1.0
        """,
    ),
    "Maximum": Entry(
        title="Largest value",
        formula="Maximum = max(x)",
        explanation="It is taken over every element x of every sample whose weight is not 0.",
        inputs=_INPUTS,
        example="""
            >>> metric = devmetrics.Maximum()
            >>> value = metric.update(torch.tensor([3.0, 1.0])).update(2.0).compute()
            >>> round(value, 4)
            3.0
        """,
    ),
}
