"""Help for the metrics of audio signals."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes the estimated and the true signals, both of shape (B, ..., time). With
    `best_permutation=True` the shape is (B, sources, time), with at most 10 sources. For signals of
    unequal length, pass a `mask` of shape (B, time).
"""
_DATA = """
    >>> y = torch.tensor([[3.0, -0.5, 2.0, 7.0]])
    >>> y_pred = torch.tensor([[2.5, 0.0, 2.0, 8.0]])
"""

OPTIONS: dict[str, str] = {
    "zero_mean": "If True, each signal's mean is subtracted from it first.",
    "best_permutation": """
        If True, each sample's estimates are paired with its sources in the order that scores best,
        as in permutation invariant training.
    """,
    "eps": """
        If set, it is added to the numerator and the denominator. Without it, a perfect estimate
        scores infinity.
    """,
}

ENTRIES = {
    "SNR": Entry(
        title="Signal-to-noise ratio (SNR)",
        formula="SNR = 10 log₁₀(‖y‖² / ‖y - y_pred‖²)",
        explanation="The norms are over time. The value is the mean over the signals, in decibels.",
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.SNR()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            16.1805
        """,
    ),
    "SI_SDR": Entry(
        title="Scale-invariant signal-to-distortion ratio (SI-SDR)",
        formula="""
            SI-SDR = 10 log₁₀(‖a y‖² / ‖a y - y_pred‖²)
            a = (y_pred · y) / ‖y‖²
        """,
        explanation="""
            The norms are over time. The value is the mean over the signals, in decibels. With
            `zero_mean=True` it is also known as SI-SNR.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.SI_SDR()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            18.403
        """,
    ),
}
