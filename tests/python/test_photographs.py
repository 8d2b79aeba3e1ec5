"""Published figures, and peers' values, for photographs that come with scikit-image.

The figures are those in scikit-image's test_simple_metrics.py and test_structural_similarity.py.
"""

import numpy as np
import pytest
import torch

import devmetrics
from devmetrics.cli import main

data = pytest.importorskip("skimage.data")
color = pytest.importorskip("skimage.color")
peer = pytest.importorskip("skimage.metrics")

# By imdiff, the program of an article in IPOL: https://www.ipol.im/pub/art/2011/g_lmii/
IMDIFF_PSNR = 22.409353363576034
IMDIFF_SSIM = 0.357959091663361
# By the defaults of scikit-image 0.17.
SKIMAGE_SSIM = 0.3674518327910367


def batch(image):
    return torch.from_numpy(np.atleast_3d(image)).permute(2, 0, 1)[None]


@pytest.fixture(scope="module")
def cameraman():
    """The noisy copy and the original. NumPy keeps RandomState's numbers the same for ever."""
    y = data.camera()
    noise = 20 * np.random.RandomState(5).randn(*y.shape)
    return (y + noise).clip(0, 255).astype(np.uint8), y


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize(
    ("name", "convention", "published", "tolerance"),
    [
        ("PSNR", None, IMDIFF_PSNR, 1e-4),
        ("SSIM", "wang", IMDIFF_SSIM, 1e-5),
        ("SSIM", "skimage", SKIMAGE_SSIM, 1e-6),
    ],
)
def test_published_figures(cameraman, device, dtype, name, convention, published, tolerance):
    metric = getattr(devmetrics, name)(convention=convention, data_range=255)
    metric.update(*(batch(image).to(device, dtype) for image in cameraman))
    assert metric.compute() == pytest.approx(published, abs=tolerance)


def test_the_command_prints_the_published_figures(cameraman, tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("noisy.png", "original.png")]
    for path, image in zip(paths, cameraman, strict=True):
        pytest.importorskip("PIL.Image").fromarray(image).save(path)
    assert main(["compare", *paths, "--convention", "wang"]) == 0
    assert f"{IMDIFF_PSNR:.2f} dB {IMDIFF_SSIM:.4f}" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(("convention", "rounded"), [("matlab_y", np.round), ("basicsr", np.array)])
def test_the_protocol_of_super_resolution_papers(device, convention, rounded):
    """Bicubic ×4, scored on Y without a border of 4 pixels, as Set5's published figures are."""
    image = pytest.importorskip("PIL.Image")
    kinds = devmetrics.PSNR, devmetrics.SSIM
    psnr, ssim = (kind(convention=convention, crop=4) for kind in kinds)
    wang = {"gaussian_weights": True, "use_sample_covariance": False}
    wanted = []
    for y in (data.astronaut(), data.chelsea(), data.coffee()):
        whole = image.fromarray(y)
        small = whole.resize((whole.width // 4, whole.height // 4), image.BICUBIC)
        y_pred = np.array(small.resize(whole.size, image.BICUBIC))
        for metric in (psnr, ssim):
            metric.update(batch(y_pred).to(device), batch(y).to(device))
        lumas = [rounded(color.rgb2ycbcr(each)[4:-4, 4:-4, 0]) for each in (y, y_pred)]
        wanted.append(
            (
                peer.peak_signal_noise_ratio(*lumas, data_range=255),
                peer.structural_similarity(*lumas, data_range=255, **wang),
            )
        )
    # The peer may round a luma that ends in exactly one half the other way.
    assert [psnr.compute(), ssim.compute()] == pytest.approx(np.mean(wanted, 0), rel=1e-5)
