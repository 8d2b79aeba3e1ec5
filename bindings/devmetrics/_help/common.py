"""Text that the help of several families shares."""

CLASS_INPUTS = """
    `update(y_pred, y)` takes a batch of B samples in one of these forms.
    - `y_pred` holds logits or probabilities of shape (B, C, ...), and `y` holds labels of shape
      (B, ...). The class with the highest score is the prediction.
    - Both hold labels of shape (B, ...). Set `num_classes` if there are more than two.
    - `y_pred` holds binary scores and `y` holds 0 or 1, both of shape (B, ...). Set `threshold`.
"""
MULTILABEL_INPUTS = f"""{CLASS_INPUTS}\
    - With `is_multilabel=True`, both have the shape (B, labels, ...) and hold 0 or 1. If
      `threshold` is set, `y_pred` holds scores.
"""
REGRESSION_INPUTS = """
    `update(y_pred, y)` takes the predictions and the targets, both of shape (B, ...). They are not
    broadcast, except that (B, 1) pairs with (B,).
"""
REGRESSION_DATA = """
    >>> y_pred = torch.tensor([2.5, 1.0, 3.0, 8.0])
    >>> y = torch.tensor([3.0, 2.0, 2.5, 6.0])
"""

OPTIONS = {
    "arbiter": """
        It is the `DeviceArbiter` that decides where a batch is scored and moves it there. The
        default suits most uses.
    """,
    "base_metric": """
        It is the metric to wrap. You may also give the name of a metric, with that metric's options
        as further keywords.
    """,
    "class_dim": """
        It is the dimension of `y_pred` that holds the classes: 1, or -1 if they come last, as in a
        language model's output.
    """,
    "convention": "It gives the options that you leave unset the values of another tool.",
    "device": """
        It is where inputs on the CPU are scored. Inputs on an accelerator are by default scored
        where they are, so you rarely need to set it.
    """,
    "ignore_index": "Elements whose target has this value, such as padding, are left out.",
    "include_background": "If False, class 0 is left out of the value.",
    "is_multilabel": "If True, a sample may have any number of labels, each of which is 0 or 1.",
    "num_classes": """
        It is the number of classes. It is needed only if `y_pred` holds labels of more than two
        classes.
    """,
    "one_hot": "If True, `y_pred` and `y` hold a mask for each class, in the shape (B, C, ...).",
    "per_output": "If True, inputs of shape (B, outputs, ...) give a value for each output.",
    "per_sample": "If True, each sample's score is kept for `samples()` and `worst()`.",
    "threshold": """
        Binary and multilabel scores above it are predictions of 1. Use 0.5 for probabilities, and 0
        for logits.
    """,
}
