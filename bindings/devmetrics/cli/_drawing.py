"""The heat maps, the plot and the page."""

import base64
import html
import io
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from devmetrics._extras import require
from devmetrics._plots import MAP_STYLE
from devmetrics.cli._decoding import Pixels
from devmetrics.cli._results import Results, cells, heading_of
from devmetrics.cli._text import printable

_LONGEST_SIDE = 960  # of a picture in the page
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
h1, h3, li, th { overflow-wrap: anywhere }
h1 { font-size: 1.4rem }
h3 { margin: 2rem 0 0 }
h3 + p { margin: 0 0 0.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.2rem 0.8rem; border-bottom: 1px solid #8884; text-align: right }
td, thead th { white-space: nowrap }
th:first-child { text-align: left; min-width: 9rem; white-space: pre-wrap }
.wide { overflow-x: auto }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(14rem, 1fr)); gap: 0.5rem }
figure { margin: 0 }
img { width: 100% }
.small { image-rendering: pixelated }
"""


class Exhibit(NamedTuple):
    y_pred: Pixels  # (H, W, C), as is y
    y: Pixels
    data_range: float
    similarity: torch.Tensor | None


def save_map(path: Path, values: torch.Tensor) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    require("matplotlib.image", extra="cli").imsave(path, values.numpy(), **MAP_STYLE)


def plot_of(results: Results) -> Any:
    """A figure of the scores in their order, with a panel for each metric."""
    figure = require("matplotlib.figure", extra="cli").Figure(
        (10, 0.6 + 2 * len(results.settings)), layout="constrained"
    )
    panels = figure.subplots(len(results.settings), sharex=True, squeeze=False)[:, 0]
    for metric, ax in zip(results.settings, panels, strict=True):
        for column in results.columns():
            if column == metric or column.rpartition("_")[0] == metric:
                values = [each[column] for each in results.scores.values()]
                style = {"color": "black", "zorder": 3} if column == metric else {"alpha": 0.7}
                ax.plot(values, marker=".", markersize=3, label=heading_of(column), **style)
        if results.against:
            others = [
                results.against.get(name, {}).get(metric, math.nan) for name in results.scores
            ]
            ax.plot(others, color="grey", linestyle="--", label="against")
        ax.set_ylabel(heading_of(metric) + " (dB)" * (metric == "psnr"))
        if len(ax.lines) > 1:
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    panels[-1].set_xlabel(results.unit)
    panels[-1].xaxis.get_major_locator().set_params(integer=True)
    return figure


def write_page(
    path: Path, title: str, results: Results, worst: int, exhibits: Iterable[tuple[str, Exhibit]]
) -> None:
    """It needs no other file, and runs no script."""
    (heading, columns), *rows = results.rows(worst)
    parts = [
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title><style>{_STYLE}</style><h1>{_text(title)}</h1>",
        '<div class="wide"><table><thead>',
        _row(heading, columns, "th"),
        "</thead>",
        *(_row(name, figures, "td") for name, figures in rows),
        "</table></div>",
        *(f"<p>{_text(line)}</p>" for line in results.footnotes()),
    ]
    if results.problems:
        parts += [
            "<h2>Not scored</h2><ul>",
            *(f"<li>{_text(x)}" for x in results.problems),
            "</ul>",
        ]
    if results.is_video and results.scores:
        png = io.BytesIO()
        plot_of(results).savefig(png, format="png", dpi=120)
        parts.append(_embedded(png, "The scores of each frame"))
    figures = {name: _figures(exhibit) for name, exhibit in exhibits}
    if figures:
        parts.append(f"<h2>The worst {results.unit}s</h2>")
    for name in results.worst(worst):
        scores = {metric: results.scores[name][metric] for metric in results.settings}
        caption = zip(map(heading_of, scores), cells(scores), strict=True)
        parts += [
            f"<h3>{'frame ' * results.is_video}{_text(name)}</h3>",
            f"<p>{', '.join(f'{metric} {value}' for metric, value in caption)}</p>",
            f'<div class="pair">{figures[name]}</div>',
        ]
    path.write_text("\n".join([*parts, "</html>\n"]), encoding="utf-8")


def _text(text: str) -> str:
    return html.escape(printable(text))


def _row(name: str, figures: list[str], tag: str) -> str:
    return f"<tr><th>{_text(name)}</th>{''.join(f'<{tag}>{x}</{tag}>' for x in figures)}</tr>"


def _figures(exhibit: Exhibit) -> str:
    black = min(float(exhibit.y.min()), 0)

    def colours(pixels: Pixels) -> Pixels:
        bands = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
        return (bands.astype(np.float32) - black) / exhibit.data_range

    figures = [_figure(colours(exhibit.y_pred), "Judged"), _figure(colours(exhibit.y), "Original")]
    if exhibit.similarity is not None:
        values = exhibit.similarity.numpy()[..., None]
        figures.append(_figure(values, "SSIM, from black at 0 to pale yellow at 1"))
    return "".join(figures)


def _figure(pixels: Pixels, caption: str) -> str:
    step = math.ceil(max(pixels.shape[:2]) / _LONGEST_SIDE)
    planes = torch.tensor(np.ascontiguousarray(pixels, np.float32)).permute(2, 0, 1)
    shrunk = torch.nn.functional.avg_pool2d(planes, step, ceil_mode=True).clamp(0, 1)
    png = io.BytesIO()
    require("matplotlib.image", extra="cli").imsave(
        png, shrunk.permute(1, 2, 0).squeeze(2).contiguous().numpy(), format="png", **MAP_STYLE
    )
    kind = ' class="small"' if pixels.shape[1] < _LONGEST_SIDE / 4 else ""
    return f"<figure{kind}>{_embedded(png, caption)}<figcaption>{caption}</figcaption></figure>"


def _embedded(png: io.BytesIO, description: str) -> str:
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'
