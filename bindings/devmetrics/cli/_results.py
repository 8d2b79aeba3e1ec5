"""The table, the CSV and the JSON."""

import csv
import json
import math
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

_HEADINGS = {"psnr": "PSNR", "ssim": "SSIM", "ms_ssim": "MS-SSIM"}


def printable(text: str) -> str:
    """With escapes for control characters, and for the bytes of a name that is not UTF-8."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text
    )


@dataclass
class Results:
    convention: str
    settings: dict[str, dict[str, Any]]  # by metric
    problems: list[str]
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by image, then metric

    def means(self) -> dict[str, float]:
        return {
            metric: fmean(each[metric] for each in self.scores.values())
            for metric in self.settings
            if self.scores
        }

    def table(self, worst: int) -> str:
        first = next(iter(self.settings))
        shown = sorted(self.scores, key=lambda name: self.scores[name][first])[: max(worst, 0)]
        rows = [(printable(name), self.scores[name]) for name in shown]
        if len(self.scores) > 1 or not rows:
            rows.append((f"mean of {len(self.scores)}", self.means()))
        heading = f"worst by {_HEADINGS[first]}" if len(self.scores) > 1 else "image"
        width = max(len(heading), *(len(name) for name, _ in rows))
        lines = [
            heading.ljust(width) + "".join(f"{_HEADINGS[metric]:>11}" for metric in self.settings)
        ]
        for name, scores in rows:
            lines.append(
                name.ljust(width)
                + "".join(
                    f"{value:8.2f} dB" if metric == "psnr" else f"{value:11.4f}"
                    for metric, value in scores.items()
                )
            )
        used = {
            key: value
            for options in reversed(self.settings.values())
            for key, value in options.items()
        } | self.settings.get("ssim", {})
        details = ", ".join(
            f"{key} {used[key]}"
            for key in ("luma", "border", "crop", "data_range")
            if used.get(key) is not None
        )
        return "\n".join([*lines, "", f"convention {self.convention}: {details}"])

    def write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["image", *self.settings])
            for name, scores in self.scores.items():
                is_formula = name.lstrip().startswith(("=", "+", "-", "@"))
                writer.writerow(["'" * is_formula + printable(name), *scores.values()])

    def write_json(self, path: Path) -> None:
        def finite(scores: dict[str, float]) -> dict[str, float | str]:
            return {
                metric: value if math.isfinite(value) else str(value)
                for metric, value in scores.items()
            }

        images = {name: finite(scores) for name, scores in self.scores.items()}
        whole = {
            "convention": self.convention,
            "settings": self.settings,
            "mean": finite(self.means()),
            "images": images,
            "problems": self.problems,
        }
        path.write_text(json.dumps(whole, indent=2) + "\n")
