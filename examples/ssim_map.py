"""Draws a photograph, its JPEG copy and their SSIM map side by side: ssim_map.py OUT."""

import sys

import numpy as np
import torch
from PIL import Image

from devmetrics import functional
from photos import photo_pairs

_, degraded, original = next(photo_pairs(quality=8))
pixels = [np.array(image)[:288, 90:378] for image in (original, degraded)]
y, y_pred = (torch.from_numpy(image).permute(2, 0, 1)[None] for image in pixels)
grey = functional.ssim_map(y_pred, y, luma="gray")[0, 0].clamp(0, 1).mul(255).byte().numpy()
Image.fromarray(np.hstack([*pixels, np.dstack([grey] * 3)])).save(sys.argv[1], quality=90)
