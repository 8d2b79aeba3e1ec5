"""Decodes on threads while it scores."""

import os
import sys
import warnings
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

import devmetrics
from devmetrics._extras import require
from devmetrics._plots import MAP_STYLE, similarity_map
from devmetrics.cli._decoding import Pixels, full_scale
from devmetrics.cli._pairing import Pair, find_pairs
from devmetrics.cli._results import Results, printable
from devmetrics.cli._uncertainty import Scores

_DECODERS = min(4, os.cpu_count() or 1)  # and so many pairs are in memory, besides the one scored


class _Scorer:
    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._arbiter = devmetrics.DeviceArbiter()
        self.device = self._arbiter.resolve(options.device)

    def metric(self, name: str, data_range: float | None) -> Any:
        options = {
            "convention": self._options.convention,
            "crop": self._options.crop,
            "data_range": data_range,
        }
        if name == "ms_ssim":  # its own conventions are about scales, so it takes only the luma
            options |= {"convention": "wang", "luma": devmetrics.SSIM(**options).options["luma"]}
        return getattr(devmetrics, name.upper())(**options, arbiter=self._arbiter)

    def score(self, y_pred: Pixels, y: Pixels, map_path: Path | None) -> dict[str, float]:
        y_pred, y, data_range = _on_one_scale(y_pred, y, self._options.data_range)
        batch = [
            self._arbiter.borrow(side, self.device).permute(2, 0, 1)[None] for side in (y_pred, y)
        ]
        scores = {
            each: self.metric(each, data_range).update(*batch).compute(sync=False)
            for each in self._options.metrics
        }
        if map_path:
            _save_map(map_path, similarity_map(self.metric("ssim", data_range), *batch))
        return scores


def _on_one_scale(
    y_pred: Pixels, y: Pixels, data_range: float | None
) -> tuple[Pixels, Pixels, float]:
    y_pred, y = (
        side.astype(np.float32) if side.dtype.kind == "b" else side for side in (y_pred, y)
    )
    ours, theirs = full_scale(y_pred), full_scale(y)
    if data_range is not None and (
        ours == theirs or 1.0 in (ours, theirs) or None in (ours, theirs)
    ):
        return y_pred, y, data_range
    if data_range is not None:
        raise ValueError("one is 8-bit and the other 16-bit, so leave --data-range out")
    if ours is None or theirs is None:
        raise ValueError(f"its pixels are {y_pred.dtype} and {y.dtype}; set --data-range")
    for side in (y_pred, y):
        if side.dtype.kind == "f" and np.ptp(side) > 2:
            raise ValueError(f"its floats span {np.ptp(side):g}, not 0 to 1; set --data-range")
    return (y_pred, y, ours) if ours == theirs else (y_pred / ours * 255, y / theirs * 255, 255.0)


def _save_map(path: Path, values: torch.Tensor) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    require("matplotlib.image", extra="cli").imsave(path, values.numpy(), **MAP_STYLE)


def _decoded_ahead(pairs: list[Pair]) -> Iterator[tuple[str, Future[tuple[Pixels, Pixels]]]]:
    with ThreadPoolExecutor(_DECODERS) as pool:
        started: deque[tuple[str, Future[tuple[Pixels, Pixels]]]] = deque()
        for pair in pairs:
            started.append((pair.name, pool.submit(pair.load)))
            if len(started) > _DECODERS:
                yield started.popleft()
        while started:
            yield started.popleft()


def _would_hold(maps: Path, images: Path) -> bool:
    return maps.is_relative_to(images) or images == maps / f"{images.stem}.png"


def _check_options(options: Namespace) -> None:
    if unscored := options.fail_below.keys() - set(options.metrics):
        raise ValueError(f"--fail-below names {', '.join(unscored)}; add that to --metrics")
    for path in filter(None, (options.pred, options.target, options.against)):
        if options.maps and _would_hold(options.maps.resolve(), path.resolve()):
            raise ValueError(f"--maps would write among the images of {path}; name another folder")
    for path in filter(None, (options.csv, options.json)):
        path.parent.mkdir(parents=True, exist_ok=True)


def _scores_of(
    pairs: list[Pair], scorer: _Scorer, maps: Path | None, problems: list[str], prefix: str = ""
) -> Scores:
    scores = {}
    for name, decoded in tqdm(
        _decoded_ahead(pairs), total=len(pairs), unit="image", leave=False, disable=None
    ):
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                y_pred, y = decoded.result()
                scores[name] = scorer.score(y_pred, y, maps and maps / f"{name}.png")
        except (ValueError, TypeError) as error:
            problems.append(f"{prefix}{name}: {error}")
        for message in {str(each.message) for each in caught if "ceiling" not in str(each.message)}:
            tqdm.write(printable(f"warning: {prefix}{name}: {message}"), file=sys.stderr)
    return scores


def _pairs_against(options: Namespace, ours: list[Pair], problems: list[str]) -> list[Pair]:
    pairs, theirs = find_pairs(options.against, options.target, options.suffix, options.max_pixels)
    problems += (f"--against: {each}" for each in theirs)
    # A single image is named after its own file, which differs between the models.
    is_single = options.pred.is_file() and len(pairs) == len(ours) == 1
    return [pairs[0]._replace(name=ours[0].name)] if is_single else pairs


def compare(options: Namespace) -> int:
    _check_options(options)
    scorer = _Scorer(options)
    settings = {name: scorer.metric(name, options.data_range).options for name in options.metrics}
    pairs, problems = find_pairs(options.pred, options.target, options.suffix, options.max_pixels)
    others = _pairs_against(options, pairs, problems) if options.against else None
    results = Results(options.convention, settings, problems)
    results.scores = _scores_of(pairs, scorer, options.maps, problems)
    if others is not None:
        results.against = _scores_of(others, scorer, None, problems, "--against: ")

    if options.csv:
        results.write_csv(options.csv)
    if options.json:
        results.write_json(options.json)
    if results.scores:
        print(results.table(options.worst))
    means = results.means()
    shortfalls = [
        f"the mean {name}, {means[name]:.6g}, is below {least:g}"
        for name, least in options.fail_below.items()
        if means and not means[name] >= least
    ]
    for line in problems + shortfalls:
        print(printable(f"devmetrics: {line}"), file=sys.stderr)
    return 2 if problems else 1 if shortfalls else 0
