"""Help for the metrics that count predicted classes."""

from devmetrics._help.common import CLASS_INPUTS, MULTILABEL_INPUTS
from devmetrics._help.entry import Entry

_MASK_INPUTS = f"""{MULTILABEL_INPUTS}\
    - With `one_hot=True`, both have the shape (B, C, ...) and hold a mask for each class.
"""
_COUNTS = """
    TP, FP, FN and TN count the true positives, false positives, false negatives and true negatives
    of one class. `average` says how the classes' scores are combined.
"""
_LABELS = """
    >>> y_pred = torch.tensor([0, 1, 1, 2, 2, 2])
    >>> y = torch.tensor([0, 1, 2, 2, 2, 0])
"""
_BINARY = """
    >>> y_pred = torch.tensor([0.9, 0.8, 0.3, 0.6, 0.2, 0.1, 0.7])
    >>> y = torch.tensor([1, 1, 1, 0, 0, 0, 0])
"""
_SCORES = """
    >>> y_pred = torch.tensor([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6], [0.5, 0.4, 0.1]])
    >>> y = torch.tensor([0, 1, 2])
"""
_MASKS = """
    >>> y_pred = torch.tensor([[[0, 0, 1], [0, 1, 1]]])  # one image of 2 × 3 labels
    >>> y = torch.tensor([[[0, 1, 1], [0, 1, 1]]])
"""

OPTIONS: dict[str, str] = {
    "average": """
        It says how the classes are combined. "none" gives the score of each class, and so does
        "per_class", except that for binary input it gives that of class 1. "macro" is the mean over
        classes, and "weighted" weighs that mean by how often each class is the target. "micro"
        scores the summed counts. "auto" is class 1 for binary input and otherwise "macro".
        "samples" is the mean of each sample's score, for multilabel input.
    """,
    "beta": "Recall counts this many times as much as precision.",
    "zero_division": """
        It is the score of a class whose denominator is 0. By default that score is NaN, and means
        leave it out.
    """,
    "per_sample": """
        If True, each sample is scored alone and the value is the mean of those scores, as is usual
        for medical images. Otherwise the counts of all samples are added up first.
    """,
}

ENTRIES = {
    "Accuracy": Entry(
        title="Classification accuracy",
        formula="Accuracy = correct predictions / all predictions",
        explanation="""
            Each element of `y` is one prediction. A multilabel sample is correct only if all of its
            labels are, which is also called subset accuracy.
        """,
        inputs=MULTILABEL_INPUTS,
        data=_SCORES,
        example="""
            >>> metric = devmetrics.Accuracy()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.3333
        """,
    ),
    "BalancedAccuracy": Entry(
        title="Balanced accuracy",
        formula="BalancedAccuracy = mean over classes of TP / (TP + FN)",
        explanation="""
            TP and FN count the true positives and false negatives of one class. The mean covers the
            C classes that occur in `y`.
        """,
        inputs=CLASS_INPUTS,
        options={
            "adjusted": """
                If True, the value v becomes (v - 1/C) / (1 - 1/C), so that chance scores 0.
            """,
        },
        data=_LABELS,
        example="""
            >>> metric = devmetrics.BalancedAccuracy(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7222
        """,
    ),
    "HammingDistance": Entry(
        title="Hamming distance, or Hamming loss",
        formula="HammingDistance = wrong predictions / all predictions",
        explanation="For multilabel input, each label of each sample is one prediction.",
        inputs=MULTILABEL_INPUTS,
        example="""
            >>> y_pred = torch.tensor([[1, 0, 1], [0, 1, 0]])
            >>> y = torch.tensor([[1, 1, 1], [0, 1, 0]])
            >>> metric = devmetrics.HammingDistance(is_multilabel=True)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.1667
        """,
    ),
    "TopKCategoricalAccuracy": Entry(
        title="Top-k accuracy",
        formula="TopK = samples whose target is among the k highest scores / all samples",
        explanation="Of two classes with equal scores, the one with the lower index ranks higher.",
        inputs="""
            `update(y_pred, y)` takes logits or probabilities of shape (B, C, ...), and the true
            labels, of shape (B, ...).
        """,
        options={
            "k": "It is the number of highest scores among which the target must be.",
        },
        data=_SCORES,
        example="""
            >>> metric = devmetrics.TopKCategoricalAccuracy(k=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.6667
        """,
    ),
    "Precision": Entry(
        title="Precision, or positive predictive value",
        formula="Precision = TP / (TP + FP)",
        explanation=_COUNTS,
        inputs=MULTILABEL_INPUTS,
        data=_BINARY,
        example="""
            >>> metric = devmetrics.Precision(threshold=0.5)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
    "Recall": Entry(
        title="Recall, or sensitivity",
        formula="Recall = TP / (TP + FN)",
        explanation=_COUNTS,
        inputs=MULTILABEL_INPUTS,
        data=_LABELS,
        example="""
            >>> metric = devmetrics.Recall(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.5000, 1.0000, 0.6667], dtype=torch.float64)
        """,
    ),
    "Specificity": Entry(
        title="Specificity, or true negative rate",
        formula="Specificity = TN / (TN + FP)",
        explanation=_COUNTS,
        inputs=MULTILABEL_INPUTS,
        data=_BINARY,
        example="""
            >>> metric = devmetrics.Specificity(threshold=0.5)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
    "NegativePredictiveValue": Entry(
        title="Negative predictive value (NPV)",
        formula="NPV = TN / (TN + FN)",
        explanation=_COUNTS,
        inputs=MULTILABEL_INPUTS,
        data=_BINARY,
        example="""
            >>> metric = devmetrics.NegativePredictiveValue(threshold=0.5)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.6667
        """,
    ),
    "Fbeta": Entry(
        title="F-beta score",
        formula="Fbeta = (1 + beta²) TP / ((1 + beta²) TP + beta² FN + FP)",
        explanation=_COUNTS,
        inputs=MULTILABEL_INPUTS,
        data=_BINARY,
        example="""
            >>> metric = devmetrics.Fbeta(beta=2, threshold=0.5)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.625
        """,
    ),
    "F1Score": Entry(
        title="F1 score, the harmonic mean of precision and recall",
        formula="F1 = 2 TP / (2 TP + FP + FN)",
        explanation=_COUNTS,
        inputs=MULTILABEL_INPUTS,
        data=_LABELS,
        example="""
            >>> metric = devmetrics.F1Score(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.6667
        """,
    ),
    "IoU": Entry(
        title="Intersection over union (IoU)",
        formula="IoU = TP / (TP + FP + FN)",
        explanation=_COUNTS,
        inputs=_MASK_INPUTS,
        data=_MASKS,
        example="""
            >>> metric = devmetrics.IoU(num_classes=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.6667, 0.7500], dtype=torch.float64)
        """,
    ),
    "JaccardIndex": Entry(
        title="Jaccard index",
        formula="Jaccard = TP / (TP + FP + FN)",
        explanation=_COUNTS,
        inputs=_MASK_INPUTS,
        data=_MASKS,
        example="""
            >>> metric = devmetrics.JaccardIndex(num_classes=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.6667, 0.7500], dtype=torch.float64)
        """,
    ),
    "DiceCoefficient": Entry(
        title="Dice coefficient",
        formula="Dice = 2 TP / (2 TP + FP + FN)",
        explanation=_COUNTS,
        inputs=_MASK_INPUTS,
        data=_MASKS,
        example="""
            >>> metric = devmetrics.DiceCoefficient(num_classes=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.8000, 0.8571], dtype=torch.float64)
        """,
    ),
    "mIoU": Entry(
        title="Mean intersection over union (mIoU)",
        formula="mIoU = mean over classes of TP / (TP + FP + FN)",
        explanation="""
            TP, FP and FN count the true positives, false positives and false negatives of one
            class. A class that is neither predicted nor a target is left out of the mean.
        """,
        inputs=_MASK_INPUTS,
        data=_MASKS,
        example="""
            >>> metric = devmetrics.mIoU(num_classes=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.7083
        """,
    ),
    "ConfusionMatrix": Entry(
        title="Confusion matrix",
        formula="M[i, j] = the number of samples of class i that are predicted as class j",
        explanation="The value is a tensor of shape (C, C).",
        inputs=CLASS_INPUTS,
        options={
            "average": """
                By default the matrix holds counts. "samples" divides them by their total, "recall"
                by the sum of each row, and "precision" by the sum of each column.
            """,
        },
        data=_LABELS,
        example="""
            >>> metric = devmetrics.ConfusionMatrix(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([[1, 0, 1],
                    [0, 1, 0],
                    [0, 1, 2]])
        """,
    ),
    "MultiLabelConfusionMatrix": Entry(
        title="Confusion matrix of each label",
        formula="M[label] = [[TN, FP], [FN, TP]]",
        explanation="""
            These count the label's true negatives, false positives, false negatives and true
            positives. The value is a tensor of shape (labels, 2, 2).
        """,
        inputs="""
            `update(y_pred, y)` takes two tensors of shape (B, labels, ...) that hold 0 or 1. If
            `threshold` is set, `y_pred` holds scores.
        """,
        options={
            "num_classes": """
                It is the number of labels. By default it is taken from the first batch.
            """,
            "normalized": "If True, each label's matrix is divided by its total.",
        },
        example="""
            >>> y_pred = torch.tensor([[1, 0], [1, 1], [0, 0]])
            >>> y = torch.tensor([[1, 0], [0, 1], [0, 1]])
            >>> metric = devmetrics.MultiLabelConfusionMatrix(num_classes=2)
            >>> value = metric.update(y_pred, y).compute()
            >>> value.tolist()
            [[[1, 1], [0, 1]], [[1, 0], [1, 1]]]
        """,
    ),
    "CohenKappa": Entry(
        title="Cohen's kappa",
        formula="κ = 1 - Σ w[i, j] O[i, j] / Σ w[i, j] E[i, j]",
        explanation="""
            O is the confusion matrix. E is the matrix that chance would give: the sum of row i
            times the sum of column j, divided by the total. By default w is 0 where i = j, and 1
            elsewhere.
        """,
        inputs=CLASS_INPUTS,
        options={
            "weights": """
                For ordered classes, "linear" sets w to |i - j|, and "quadratic" to (i - j)².
            """,
        },
        data=_LABELS,
        example="""
            >>> metric = devmetrics.CohenKappa(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.4783
        """,
    ),
    "MatthewsCorrCoef": Entry(
        title="Matthews correlation coefficient (MCC)",
        formula="MCC = (c n - Σ pₖ tₖ) / √((n² - Σ pₖ²) (n² - Σ tₖ²))",
        explanation="""
            Of the n samples, c are predicted correctly, pₖ are predicted as class k, and tₖ belong
            to class k.
        """,
        inputs=CLASS_INPUTS,
        data=_LABELS,
        example="""
            >>> metric = devmetrics.MatthewsCorrCoef(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.5
        """,
    ),
    "ClassificationReport": Entry(
        title="Classification report",
        formula="""
            precision = TP / (TP + FP)
            recall = TP / (TP + FN)
            F-score = (1 + beta²) TP / ((1 + beta²) TP + beta² FN + FP)
            support = TP + FN
        """,
        explanation="""
            TP, FP and FN count the true positives, false positives and false negatives of one
            class. The value is a dict with scikit-learn's keys, and it prints as a table.
        """,
        inputs=MULTILABEL_INPUTS,
        data=_LABELS,
        example="""
            >>> metric = devmetrics.ClassificationReport(num_classes=3)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value["macro avg"]["recall"], 4)
            0.7222
        """,
    ),
    "CalibrationError": Entry(
        title="Expected calibration error (ECE)",
        formula="ECE = Σ over bins of (n_bin / n) |accuracy - mean confidence|",
        explanation="""
            A sample's confidence is its highest probability, and n_bin of the n samples fall into a
            bin. For binary input, the probability of class 1 is compared with the share of targets
            that are 1.
        """,
        inputs="""
            `update(y_pred, y)` takes probabilities of shape (B, C, ...), and the true labels, of
            shape (B, ...). For two classes, `y_pred` may instead hold the probability of class 1,
            in the shape of `y`.
        """,
        options={
            "bins": "It is the number of bins of equal width between 0 and 1.",
            "norm": """
                "l1" is the weighted mean of the bins' gaps, "l2" is their weighted root mean
                square, and "max" is the largest gap (MCE).
            """,
        },
        example="""
            >>> y_pred = torch.tensor([[0.9, 0.1], [0.1, 0.9], [0.35, 0.65], [0.65, 0.35]])
            >>> y = torch.tensor([0, 1, 1, 1])
            >>> metric = devmetrics.CalibrationError(bins=5)
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value, 4)
            0.125
        """,
    ),
}
