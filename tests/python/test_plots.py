import pytest
import torch

import devmetrics as dm
from checks import near
from registry import image_pair

pytest.importorskip("matplotlib").use("agg")
SCORES, LABELS = torch.tensor([0.1, 0.3, 0.6, 0.9]), torch.tensor([0, 1, 0, 1])


def test_matrices_show_their_counts_and_names():
    metric = dm.ConfusionMatrix(3).update(torch.tensor([0, 2, 2]), torch.tensor([0, 1, 1]))
    ax = metric.plot(labels=["cat", "dog", "owl"])
    assert "".join(text.get_text() for text in ax.texts) == "100002000"
    assert [label.get_text() for label in ax.get_yticklabels()] == ["cat", "dog", "owl"]
    assert list(metric.plot().get_xticks()) == [0, 1, 2]
    with pytest.raises(ValueError, match="labels has 1"):
        metric.plot(labels=["cat"])
    ax = (
        dm.MultiLabelConfusionMatrix().update(torch.tensor([[1, 0]]), torch.tensor([[1, 1]])).plot()
    )
    assert "".join(text.get_text() for text in ax.texts) == "00010010"


@pytest.mark.parametrize(
    ("metric", "points"),
    [
        (dm.RocCurve(), [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]),
        (dm.PrecisionRecallCurve(), [[1, 0.5], [1, 2 / 3], [0.5, 0.5], [0.5, 1], [0, 1]]),
        (dm.CalibrationError(bins=2), [[0.2, 0.5], [0.75, 0.5]]),
    ],
)
def test_curves_pass_through_their_points(metric, points):
    line = metric.update(SCORES, LABELS).plot(label="ours").lines[-1]
    assert (near(points), "ours") == (line.get_xydata(), line.get_label())


def test_a_map_has_the_metrics_convention():
    batch, metric = image_pair((1, 3, 20, 30)), dm.SSIM(convention="wang")
    drawn = metric.plot(*batch).images[0].get_array()
    assert drawn.shape == (10, 20)
    assert near(drawn.mean()) == metric.update(*batch).compute()


def test_slices_are_drawn_with_their_intervals():
    metric = dm.SubgroupMetric(dm.Interval(dm.Average()), groups=None)
    found = metric.update(torch.arange(40.0), groups=["$a_", "b$"] * 20).compute()
    ax = metric.plot()
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$a_ (n=20)", "b$ (n=20)"]
    assert list(ax.lines[0].get_xdata()) == [19, 20]
    bars = [bar.get_segments()[0][:, 0] for bar in ax.collections]
    assert near([each[1:] for each in found.values()]) == bars


def test_a_gap_for_each_class_is_drawn_beside_zero():
    y = torch.arange(90) % 3
    metric = dm.Difference(dm.Recall(num_classes=3)).update(y, y.sort().values, y)
    dots, zero = metric.plot().lines
    assert (near([2 / 3] * 3), [0, 0]) == (dots.get_xdata(), list(zero.get_xdata()))
