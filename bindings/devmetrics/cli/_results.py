"""The table, the CSV and the JSON."""

import csv
import json
import math
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from devmetrics.cli import _uncertainty
from devmetrics.cli._text import printable
from devmetrics.cli._uncertainty import FEWEST_IMAGES, Figures, Scores


def heading_of(column: str) -> str:
    return "MS-SSIM" if column == "ms_ssim" else column.upper().replace("_", " ")


@contextmanager
def warnings_about(subject: str) -> Iterator[None]:
    """Prints each warning once. An infinite PSNR needs none, since the table shows it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", ".*set ceiling")
        try:
            yield
        finally:
            for message in dict.fromkeys(str(each.message) for each in caught):
                tqdm.write(printable(f"warning: {subject}{message}"), file=sys.stderr)


def cells(scores: dict[str, float]) -> list[str]:
    return [f"{x:.2f} dB" if name.startswith("psnr") else f"{x:.4f}" for name, x in scores.items()]


def pooled_psnr(scores: Sequence[float], weights: Sequence[int]) -> float:
    """The PSNR of the mean squared error."""
    errors = (weight * 10 ** (-x / 10) for x, weight in zip(scores, weights, strict=True))
    error = math.fsum(errors) / sum(weights)
    return -10 * math.log10(error) if error else math.inf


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
    is_video: bool
    problems: list[str] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)
    scores: Scores = field(default_factory=dict)
    against: Scores | None = None

    @property
    def unit(self) -> str:
        return "frame" if self.is_video else "image"

    def columns(self) -> list[str]:
        """The metrics, and for a video then their planes."""
        return list(next(iter(self.scores.values()), self.settings))

    def means(self) -> dict[str, float]:
        return self._means_of(self.scores)

    def _means_of(self, scores: Scores) -> dict[str, float]:
        def mean(column: str) -> float:
            values = [each.get(column, math.nan) for each in scores.values()]
            is_pooled = self.is_video and column.startswith("psnr")
            return pooled_psnr(values, [1] * len(values)) if is_pooled else fmean(values)

        return {column: mean(column) for column in self.columns() if scores}

    def _has_interval(self, count: int) -> bool:
        """The frames of a video are not independent."""
        return count >= FEWEST_IMAGES and not self.is_video

    def _intervals(self) -> Figures:
        has_interval = self._has_interval(len(self.scores))
        return _uncertainty.intervals(self.scores, self.columns()) if has_interval else {}

    def _gaps(self) -> Figures:
        against = self.against or {}
        if not self.is_video:
            return _uncertainty.gaps(self.scores, against, self.columns())
        ours, theirs = (
            self._means_of({name: side[name] for name in self.scores if name in against})
            for side in (self.scores, against)
        )
        return {column: {"value": ours[column] - theirs[column]} for column in ours}

    def _paired(self) -> int:
        return len(self.scores.keys() & (self.against or {}).keys())

    def _summary(self) -> list[tuple[str, list[str]]]:
        """The rows under those of the images."""

        def part(figures: Figures, name: str) -> list[str]:
            return cells({metric: each[name] for metric, each in figures.items()})

        def ends(figures: Figures) -> list[tuple[str, list[str]]]:
            return [("  95% interval from", part(figures, "low")), ("  to", part(figures, "high"))]

        rows = [(f"mean of {len(self.scores)}", cells(self.means()))]
        if intervals := self._intervals():
            rows += ends(intervals)
        if self.against and (gaps := self._gaps()):
            rows.append(
                (f"against, mean of {len(self.against)}", cells(self._means_of(self.against)))
            )
            rows.append((f"gap on {self._paired()}", part(gaps, "value")))
            if self._has_interval(self._paired()):
                rows += [
                    *ends(gaps),
                    ("  p-value", [f"{x['p_value']:.2g}" for x in gaps.values()]),
                ]
        return rows

    def worst(self, count: int) -> list[str]:
        """By the first metric."""
        first = next(iter(self.settings))
        ranked = sorted(self.scores, key=lambda x: self.scores[x][first], reverse=first == "lpips")
        return ranked[: max(count, 0)]

    def rows(self, worst: int) -> list[tuple[str, list[str]]]:
        """The headings, the worst scores, and the summary."""
        rows = [(printable(name), cells(self.scores[name])) for name in self.worst(worst)]
        if len(self.scores) > 1 or not rows or self.against:
            rows += self._summary()
        headings = list(map(heading_of, self.columns()))
        return [(f"worst by {headings[0]}" if len(self.scores) > 1 else self.unit, headings), *rows]

    def table(self, worst: int) -> str:
        rows = self.rows(worst)
        width = max(len(name) for name, _ in rows)
        lines = [name.ljust(width) + "".join(f"{x:>11}" for x in row) for name, row in rows]
        return "\n".join([*lines, "", *self.footnotes()])

    def footnotes(self) -> list[str]:
        lines = []
        if self.is_video:
            lines += ["The mean PSNR is that of the mean squared error."] * (
                "psnr" in self.settings
            )
        elif 1 < (self._paired() if self.against else len(self.scores)) < FEWEST_IMAGES:
            lines.append(f"An interval needs at least {FEWEST_IMAGES} images.")
        used = {
            key: value
            for options in reversed(self.settings.values())
            for key, value in options.items()
        } | self.settings.get("ssim", {})
        details = ", ".join(
            f"{key} {used[key]}"
            for key in ("luma", "border", "crop", "data_range", "net", "ndims")
            if used.get(key) is not None and (key, used[key]) != ("ndims", 2)
        )
        return [*lines, f"convention {self.convention}: {details}"]

    def write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            columns = self.columns()
            others = [] if self.against is None else columns
            writer.writerow([self.unit, *columns, *(f"{column}_against" for column in others)])
            for name, scores in self.scores.items():
                is_formula = name.lstrip().startswith(("=", "+", "-", "@"))
                theirs = [(self.against or {}).get(name, {}).get(column, "") for column in others]
                writer.writerow(["'" * is_formula + printable(name), *scores.values(), *theirs])

    def write_json(self, path: Path) -> None:
        whole = {
            "convention": self.convention,
            "settings": self.settings,
            "mean": _finite(self.means()),
            "interval": _finite(self._intervals()),
            "images": _finite(self.scores),
            "problems": self.problems,
            "not_images": self.other_files,
        }
        if self.against is not None:
            means = self._means_of(self.against)
            whole["against"] = _finite({"mean": means, "gap": self._gaps(), "images": self.against})
        path.write_text(json.dumps(whole, indent=2) + "\n")
