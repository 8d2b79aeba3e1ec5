"""Scores photographs against their JPEG copies."""

import numpy as np
import torch
from PIL import Image

import devmetrics
from photos import photo_pairs


def as_batch(image: Image.Image) -> torch.Tensor:
    """uint8 and channels-last, as decoded. The kernels read it as it is."""
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)[None]


device = "cuda" if torch.cuda.is_available() else "cpu"
print(f"From Python, on {device}")
ssim, psnr = devmetrics.SSIM(), devmetrics.PSNR()
for name, degraded, original in photo_pairs():
    y_pred, y = as_batch(degraded).to(device), as_batch(original).to(device)
    ssim.update(y_pred, y)
    psnr.update(y_pred, y)
    print(f"  {name:<10} SSIM {devmetrics.SSIM().update(y_pred, y).compute():.4f}")
print(f"  {'mean':<10} SSIM {ssim.compute():.4f}  PSNR {psnr.compute():.2f} dB")
