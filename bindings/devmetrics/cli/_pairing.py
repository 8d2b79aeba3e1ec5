"""Which images are compared with which."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from devmetrics.cli._decoding import SUFFIXES, Pixels, check_size, decode, images_in_array


class Pair(NamedTuple):
    name: str
    load: Callable[[], tuple[Pixels, Pixels]]


def find_pairs(
    pred: Path, target: Path, suffix: str, most_pixels: int
) -> tuple[list[Pair], list[str]]:
    """The pairs, and the problems with the other files."""
    kinds = {_kind_of(path) for path in (pred, target)}
    if len(kinds) > 1:
        raise ValueError(
            f"{pred} and {target} are {' and '.join(sorted(kinds))}; give two of a kind"
        )
    if kinds == {"an array"}:
        return _array_pairs(pred, target, most_pixels), []
    if kinds == {"an image"}:
        return [Pair(pred.stem, partial(_load, pred, target, most_pixels))], []

    pairs, problems = [], []
    ours, theirs = _images_by_name(pred, suffix), _images_by_name(target, suffix)
    for name in sorted(ours.keys() | theirs.keys()):
        sides = ours[name], theirs[name]
        if any(len(side) > 1 for side in sides):
            problems += [
                f"{' and '.join(map(str, side))}: ambiguous, as each is named {name}; keep one"
                for side in sides
                if len(side) > 1
            ]
        elif not all(sides):
            [alone] = ours[name] + theirs[name]
            problems.append(
                f"{alone}: unpaired, as {target if ours[name] else pred} has no image named {name}"
            )
        else:
            pairs.append(Pair(name, partial(_load, ours[name][0], theirs[name][0], most_pixels)))
    if not pairs:
        problems.append(
            "no images pair up" + ("; if the names have an ending, set --suffix" if ours else "")
        )
    return pairs, problems


def _kind_of(path: Path) -> str:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return (
        "a folder" if path.is_dir() else "an array" if path.suffix.lower() == ".npy" else "an image"
    )


def _images_by_name(root: Path, suffix: str) -> defaultdict[str, list[Path]]:
    def fail(error: OSError) -> None:
        raise error

    images: defaultdict[str, list[Path]] = defaultdict(list)
    for folder, below, files in os.walk(root, onerror=fail, followlinks=True):
        # A link to a folder above would never end.
        above = {path.resolve() for path in (Path(folder), *Path(folder).parents)}
        below[:] = [
            name for name in below if name[0] != "." and Path(folder, name).resolve() not in above
        ]
        for path in (Path(folder, name) for name in sorted(files) if name[0] != "."):
            if path.suffix.lower() in SUFFIXES:
                name = (
                    path.parent.relative_to(root) / (path.stem.removesuffix(suffix) or path.stem)
                ).as_posix()
                images[unicodedata.normalize("NFC", name)].append(path)  # macOS decomposes accents
    return images


def _load(pred: Path, target: Path, most_pixels: int) -> tuple[Pixels, Pixels]:
    def one(path: Path) -> Pixels:
        try:
            return decode(path, most_pixels)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    sides = one(pred), one(target)
    if sides[0].shape[:2] != sides[1].shape[:2]:
        first, second = (f"{side.shape[1]}×{side.shape[0]}" for side in sides)
        raise ValueError(f"{pred} is {first}, but {target} is {second}")
    # Grey is grey however it is stored, unless the other has colour.
    channels = 1 if all((side == side[..., :1]).all() for side in sides) else 3
    ours, theirs = (
        np.broadcast_to(side[..., :channels], (*side.shape[:2], channels)) for side in sides
    )
    return ours, theirs


def _array_pairs(pred: Path, target: Path, most_pixels: int) -> list[Pair]:
    ours, theirs = images_in_array(pred), images_in_array(target)
    if ours.shape != theirs.shape or ours.size == 0:
        raise ValueError(
            f"as (images, height, width, channels), {pred} is {ours.shape} and "
            f"{target} is {theirs.shape}; they must be equal and not empty"
        )
    check_size(ours.shape[2], ours.shape[1], most_pixels)
    return [Pair(str(i), partial(lambda i: (ours[i], theirs[i]), i)) for i in range(len(ours))]
