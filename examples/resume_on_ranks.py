"""Scores five photographs of different sizes, with a checkpoint after each step.

torchrun --nproc-per-node=2 resume_on_ranks.py ssim.state --die-after=1
torchrun --nproc-per-node=1 resume_on_ranks.py ssim.state
"""

import argparse
import os
import signal
from pathlib import Path

import torch
import torch.distributed as dist
from skimage import data

import devmetrics

PHOTOGRAPHS = [data.astronaut, data.chelsea, data.coffee, data.rocket, data.coins]

parser = argparse.ArgumentParser()
parser.add_argument("checkpoint", type=Path)
parser.add_argument("--die-after", type=int, metavar="STEPS")
arguments = parser.parse_args()
if "RANK" in os.environ:
    dist.init_process_group("gloo")
rank, ranks = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))

ssim, done = devmetrics.SSIM(per_sample=True), []
if arguments.checkpoint.exists():
    done = ssim.load(arguments.checkpoint).samples().ids.tolist()
if rank == 0:
    print(f"{len(done)} of {len(PHOTOGRAPHS)} images were scored before", flush=True)

left = [index for index in range(len(PHOTOGRAPHS)) if index not in done]
for step, start in enumerate(range(0, len(left), ranks), start=1):
    # In the last step a rank may have nothing to score, but it still takes part in the save.
    for index in left[start + rank : start + rank + 1]:
        y = torch.atleast_3d(torch.from_numpy(PHOTOGRAPHS[index]())).permute(2, 0, 1)[None]
        ssim.update(y // 32 * 32, y, ids=[index])
    ssim.save(arguments.checkpoint, sync=True)
    if step == arguments.die_after:
        os.kill(os.getpid(), signal.SIGKILL)

score = ssim.compute()
if rank == 0:
    print(f"SSIM {score:.12f}")
if dist.is_initialized():
    dist.destroy_process_group()
