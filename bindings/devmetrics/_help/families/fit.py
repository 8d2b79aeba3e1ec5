"""Help for the measures of how well a regression fits."""

from devmetrics._help.common import REGRESSION_DATA
from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes the predictions and the targets, both of shape (B,) or (B, outputs,
    ...). Each output is scored alone, and the value is the mean of those scores.
"""

OPTIONS: dict[str, str] = {}

ENTRIES = {
    "R2Score": Entry(
        title="Coefficient of determination (R²)",
        formula="R² = 1 - Σ (y - y_pred)² / Σ (y - mean(y))²",
        explanation="""
            A perfect fit scores 1, and always predicting the mean scores 0. If `y` is constant, the
            value is NaN.
        """,
        inputs=_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.R2Score()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4323
        """,
    ),
    "ExplainedVariance": Entry(
        title="Explained variance",
        formula="ExplainedVariance = 1 - Var(y - y_pred) / Var(y)",
        explanation="""
            Unlike R², it ignores a constant offset in the predictions. If `y` is constant, the
            value is NaN.
        """,
        inputs=_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.ExplainedVariance()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4581
        """,
    ),
    "PearsonCorrelation": Entry(
        title="Pearson correlation coefficient",
        formula="r = Cov(y_pred, y) / √(Var(y_pred) Var(y))",
        explanation="It runs from -1 to 1. If either input is constant, the value is NaN.",
        inputs=_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.PearsonCorrelation()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.9808
        """,
    ),
    "ConcordanceCorrelation": Entry(
        title="Concordance correlation coefficient (CCC)",
        formula="CCC = 2 Cov(y_pred, y) / (Var(y_pred) + Var(y) + (mean(y_pred) - mean(y))²)",
        explanation="""
            Unlike Pearson's correlation, it falls if the predictions are shifted or scaled.
        """,
        inputs=_INPUTS,
        options={
            "unbiased": """
                If True, the variances and the covariance divide by n - 1, as in torchmetrics.
                Otherwise they divide by n, as in Lin's paper.
            """,
        },
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.ConcordanceCorrelation()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.8552
        """,
    ),
}
