"""Help for the metrics of object detection."""

from devmetrics._help.entry import Entry

_INPUTS = """
    `update(y_pred, y)` takes two lists with a dict for each image, as torchvision's detection
    models give and take them. For an image with N objects, the dict holds these tensors.
    - "labels" has the shape (N,), and so does "scores", which only `y_pred` needs.
    - "boxes" has the shape (N, 4).
    - With `iou_type="segm"`, "masks" has the shape (N, H, W), and holds 0 or 1.
    - With `iou_type="keypoints"`, "keypoints" has the shape (N, K, 3): x, y and visibility.
    - In `y`, "iscrowd" and "area" are optional, and have the shape (N,).
"""
_FORMULA = """
    AP = mean over classes, IoU thresholds and recalls r of p(r)
    p(r) = the highest precision at a recall of r or more, or else 0
    AR = mean over classes and IoU thresholds of the highest recall
"""
_DATA = """
    >>> y = [{"boxes": torch.tensor([[0, 0, 100, 100]]), "labels": torch.tensor([1])}]
    >>> boxes, scores = torch.tensor([[0, 0, 100, 82]]), torch.tensor([0.9])  # an IoU of 0.82
    >>> y_pred = [{"boxes": boxes, "scores": scores, "labels": torch.tensor([1])}]
"""

OPTIONS: dict[str, str] = {
    "num_classes": "If set, every label must be below it.",
    "iou_type": "It says whether boxes, masks or keypoints are compared.",
    "box_format": """
        By default a box is its corners (x1, y1, x2, y2). COCO's files have "xywh", and "cxcywh" is
        the centre and the size.
    """,
    "keypoint_sigmas": """
        It gives the constant of each keypoint in the object keypoint similarity. By default they
        are COCO's 17 for a person.
    """,
}

ENTRIES = {
    "ObjectDetectionAvgPrecisionRecall": Entry(
        title="Average precision and average recall of an object detector",
        formula=_FORMULA,
        explanation="""
            In order of falling score, each detection is matched to the free object of its class
            with which it has the highest intersection over union (IoU), if that reaches the
            threshold. The value is a tensor that holds AP and AR.
        """,
        inputs=_INPUTS,
        options={
            "iou_thresholds": """
                These are the IoU thresholds. By default they run from 0.5 to 0.95 in steps of 0.05.
            """,
            "rec_thresholds": """
                These are the recalls r. By default they run from 0 to 1 in steps of 0.01.
            """,
            "max_detections_per_image_per_class": """
                Only this many of the highest-scoring detections of a class count in each image.
            """,
            "area_range": """
                Only objects of this size count. COCO's medium objects cover from 32² to 96² pixels.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.ObjectDetectionAvgPrecisionRecall()
            >>> value = metric.update(y_pred, y).compute()
            >>> value
            tensor([0.7000, 0.7000], dtype=torch.float64)
        """,
    ),
    "CommonObjectDetectionMetrics": Entry(
        title="COCO mean average precision (mAP) and average recall",
        formula=_FORMULA,
        explanation="""
            In order of falling score, each detection is matched to the free object of its class
            with which it has the highest intersection over union (IoU), if that reaches the
            threshold. The thresholds run from 0.5 to 0.95 in steps of 0.05, and r runs from 0 to 1
            in steps of 0.01, as in pycocotools. The value is a dict.
        """,
        inputs=_INPUTS,
        options={
            "max_detections_per_image_per_class": """
                Only this many of the highest-scoring detections of a class count in each image. By
                default it is 100, or 20 for keypoints.
            """,
        },
        data=_DATA,
        example="""
            >>> metric = devmetrics.CommonObjectDetectionMetrics()
            >>> value = metric.update(y_pred, y).compute()
            >>> round(value["AP@50..95"], 4), round(value["AP@50"], 4)
            (0.7, 1.0)
        """,
    ),
}
