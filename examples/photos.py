"""Real photographs from scikit-image's sample data, each with a copy spoilt by JPEG."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image
from skimage import data

NAMES = ("astronaut", "chelsea", "coffee")


def photo_pairs(quality: int = 15) -> Iterator[tuple[str, Image.Image, Image.Image]]:
    """Name, degraded copy, original."""
    for name in NAMES:
        original, jpeg = Image.fromarray(np.asarray(getattr(data, name)())), io.BytesIO()
        original.save(jpeg, "JPEG", quality=quality)
        yield name, Image.open(jpeg), original
