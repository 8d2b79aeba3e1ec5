"""Help for the errors of regression."""

from devmetrics._help.common import REGRESSION_DATA, REGRESSION_INPUTS
from devmetrics._help.entry import Entry

_VECTOR_INPUTS = """
    `update(y_pred, y)` takes two tensors of shape (B, D, ...). All the elements of a sample form
    its vector.
"""
_VECTORS = """
    >>> y_pred = torch.tensor([[3.0, 4.0], [1.0, 0.0]])
    >>> y = torch.tensor([[0.0, 8.0], [2.0, 0.0]])
"""

OPTIONS: dict[str, str] = {
    "sum_outputs": """
        If True, the total is divided by the number of samples instead of the number of elements, as
        in ignite.
    """,
}

ENTRIES = {
    "MeanSquaredError": Entry(
        title="Mean squared error (MSE)",
        formula="MSE = mean((y - y_pred)²)",
        explanation="The mean is over all the elements of all the samples.",
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanSquaredError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            1.375
        """,
    ),
    "RootMeanSquaredError": Entry(
        title="Root mean squared error (RMSE)",
        formula="RMSE = √mean((y - y_pred)²)",
        explanation="""
            The mean is over all the elements of all the samples. The root is taken once, at the
            end.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.RootMeanSquaredError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            1.1726
        """,
    ),
    "MeanAbsoluteError": Entry(
        title="Mean absolute error (MAE)",
        formula="MAE = mean(|y - y_pred|)",
        explanation="The mean is over all the elements of all the samples.",
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            1.0
        """,
    ),
    "ManhattanDistance": Entry(
        title="Manhattan distance, or L1 distance",
        formula="Manhattan = Σ |y - y_pred|",
        explanation="""
            The sum is over all the elements of all the samples, so it grows with the data.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.ManhattanDistance()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            4.0
        """,
    ),
    "MeanError": Entry(
        title="Mean error, or bias",
        formula="MeanError = mean(y - y_pred)",
        explanation="""
            The mean is over all the elements of all the samples. It is positive if the predictions
            are too low.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            -0.25
        """,
    ),
    "MaximumAbsoluteError": Entry(
        title="Maximum absolute error",
        formula="MaxError = max(|y - y_pred|)",
        explanation="The maximum is over all the elements of all the samples.",
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MaximumAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            2.0
        """,
    ),
    "GeometricMeanAbsoluteError": Entry(
        title="Geometric mean absolute error (GMAE)",
        formula="GMAE = exp(mean(log |y - y_pred|))",
        explanation="""
            The mean is over all the elements of all the samples. One exact prediction makes the
            value 0.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.GeometricMeanAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.8409
        """,
    ),
    "CanberraMetric": Entry(
        title="Canberra distance",
        formula="Canberra = Σ |y - y_pred| / (|y| + |y_pred|)",
        explanation="""
            The sum is over all the elements of all the samples, so it grows with the data. A term
            of 0 / 0 counts as 0.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.CanberraMetric()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.658
        """,
    ),
    "WaveHedgesDistance": Entry(
        title="Wave Hedges distance",
        formula="WaveHedges = Σ |y - y_pred| / max(y, y_pred)",
        explanation="""
            The sum is over all the elements of all the samples, so it grows with the data. A term
            of 0 / 0 counts as 0.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.WaveHedgesDistance()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            1.0833
        """,
    ),
    "FractionalAbsoluteError": Entry(
        title="Fractional absolute error, or symmetric MAPE",
        formula="FAE = mean(2 |y - y_pred| / (|y| + |y_pred|))",
        explanation="""
            The mean is over all the elements of all the samples. A term of 0 / 0 counts as 0.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.FractionalAbsoluteError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.329
        """,
    ),
    "FractionalBias": Entry(
        title="Fractional bias",
        formula="FB = mean(2 (y - y_pred) / (y + y_pred))",
        explanation="""
            The mean is over all the elements of all the samples. A term of 0 / 0 counts as 0.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.FractionalBias()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.0952
        """,
    ),
    "MeanAbsoluteRelativeError": Entry(
        title="Mean absolute relative error (MARE)",
        formula="MARE = mean(|y - y_pred| / |y|)",
        explanation="""
            The mean is over all the elements of all the samples. A target of 0 is an error.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanAbsoluteRelativeError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.3
        """,
    ),
    "MeanAbsolutePercentageError": Entry(
        title="Mean absolute percentage error (MAPE)",
        formula="MAPE = mean(|y - y_pred| / |y|)",
        explanation="""
            The mean is over all the elements of all the samples. The value is a fraction, so 0.25
            means 25%. A target of 0 is an error.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanAbsolutePercentageError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.3
        """,
    ),
    "MeanNormalizedBias": Entry(
        title="Mean normalized bias (MNB)",
        formula="MNB = mean((y - y_pred) / y)",
        explanation="""
            The mean is over all the elements of all the samples. A target of 0 is an error.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanNormalizedBias()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.0333
        """,
    ),
    "MeanSquaredLogError": Entry(
        title="Mean squared logarithmic error (MSLE)",
        formula="MSLE = mean((log(1 + y) - log(1 + y_pred))²)",
        explanation="""
            The mean is over all the elements of all the samples. Every value must be above -1.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.MeanSquaredLogError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.0658
        """,
    ),
    "PinballLoss": Entry(
        title="Pinball loss, or quantile loss",
        formula="""
            Pinball = mean(max(quantile e, (quantile - 1) e))
            e = y - y_pred
        """,
        explanation="The mean is over all the elements of all the samples.",
        inputs=REGRESSION_INPUTS,
        options={
            "quantile": "It is the quantile of the target that `y_pred` predicts, between 0 and 1.",
        },
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.PinballLoss(quantile=0.9)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4
        """,
    ),
    "TweedieDeviance": Entry(
        title="Mean Tweedie deviance",
        formula="""
            Tweedie = mean(d)
            d = (y - μ)²                          if p = 0
            d = 2 (y log(y / μ) - y + μ)          if p = 1
            d = 2 (log(μ / y) + y / μ - 1)        if p = 2
            d = 2 (max(y, 0)^(2-p) / ((1-p) (2-p))
                   - y μ^(1-p) / (1-p)
                   + μ^(2-p) / (2-p))             otherwise
        """,
        explanation="""
            μ is `y_pred`, and p is `power`. The mean is over all the elements of all the samples.
        """,
        inputs=REGRESSION_INPUTS,
        options={
            "power": """
                It picks the distribution: 0 is the normal, 1 the Poisson, and 2 the gamma
                distribution.
            """,
        },
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.TweedieDeviance(power=1)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.3757
        """,
    ),
    "WeightedAbsolutePercentageError": Entry(
        title="Weighted absolute percentage error (WAPE, or WMAPE)",
        formula="WAPE = Σ |y - y_pred| / Σ |y|",
        explanation="""
            The sums are over all the elements of all the samples. The value is a fraction, so 0.25
            means 25%.
        """,
        inputs=REGRESSION_INPUTS,
        data=REGRESSION_DATA,
        example="""
            >>> metric = devmetrics.WeightedAbsolutePercentageError()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.2963
        """,
    ),
    "MeanPairwiseDistance": Entry(
        title="Mean distance between paired vectors",
        formula="Distance = mean over samples of (Σ |y - y_pred|^p)^(1/p)",
        explanation="The sum is over the elements of one sample.",
        inputs=_VECTOR_INPUTS,
        options={
            "p": """
                It is the order of the norm: 1 gives the Manhattan distance, and 2 the Euclidean
                distance.
            """,
        },
        data=_VECTORS,
        example="""
            >>> metric = devmetrics.MeanPairwiseDistance()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            3.0
        """,
    ),
    "CosineSimilarity": Entry(
        title="Cosine similarity",
        formula="Cosine = mean over samples of (y_pred · y) / (‖y_pred‖ ‖y‖)",
        explanation="The product and the norms are over the elements of one sample.",
        inputs=_VECTOR_INPUTS,
        data=_VECTORS,
        example="""
            >>> metric = devmetrics.CosineSimilarity()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.9
        """,
    ),
}
