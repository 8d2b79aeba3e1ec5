"""Moving batches and models, beside the functions that people use for it."""

import copy
import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from lightning.fabric.utilities import move_data_to_device
from torch import nn

import devmetrics
from harness import Work, best_seconds, print_goal, print_microseconds

Mover = Callable[[Any, torch.device], Any]
HOST = torch.device("cpu")


def _detections() -> dict[str, Any]:
    targets = [{"boxes": torch.rand(9, 4), "labels": torch.arange(9)} for _ in range(16)]
    return {"images": torch.rand(16, 3, 32, 32), "targets": targets, "names": ["a"] * 16}


def _tokens() -> dict[str, Any]:
    return {name: torch.ones(32, 128).long() for name in ("input_ids", "attention_mask", "labels")}


def _network() -> nn.Module:
    def block() -> nn.Module:
        return nn.Sequential(nn.Conv2d(64, 64, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU())

    return nn.Sequential(*(block() for _ in range(20)))


def _work(mover: Mover, x: Any, device: torch.device) -> Work:
    """A model moves in place, so it has to come back."""
    if not isinstance(x, nn.Module):
        return lambda: mover(x, device)
    model = copy.deepcopy(x)
    return lambda: mover(mover(model, device), HOST)


def run(build: Path) -> None:
    peers: dict[str, Mover] = {"Lightning": move_data_to_device}
    if importlib.util.find_spec("accelerate"):
        peers["accelerate"] = importlib.import_module("accelerate.utils").send_to_device
    found = torch.accelerator.current_accelerator(check_available=True)
    device = devmetrics.DeviceArbiter.resolve(found or devmetrics.testing.accelerator())
    results = {}
    for name, x in {"tokens": _tokens(), "detections": _detections(), "model": _network()}.items():
        movers = {"devmetrics": devmetrics.DeviceArbiter().to, **peers}
        if isinstance(x, nn.Module):
            movers["Module.to"] = lambda model, device: model.to(device)
        for where in (HOST, device):
            contenders = {key: _work(mover, x, where) for key, mover in movers.items()}
            results[f"{name}, {'in place' if where == HOST else f'to {where}'}"] = best_seconds(
                contenders, rounds=5
            )
    print_microseconds("Microseconds a move; for the model, there and back", results)
    print()
    for name, times in results.items():
        ours = times.pop("devmetrics")
        least = 10 if "in place" in name else 1
        print_goal(f"{name}, fastest peer / ours", min(times.values()) / ours, least=least)
