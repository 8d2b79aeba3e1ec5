import csv
import json
import math
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch

import reference
from devmetrics.cli import main
from registry import image_pair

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


def test_palettes_and_grey_stored_as_rgb():
    indexed = Image.fromarray(PRED).quantize(64)
    assert run(save("p.png", indexed), save("t.png", TARGET))["mean"] == right(
        np.array(indexed.convert("RGB")), TARGET
    )
    grey, other = PRED[..., 0], TARGET[..., 0]
    result = run(
        save("p.png", np.dstack([grey] * 3)), save("t.png", other), "--convention", "matlab_y"
    )
    assert result["mean"] == run(save("p.png", grey), "t.png", "--convention", "matlab_y")["mean"]
    assert run("p.png", save("t.png", TARGET))["mean"] == right(np.dstack([grey] * 3), TARGET)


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
        (lambda: save("p.pgm", DEEP[0][..., 0]), "8-bit PPM"),
        (lambda: save("p.tif", PRED[..., 0].astype(np.float32)), "set --data-range"),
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
