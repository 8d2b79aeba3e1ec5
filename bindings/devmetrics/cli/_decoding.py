"""From files to arrays. What would score wrongly is a ValueError that says why."""

import math
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import imagecodecs
import nibabel
import numpy as np
import OpenImageIO as oiio

Pixels: TypeAlias = np.ndarray[Any, np.dtype[Any]]

VOLUME_ENDINGS = (".nii", ".nii.gz")
# Images that cannot be read are still paired, so that they are reported.
_ENDINGS = (
    *VOLUME_ENDINGS,
    *(".avif", ".bmp", ".dcm", ".dng", ".exr", ".gif", ".heic", ".heif", ".jp2", ".jpeg", ".jpg"),
    *(".jxl", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"),
)
_MOST_BYTES = 64  # for each pixel that --max-pixels allows
_LZMA, _ZSTD = 34925, 50000  # as TIFF numbers them
_NOT_RGB = ("CMYK", "YCbCrK", "color separated", "CIELAB", "ICCLAB", "ITULAB")


class Picture(NamedTuple):
    colour: Pixels  # (pages, H, W, C)
    alpha: Pixels | None = None  # (pages, H, W, 1)
    is_premultiplied: bool = False
    is_stretched: bool = False  # from 9 to 15 bits, to fill 16


def is_volume(path: Path) -> bool:
    return path.name.lower().endswith(VOLUME_ENDINGS)


def stem_of(path: Path) -> str:
    return Path(path.stem).stem if path.name.lower().endswith(".nii.gz") else path.stem


def is_image(path: Path) -> bool:
    """By its name or else by its contents."""
    if path.name.lower().endswith(_ENDINGS):
        return True
    try:
        return path.is_file() and bool(_opened(path))
    except OSError:
        return False


def _opened(path: Path) -> Any:
    settings = oiio.ImageSpec()
    settings["oiio:UnassociatedAlpha"] = 1
    with path.open("rb") as file:
        # The library takes only names that are valid Unicode.
        name = str(path) if str(path).isprintable() else f"/dev/fd/{file.fileno()}"
        if opened := oiio.ImageInput.open(name, settings):
            return opened
    if "limits:imagesize_MB" in (cause := oiio.geterror()):
        raise OSError("its pixels would take too much memory; raise --max-pixels")
    raise OSError(cause)


def check_size(sides: tuple[int, ...], most_pixels: int) -> None:
    if math.prod(sides) > most_pixels:
        size = "×".join(map(str, sides))
        raise ValueError(f"it is {size}, over {most_pixels:,} pixels; raise --max-pixels")


def decode(path: Path, most_pixels: int) -> Picture:
    try:
        return (_volume if is_volume(path) else _image)(path, most_pixels)
    except (
        OSError,
        EOFError,
        RuntimeError,
        nibabel.filebasedimages.ImageFileError,
        zlib.error,
    ) as error:
        raise ValueError(f"{path}: it cannot be read: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _image(path: Path, most_pixels: int) -> Picture:
    oiio.attribute("limits:imagesize_MB", min(max(most_pixels * _MOST_BYTES >> 20, 1024), 2**30))
    file = _opened(path)
    specs = _pages_of(file, most_pixels)
    first = next(iter(specs.values()))
    pages = [_upright(_page(path, file, index, spec), spec) for index, spec in specs.items()]
    if len({(page.shape, page.dtype) for page in pages}) > 1:
        raise ValueError("its pages differ in size or type; save each as a file")
    pixels = np.concatenate(pages) if len(pages) > 1 else pages[0]
    is_stretched = 8 < first.get_int_attribute("oiio:BitsPerSample") < 16
    # The library says nothing of a PNG's later frames, nor of having scaled a PGM.
    with path.open("rb") as raw:
        start = raw.read(4096)
    if file.format_name() == "png" and re.search(rb"\0\0\0\x08acTL(?!\0\0\0\x01)", start):
        raise ValueError("it has several frames; name it .apng to score it as a video")
    if file.format_name() == "pnm" and pixels.dtype == np.uint16:
        is_stretched = b"65535" not in start
    if first.alpha_channel < 0:
        return Picture(pixels, is_stretched=is_stretched)
    alpha = min(first.alpha_channel, first.nchannels - 1)  # it is one too high for a GIF
    is_padding = first.get_int_attribute("bmp:version", 4) < 4
    return Picture(
        np.delete(pixels, alpha, -1),
        None if is_padding else pixels[..., alpha, None],
        not first.get_int_attribute("oiio:UnassociatedAlpha"),
        is_stretched,
    )


def _pages_of(file: Any, most_pixels: int) -> dict[int, Any]:
    """The description of each page that is not a smaller copy of another, by its index."""
    specs: dict[int, Any] = {}
    index = depth = 0
    while file.seek_subimage(index, 0):
        spec = file.spec(index, 0)
        model = spec.get_string_attribute(f"{file.format_name()}:ColorSpace")
        if model in _NOT_RGB:
            model = model.replace("YCbCrK", "CMYK")
            raise ValueError(f"it is {model}, which has no one way to RGB; convert it first")
        if not specs or spec.get_int_attribute("tiff:subfiletype") & 5 == 0:  # overview or mask
            specs[index] = spec
            depth += spec.depth
            check_size((spec.width, spec.height, *([depth] if depth > 1 else [])), most_pixels)
        index += 1
    if file.format_name() in ("gif", "webp") and len(specs) > 1:
        raise ValueError(f"it has {len(specs)} frames; save it as a video, or each as a file")
    return specs if file.format_name() in ("tiff", "openexr") else {0: specs[0]}


def _page(path: Path, file: Any, index: int, spec: Any) -> Pixels:
    # The library's wheels lack these two codecs, which GDAL often writes.
    is_plain = spec.get_int_attribute("tiff:PhotometricInterpretation") in (1, 2)
    if spec.get_int_attribute("tiff:Compression") in (_LZMA, _ZSTD) and is_plain:
        bands = imagecodecs.tiff_decode(path.read_bytes(), index)
        is_planar = spec.get_int_attribute("tiff:PlanarConfiguration") == 2 and spec.nchannels > 1
        return np.ascontiguousarray(
            np.moveaxis(bands, 0, -1) if is_planar else np.atleast_3d(bands)
        )
    pixels: Pixels | None = file.read_image(index, 0, 0, spec.nchannels, spec.format)
    cause = file.geterror()
    if pixels is None or re.search("Premature end|premature end|bad Huffman", cause):  # of a JPEG
        raise OSError(cause)
    return pixels


def _upright(pixels: Pixels, spec: Any) -> Pixels:
    """(depth, H, W, C)"""
    if (orientation := spec.get_int_attribute("Orientation", 1)) != 1:
        image = oiio.ImageBuf(pixels)
        image.orientation = orientation
        pixels = np.asarray(oiio.ImageBufAlgo.reorient(image).get_pixels(spec.format))
    return pixels if pixels.ndim == 4 else pixels[None]


def _volume(path: Path, most_pixels: int) -> Picture:
    """Its slices run from foot to head, however they were stored. A fourth axis is channels."""
    volume: Any = nibabel.load(path)
    check_size(volume.shape, most_pixels)
    if volume.get_data_dtype().kind not in "uif":
        raise ValueError(f"its voxels are {volume.get_data_dtype()}; save them as real numbers")
    if volume.ndim > 2:
        volume = nibabel.as_closest_canonical(volume)
    voxels = np.asarray(volume.dataobj)
    return Picture(voxels.reshape(*(*voxels.shape, 1, 1)[:3], -1).transpose(2, 1, 0, 3))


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
