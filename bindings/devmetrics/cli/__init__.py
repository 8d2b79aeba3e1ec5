"""The `devmetrics` command. Its arguments are the interface; nothing here is meant for import."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import devmetrics
from devmetrics._extras import require

_METRICS = ("psnr", "ssim", "ms_ssim")


def _metric_names(text: str) -> list[str]:
    names = [name.strip().lower().replace("-", "_") for name in text.split(",")]
    if not set(names) <= set(_METRICS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of {', '.join(_METRICS)}")
    return list(dict.fromkeys(names))


def _least_scores(text: str) -> dict[str, float]:
    try:
        pairs = (each.split("=") for each in text.split(","))
        return {_metric_names(name)[0]: float(least) for name, least in pairs}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like psnr=30,ssim=0.9") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="devmetrics")
    parser.add_argument("--version", action="version", version=devmetrics.__version__)
    compare = parser.add_subparsers(dest="command", required=True).add_parser(
        "compare",
        help="score images against their originals",
        description="Scores two images, two folders or two .npy arrays.",
        epilog="The status is 1 for a mean under --fail-below, and 2 if anything went unscored.",
    )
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
        default="ignite",
        help="ignite (default), wang, 3dgs, skimage, matlab_gray, matlab_y or basicsr",
    )
    add("--crop", type=int, default=0, metavar="PIXELS", help="remove this much from each side")
    add(
        "--data-range",
        type=float,
        metavar="SPAN",
        help="default: 255 for 8 bits, 65535 for 16, 1 for floats",
    )
    add("--device", default="cpu", help="where to score, such as cuda")
    add("--suffix", default="", metavar="ENDING", help="drop this from the names, such as _x4")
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
        "--fail-below",
        type=_least_scores,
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
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        for module in ("numpy", "PIL", "tifffile", "imagecodecs", "tqdm"):
            require(module, extra="cli")
        from devmetrics.cli._compare import compare

        return compare(options)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"devmetrics: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
