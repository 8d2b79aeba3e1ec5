"""Brings two pictures to the same channels and the same scale."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from devmetrics.cli._decoding import Picture, Pixels, decode

Colour = tuple[float, float, float]  # from 0 to 1


class Reading(NamedTuple):
    most_pixels: int
    alpha: str | Colour | None  # "score", "drop" or a background
    data_range: float | None


def full_scale(pixels: Pixels) -> float | None:
    """The value of white, if the dtype implies one."""
    if pixels.dtype.kind in "fb":
        return 1.0
    return {"u1": 255.0, "u2": 65535.0}.get(pixels.dtype.str[1:])


def read_pair(pred: Path, target: Path, reading: Reading) -> tuple[Pixels, Pixels]:
    """Both are (pages, H, W, C)."""
    pictures = [read_picture(path, reading) for path in (pred, target)]
    shapes = [picture.colour.shape for picture in pictures]
    if shapes[0][:3] != shapes[1][:3]:
        first, second = (f"{w}×{h}" + f"×{pages}" * (pages > 1) for pages, h, w, _ in shapes)
        raise ValueError(f"{pred} is {first}, but {target} is {second}")
    bands = {shape[3] for shape in shapes}
    if len(bands) > 1 and bands != {1, 3}:
        raise ValueError(f"{pred} has {shapes[0][3]} bands, but {target} has {shapes[1][3]}")
    sides = [np.broadcast_to(each.colour, (*shapes[0][:3], max(bands))) for each in pictures]
    if any(picture.alpha is not None for picture in pictures):
        for i, picture in enumerate(pictures):
            opaque = np.full_like(picture.colour[..., :1], full_scale(picture.colour) or 1)
            alpha = opaque if picture.alpha is None else picture.alpha
            sides[i] = np.concatenate([sides[i], alpha], -1)
    return sides[0], sides[1]


def read_picture(path: Path, reading: Reading) -> Picture:
    """It has an alpha channel only if that is to be scored."""
    picture = decode(path, reading.most_pixels)
    if picture.is_stretched and reading.data_range not in (None, 65535):
        raise ValueError(f"{path}: its pixels are scaled to 16 bits, so leave --data-range out")
    if picture.alpha is None or reading.alpha == "score":
        return picture
    if reading.alpha == "drop" or (picture.alpha == full_scale(picture.alpha)).all():
        return Picture(picture.colour)
    if not isinstance(reading.alpha, tuple):
        raise ValueError(
            f"{path}: it has transparent pixels, whose colour is not seen; set --alpha to score, "
            "drop, or a colour to blend it on"
        )
    white = full_scale(picture.colour)
    if white is None or picture.colour.shape[3] not in (1, 3):
        raise ValueError(f"{path}: its pixels are not grey or RGB; set --alpha to score or drop")
    cover = picture.alpha.astype(np.float64) / white
    background = np.array(reading.alpha[: 1 if len(set(reading.alpha)) == 1 else 3]) * white
    blend = picture.colour * (1 if picture.is_premultiplied else cover) + (1 - cover) * background
    if picture.colour.dtype.kind != "f":  # as a program that flattens the file would save it
        blend = blend.round().clip(0, white).astype(picture.colour.dtype)
    return Picture(blend)


def on_one_scale(
    y_pred: Pixels, y: Pixels, data_range: float | None
) -> tuple[Pixels, Pixels, float]:
    y_pred, y = (
        side.astype(np.float64)
        if side.dtype.str[1:] in ("b1", "u4", "u8") and (data_range or side.dtype.kind == "b")
        else side
        for side in (y_pred, y)
    )
    ours, theirs = full_scale(y_pred), full_scale(y)
    if data_range is not None:
        if {ours, theirs} == {255, 65535}:
            raise ValueError("one is 8-bit and the other 16-bit, so leave --data-range out")
        floats, others = (y_pred, y) if ours == 1 else (y, y_pred)
        if ours != theirs and full_scale(floats) == 1 and 0 < floats.max() <= 1.5 < others.max():
            raise ValueError(
                f"one has floats from 0 to 1 and the other is {others.dtype}; leave --data-range "
                "out, and both are scaled to one range"
            )
        return y_pred, y, data_range
    if ours is None or theirs is None:
        raise ValueError(f"its pixels are {y_pred.dtype} and {y.dtype}; set --data-range")
    for side in (y_pred, y):
        if side.dtype.kind == "f" and np.ptp(side) > 2:
            raise ValueError(f"its floats span {np.ptp(side):g}, not 0 to 1; set --data-range")
    return (y_pred, y, ours) if ours == theirs else (y_pred / ours * 255, y / theirs * 255, 255.0)
