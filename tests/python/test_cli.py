import csv
import json
import math
import os
import struct
import subprocess
import sys
import warnings
import zlib
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import torch

import reference
from devmetrics.cli import main
from registry import image_pair
from vision_formulas import lpips_of_each, photographed

Image, imagecodecs, tifffile = map(pytest.importorskip, ["PIL.Image", "imagecodecs", "tifffile"])
SET5 = Path(__file__).parents[3] / "shared/images/set5_x4"
DEEP = [
    x[0].permute(1, 2, 0).numpy().astype(np.uint16)
    for x in image_pair((1, 3, 20, 30), scale=65535, noise=0.002)
]
PRED, TARGET = (
    x[0].permute(1, 2, 0).numpy() for x in image_pair((1, 3, 20, 30), scale=255, dtype=torch.uint8)
)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, pixels, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(name, **options)
    return name


def run(*arguments, status=0):
    assert main(["compare", *arguments, "--json", "out.json"]) == status
    return json.loads(Path("out.json").read_text())


def right(y_pred, y, data_range=255, **options):
    batch = [
        torch.tensor(np.atleast_3d(x).astype(float)).permute(2, 0, 1)[None] for x in (y_pred, y)
    ]
    return pytest.approx(
        {
            name: getattr(reference, name)(*batch, data_range=data_range, **options)
            for name in ("psnr", "ssim")
        },
        rel=1e-6,
    )


@pytest.mark.skipif(not SET5.exists(), reason=f"needs the images in {SET5}")
def test_set5_gives_the_published_figures():
    command = [
        "compare",
        SET5 / "bicubic",
        SET5 / "original",
        "--convention",
        "matlab_y",
        "--crop",
        "4",
    ]
    table = subprocess.check_output([sys.executable, "-m", "devmetrics", *command], text=True)
    assert "mean of 5 28.42 dB 0.8101" in " ".join(table.split())
    assert "convention matlab_y" in table


def test_folders_pair_by_path_and_stem(capsys):
    for pred, target in [
        ("a_x4.PNG", "a.bmp"),
        ("sub dir/a_x4.tif", "sub dir/a.png"),
        ("e\u0301.v2_x4.png", "é.v2.png"),
    ]:
        save(f"p/{pred}", PRED)
        save(f"t/{target}", TARGET)
    for passed_over in ("p/.hidden.png", "p/.cache/a.png"):
        save(passed_over, PRED)
    Path("p/notes.txt").touch()
    Path("p/loop").symlink_to(".")
    result = run("p", "t", "--suffix", "_x4", "--maps", "maps", "--worst", "2")
    assert result["images"] == dict.fromkeys(["a", "sub dir/a", "é.v2"], right(PRED, TARGET))
    assert Image.open("maps/sub dir/a.png").size == (30, 20)
    assert len(capsys.readouterr().out.splitlines()) == 7
    assert main(["compare", "p", "t", "--maps", "t/maps"]) == 2


def test_every_problem_is_listed_and_the_rest_is_scored(capsys):
    for name in ("good", "twice", "broken", "size", "small"):
        save(f"t/{name}.png", TARGET[: 5 if name == "small" else None])
    for name, pixels in {
        "good.png": PRED,
        "alone.png": PRED,
        "twice.png": PRED,
        "twice.jpg": PRED,
        "size.png": PRED[1:],
        "small.png": PRED[:5],
    }.items():
        save(f"p/{name}", pixels)
    Path("p/broken.png").write_bytes(Path("p/good.png").read_bytes()[:200])
    assert list(run("p", "t", status=2)["images"]) == ["good"]
    errors = capsys.readouterr().err
    for words in [
        "p/alone.png: unpaired",
        "p/twice.jpg and p/twice.png: ambiguous",
        "p/broken.png: it cannot be read",
        "p/size.png is 30×19",
        "small: SSIM",
    ]:
        assert words in errors


def turned(name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return save(name, np.rot90(PRED), exif=exif)


@pytest.mark.parametrize(
    "write",
    [
        lambda: save("p.png", Image.fromarray(PRED).convert("RGBA")),
        lambda: save("p.webp", PRED, lossless=True),
        lambda: save("p.ppm", PRED),
        lambda: save("p.bmp", np.dstack([PRED, 0 * PRED[..., 0]])),  # the fourth byte is padding
        lambda: save("p.jp2", PRED),
        lambda: tiff("p.tif", PRED, compression="zstd"),
        lambda: tiff("p.tif", PRED.transpose(2, 0, 1), compression="lzma", photometric="rgb"),
        lambda: save("p.jpg", PRED, format="PNG"),
        lambda: turned("p.png", 6),
        lambda: turned("p.tif", 6),
        lambda: (
            tifffile.imwrite(
                "p.tif",
                np.rot90(PRED) * np.uint16(257),
                byteorder=">",
                compression="lzw",
                extratags=[(274, "H", 1, 6, True)],
            )
            or "p.tif"
        ),
        lambda: (
            tifffile.imwrite(
                "p.tif", (PRED / 255).transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
            )
            or "p.tif"
        ),
    ],
)
def test_files_score_as_a_clean_copy(write):
    assert run(write(), save("t.png", TARGET))["mean"] == right(PRED, TARGET)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_deep_images_turn_as_pillow_turns_others(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    save("p.png", PRED[..., 0] * np.uint16(257), exif=exif)
    assert run("p.png", save("t.png", PRED[..., 0], exif=exif))["mean"]["ssim"] == pytest.approx(1)


def test_a_gif_and_a_jpeg_whose_metadata_is_damaged():
    for name in (save("p.gif", PRED), save("p.jpg", PRED, exif=b"Exif\0\0II*\0junk")):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pixels = np.array(Image.open(name).convert("RGB"))
        assert run(name, save("t.png", TARGET))["mean"] == right(pixels, TARGET)


def test_palettes_and_grey_stored_as_rgb():
    indexed = Image.fromarray(PRED).quantize(64)
    assert run(save("p.png", indexed), save("t.png", TARGET))["mean"] == right(
        np.array(indexed.convert("RGB")), TARGET
    )
    grey, other = PRED[..., 0], TARGET[..., 0]
    result = run(
        save("p.png", np.dstack([grey] * 3)), save("t.png", other), "--convention", "matlab_y"
    )
    coloured = (np.dstack([x] * 3) for x in (grey, other))
    assert result["mean"]["psnr"] == pytest.approx(
        right(*coloured, luma="y_rounded").expected["psnr"]
    )
    assert run(save("p.png", grey), save("t.png", TARGET))["mean"] == right(
        np.dstack([grey] * 3), TARGET
    )


@pytest.mark.parametrize("channels", [0, slice(None)])
def test_sixteen_bits_are_never_cut(channels):
    y_pred, y = (np.ascontiguousarray(side[..., channels]) for side in DEEP)
    Path("p.png").write_bytes(imagecodecs.png_encode(y_pred))
    tifffile.imwrite("t.tif", y)
    assert run("p.png", "t.tif")["mean"] == right(y_pred, y, 65535)


def vast(name):
    """A PNG that claims 60,000² pixels, and has none."""
    data = bytearray(Path(save(name, PRED)).read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    Path(name).write_bytes(data)
    return name


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda: save("p.jpg", Image.fromarray(PRED).convert("CMYK")), "it is CMYK"),
        (lambda: save("p.png", np.dstack([PRED, PRED[..., 0]])), "transparent pixels"),
        (
            lambda: save("p.gif", PRED, save_all=True, append_images=[Image.fromarray(TARGET)]),
            "2 frames",
        ),
        (lambda: save("p.tif", PRED[..., 0].astype(np.float32)), "set --data-range"),
        (
            lambda: save("p.png", PRED, save_all=True, append_images=[Image.fromarray(TARGET)]),
            "several frames",
        ),
        (lambda: os.truncate(save("p.jpg", PRED, quality=99), 900) or "p.jpg", "cannot be read"),
        (lambda: vast("p.png"), "raise --max-pixels"),
    ],
)
def test_other_files_get_their_cause(write, words):
    [problem] = run(write(), save("t.png", TARGET), status=2)["problems"]
    assert words in problem


@pytest.mark.parametrize(
    "arrange",
    [
        lambda x: x,
        lambda x: x.transpose(2, 0, 1),
        lambda x: np.stack([x, x]),
        lambda x: np.stack([x, x]).transpose(0, 3, 1, 2),
    ],
)
def test_arrays(arrange):
    np.save("p.npy", arrange(PRED).astype(">i4"))
    np.save("t.npy", np.asfortranarray(arrange(TARGET)))
    assert run("p.npy", "t.npy", "--data-range", "255")["mean"] == right(PRED, TARGET)


def test_names_stay_text_in_the_csv():
    names = ["=1+1", '-a,"b"', "two\nlines", os.fsdecode(b"caf\xe9"), "猫"]
    for name in names:
        save(f"p/{name}.png", PRED)
    assert run("p", "p", "--csv", "out.csv")["mean"] == {"psnr": "inf", "ssim": 1}
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert header == ["image", "psnr", "ssim"]
    assert [row[0] for row in rows] == ['\'-a,"b"', "'=1+1", "caf\\udce9", "two\\nlines", "猫"]
    assert {float(row[1]) for row in rows} == {math.inf}


def test_fail_below_and_other_metrics(capsys):
    pair = [
        save(name, np.tile(pixels, (9, 6, 1)))
        for name, pixels in {"p.png": PRED, "t.png": TARGET}.items()
    ]
    assert list(run(*pair, "--metrics", "ms-ssim,psnr", "--fail-below", "psnr=20")["mean"]) == [
        "ms_ssim",
        "psnr",
    ]
    run(*pair, "--fail-below", "psnr=20,ssim=0.9999", status=1)
    assert "the mean ssim" in capsys.readouterr().err
    for bad in (["--device", "cuda:99"], ["--convention", "mine"], ["--fail-below", "ms_ssim=1"]):
        assert main(["compare", *pair, *bad]) == 2


def test_intervals_and_a_second_model(capsys):
    stats, draw = pytest.importorskip("scipy.stats"), np.random.default_rng(0)
    for image in range(12):
        save(f"t/{image}.png", TARGET)
        for folder, noise in {"p": 10, "q": 13}.items():
            noisy = TARGET + draw.uniform(0.8, 1.2) * noise * draw.normal(size=TARGET.shape)
            save(f"{folder}/{image}.png", noisy.clip(0, 255).astype(np.uint8))
    ours, theirs = ([x["psnr"] for x in run(each, "t")["images"].values()] for each in "pq")
    capsys.readouterr()
    result, paired = (
        run("p", "t", "--against", "q", "--csv", "out.csv"),
        stats.ttest_rel(ours, theirs),
    )
    wanted = [np.mean(ours), *stats.ttest_1samp(ours, 0).confidence_interval()]
    assert list(result["interval"]["psnr"].values()) == pytest.approx(wanted)
    gap = [np.mean(ours) - np.mean(theirs), *paired.confidence_interval(), paired.pvalue]
    assert list(result["against"]["gap"]["psnr"].values()) == pytest.approx(gap)
    table = capsys.readouterr().out
    assert all(f"{figure:.2f} dB" in table for figure in wanted + gap[:3])
    assert Path("out.csv").read_text().startswith("image,psnr,ssim,psnr_against,ssim_against")

    Path("q/3.png").unlink()
    assert "3.png" in "".join(run("p", "t", "--against", "q", status=2)["problems"])
    assert "gap on 11" in capsys.readouterr().out
    assert run("t", "t")["interval"]["psnr"] == {"value": "inf", "low": "-inf", "high": "inf"}


def tiff(name, pixels, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(name, pixels, **options)
    return name


@pytest.mark.parametrize(
    ("bands", "options"),
    [
        (2, {"photometric": "minisblack", "planarconfig": "contig"}),
        (3, {"photometric": "minisblack", "planarconfig": "contig"}),
        (4, {"photometric": "rgb", "extrasamples": ["unspecified"]}),
        (6, {"photometric": "minisblack", "planarconfig": "contig", "tile": (16, 16)}),
    ],
)
@pytest.mark.parametrize("deep", [False, True])
def test_every_band_of_a_tiff_is_scored(bands, options, deep):
    y_pred, y = (np.dstack([x, x[::-1]])[..., :bands] for x in (DEEP if deep else (PRED, TARGET)))
    found = run(tiff("p.tif", y_pred, **options), tiff("t.tif", y, **options))["mean"]
    assert found == right(y_pred, y, 65535 if deep else 255)


def test_overviews_are_not_pages():
    with tifffile.TiffWriter("p.tif") as file:
        file.write(PRED)
        file.write(PRED[::2, ::2], subfiletype=1)
    assert run("p.tif", save("t.png", TARGET))["mean"] == right(PRED, TARGET)


def test_exr_and_deep_pgm():
    oiio = pytest.importorskip("OpenImageIO")
    y_pred = (PRED / 255).astype(np.float16)
    assert oiio.ImageBuf(np.ascontiguousarray(y_pred)).write("p.exr")
    assert run("p.exr", tiff("t.tif", TARGET / 255, photometric="rgb"))["mean"] == right(
        y_pred, TARGET / 255, 1
    )
    y_pred, y = (side[..., 0] for side in DEEP)
    assert run(save("p.pgm", y_pred), save("t.png", y))["mean"] == right(y_pred, y, 65535)
    Path("p.pgm").write_bytes(b"P5 30 20 4095\n" + (y_pred >> 4).astype(">u2").tobytes())
    assert "scaled to 16" in run("p.pgm", "t.png", "--data-range", "4095", status=2)["problems"][0]


def test_stacks_and_volumes():
    nibabel = pytest.importorskip("nibabel")
    y_pred, y = image_pair((1, 1, 12, 14, 16), scale=1000, dtype=torch.int16)

    def wanted(ndims):
        sides = (x if ndims == 3 else x[0].transpose(0, 1) for x in (y_pred, y))
        ssim = reference.ssim(*sides, data_range=1000, ndims=ndims)
        return pytest.approx({"psnr": reference.psnr(y_pred, y, data_range=1000), "ssim": ssim})

    stacks = [tiff(name, x[0, 0].numpy()) for name, x in {"p.tif": y_pred, "t.tif": y}.items()]
    assert run(*stacks, "--data-range", "1000")["mean"] == wanted(2)
    assert run(*stacks, "--data-range", "1000", "--ndims", "3")["mean"] == wanted(3)
    nibabel.Nifti1Image(y[0, 0].numpy().T, np.eye(4)).to_filename("t.nii")
    mirrored = nibabel.Nifti1Image(y_pred[0, 0].numpy().T[::-1], np.diag([-1, 1, 1, 1]))
    mirrored.to_filename("p.nii.gz")
    result = run("p.nii.gz", "t.nii", "--data-range", "1000", "--maps", "maps")
    assert result["images"] == {"p": wanted(3)}
    assert Image.open("maps/p.png").size == (16, 14)
    Path("p.nii.gz").write_bytes(Path("p.nii.gz").read_bytes()[:900])
    assert "cannot be read" in run("p.nii.gz", "t.nii", status=2)["problems"][0]


@pytest.mark.parametrize("name", ["p.png", "p.tif", "p.webp", "p.tga"])
def test_alpha_is_scored_dropped_or_blended(name):
    alpha = TARGET[::-1, :, :1]
    pair = save(name, np.dstack([PRED, alpha]), lossless=True, exact=True), save("t.png", TARGET)
    opaque = np.dstack([TARGET, np.full_like(alpha, 255)])
    assert run(*pair, "--alpha", "score")["mean"] == right(np.dstack([PRED, alpha]), opaque)
    assert run(*pair, "--alpha", "drop")["mean"] == right(PRED, TARGET)
    blend = PRED * (alpha / 255) + (1 - alpha / 255) * [255, 0, 128]
    assert run(*pair, "--alpha", "#ff0080")["mean"] == right(blend.round(), TARGET)


def test_unit_floats_against_bytes_refuse_a_range():
    pair = tiff("p.tif", PRED / 255, photometric="rgb"), save("t.png", TARGET)
    assert "leave --data-range" in run(*pair, "--data-range", "255", status=2)["problems"][0]
    tiff("p.tif", PRED / 1, photometric="rgb")
    assert run(*pair, "--data-range", "255")["mean"] == right(PRED, TARGET)


def test_no_file_is_passed_over_in_silence(capsys):
    for name in ("a.jfif", "b", "c.dat"):
        save(f"p/{name}", PRED, format="PNG")
        save(f"t/{name}", TARGET, format="PNG")
    Path("p/notes.txt").write_text("not an image")
    result = run("p", "t")
    assert (list(result["images"]), result["not_images"]) == (["a", "b", "c"], ["p/notes.txt"])
    assert "p/notes.txt is not an image" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("ours", "theirs", "suffixes", "names"),
    [
        (["a_1_1"], ["a_1"], ["_1"], ["a_1"]),
        (["a_1", "a_1_1"], ["a", "a_1"], ["_1"], ["a", "a_1"]),
        (["a_x4"], ["a_x4"], ["_x4"], ["a"]),
        (["a_SR"], ["a_HR"], ["_SR", "_HR"], ["a"]),
    ],
)
def test_suffixes(ours, theirs, suffixes, names):
    for i, (pred, target) in enumerate(zip(ours, theirs, strict=True)):
        save(f"p/{pred}.png", PRED[i:])
        save(f"t/{target}.png", TARGET[i:])
    assert list(run("p", "t", *(f"--suffix={each}" for each in suffixes))["images"]) == names


def test_one_identical_pair_does_not_pass_the_others(capsys):
    for name, pixels in {"p/a": PRED, "p/b": TARGET, "t/a": TARGET, "t/b": TARGET}.items():
        save(f"{name}.png", pixels)
    run("p", "t", "--fail-below", "psnr=60", status=1)
    assert "of the pairs that differ" in capsys.readouterr().err
    run("t", "t", "--fail-below", "psnr=60")


@pytest.mark.parametrize("flag", ["--csv", "--json", "--html", "--plot"])
def test_an_output_never_replaces_an_input(flag):
    pair = save("p/a.png", PRED), save("t/a.png", TARGET)
    Path("link").symlink_to("t/a.png")
    for inputs in (pair, "pt"):
        assert main(["compare", *inputs, flag, "link"]) == 2
    assert (np.array(Image.open("t/a.png")) == TARGET).all()


def test_lpips_ranks_the_highest_as_worst(capsys):
    batch = [(255 * x).byte() for x in photographed(0, (2, 3, 40, 44))]
    for folder, images in zip("pt", batch, strict=True):
        for i, image in enumerate(images):
            save(f"{folder}/{i}.png", image.permute(1, 2, 0).numpy())
    wanted = lpips_of_each(*(x[..., 2:-2, 2:-2] / 255 for x in batch))
    result = run("p", "t", "--metrics", "lpips", "--crop", "2", "--fail-above", "lpips=0", status=1)
    assert [x["lpips"] for x in result["images"].values()] == pytest.approx(wanted.tolist(), 1e-5)
    assert capsys.readouterr().out.splitlines()[1].startswith(str(wanted.argmax().item()))


def test_names_stay_text_in_the_page():
    name = "<img src=x onerror=alert(1)> & co"
    save(f"p/{name}.png", PRED), save(f"t/{name}.png", TARGET), save("p/<b>.png", PRED)
    run("p", "t", "--html", "page.html", status=2)
    tags, texts, reader = [], [], HTMLParser()
    reader.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    reader.handle_data = texts.append
    reader.feed(Path("page.html").read_text())
    assert [x["src"][:14] for tag, x in tags if tag in ("img", "b")] == ["data:image/png"] * 3
    assert name in texts
    assert any("p/<b>.png: unpaired" in text for text in texts)
