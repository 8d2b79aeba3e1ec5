"""Help for surface distances and panoptic quality."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes label images of shape (B, H, W), or label volumes of shape (B, D, H,
    W). `y_pred` may instead hold class scores of shape (B, C, ...), or binary scores if `threshold`
    is set. With `one_hot=True`, both have the shape (B, C, ...) and hold a mask for each class.
"""
_SURFACES = """
    P and T are the predicted and the true surface of one class: its pixels or voxels that share a
    face with another class or with the edge of the image. d(p, T) is the Euclidean distance from p
    to the nearest point of T, in the units of `spacing`. The value is the mean over the samples,
    for each class.
"""
_DATA = """
    >>> y = torch.zeros(1, 16, 16, dtype=torch.long)
    >>> y[:, 4:10, 4:10] = 1
    >>> y_pred = y.roll(2, dims=2)  # the same square, two pixels to the right
"""

OPTIONS: dict[str, str] = {
    "missing_distance": """
        It is the score of a class that only one of `y_pred` and `y` has. By default that is
        infinity, and NaN leaves the class out.
    """,
    "spacing": """
        It is the size of a pixel or voxel, as one number or one for each axis. `update()` also
        takes `spacing`, which may have a row for each sample.
    """,
    "average": """
        "none" gives a value for each class, and "macro" the mean over the samples of each sample's
        mean over its classes.
    """,
}

ENTRIES = {
    "HausdorffDistance": Entry(
        title="Hausdorff distance",
        formula="HD = max(max over p in P of d(p, T), max over t in T of d(t, P))",
        explanation=_SURFACES,
        inputs=_INPUTS,
        options={
            "percentile": """
                If set, this percentile of each direction's distances replaces their maximum. 95
                gives HD95.
            """,
            "directed": "If True, only the distances from `y_pred` to `y` count.",
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.HausdorffDistance()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([2.], dtype=torch.float64)
        """,
    ),
    "AverageSurfaceDistance": Entry(
        title="Average surface distance (ASD)",
        formula="ASD = mean over p in P of d(p, T)",
        explanation=_SURFACES,
        inputs=_INPUTS,
        options={
            "symmetric": """
                If True, the distances from `y` to `y_pred` are in the mean too, which gives the
                average symmetric surface distance (ASSD).
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.AverageSurfaceDistance()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([1.], dtype=torch.float64)
        """,
    ),
    "SurfaceDice": Entry(
        title="Surface Dice, or normalized surface distance (NSD)",
        formula="NSD = (count of d(p, T) ≤ tolerance + count of d(t, P) ≤ tolerance) / (|P| + |T|)",
        explanation=_SURFACES,
        inputs=_INPUTS,
        options={
            "tolerance": """
                It is the largest distance that counts as a match, in the units of `spacing`. Give
                one number, or one for each class that is scored.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.SurfaceDice()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.6000], dtype=torch.float64)
        """,
    ),
    "PanopticQuality": Entry(
        title="Panoptic quality (PQ)",
        formula="""
            PQ = SQ × RQ
            SQ = Σ over the matched pairs of IoU / TP
            RQ = TP / (TP + FP / 2 + FN / 2)
        """,
        explanation="""
            A predicted and a true segment of one category match if their intersection over union
            (IoU) is above 0.5. TP counts those pairs, and FP and FN the predicted and true segments
            that are left over. The value is a dict with the mean of each figure over the
            categories.
        """,
        inputs="""
            `update(y_pred, y)` takes two integer tensors of shape (B, ..., 2), such as (B, H, W,
            2). The last dimension holds each pixel's category and instance.
        """,
        options={
            "things": "These are the categories that have instances, such as cars.",
            "stuffs": """
                These are the categories that have no instances, such as sky. A category of `y` that
                is in neither list is void.
            """,
            "allow_unknown_preds_category": """
                If True, a category of `y_pred` that is in neither list is void too. Otherwise it is
                an error.
            """,
        },
        example="""
            >>> y = torch.tensor([[[0, 0], [0, 0], [1, 1], [1, 1], [1, 1]]])  # five pixels
            >>> y_pred = torch.tensor([[[0, 0], [0, 0], [0, 0], [1, 7], [1, 7]]])
            >>> metric = devmetrics.PanopticQuality(things=[1], stuffs=[0])
            >>> value = metric.update(y_pred, y).compute()
            >>> {name: round(score, 4) for name, score in value.items()}
            {'PQ': 0.6667, 'SQ': 0.6667, 'RQ': 1.0}
        """,
    ),
}
