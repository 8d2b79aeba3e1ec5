"""Draws docs/speed.png from the tables in docs/performance.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"

speedups = {}
for table in re.findall(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.MULTILINE):
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
    )
    for row in rows:
        cells = dict(zip(header, row, strict=True))
        if cells.get("work") and cells.get("ignite"):
            ours, theirs = (
                float(cells[name].replace(",", "")) for name in ("devmetrics", "ignite")
            )
            speedups[cells["work"]] = theirs / ours

names = sorted(speedups, key=speedups.__getitem__)
figure, ax = plt.subplots(figsize=(8, 0.7 + 0.25 * len(names)), layout="constrained")
bars = ax.barh(names, [speedups[name] - 1 for name in names], left=1, log=True, color="#3b6ea8")
ax.bar_label(
    bars, [f"{speedups[name]:,.{int(speedups[name] < 10)}f}×" for name in names], padding=3
)
ax.set(
    xlabel="times as fast as pytorch-ignite, on 2 CPU threads", xlim=(1, 3 * speedups[names[-1]])
)
ax.margins(y=0.01)
ax.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "speed.png", dpi=90)
