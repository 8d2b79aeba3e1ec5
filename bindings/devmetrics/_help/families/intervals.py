"""Help for confidence intervals and comparisons of two models."""

from devmetrics._help.entry import Entry

OPTIONS: dict[str, str] = {
    "confidence": "It is the confidence level of the interval, between 0 and 1.",
}

ENTRIES = {
    "Interval": Entry(
        title="Confidence interval of any metric",
        formula="""
            low, high = value ∓ t × SE
            SE² = (k - 1) / k × Σ (vᵢ - mean(v))²
        """,
        explanation="""
            This is the jackknife. The samples fall into k buckets, at most 64, and vᵢ is the metric
            without bucket i. t is the quantile of Student's distribution with k - 1 degrees of
            freedom. A metric with bounds is first put on a logit or a log scale, so that the
            interval stays inside them. Medians and operating points use balanced halves of the
            buckets instead. The value has the fields `value`, `low` and `high`.
        """,
        inputs="""
            `update(y_pred, y)` takes the shapes that `base_metric` takes. If samples are
            correlated, such as the scans of one patient, also pass `ids` of shape (B,) that are
            equal for those samples.
        """,
        example="""
            >>> y = torch.ones(50, dtype=torch.long)
            >>> y_pred = (torch.arange(50) < 40).long()
            >>> metric = devmetrics.Interval(devmetrics.Accuracy())
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value.value, 3), round(value.low, 3), round(value.high, 3)
            (0.8, 0.661, 0.891)
        """,
    ),
    "Difference": Entry(
        title="Paired comparison of two models",
        formula="""
            d = base_metric(y_pred_a, y) - base_metric(y_pred_b, y)
            low, high = d ∓ t × SE
            SE² = (k - 1) / k × Σ (dᵢ - mean of the dᵢ)²
        """,
        explanation="""
            This is the jackknife. The samples fall into k buckets, at most 64, and dᵢ is the
            difference without bucket i. The quantile t, and the two-sided p-value of d / SE, come
            from Student's distribution with k - 1 degrees of freedom. Medians and operating points
            use balanced halves of the buckets instead. The value has the fields `value`, `low`,
            `high` and `p_value`.
        """,
        inputs="""
            `update(y_pred_a, y_pred_b, y)` takes both models' predictions for the same samples, and
            the targets, in the shapes that `base_metric` takes. If samples are correlated, also
            pass `ids` of shape (B,) that are equal for those samples.
        """,
        example="""
            >>> y = torch.ones(50, dtype=torch.long)
            >>> new, old = (torch.arange(50) < 45).long(), (torch.arange(50) < 38).long()
            >>> metric = devmetrics.Difference(devmetrics.Accuracy())
            >>> value = metric.update(new, old, y).compute()
            >>> round(value.value, 3), round(value.low, 3), round(value.high, 3)
            (0.14, 0.04, 0.24)
            >>> round(value.p_value, 4)
            0.0068
        """,
    ),
}
