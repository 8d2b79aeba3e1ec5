"""A kernel of your own, placed by the arbiter."""

import torch
from skimage import data

import devmetrics

arbiter = devmetrics.DeviceArbiter()
laplacian = arbiter.keep(torch.tensor([[[[0.0, 1, 0], [1, -4, 1], [0, 1, 0]]]]))


@arbiter.place
def sharpness(kernel: torch.Tensor, image: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.conv2d(image, kernel).var()


device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
photo = torch.from_numpy(data.camera())[None, None].to(device) / 255
blurred = torch.nn.functional.avg_pool2d(photo, 5, stride=1)

print("A custom kernel")
print(f"  {arbiter.explain(laplacian, photo)}")
print(f"  sharpness {sharpness(laplacian, photo):.5f}, blurred {sharpness(laplacian, blurred):.5f}")
print(f"  {arbiter.ledger()}")
