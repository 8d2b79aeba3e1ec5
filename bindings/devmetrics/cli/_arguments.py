"""The arguments of the `devmetrics` command."""

import argparse
from pathlib import Path

import devmetrics
from devmetrics._extras import require

_METRICS = ("psnr", "ssim", "ms_ssim", "lpips")


def _metric_names(text: str) -> list[str]:
    names = [name.strip().lower().replace("-", "_") for name in text.split(",")]
    if not set(names) <= set(_METRICS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of {', '.join(_METRICS)}")
    return list(dict.fromkeys(names))


def _limits(text: str) -> dict[str, float]:
    try:
        pairs = (each.split("=") for each in text.split(","))
        return {_metric_names(name)[0]: float(least) for name, least in pairs}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like psnr=30,ssim=0.9") from None


def _alpha(text: str) -> str | tuple[float, float, float]:
    if text in ("score", "drop"):
        return text
    try:
        red, green, blue = require("matplotlib.colors", extra="cli").to_rgb(text)
    except ValueError:
        message = f"{text!r} is not score, drop, or a colour such as white or #808080"
        raise argparse.ArgumentTypeError(message) from None
    return red, green, blue


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(prog="devmetrics")
    whole.add_argument("--version", action="version", version=devmetrics.__version__)
    commands = whole.add_subparsers(dest="command", required=True)
    compare = commands.add_parser(
        "compare",
        help="score images or videos against their originals",
        description="Scores two images, volumes, videos, folders or .npy arrays, or a video and a "
        "folder of frames.",
        epilog="The status is 1 for a mean past a limit, and 2 if anything went unscored.",
    )
    _add_compare_arguments(compare)
    coco = commands.add_parser(
        "coco",
        help="score detections in COCO's format",
        description="Prints the lines that pycocotools prints.",
    )
    _add_coco_arguments(coco)
    return whole


def _add_coco_arguments(coco: argparse.ArgumentParser) -> None:
    add = coco.add_argument
    add("truth", metavar="TRUTH.json", type=Path, help="the images, categories and annotations")
    add("results", metavar="RESULTS.json", type=Path, help="the detections")
    add(
        "--iou-type",
        choices=["bbox", "segm", "keypoints"],
        help="default: the first of these that the results have",
    )
    add(
        "--max-detections",
        type=int,
        metavar="N",
        help="for each image and category (default: 100, or 20 for keypoints)",
    )


def _add_compare_arguments(compare: argparse.ArgumentParser) -> None:
    add = compare.add_argument
    add("pred", metavar="PRED", type=Path, help="what is judged")
    add("target", metavar="TARGET", type=Path, help="the originals")
    add("--against", type=Path, metavar="DIR", help="another model's outputs, to compare PRED with")
    add(
        "--metrics",
        type=_metric_names,
        default="psnr,ssim",
        help=f"of {','.join(_METRICS)} (default: psnr,ssim)",
    )
    add(
        "--convention",
        help="ignite (default), wang, 3dgs, skimage, matlab_gray, matlab_y, basicsr or ffmpeg "
        "(default for videos)",
    )
    add(
        "--alpha",
        type=_alpha,
        metavar="score|drop|COLOUR",
        help="score the alpha channel, drop it, or blend on a colour such as white",
    )
    add(
        "--ndims",
        type=int,
        choices=[2, 3],
        help="whether SSIM's window stays in a page or spans pages (default: 3 for NIfTI, or 2)",
    )
    add("--lpips-net", choices=["alex", "vgg"], default="alex", help="default: alex")
    add(
        "--lpips-weights",
        type=Path,
        action="append",
        metavar="FILE",
        help="weights to use in place of a download; it may be repeated",
    )
    add("--crop", type=int, default=0, metavar="PIXELS", help="remove this much from each side")
    add(
        "--data-range",
        type=float,
        metavar="SPAN",
        help="default: 255 for 8 bits, 65535 for 16, 1 for floats",
    )
    add("--device", default="cpu", help="where to score, such as cuda")
    add(
        "--suffix",
        action="append",
        default=[],
        metavar="ENDING",
        help="drop this from the names, such as _x4; it may be repeated",
    )
    add("--worst", type=int, default=5, metavar="N", help="how many images to show (default: 5)")
    add("--csv", type=Path, metavar="FILE", help="write every image's scores")
    add(
        "--json",
        type=Path,
        metavar="FILE",
        help="write the scores, the means, the settings and the problems",
    )
    add("--maps", type=Path, metavar="DIR", help="write a heat map of each image's SSIM")
    add(
        "--html", type=Path, metavar="FILE", help="write a page with the worst pairs and their maps"
    )
    add("--plot", type=Path, metavar="FILE", help="draw each frame's scores, as PNG, SVG or PDF")
    add(
        "--fail-above",
        type=_limits,
        default={},
        metavar="lpips=0.2",
        help="the greatest means that pass",
    )
    add(
        "--fail-below",
        type=_limits,
        default={},
        metavar="psnr=30,ssim=0.9",
        help="the least means that pass",
    )
    add(
        "--max-pixels",
        type=int,
        default=100_000_000,
        metavar="N",
        help="refuse larger images (default: 100 million)",
    )
