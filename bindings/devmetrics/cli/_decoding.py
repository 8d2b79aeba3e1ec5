"""From files to (H, W, C) arrays. What would score wrongly is a ValueError that says why."""

from pathlib import Path
from typing import Any, TypeAlias

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

Pixels: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# Image files. Those that cannot be read at full depth are still paired, so that they are reported.
SUFFIXES = frozenset(
    [
        ".avif",
        ".bmp",
        ".exr",
        ".gif",
        ".heic",
        ".jp2",
        ".jpeg",
        ".jpg",
        ".jxl",
        ".pgm",
        ".png",
        ".ppm",
        ".tif",
        ".tiff",
        ".webp",
    ]
)
_BY_PILLOW = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")

Image.MAX_IMAGE_PIXELS = None  # check_size is the limit


def check_size(width: int, height: int, most_pixels: int) -> None:
    if width * height > most_pixels:
        raise ValueError(f"it is {width}×{height}, over {most_pixels:,} pixels; raise --max-pixels")


def decode(path: Path, most_pixels: int) -> Pixels:
    try:
        with path.open("rb") as file:
            header = file.read(26)
        pixels = _deep_tiff(path, most_pixels) if header[:2] in (b"II", b"MM") else None
        if pixels is None:
            pixels = _by_pillow(path, header, most_pixels)
    except UnidentifiedImageError:
        raise ValueError(f"it is damaged, or is none of {', '.join(_BY_PILLOW)}") from None
    except ValueError:
        raise
    except Exception as error:  # each decoder has its own
        raise ValueError(f"it cannot be read: {error}") from None
    return without_alpha(np.atleast_3d(pixels))


def _by_pillow(path: Path, header: bytes, most_pixels: int) -> Pixels:
    with Image.open(path, formats=_BY_PILLOW) as image:
        check_size(*image.size, most_pixels)
        if image.format != "MPO":  # a camera's JPEG, with its preview
            _check_one_frame(getattr(image, "n_frames", 1))
        if image.format == "PNG" and header[24] == 16:  # Pillow would cut it to 8 bits
            return _upright(
                imagecodecs.png_decode(path.read_bytes()),
                image.getexif().get(ExifTags.Base.Orientation, 1),
            )
        if image.format == "PPM" and (
            image.tile[0][0] != "raw" or image.mode not in ("1", "L", "RGB")
        ):
            raise ValueError("it is not a binary 8-bit PPM or PGM; save it as PNG")
        if image.mode not in ("1", "L", "LA", "P", "PA", "RGB", "RGBA"):
            raise ValueError(f"it is {image.mode}, which has no one way to RGB; convert it first")
        ImageOps.exif_transpose(image, in_place=True)
        is_plain = image.mode in ("L", "RGB") and "transparency" not in image.info
        return np.asarray(image if is_plain else image.convert("RGBA"))


def _deep_tiff(path: Path, most_pixels: int) -> Pixels | None:
    """None if it has 8 bits or fewer."""
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        if np.max(page.bitspersample) <= 8:
            return None
        check_size(page.imagewidth, page.imagelength * page.imagedepth, most_pixels)
        _check_one_frame(sum(not each.is_reduced for each in file.pages) * page.imagedepth)
        kind = page.photometric.name.replace("SEPARATED", "CMYK")
        if (
            kind not in ("MINISBLACK", "RGB")
            or page.bitspersample not in (16, 32, 64)
            or page.samplesperpixel > 4
        ):
            raise ValueError(
                f"it is {page.bitspersample}-bit {kind} with {page.samplesperpixel} channels; "
                "convert it to 16-bit grey or RGB"
            )
        pixels = page.asarray()
        return _upright(
            np.moveaxis(pixels, 0, -1) if page.axes[0] == "S" else pixels,
            page.tags.valueof("Orientation", 1),
        )


def _check_one_frame(frames: int) -> None:
    if frames > 1:
        raise ValueError(f"it has {frames} frames; save each as a file, or all as one .npy")


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    """By EXIF's eight orientations."""
    turned = pixels.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else pixels
    return turned[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]


def without_alpha(pixels: Pixels) -> Pixels:
    if pixels.shape[2] not in (2, 4):
        return pixels
    if (pixels[..., -1] != full_scale(pixels)).any():
        raise ValueError(
            "it has transparent pixels, whose colour is not seen; flatten it onto a background"
        )
    return pixels[..., :-1]


def full_scale(pixels: Pixels) -> float | None:
    """The value of white, if the dtype implies one."""
    if pixels.dtype.kind in "fb":
        return 1.0
    return {"u1": 255.0, "u2": 65535.0}.get(pixels.dtype.str[1:])


def images_in_array(path: Path) -> Pixels:
    """(N, H, W, C), mapped and not read. An axis of at most 4 at either end of an image is C."""
    try:
        array: Pixels = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path} is not a .npy array of numbers: {error}") from None
    if array.ndim not in (2, 3, 4) or array.dtype.kind not in "buif":
        raise ValueError(
            f"{path} is {array.dtype} {array.shape}, but must be numbers in 2 to 4 dimensions"
        )
    if array.ndim > 2 and array.shape[-1] > 4 and (array.ndim == 4 or array.shape[0] <= 4):
        array = np.moveaxis(array, -3, -1)
    elif array.ndim == 2 or array.shape[-1] > 4:
        array = array[..., None]
    return array if array.ndim == 4 else array[None]
