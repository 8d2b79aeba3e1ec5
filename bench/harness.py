"""Timing and tables."""

import contextlib
import io
import math
import time
import warnings
from collections.abc import Callable, Mapping, Sequence

Work = Callable[[], object]


def best_seconds(
    contenders: Mapping[str, Work], rounds: int = 3, seconds: float = 0.15
) -> dict[str, float]:
    """Each one's best time. They take turns, so that a noisy spell falls on all of them."""
    best = dict.fromkeys(contenders, math.inf)
    for _ in range(rounds):
        for name, work in contenders.items():
            calls, deadline = 1, time.perf_counter() + seconds
            while (start := time.perf_counter()) < deadline:
                for _ in range(calls):
                    work()
                elapsed = time.perf_counter() - start
                best[name] = min(best[name], elapsed / calls)
                if elapsed < 2e-4:  # too short for the clock
                    calls *= 4
    return best


def milliseconds(seconds: Mapping[str, float]) -> dict[str, float]:
    return {name: 1e3 * value for name, value in seconds.items()}


def figure(value: float) -> str:
    """About three significant digits, and no exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def shape_name(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape))


def print_table(title: str, rows: Sequence[Mapping[str, str | float]]) -> None:
    """As Markdown."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in columns] for row in rows]
    lines = [columns, *([c if isinstance(c, str) else figure(c) for c in row] for row in cells)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(columns))]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(c.rjust(w) for c, w in zip(line, widths, strict=True)) + " |")


def print_microseconds(
    title: str, seconds: Mapping[str, Mapping[str, float]], first_column: str = "work"
) -> None:
    """A row for each entry, and a column for each contender."""
    rows: list[dict[str, str | float]] = [
        {first_column: name, **{key: 1e6 * each for key, each in times.items()}}
        for name, times in seconds.items()
    ]
    print_table(title, rows)


def print_goal(
    what: str, value: float | None, *, least: float = 0, most: float = math.inf
) -> dict[str, str]:
    """Also returns the goal with its figure, and the verdict. None stands for no figure."""
    goal = f"at least {least:g}" if least else f"at most {most:g}"
    shown, verdict = "-", "NOT MEASURED"
    if value is not None:
        shown, verdict = figure(value), "met" if least <= value <= most else "MISSED"
    print(f"{what}: {shown} (goal: {goal}; {verdict})", flush=True)
    return {"goal": f"{what}: {shown} (goal: {goal})", "verdict": verdict}


def race(rows: Mapping[str, Callable[[], Mapping[str, Work]]], rounds: int = 2) -> None:
    """A table of milliseconds, in which "devmetrics" is to be faster than every other contender."""
    table: list[dict[str, str | float]] = []
    leads = {}
    for name, contenders in rows.items():
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            times = milliseconds(best_seconds(contenders(), rounds))
        ours = times.pop("devmetrics")
        leads[name] = min(times.values()) / ours
        peers = "; ".join(f"{peer} {figure(value)}" for peer, value in times.items())
        table.append(
            {"work": name, "devmetrics": ours, "peers": peers, "best peer / ours": leads[name]}
        )
    print_table("Milliseconds", table)
    print()
    for name, lead in leads.items():
        print_goal(f"{name}, best peer / ours", lead, least=1)
