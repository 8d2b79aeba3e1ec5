"""Writes the photographs as PPM files, which eval_loop.cpp reads without an image library."""

import sys
from pathlib import Path

from photos import photo_pairs

root = Path(sys.argv[1])
for name, degraded, original in photo_pairs():
    for folder, image in (("degraded", degraded), ("original", original)):
        (root / folder).mkdir(parents=True, exist_ok=True)
        image.save(root / folder / f"{name}.ppm")
