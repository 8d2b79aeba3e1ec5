"""Perplexity, FID and text beside their peers, on the CPU."""

import contextlib
import io
import random
from pathlib import Path
from typing import Any

import ignite.metrics as ig
import torch
import torchmetrics.text as tm

import devmetrics as dm
from floors import read_once
from harness import Work, best_seconds, figure, milliseconds, print_goal, print_table
from peers import import_torcheval


def perplexity() -> dict[str, Work]:
    logits, y = torch.randn(2, 512, 50257), torch.randint(50257, (2, 512))
    ours, ignite = dm.Perplexity(class_dim=-1), ig.Perplexity()
    torchmetrics, torcheval = tm.Perplexity(), import_torcheval().Perplexity()
    return {
        "devmetrics": lambda: ours.update(logits, y),
        "torchmetrics": lambda: torchmetrics.update(logits, y),
        "torcheval": lambda: torcheval.update(logits, y),
        "ignite": lambda: ignite.update((logits.flatten(0, 1), y.flatten())),
        "read floor": read_once(logits, y),
    }


def fid() -> dict[str, Work]:
    x, y = (torch.randn(3000, 2048).relu() * scale for scale in (1, 1.1))
    theirs = ig.FID(2048, torch.nn.Identity())
    # Its update() is an outer product a sample, and would take minutes.
    theirs._num_examples = len(x)
    for side, rows in {"train": x.double(), "test": y.double()}.items():
        vars(theirs).update({f"_{side}_total": rows.sum(0), f"_{side}_sigma": rows.T @ rows})
    return {"devmetrics": dm.FID().update(x, y).compute, "ignite": theirs.compute}


def text(name: str, as_strings: bool) -> dict[str, Work]:
    generator, words = random.Random(0), [f"w{i}" for i in range(2000)]
    y = [generator.choices(words, k=25) for _ in range(200)]
    y_pred = [
        [w if generator.random() < 0.7 else generator.choice(words) for w in each] for each in y
    ]
    batch: tuple[Any, Any] = (
        ([*map(" ".join, y_pred)], [*map(" ".join, y)])
        if as_strings
        else (y_pred, [[each] for each in y])
    )
    ours = getattr(dm, name)()
    works: dict[str, Work] = {"devmetrics": lambda: ours.update(batch)}
    if hasattr(ig, name):
        ignite = getattr(ig, name)()
        return works | {"ignite": lambda: ignite.update(batch)}
    torchmetrics = getattr(tm, name)()
    return works | {"torchmetrics": lambda: torchmetrics.update(*batch)}


def run(build: Path) -> None:
    rows = [
        ("Perplexity, 2×512×50257", perplexity, "torchmetrics", 4, 6),
        ("FID compute(), 2,048 features", fid, "ignite", 2, 1),
        ("Bleu, 200×25 words", lambda: text("Bleu", False), "ignite", 10, 2),
        ("Rouge, 200×25 words", lambda: text("Rouge", False), "ignite", 10, 2),
        (
            "CharacterErrorRate, 200×25 words",
            lambda: text("CharacterErrorRate", True),
            "ignite",
            10,
            2,
        ),
        ("WordErrorRate, 200×25 words", lambda: text("WordErrorRate", True), "torchmetrics", 10, 2),
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        results = [best_seconds(works(), rounds) for _, works, _, _, rounds in rows]
    table: list[dict[str, str | float]] = []
    for row, times in zip(rows, results, strict=True):
        each = milliseconds(times)
        main: dict[str, float] = {
            name: each.pop(name) for name in ("devmetrics", "ignite") if name in each
        }
        others = "; ".join(f"{name} {figure(value)}" for name, value in each.items())
        table.append({"work": row[0], **main, "others": others})
    print_table("Milliseconds", table)
    print()
    for (name, _, peer, goal, _), times in zip(rows, results, strict=True):
        print_goal(f"{name}, {peer} / ours", times[peer] / times["devmetrics"], least=goal)
    print_goal(
        "Perplexity, ours / read floor",
        results[0]["devmetrics"] / results[0]["read floor"],
        most=1.5,
    )
