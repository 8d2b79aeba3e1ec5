"""A training loop with three device bugs, and what repair() says of them. It needs no GPU."""

import torch
from torch import nn

import devmetrics


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(8, 3)
        self.scale = torch.linspace(1, 2, 8)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        scaled = x * self.scale  # fails, because Module.to leaves a plain attribute behind
        return self.layer.forward(scaled)


def train(device: torch.device | str) -> float:
    torch.manual_seed(0)
    model, totals = Model().to(device), torch.zeros(16)
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(5):
        x, labels = torch.randn(16, 8).to(device), torch.randint(3, (16,))
        losses = nn.functional.cross_entropy(model(x), labels, reduction="none")  # fails
        optimizer.zero_grad()
        losses.mean().backward()
        optimizer.step()
        totals += losses.detach()  # fails
    return totals.mean().item()


if __name__ == "__main__":
    accelerator = devmetrics.testing.accelerator()
    print(f"On the CPU: {train('cpu'):.6f}")
    try:
        train(accelerator)
    except RuntimeError as error:
        print(f"On {accelerator}: {error}")
    with devmetrics.DeviceArbiter().repair() as repairs:
        print(f"Under repair(): {train(accelerator):.6f}")
    print(repairs)
