"""`compare` on videos, and convention="ffmpeg", against ffmpeg's own filters."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch

import devmetrics as dm
from checks import near
from devmetrics.cli import main
from registry import image_pair

av, Image = map(pytest.importorskip, ["av", "PIL.Image"])


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clips(count=4, height=46, width=70):
    """Two lists of RGB images."""
    pair = image_pair((count, 3, height, width), scale=255, dtype=torch.uint8)
    return [list(x.permute(0, 2, 3, 1).contiguous().numpy()) for x in pair]


def encode(name, images, pixel_format="yuv420p"):
    with av.open(name, "w") as container:
        stream = container.add_stream("ffv1", rate=25)
        stream.height, stream.width, _ = images[0].shape
        stream.pix_fmt = pixel_format
        for image in images:
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            container.mux(
                stream.encode(frame.reformat(format=pixel_format, interpolation="BICUBIC"))
            )
        container.mux(stream.encode())
    return name


def by_ffmpeg(name, *paths):
    """What its filter of that name prints for each frame."""
    graph, sources = av.filter.Graph(), []
    measure, sink = graph.add(name, "stats_file=stats.log"), graph.add("buffersink")
    videos = [list(av.open(path).decode(video=0)) for path in paths]
    for index, (first, *_) in enumerate(videos):
        sizes = {"width": first.width, "height": first.height}
        sources.append(graph.add_buffer(**sizes, format=first.format, time_base=Fraction(1, 1000)))
        sources[-1].link_to(measure, 0, index)
    measure.link_to(sink)
    graph.configure()
    for source, frames in zip(sources, videos, strict=True):
        for frame in [*frames, None]:
            source.push(frame)
    return [graph.pull().metadata for _ in videos[0]]


def run(*arguments, status=0):
    assert main(["compare", *arguments, "--json", "out.json"]) == status
    return json.loads(Path("out.json").read_text())


@pytest.mark.parametrize(
    "pixel_format", ["yuv420p", "yuv420p10le", "yuv422p", "yuv444p10le", "gray", "gbrp10le"]
)
@pytest.mark.parametrize("size", [(46, 70), (35, 131)])
def test_each_plane_of_each_frame_scores_as_in_ffmpeg(pixel_format, size):
    paths = [
        encode(name, x, pixel_format)
        for name, x in zip(["p.mkv", "t.mkv"], clips(4, *size), strict=True)
    ]
    result = run(*paths)
    psnr, ssim = by_ffmpeg("psnr", *paths), by_ffmpeg("ssim", *paths)
    for found, decibels, similarity in zip(result["images"].values(), psnr, ssim, strict=True):
        for column, value in found.items():
            metric, _, plane = column.partition("_")
            if metric == "psnr":  # its metadata is rounded to float32
                wanted = decibels[f"lavfi.psnr.psnr{'.' if plane else '_avg'}{plane}"]
                assert value == pytest.approx(float(wanted), abs=3e-6)
            else:
                wanted = similarity[f"lavfi.ssim.{plane.upper() or 'All'}"]
                assert value == pytest.approx(float(wanted), abs=1e-6)
    error = np.mean([float(each["lavfi.psnr.mse_avg"]) for each in psnr])
    peak = 1023 if "10" in pixel_format else 255
    assert result["mean"]["psnr"] == pytest.approx(10 * np.log10(peak**2 / error), abs=1e-6)
    assert result["interval"] == {}


def test_a_folder_of_frames_goes_by_their_numbers():
    ours, theirs = clips(12)
    Path("frames").mkdir()
    for number, image in enumerate(theirs):
        Image.fromarray(image).save(f"frames/frame{number}.png")
    assert (
        run(encode("p.mkv", ours), "frames")["images"]
        == run("p.mkv", encode("t.mkv", theirs))["images"]
    )
    assert run("frames", encode("rgb.mkv", theirs, "bgr0"))["mean"]["psnr_r"] == "inf"


def test_unequal_videos_are_named(capsys):
    ours, theirs = clips()
    result = run(encode("p.mkv", ours[:3]), encode("t.mkv", theirs), status=2)
    assert "p.mkv has 3 frames and t.mkv has 4" in result["problems"][0]
    assert len(result["images"]) == 3
    [problem] = run(encode("p.mkv", clips(width=64)[0]), "t.mkv", status=2)["problems"]
    assert "p.mkv is 64×46, but t.mkv is 70×46" in problem
    Path("p.mp4").write_text("no video")
    assert "p.mp4: it cannot be read" in run("p.mp4", "t.mkv", status=2)["problems"][0]
    assert run(encode("p.mkv", theirs, "yuv420p10le"), "t.mkv")["mean"]["psnr"] > 50
    assert "both are scored as yuv420p10le" in capsys.readouterr().err


def test_the_other_options_serve_a_video():
    ours, theirs = clips()
    flags = ["--plot", "plot.svg", "--html", "page.html", "--csv", "out.csv", "--maps", "maps"]
    paths = encode("p.mkv", ours, "gbrp10le"), encode("t.mkv", theirs, "gbrp10le")
    result = run(
        *paths,
        *flags,
        "--crop",
        "2",
        "--worst",
        "2",
        "--against",
        "p.mkv",
        "--metrics",
        "ssim,lpips",
    )
    assert result["against"]["gap"]["ssim"] == {"value": 0}
    assert Image.open("maps/3.png").size == (15, 9)
    assert Path("out.csv").read_text().startswith("frame,ssim,lpips,ssim_g")
    assert Path("page.html").read_text().count("<img") == 1 + 2 * 3
    assert "SSIM G" in Path("plot.svg").read_text()


def ssim_of_blocks(y_pred, y, data_range):
    """A score for each window, from the sums that ffmpeg's source has."""
    a, b = (x.double().unfold(2, 8, 4).unfold(3, 8, 4).flatten(4) for x in (y_pred, y))
    c1, c2 = round((0.01 * data_range) ** 2 * 64), round((0.03 * data_range) ** 2 * 64 * 63)
    of_a, of_b = a.sum(4), b.sum(4)
    variances = 64 * (a**2 + b**2).sum(4) - of_a**2 - of_b**2
    covariance = 64 * (a * b).sum(4) - of_a * of_b
    return (
        (2 * of_a * of_b + c1) * (2 * covariance + c2) / (of_a**2 + of_b**2 + c1) / (variances + c2)
    )


@pytest.mark.parametrize("shape", [(2, 3, 8, 8), (1, 2, 141, 75), (1, 1, 13, 2101)])
@pytest.mark.parametrize(
    ("dtype", "peak"),
    [(torch.uint8, 255), (torch.float32, 255), (torch.uint16, 4095), (torch.uint16, 5000)],
)
def test_the_convention_in_the_library(shape, dtype, peak, device):
    batch = image_pair(shape, scale=peak, dtype=dtype)
    wanted, options = ssim_of_blocks(*batch, peak), {"convention": "ffmpeg", "data_range": peak}
    y_pred, y = (x.to(device) for x in batch)
    assert near(wanted.mean()) == dm.SSIM(**options).update(y_pred, y).compute()
    assert near(wanted) == dm.functional.ssim_map(y_pred, y, **options)
    mask = torch.arange(shape[3]).expand(shape) % 8 == 4
    masked = dm.SSIM(**options).update(y_pred, y, mask=mask.to(device))
    assert near(wanted[..., ::2].mean()) == masked.compute()


def test_the_convention_has_a_gradient_and_one_window():
    y_pred, y = image_pair((1, 1, 9, 13), dtype=torch.float64)
    torch.autograd.gradcheck(
        lambda x: dm.functional.ssim(x, y, convention="ffmpeg"), y_pred.requires_grad_()
    )
    with pytest.raises(ValueError, match="kernel_size of 8"):
        dm.SSIM(convention="ffmpeg", kernel_size=7)
    with pytest.raises(ValueError, match="for SSIM alone"):
        dm.MS_SSIM(border="blocks")


@pytest.mark.parametrize("shape", [(2, 1, 3, 5), (1, 3, 201, 333)])
def test_psnr_of_bytes_at_their_extremes(shape):
    y = torch.randint(2, shape, dtype=torch.uint8, generator=torch.Generator().manual_seed(0)) * 255
    assert dm.PSNR().update(~y, y).compute() == pytest.approx(0, abs=1e-12)
    with pytest.warns(UserWarning, match="span more than"):
        dm.PSNR(data_range=100).update(~y[..., 1:], y[..., 1:])
    dm.PSNR(data_range=100).update(y, y | 200)  # no lane past the end counts as a 0
