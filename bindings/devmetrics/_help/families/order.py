"""Help for the medians and rank correlations, which keep every value."""

from devmetrics._help.common import REGRESSION_DATA, REGRESSION_INPUTS
from devmetrics._help.entry import Entry

_RANKED = """
    >>> y_pred = torch.tensor([0.1, 0.4, 0.3, 0.8, 0.9])
    >>> y = torch.tensor([1.0, 2.0, 3.0, 4.0, 5.0])
"""

OPTIONS: dict[str, str] = {}

ENTRIES = {
    "MedianAbsoluteError": Entry(
        title="Median absolute error (MdAE)",
        formula="MdAE = median(|y - y_pred|)",
        explanation="""
            The median is over all the elements of all the samples. For an even number of them, it
            is the mean of the middle two.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MedianAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.75
        """,
    ),
    "MedianAbsolutePercentageError": Entry(
        title="Median absolute percentage error (MdAPE)",
        formula="MdAPE = 100 × median(|y - y_pred| / |y|)",
        explanation="""
            The median is over all the elements of all the samples. For an even number of them, it
            is the mean of the middle two. The value is a percentage, whereas
            `MeanAbsolutePercentageError` gives a fraction.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MedianAbsolutePercentageError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            26.6667
        """,
    ),
    "MedianRelativeAbsoluteError": Entry(
        title="Median relative absolute error (MdRAE)",
        formula="MdRAE = median(|y - y_pred| / |y - mean(y)|)",
        explanation="""
            Each error is compared with that of always predicting the mean of all the targets. The
            median is over all the elements of all the samples. For an even number of them, it is
            the mean of the middle two.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MedianRelativeAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7446
        """,
    ),
    "GeometricMeanRelativeAbsoluteError": Entry(
        title="Geometric mean relative absolute error (GMRAE)",
        formula="GMRAE = exp(mean(log(|y - y_pred| / |y - mean(y)|)))",
        explanation="""
            Each error is compared with that of always predicting the mean of all the targets. The
            means are over all the elements of all the samples.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.GeometricMeanRelativeAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.8061
        """,
    ),
    "SpearmanRankCorrelation": Entry(
        title="Spearman's rank correlation coefficient",
        formula="ρ = Cov(rank(y_pred), rank(y)) / √(Var(rank(y_pred)) Var(rank(y)))",
        explanation="""
            The ranks are among all the values seen, and equal values share their mean rank.
        """,
        inputs=REGRESSION_INPUTS,
        data=_RANKED,
        example="""
            >>> metric = devmetrics.SpearmanRankCorrelation()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.9
        """,
    ),
    "KendallRankCorrelation": Entry(
        title="Kendall's rank correlation coefficient",
        formula="""
            tau-b = (P - Q) / √((P + Q + T) (P + Q + U))
            tau-c = 2 (P - Q) / (n² (m - 1) / m)
        """,
        explanation="""
            Among the pairs of n values, P are concordant, Q are discordant, T tie only in `y_pred`,
            and U tie only in `y`. m is the smaller of the two inputs' numbers of distinct values.
        """,
        inputs=REGRESSION_INPUTS,
        options={
            "variant": "It picks tau-b or tau-c.",
        },
        data=_RANKED,
        example="""
            >>> metric = devmetrics.KendallRankCorrelation()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.8
        """,
    ),
}
