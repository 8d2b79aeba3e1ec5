"""The vision metrics against heavy peers and real models. `make test-libraries` runs it."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn.functional import one_hot

import devmetrics as dm
import vision_formulas as vision
from checks import library, near
from coco_data import as_batch, evaluated, figures_of

PHOTOS = Path(__file__).parents[3] / "shared/images/photos"
PAIRS = {"astronaut": "jpeg15", "camera": "blur2", "chelsea": "noise15"}
needs_photos = pytest.mark.skipif(not PHOTOS.exists(), reason=f"needs the images in {PHOTOS}")
pytestmark = pytest.mark.filterwarnings("ignore")  # the peers have many


def photos(degraded):
    names = (f"{name}_{how}" if degraded else name for name, how in PAIRS.items())
    return [Image.open(PHOTOS / f"{name}.png").convert("RGB").resize((448, 300)) for name in names]


def as_tensor(photo):
    return torch.tensor(np.array(photo)).permute(2, 0, 1)


@pytest.mark.parametrize("shape", [(4, 40, 50), (3, 20, 24, 18)])
def test_segmentations_score_as_in_monai(shape):
    monai, spacing = library("monai.metrics"), (0.7, 1.0, 2.5)[: len(shape) - 1]
    batch = vision.blobs(0, shape, 4, coarse=5)
    batch[0][0][batch[0][0] == 1] = batch[1][1][batch[1][1] == 2] = 0
    batch[0][2][batch[0][2] == 3] = batch[1][2][batch[1][2] == 3] = 0
    masks = [one_hot(x, 4).movedim(-1, 1) for x in batch]
    shared = {"one_hot": True, "include_background": False, "per_sample": True}
    for ours, theirs in [
        (dm.DiceCoefficient(**shared), monai.DiceMetric(include_background=False)),
        (dm.IoU(**shared), monai.MeanIoU(include_background=False)),
    ]:
        assert near(theirs(*masks)) == ours.update(*masks).samples().scores
    for ours, theirs in [
        (dm.HausdorffDistance(**shared), monai.HausdorffDistanceMetric()),
        (
            dm.HausdorffDistance(percentile=95, **shared),
            monai.HausdorffDistanceMetric(percentile=95),
        ),
        (dm.AverageSurfaceDistance(**shared), monai.SurfaceDistanceMetric()),
        (
            dm.AverageSurfaceDistance(symmetric=True, **shared),
            monai.SurfaceDistanceMetric(symmetric=True),
        ),
        (dm.SurfaceDice(tolerance=[1, 2.1, 2.5], **shared), monai.SurfaceDiceMetric([1, 2.1, 2.5])),
    ]:
        wanted, found = theirs(*masks, spacing=spacing), ours.update(*masks, spacing=spacing)
        if getattr(theirs, "percentile", None):  # its percentile of infinities is NaN
            wanted[0, 0] = wanted[1, 1] = torch.inf
        assert near(wanted) == found.samples().scores, ours


@needs_photos
@pytest.mark.parametrize("net", ["alex", "vgg"])
def test_lpips_with_its_authors_heads_on_a_seeded_backbone(net, monkeypatch):
    lpips = library("lpips")
    with monkeypatch.context() as patch:
        patch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # for the old format of its own files
        torch.manual_seed(0)
        theirs = lpips.LPIPS(net=net, pnet_rand=True, verbose=False)
    heads = Path(lpips.__file__).parent / f"weights/v0.1/{net}.pth"
    convolutions = theirs.net.state_dict(prefix="net.")
    y_pred, y = (
        torch.stack([as_tensor(x)[:, :200, :251] for x in photos(side)]) / 255
        for side in (True, False)
    )
    wanted = theirs(y_pred.requires_grad_(), y, normalize=True).flatten()
    found = dm.LPIPS(net, backbone=[convolutions, heads]).loss(y_pred, y, reduction="none")
    torch.testing.assert_close(found, wanted, rtol=1e-5, atol=0)
    ours, right = (torch.autograd.grad(each.sum(), y_pred)[0] for each in (found, wanted))
    assert (ours - right).norm() < 1e-2 * right.norm()  # a tie in max pooling may go either way


@needs_photos
def test_the_metrics_of_features_on_dinov2():
    transformers, name = library("transformers"), "facebook/dinov2-small"
    network = transformers.AutoModel.from_pretrained(name).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(
        name, do_resize=False, do_center_crop=False
    )
    corners = [(top, left) for top in (0, 35, 70) for left in (0, 70, 140, 210)]
    crops = [
        torch.stack(
            [as_tensor(x)[:, i : i + 224, j : j + 224] for x in photos(side) for i, j in corners]
        )
        for side in (True, False)
    ]
    with torch.no_grad():
        generated, real = (
            network(**processor(list(x), return_tensors="pt")).pooler_output.double() for x in crops
        )
    options = {"kid_subsets": 10, "kid_subset_size": 20, "verbose": False}
    kid = library("torch_fidelity.metric_kid").kid_features_to_metric(generated, real, **options)
    fid = library("torch_fidelity.metric_fid")
    moments = (fid.fid_features_to_statistics(x) for x in (generated, real))
    [frechet] = fid.fid_statistics_to_metric(*moments, verbose=False).values()

    named = dm.FID(feature_extractor="dinov2").update(*crops)
    assert named.compute() == pytest.approx(frechet, rel=1e-4)
    ours = dm.KID(subsets=10, subset_size=20).update(generated, real)
    assert near(kid, 1e-10) == [ours.compute(), ours.spread()]
    named = dm.KID(subsets=10, subset_size=20, feature_extractor=f"dinov2:{name}")
    assert named.update(*(x / 255 for x in crops)).compute() == pytest.approx(ours.compute(), 1e-4)
    wanted = library("prdc").compute_prdc(real.numpy(), generated.numpy(), 3)
    assert (
        near(wanted, 1e-12)
        == dm.GenerativePrecisionRecall(nearest_k=3).update(generated, real).compute()
    )


def test_inception_loads_weights_from_a_path(tmp_path, monkeypatch):
    """Seeded weights, since the real ones cannot be had everywhere."""
    kind = library("torch_fidelity").FeatureExtractorInceptionV3
    with monkeypatch.context() as patch:
        patch.setattr(kind, "load_state_dict", lambda *_: None)
        torch.save({}, tmp_path / "weights")
        torch.manual_seed(0)
        network = kind("", ["2048", "logits_unbiased"], str(tmp_path / "weights"))
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    torch.save(network.state_dict(), tmp_path / "weights")
    images = [(255 * x).byte() for x in vision.photographed(0, (3, 3, 40, 50))]
    (generated, logits), (real, _) = (network.eval()(x) for x in images)
    named = {"feature_extractor": f"inception:{tmp_path / 'weights'}"}
    assert (
        near(dm.FID().update(generated, real).compute())
        == dm.FID(**named).update(*images).compute()
    )
    wanted = dm.InceptionScore().update(logits).compute()
    assert near(wanted) == dm.InceptionScore(**named).update(images[0] / 255).compute()


@needs_photos
def test_detrs_detections_score_as_in_pycocotools():
    """The truth is model-labelled: its surer detections on the clean photographs."""
    transformers, name = library("transformers"), "facebook/detr-resnet-50"
    network = transformers.DetrForObjectDetection.from_pretrained(name).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(name)

    def detections(degraded, threshold):
        for index, photo in enumerate(photos(degraded)):
            with torch.no_grad():
                output = network(**processor(photo, return_tensors="pt"))
            [found] = processor.post_process_object_detection(output, threshold, [photo.size[::-1]])
            for score, label, (x, y, right, bottom) in zip(
                *(found[key].tolist() for key in ("scores", "labels", "boxes")), strict=True
            ):
                box = [x, y, right - x, bottom - y]
                yield {"image_id": index, "category_id": label, "bbox": box, "score": score}

    objects = [
        entry | {"id": i + 1, "iscrowd": 0, "area": entry["bbox"][2] * entry["bbox"][3]}
        for i, entry in enumerate(detections(False, 0.3))
    ]
    truth = {
        "images": [
            {"id": i, "height": x.height, "width": x.width} for i, x in enumerate(photos(False))
        ],
        "categories": [{"id": label} for label in range(91)],
        "annotations": objects,
    }
    results = list(detections(True, 0))
    wanted = figures_of(evaluated(truth, results, "bbox")[0])
    assert 0.1 < wanted[0] < 1
    metric = dm.CommonObjectDetectionMetrics(box_format="xywh").update(*as_batch(truth, results))
    assert near(wanted, 1e-12) == metric.compute()
