import math

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

import devmetrics as dm
from batch_registry import coco_figures, detected
from checks import near


@pytest.mark.parametrize("seed", range(4))
def test_all_twelve_figures_are_pycocotools(seed):
    found, wanted = detected(seed, images=40, most=[12, 300][seed % 2], classes=[5, 2][seed % 2])
    for image in wanted[:: 2 + seed]:  # as COCO has it, a mask's area and not the box's
        image["area"] = 0.6 * (image["boxes"][:, 2:] - image["boxes"][:, :2]).prod(1)
    expected = coco_figures(found, wanted)
    assert (
        near(expected, 1e-12) == dm.CommonObjectDetectionMetrics().update(found, wanted).compute()
    )
    for options, index, figure in [
        ({"iou_thresholds": [0.75]}, 0, 2),
        ({"area_range": "medium"}, 0, 4),
        ({"max_detections_per_image_per_class": 1}, 1, 6),
    ]:
        value = dm.ObjectDetectionAvgPrecisionRecall(**options).update(found, wanted).compute()
        assert near(expected[figure], 1e-12) == value[index]


def test_padded_tensors_and_a_models_output():
    found, wanted = detected(0)
    expected = near(coco_figures(found, wanted))

    def padded(images, *keys):
        return pad_sequence(
            [torch.column_stack([image[key].double() for key in keys]) for image in images],
            True,
            -1,
        )

    tensors = (
        padded(found, "boxes", "scores", "labels"),
        padded(wanted, "boxes", "labels", "iscrowd"),
    )
    assert expected == dm.CommonObjectDetectionMetrics().update(tensors).compute()
    found = [
        image | {"boxes": image["boxes"].requires_grad_(), "masks": "unused"} for image in found
    ]
    wanted = tuple({"bbox": image.pop("boxes").numpy(), **image} for image in wanted)
    metric = dm.CommonObjectDetectionMetrics(box_format="xyxy")
    assert expected == metric.update(found, wanted).compute()


def test_a_predicted_box_that_ends_before_it_starts_matches_nothing():
    wanted = {"boxes": torch.tensor([[0, 0, 30, 30]]), "labels": torch.tensor([1])}
    found = {
        "boxes": torch.tensor([[30, 30, 0, 0], [0, 0, 30, 30]]),
        "labels": torch.tensor([1, 1]),
        "scores": torch.tensor([0.9, 0.1]),
    }
    assert (
        near([0.5, 1]) == dm.ObjectDetectionAvgPrecisionRecall().update([found], [wanted]).compute()
    )
    with pytest.raises(ValueError, match="not a width and height"):
        dm.ObjectDetectionAvgPrecisionRecall().update([found], [found])


def test_no_objects_is_undefined():
    found, _ = detected(0, images=1)
    nothing = {"boxes": torch.empty(0), "labels": torch.empty(0)}
    with pytest.warns(UserWarning, match="no object"):
        assert (
            dm.ObjectDetectionAvgPrecisionRecall().update(found, [nothing]).compute().isnan().all()
        )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"boxes": torch.zeros(2, 4)}, r"y_pred\[1\]'s 'boxes' has shape"),
        ({"scores": None}, r"y_pred\[1\] has no 'scores'"),
        ({"scores": torch.tensor([math.nan])}, "NaN"),
        ({"labels": torch.tensor([3])}, "below num_classes"),
    ],
)
def test_bad_boxes_leave_the_state(change, words):
    good = {
        "boxes": torch.tensor([[0, 0, 9, 9]]),
        "labels": torch.tensor([2]),
        "scores": torch.ones(1),
    }
    metric = dm.ObjectDetectionAvgPrecisionRecall(num_classes=3)
    with pytest.raises(ValueError, match=words):
        metric.update([good, good | change], [good, good])
    with pytest.raises(dm.NotComputableError):
        metric.compute()
