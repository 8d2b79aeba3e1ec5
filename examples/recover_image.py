"""Recovers a photograph from noise by gradient descent on 1 - SSIM."""

import torch
from skimage import data

from devmetrics import functional


def recover(steps: int = 200) -> list[float]:
    """SSIM at each step."""
    target = torch.from_numpy(data.astronaut()[::4, ::4] / 255).permute(2, 0, 1)[None].float()
    image = torch.rand(target.shape, generator=torch.Generator().manual_seed(0), requires_grad=True)
    optimiser = torch.optim.Adam([image], lr=0.02)
    scores = []
    for _ in range(steps):
        optimiser.zero_grad()
        ssim = functional.ssim(image, target)
        (1 - ssim).backward()
        optimiser.step()
        with torch.no_grad():
            image.clamp_(0, 1)
        scores.append(ssim.item())
    return scores


if __name__ == "__main__":
    for step, score in list(enumerate(recover(), start=1))[::22]:
        print(f"step {step:3}: SSIM {score:.4f}")
