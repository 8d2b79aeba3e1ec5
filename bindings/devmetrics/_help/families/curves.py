"""Help for the ROC and precision-recall curves, and the scores that are read from them."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes scores, in which higher means more likely, and the targets.
    - For two classes, both have the shape (B, ...), and `y` holds 0 or 1.
    - For C classes, `y_pred` has the shape (B, C, ...), and `y` holds labels of shape (B, ...).
      Each class is scored against the rest. Pass probabilities, or set `logits=True`.
    - With `is_multilabel=True`, both have the shape (B, labels, ...).
"""
_BINARY_INPUTS = "`update(y_pred, y)` takes scores and targets of 0 or 1, both of shape (B, ...)."
_RATES = """
    A threshold t predicts as positive every sample whose score is at least t. TP, FP, FN and TN
    then count the true positives, false positives, false negatives and true negatives.
"""
_DATA = """
    >>> y_pred = torch.tensor([0.125, 0.5, 0.25, 0.75])
    >>> y = torch.tensor([0, 0, 1, 1])
"""
_AVERAGE = """
    For several classes or labels, "macro" is the mean of their scores, and "weighted" weighs that
    mean by their numbers of positives. "micro" pools all of them into one curve. "none" and
    "per_class" give each score.
"""

OPTIONS: dict[str, str] = {
    "average": _AVERAGE,
    "class_mean": _AVERAGE,
    "num_classes": """
        It is the number of classes or labels. By default it is taken from the first batch.
    """,
    "bins": """
        If set, the scores are counted in this many equal bins, which takes constant memory, and
        scores in one bin tie. By default every score is kept, and the value is exact.
    """,
    "score_range": "These are the lowest and the highest score that the bins cover.",
    "logits": """
        If True, the softmax of class scores, or the sigmoid of other scores, is taken first.
    """,
    "at_least": "It is the least value that the constrained rate may have.",
}

ENTRIES = {
    "ROC_AUC": Entry(
        title="Area under the ROC curve (AUROC)",
        formula="AUC = P(positive's score > negative's score) + P(the two scores are equal) / 2",
        explanation="""
            The probabilities are over all pairs of a positive and a negative sample. This equals
            the area under the curve of the true positive rate against the false positive rate.
        """,
        inputs=_INPUTS,
        options={
            "max_fpr": """
                If set, only the area up to this false positive rate counts. It is scaled as in
                scikit-learn, so that chance still scores 0.5.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.ROC_AUC()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.75
        """,
    ),
    "AveragePrecision": Entry(
        title="Average precision (AP)",
        formula="AP = Σ (Rₙ - Rₙ₋₁) Pₙ",
        explanation="""
            Pₙ and Rₙ are the precision and the recall at the n-th highest distinct score, and R₀ is
            0. The curve is not interpolated.
        """,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.AveragePrecision()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.8333
        """,
    ),
    "MeanAveragePrecision": Entry(
        title="Mean average precision (mAP) of a classifier",
        formula="mAP = mean over classes of Σ (Rₙ - Rₙ₋₁) Pₙ",
        explanation="""
            Pₙ and Rₙ are the precision and the recall at a class's n-th highest distinct score, and
            R₀ is 0. For the mAP of an object detector, use `CommonObjectDetectionMetrics`.
        """,
        inputs=_INPUTS,
        options={
            "rec_thresholds": """
                If set, it is a rising list of recalls from 0 to 1, and each Rₙ is rounded down to
                one of them.
            """,
        },
        example="""
            >>> y_pred = torch.tensor([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6], [0.1, 0.4, 0.5]])
            >>> y = torch.tensor([0, 1, 2])
            >>> metric = devmetrics.MeanAveragePrecision()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.6667
        """,
    ),
    "EqualErrorRate": Entry(
        title="Equal error rate (EER)",
        formula="""
            EER = (FPR + FNR) / 2, at the threshold where |FPR - FNR| is least
            FPR = FP / (FP + TN)
            FNR = FN / (FN + TP)
        """,
        explanation=_RATES,
        inputs=_INPUTS,
        options={
            "interpolate": """
                If True, the value is taken between two thresholds, where the rates are exactly
                equal.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.EqualErrorRate()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
    "RecallAtPrecision": Entry(
        title="Recall at a fixed precision",
        formula="""
            value = max of recall over the thresholds with precision ≥ at_least
            recall = TP / (TP + FN)
            precision = TP / (TP + FP)
        """,
        explanation=_RATES,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.RecallAtPrecision(at_least=0.9)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4), metric.threshold()
            (0.5, 0.75)
        """,
    ),
    "PrecisionAtRecall": Entry(
        title="Precision at a fixed recall",
        formula="""
            value = max of precision over the thresholds with recall ≥ at_least
            precision = TP / (TP + FP)
            recall = TP / (TP + FN)
        """,
        explanation=_RATES,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.PrecisionAtRecall(at_least=0.9)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4), metric.threshold()
            (0.6667, 0.25)
        """,
    ),
    "SensitivityAtSpecificity": Entry(
        title="Sensitivity at a fixed specificity",
        formula="""
            value = max of sensitivity over the thresholds with specificity ≥ at_least
            sensitivity = TP / (TP + FN)
            specificity = TN / (TN + FP)
        """,
        explanation=_RATES,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.SensitivityAtSpecificity(at_least=0.9)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4), metric.threshold()
            (0.5, 0.75)
        """,
    ),
    "SpecificityAtSensitivity": Entry(
        title="Specificity at a fixed sensitivity",
        formula="""
            value = max of specificity over the thresholds with sensitivity ≥ at_least
            specificity = TN / (TN + FP)
            sensitivity = TP / (TP + FN)
        """,
        explanation=_RATES,
        inputs=_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.SpecificityAtSensitivity(at_least=0.9)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4), metric.threshold()
            (0.5, 0.25)
        """,
    ),
    "RocCurve": Entry(
        title="Receiver operating characteristic (ROC) curve",
        formula="""
            FPR(t) = FP / (FP + TN)
            TPR(t) = TP / (TP + FN)
        """,
        explanation=_RATES,
        inputs=_BINARY_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.RocCurve()
            >>> value = metric.update(y_pred, y).compute()
            >>> fpr, tpr, thresholds = value
            >>> fpr.tolist(), tpr.tolist()
            ([0.0, 0.0, 0.5, 0.5, 1.0], [0.0, 0.5, 0.5, 1.0, 1.0])
            >>> thresholds.tolist()
            [inf, 0.75, 0.5, 0.25, 0.125]
        """,
    ),
    "PrecisionRecallCurve": Entry(
        title="Precision-recall curve",
        formula="""
            precision(t) = TP / (TP + FP)
            recall(t) = TP / (TP + FN)
        """,
        explanation=_RATES,
        inputs=_BINARY_INPUTS,
        data=_DATA,
        example="""
            >>> metric = devmetrics.PrecisionRecallCurve()
            >>> value = metric.update(y_pred, y).compute()
            >>> precision, recall, thresholds = value
            >>> precision
            tensor([0.5000, 0.6667, 0.5000, 1.0000, 1.0000], dtype=torch.float64)
            >>> recall.tolist(), thresholds.tolist()
            ([1.0, 1.0, 0.5, 0.5, 0.0], [0.125, 0.25, 0.5, 0.75, inf])
        """,
    ),
}
