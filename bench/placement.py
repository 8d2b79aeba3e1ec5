"""A nest that is already in place."""

from pathlib import Path
from typing import Any

import torch

import devmetrics
from harness import best_seconds, print_goal, print_table


def recursive_to(nest: Any, device: torch.device) -> Any:
    if isinstance(nest, torch.Tensor):
        return nest.to(device)
    if isinstance(nest, dict):
        return {key: recursive_to(value, device) for key, value in nest.items()}
    return [recursive_to(item, device) for item in nest]


def run(build: Path) -> None:
    arbiter, device = devmetrics.DeviceArbiter(), torch.device("cpu")
    nest = {f"layer{i}": [torch.zeros(4) for _ in range(10)] for i in range(100)}
    times = best_seconds(
        {
            "arbiter.to": lambda: arbiter.to(nest, device),
            "recursive .to()": lambda: recursive_to(nest, device),
        }
    )
    title = "A dict of 100 lists of 10 tensors, all in place, microseconds"
    print_table(title, [{name: 1e6 * seconds for name, seconds in times.items()}])
    print_goal("\nrecursive / ours", times["recursive .to()"] / times["arbiter.to"], least=5)
