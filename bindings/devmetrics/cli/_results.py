"""The table, the CSV and the JSON."""

import csv
import json
import math
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from devmetrics.cli import _uncertainty
from devmetrics.cli._uncertainty import FEWEST_IMAGES, Figures, Scores

_HEADINGS = {"psnr": "PSNR", "ssim": "SSIM", "ms_ssim": "MS-SSIM"}


def printable(text: str) -> str:
    """With escapes for control characters, and for the bytes of a name that is not UTF-8."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text
    )


def _cells(scores: dict[str, float]) -> list[str]:
    return [f"{x:8.2f} dB" if metric == "psnr" else f"{x:11.4f}" for metric, x in scores.items()]


def _finite(numbers: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity and no NaN, so they become strings."""
    return {
        key: _finite(x) if isinstance(x, dict) else x if math.isfinite(x) else str(x)
        for key, x in numbers.items()
    }


@dataclass
class Results:
    convention: str
    settings: dict[str, dict[str, Any]]  # by metric
    problems: list[str]
    scores: Scores = field(default_factory=dict)
    against: Scores | None = None

    def means(self) -> dict[str, float]:
        return self._means_of(self.scores)

    def _means_of(self, scores: Scores) -> dict[str, float]:
        return {
            metric: fmean(each[metric] for each in scores.values())
            for metric in self.settings
            if scores
        }

    def _intervals(self) -> Figures:
        has_enough = len(self.scores) >= FEWEST_IMAGES
        return _uncertainty.intervals(self.scores, list(self.settings)) if has_enough else {}

    def _gaps(self) -> Figures:
        return _uncertainty.gaps(self.scores, self.against or {}, list(self.settings))

    def _paired(self) -> int:
        return len(self.scores.keys() & (self.against or {}).keys())

    def _summary(self) -> list[tuple[str, list[str]]]:
        """The rows under those of the images."""

        def part(figures: Figures, name: str) -> list[str]:
            return _cells({metric: each[name] for metric, each in figures.items()})

        def ends(figures: Figures) -> list[tuple[str, list[str]]]:
            return [("  95% interval from", part(figures, "low")), ("  to", part(figures, "high"))]

        rows = [(f"mean of {len(self.scores)}", _cells(self.means()))]
        if intervals := self._intervals():
            rows += ends(intervals)
        if self.against and (gaps := self._gaps()):
            rows.append(
                (f"against, mean of {len(self.against)}", _cells(self._means_of(self.against)))
            )
            rows.append((f"gap on {self._paired()}", part(gaps, "value")))
            if self._paired() >= FEWEST_IMAGES:
                rows += [
                    *ends(gaps),
                    ("  p-value", [f"{x['p_value']:11.2g}" for x in gaps.values()]),
                ]
        return rows

    def table(self, worst: int) -> str:
        first = next(iter(self.settings))
        shown = sorted(self.scores, key=lambda name: self.scores[name][first])[: max(worst, 0)]
        rows = [(printable(name), _cells(self.scores[name])) for name in shown]
        if len(self.scores) > 1 or not rows or self.against:
            rows += self._summary()
        heading = f"worst by {_HEADINGS[first]}" if len(self.scores) > 1 else "image"
        rows.insert(0, (heading, [f"{_HEADINGS[metric]:>11}" for metric in self.settings]))
        width = max(len(name) for name, _ in rows)
        lines = [name.ljust(width) + "".join(cells) for name, cells in rows]
        lines.append("")
        if 1 < (self._paired() if self.against else len(self.scores)) < FEWEST_IMAGES:
            lines.append(f"An interval needs at least {FEWEST_IMAGES} images.")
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
        return "\n".join([*lines, f"convention {self.convention}: {details}"])

    def write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            others = [] if self.against is None else [f"{name}_against" for name in self.settings]
            writer.writerow(["image", *self.settings, *others])
            for name, scores in self.scores.items():
                is_formula = name.lstrip().startswith(("=", "+", "-", "@"))
                theirs = (self.against or {}).get(name, dict.fromkeys(others, "")).values()
                writer.writerow(["'" * is_formula + printable(name), *scores.values(), *theirs])

    def write_json(self, path: Path) -> None:
        whole = {
            "convention": self.convention,
            "settings": self.settings,
            "mean": _finite(self.means()),
            "interval": _finite(self._intervals()),
            "images": _finite(self.scores),
            "problems": self.problems,
        }
        if self.against is not None:
            means = self._means_of(self.against)
            whole["against"] = _finite({"mean": means, "gap": self._gaps(), "images": self.against})
        path.write_text(json.dumps(whole, indent=2) + "\n")
