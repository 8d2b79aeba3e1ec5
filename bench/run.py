"""Runs the benchmarks beside the peers: run.py BUILD [SUITE...]."""

import importlib
import sys
from pathlib import Path

import torch

import devmetrics

SUITES = [
    "images",
    "catalogue",
    "groups",
    "weights",
    "own",
    "large",
    "language",
    "drop_in",
    "detection",
    "vision",
    "video",
    "engine",
    "placement",
    "corners",
    "every_metric",
]

torch.set_num_threads(2)
torch.manual_seed(0)
print(f"{devmetrics.build_info()}, {torch.get_num_threads()} threads")
for suite in sys.argv[2:] or SUITES:
    importlib.import_module(suite).run(Path(sys.argv[1]).resolve())
