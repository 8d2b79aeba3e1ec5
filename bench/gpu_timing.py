"""Timing work on a GPU."""

import itertools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from harness import Work

Batch = Sequence[torch.Tensor]

CYCLES_A_SECOND = 2.5e9  # more than any GPU's clock


@dataclass
class Seconds:
    """For one call."""

    events: float  # the GPU's own time, with the calls queued ahead of it
    clock: float  # what a loop of such calls takes, so the host's time counts too


def seconds_of(work: Work, rounds: int, seconds_a_round: float) -> Seconds:
    """The best of some rounds. A round has so few calls that their launches fit CUDA's queue."""

    def by_clock(calls: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    def by_events(calls: int, head_start: float) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(int(head_start * CYCLES_A_SECOND))
        start.record()
        for _ in range(calls):
            work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3 / calls

    work()
    calls = min(20, math.ceil(seconds_a_round / by_clock(1)))
    clock = min(by_clock(calls) for _ in range(rounds))
    return Seconds(min(by_events(calls, clock * calls) for _ in range(rounds)), clock)


def copies_past(cache_bytes: int, batch: Batch) -> list[Batch]:
    """So many that each has left the cache before its next turn."""
    count = 1 + math.ceil(2 * cache_bytes / sum(tensor.nbytes for tensor in batch))
    return [[tensor.clone() for tensor in batch] for _ in range(count)]


def in_turn(batches: Sequence[Batch], function: Callable[..., object]) -> Work:
    turns = itertools.cycle(batches)
    return lambda: function(*next(turns))
