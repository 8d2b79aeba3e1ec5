"""From a video, or a folder of frames, to pairs of frames in one format."""

import re
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from devmetrics.cli._decoding import Pixels, check_size
from devmetrics.cli._matching import Reading, full_scale, read_picture
from devmetrics.cli._pairing import Leftovers, images_under

_FULL_RANGE = av.video.reformatter.ColorRange.JPEG
_LIMITED_RANGE = av.video.reformatter.ColorRange.MPEG


class Layout(NamedTuple):
    """The planar format in which frames are scored."""

    format: str
    planes: str  # a letter for each, in the order of the format
    bits: int
    range: Any
    colorspace: int

    @classmethod
    def of(cls, frame: Any) -> "Layout":
        given = frame.format
        bits = max(8, *(each.bits for each in given.components))
        is_full = frame.color_range == _FULL_RANGE or given.name.startswith("yuvj")
        if given.is_rgb or given.has_palette:
            name, planes, is_full = "gbrp", "gbr", True
        elif len(given.components) < 3:
            name, planes, is_full = "gray", "y", frame.color_range != _LIMITED_RANGE
        else:
            across, down = (4 // size for size in (given.chroma_width(4), given.chroma_height(4)))
            chroma = {(1, 1): 444, (2, 1): 422, (2, 2): 420, (1, 2): 440, (4, 1): 411, (4, 4): 410}
            name, planes = f"yuv{chroma[across, down]}p", "yuv"
        name += f"{bits}le" if bits > 8 else ""
        return cls(name, planes, bits, _FULL_RANGE if is_full else _LIMITED_RANGE, frame.colorspace)

    def __str__(self) -> str:
        return f"{self.format} of {'full' if self.range == _FULL_RANGE else 'limited'} range"

    def planes_of(self, frame: Any) -> list[Pixels]:
        """Each is (H, W), and upright."""
        turns, own = round(frame.rotation / 90), Layout.of(frame)
        if frame.format.name.replace("yuvj", "yuv") != self.format or own.range != self.range:
            frame = frame.reformat(
                format=self.format,
                src_color_range=own.range,
                dst_color_range=self.range,
                dst_colorspace=self.colorspace if own.planes == "gbr" else None,
                interpolation="BICUBIC",
            )
        dtype = np.uint8 if self.bits == 8 else np.uint16
        return [
            np.rot90(np.frombuffer(each, dtype).reshape(each.height, -1)[:, : each.width], turns)
            for each in frame.planes
        ]


def colours_of(frame: Any) -> Pixels:
    """(H, W, 3) bytes, upright."""
    upright: Pixels = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
    return upright


def size_of(frame: Any) -> str:
    sides = (frame.width, frame.height)
    return "×".join(map(str, sides[:: -1 if round(frame.rotation / 90) % 2 else 1]))


def common_layout(paths: tuple[Path, Path], frames: tuple[Any, Any]) -> Layout:
    """A video's own against a folder. Of two videos, that of the one with more bits."""
    layouts = [Layout.of(each) for path, each in zip(paths, frames, strict=True) if path.is_file()]
    chosen: Layout = max(
        reversed(layouts), key=lambda each: av.VideoFormat(each.format).bits_per_pixel
    )
    if len(set(map(str, layouts))) > 1:
        warnings.warn(
            f"{paths[0]} is {layouts[0]} and {paths[1]} is {layouts[1]}; "
            f"both are scored as {chosen}",
            stacklevel=1,
        )
    return chosen


def paired_frames(
    paths: tuple[Path, Path], reading: Reading, left: Leftovers
) -> Iterator[tuple[Any, Any]]:
    """In order, as far as the shorter one goes. Time stamps play no part."""
    counts = [0, 0]
    for frames in zip_longest(*(_read_ahead(_frames_in(path, reading, left)) for path in paths)):
        counts = [count + (frame is not None) for count, frame in zip(counts, frames, strict=True)]
        if counts[0] != counts[1]:
            continue
        first, second = map(size_of, frames)
        if first != second:
            raise ValueError(f"{paths[0]} is {first}, but {paths[1]} is {second}")
        yield frames[0], frames[1]
    if counts[0] != counts[1] or not counts[0]:
        left.problems.append(
            f"{paths[0]} has {counts[0]} frames and {paths[1]} has {counts[1]}, so only "
            f"{min(counts)} were scored; check that both start at the same frame"
        )


def _read_ahead(frames: Iterator[Any]) -> Iterator[Any]:
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, frames, None)
        while (frame := coming.result()) is not None:
            coming = pool.submit(next, frames, None)
            yield frame


def _frames_in(path: Path, reading: Reading, left: Leftovers) -> Iterator[Any]:
    if path.is_dir():
        for file in sorted(images_under(path, left), key=_by_numbers):
            yield _frame_from(file, reading)
        return
    try:
        # A full path cannot be mistaken for a URL.
        with av.open(str(path.resolve())) as container:
            stream: Any = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise ValueError("it has no video that can be decoded")
            check_size((stream.width, stream.height), reading.most_pixels)
            stream.thread_type = "AUTO"
            frame: Any
            for number, frame in enumerate(container.decode(stream)):
                if frame.is_corrupt:
                    raise ValueError(f"its frame {number} is damaged")
                if (
                    frame.format.name.startswith(("yuva", "gbrap", "ya"))
                    and reading.alpha != "drop"
                ):
                    raise ValueError("it has an alpha channel; set --alpha drop")
                yield frame
    except av.FFmpegError as error:
        raise ValueError(f"{path}: it cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _by_numbers(path: Path) -> list[str | int]:
    """So that frame 10 comes after frame 9."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(path)))]


def _frame_from(path: Path, reading: Reading) -> Any:
    pixels = read_picture(path, reading).colour
    if len(pixels) > 1 or pixels.shape[3] not in (1, 3) or full_scale(pixels) not in (255, 65535):
        raise ValueError(f"{path}: a frame must be one grey or RGB image of 8 or 16 bits")
    colours = np.ascontiguousarray(np.broadcast_to(pixels[0], (*pixels.shape[1:3], 3)))
    return av.VideoFrame.from_ndarray(colours, "rgb24" if pixels.itemsize == 1 else "rgb48le")
