"""Help for the metrics that compare groups of samples."""

from devmetrics._help.common import MULTILABEL_INPUTS
from devmetrics._help.entry import Entry

_INPUTS = f"""{MULTILABEL_INPUTS}
    A third argument, `groups`, gives the group of each sample, as integers of shape (B,).
"""
_WRAPPER_INPUTS = """
    `update(y_pred, y, groups)` takes `y_pred` and `y` in the shapes that `base_metric` takes, and
    the group of each sample, as integers of shape (B,) or as a list of B names.
"""
_DATA = """
    >>> y_pred = torch.tensor([1, 0, 1, 1, 0, 0, 0, 1])
    >>> y = torch.tensor([1, 0, 1, 0, 1, 1, 1, 1])
    >>> groups = torch.tensor([0, 0, 0, 0, 1, 1, 1, 1])
"""
_ANY_GROUPS = """
    These are the groups to score, as integers, strings or tuples. Samples of any other group are
    left out. With None, every group that occurs is scored.
"""

OPTIONS: dict[str, str] = {
    "groups": "These are the groups to compare. Samples of any other group are left out.",
}

ENTRIES = {
    "SelectionRate": Entry(
        title="Selection rate",
        formula="SelectionRate[c] = samples that are predicted as class c / all samples",
        explanation="""
            The value is a tensor with an entry for each class, or for each label of multilabel
            input.
        """,
        inputs=MULTILABEL_INPUTS,
        example="""
            >>> y_pred = torch.tensor([1, 0, 1, 1])
            >>> y = torch.tensor([1, 0, 0, 1])
            >>> metric = devmetrics.SelectionRate()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.2500, 0.7500], dtype=torch.float64)
        """,
    ),
    "SubgroupMetric": Entry(
        title="Any metric, for each group of samples",
        formula="value[g] = base_metric of the samples in group g",
        explanation="The value is a dict. `counts()` gives the size of each group.",
        inputs=_WRAPPER_INPUTS,
        options={"groups": _ANY_GROUPS},
        data=_DATA,
        example="""
            >>> metric = devmetrics.SubgroupMetric(devmetrics.Accuracy(), groups=[0, 1])
            >>> value = metric.update(y_pred, y, groups).compute()
            >>> value
            {0: 0.75, 1: 0.25}
        """,
    ),
    "SubgroupDifference": Entry(
        title="Largest gap in any metric between groups",
        formula="gap = max over groups of v - min over groups of v",
        explanation="""
            v is the value of `base_metric` for one group. If v has several elements, the value is
            the largest of their gaps. Groups with no samples are left out.
        """,
        inputs=_WRAPPER_INPUTS,
        options={"groups": _ANY_GROUPS},
        data=_DATA,
        example="""
            >>> metric = devmetrics.SubgroupDifference(devmetrics.Recall(), groups=[0, 1])
            >>> value = metric.update(y_pred, y, groups).compute()
            >>> round(value, 4)
            0.75
        """,
    ),
    "SubgroupAccuracyDifference": Entry(
        title="Largest gap in accuracy between groups",
        formula="gap = max over groups of accuracy - min over groups of accuracy",
        explanation="Groups with no samples are left out.",
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.SubgroupAccuracyDifference(groups=[0, 1])
            >>> value = metric.update(y_pred, y, groups).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
    "DemographicParityDifference": Entry(
        title="Demographic parity difference",
        formula="gap = max over classes c of (max over groups of r[c] - min over groups of r[c])",
        explanation="""
            r[c] is the share of a group's samples that are predicted as class c. Groups with no
            samples are left out.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.DemographicParityDifference(groups=[0, 1])
            >>> value = metric.update(y_pred, y, groups).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
}
