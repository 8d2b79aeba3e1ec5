"""Which images are compared with which."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from devmetrics.cli._decoding import (
    Pixels,
    check_size,
    images_in_array,
    is_image,
    is_volume,
    stem_of,
)
from devmetrics.cli._matching import Reading, read_pair

_VIDEO_ENDINGS = (
    *(".264", ".265", ".3gp", ".apng", ".avi", ".flv", ".h264", ".h265", ".hevc", ".ivf", ".m2ts"),
    *(".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".ts"),
    *(".webm", ".wmv", ".y4m"),
)


class Pair(NamedTuple):
    name: str
    load: Callable[[], tuple[Pixels, Pixels]]
    is_volume: bool = False


@dataclass
class Leftovers:
    """The files that are not scored."""

    problems: list[str] = field(default_factory=list)
    other_files: list[Path] = field(default_factory=list)  # which are not images


def kind_of(path: Path) -> str:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    if path.is_dir():
        return "a folder"
    ending = path.suffix.lower()
    return "an array" if ending == ".npy" else "a video" if ending in _VIDEO_ENDINGS else "an image"


def find_pairs(
    pred: Path, target: Path, suffixes: Sequence[str], reading: Reading, left: Leftovers
) -> list[Pair]:
    kinds = {kind_of(path) for path in (pred, target)}
    if len(kinds) > 1:
        raise ValueError(
            f"{pred} and {target} are {' and '.join(sorted(kinds))}; give two of a kind"
        )
    if kinds == {"an array"}:
        return _array_pairs(pred, target, reading.most_pixels)
    if kinds == {"an image"}:
        return [_file_pair(stem_of(pred), pred, target, reading)]

    pairs = []
    ours, theirs = _by_shared_names(_by_stem(pred, left), _by_stem(target, left), suffixes)
    for name in sorted(ours.keys() | theirs.keys()):
        sides = ours[name], theirs[name]
        if any(len(side) > 1 for side in sides):
            left.problems += [
                f"{' and '.join(map(str, side))}: ambiguous, as each is named {name}; keep one"
                for side in sides
                if len(side) > 1
            ]
        elif not all(sides):
            [alone] = ours[name] + theirs[name]
            left.problems.append(
                f"{alone}: unpaired, as {target if ours[name] else pred} has no image named {name}"
            )
        else:
            pairs.append(_file_pair(name, ours[name][0], theirs[name][0], reading))
    if not pairs:
        left.problems.append(
            "no images pair up" + ("; if the names have an ending, set --suffix" if ours else "")
        )
    return pairs


def _file_pair(name: str, pred: Path, target: Path, reading: Reading) -> Pair:
    return Pair(name, partial(read_pair, pred, target, reading), is_volume(target))


def images_under(root: Path, left: Leftovers) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    images: list[Path] = []
    for folder, below, files in os.walk(root, onerror=fail, followlinks=True):
        # A link to a folder above would never end.
        above = {path.resolve() for path in (Path(folder), *Path(folder).parents)}
        below[:] = [
            name for name in below if name[0] != "." and Path(folder, name).resolve() not in above
        ]
        for path in (Path(folder, name) for name in sorted(files) if name[0] != "."):
            (images if is_image(path) else left.other_files).append(path)
    return images


_Named = defaultdict[str, list[Path]]


def _by_stem(root: Path, left: Leftovers) -> _Named:
    images: _Named = defaultdict(list)
    for path in images_under(root, left):
        name = (path.parent.relative_to(root) / stem_of(path)).as_posix()
        images[unicodedata.normalize("NFC", name)].append(path)  # macOS decomposes accents
    return images


def _by_shared_names(ours: _Named, theirs: _Named, suffixes: Sequence[str]) -> list[_Named]:
    """Each name loses one suffix, unless the other side's names are made from it as it is."""

    def shortened(name: str) -> str:
        stem = name.rpartition("/")[2]
        endings = [each for each in suffixes if stem.endswith(each) and stem != each]
        return name.removesuffix(max(endings, key=len, default=""))

    sides = []
    for own, other in ((ours, theirs), (theirs, ours)):
        whole = {shortened(name) for name in other if name != shortened(name)} & own.keys()
        renamed: _Named = defaultdict(list)
        for name, paths in own.items():
            renamed[name if name in whole else shortened(name)] += paths
        sides.append(renamed)
    return sides


def _array_pairs(pred: Path, target: Path, most_pixels: int) -> list[Pair]:
    ours, theirs = images_in_array(pred), images_in_array(target)
    if ours.shape != theirs.shape or ours.size == 0:
        raise ValueError(
            f"as (images, height, width, channels), {pred} is {ours.shape} and "
            f"{target} is {theirs.shape}; they must be equal and not empty"
        )
    check_size((ours.shape[2], ours.shape[1]), most_pixels)
    return [
        Pair(str(i), partial(lambda i: (ours[i, None], theirs[i, None]), i))
        for i in range(len(ours))
    ]
