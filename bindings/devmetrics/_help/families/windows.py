"""Help for a metric over the last few batches."""

from devmetrics._help.entry import Entry

OPTIONS: dict[str, str] = {}

ENTRIES = {
    "RunningWindow": Entry(
        title="Any metric, over a sliding window of batches",
        formula="value = base_metric of the samples in the last n batches",
        explanation="""
            The samples of those batches are scored together, so this is not a mean of the batches'
            values. An empty batch does not count.
        """,
        inputs="""
            `update()` takes the arguments and the shapes that `base_metric` takes, such as `y_pred`
            and `y` of shape (B, ...).
        """,
        options={
            "n": "It is the number of batches in the window, at most 10,000.",
        },
        example="""
            >>> metric = devmetrics.RunningWindow(devmetrics.Average(), n=2)
            >>> value = metric.update(9.0).update(1.0).update(2.0).compute()
            >>> round(value, 4)
            1.5
        """,
    ),
}
