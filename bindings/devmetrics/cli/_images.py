"""Scores pairs of images, and decodes on threads meanwhile."""

import os
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import torch
from tqdm import tqdm

from devmetrics.cli._decoding import Pixels
from devmetrics.cli._drawing import Exhibit, save_map
from devmetrics.cli._matching import Reading, on_one_scale
from devmetrics.cli._pairing import Leftovers, Pair, find_pairs
from devmetrics.cli._results import warnings_about
from devmetrics.cli._scorer import Scorer
from devmetrics.cli._uncertainty import Scores

_DECODERS = min(4, os.cpu_count() or 1)  # and so many pairs are in memory, besides the one scored


class Images:
    """One model's images, beside their originals."""

    def __init__(self, pred: Path, options: Namespace, reading: Reading) -> None:
        self._options, self.left = options, Leftovers()
        self._pairs = find_pairs(pred, options.target, options.suffix, reading, self.left)
        are_volumes = bool(self._pairs) and all(pair.is_volume for pair in self._pairs)
        self.scorer = Scorer(
            options,
            convention=options.convention or "ignite",
            crop=options.crop,
            ndims=options.ndims or (3 if are_volumes else 2),
        )

    def scores(self, maps: Path | None) -> Scores:
        scores = {}
        decoded = _decoded_ahead(self._pairs)
        for name, pixels in tqdm(
            decoded, total=len(self._pairs), unit="image", leave=False, disable=None
        ):
            try:
                with warnings_about(f"{name}: "):
                    batch = self._batch(*pixels.result())
                    found = {
                        each: self.scorer.score(each, *batch) for each in self._options.metrics
                    }
                    if maps:
                        save_map(maps / f"{name}.png", self.scorer.similarity(*batch))
                scores[name] = found
            except (ValueError, TypeError) as error:
                self.left.problems.append(f"{name}: {error}")
        return scores

    def exhibits(self, names: list[str]) -> Iterator[tuple[str, Exhibit]]:
        for pair in (pair for pair in self._pairs if pair.name in names):
            y_pred, y, data_range = on_one_scale(*pair.load(), self._options.data_range)
            try:
                similarity = self.scorer.similarity(
                    self.scorer.batch(y_pred), self.scorer.batch(y), data_range
                )
            except ValueError:  # only PSNR was asked for, of an image too small for SSIM
                similarity = None
            yield pair.name, Exhibit(y_pred[len(y) // 2], y[len(y) // 2], data_range, similarity)

    def _batch(self, y_pred: Pixels, y: Pixels) -> tuple[torch.Tensor, torch.Tensor, float]:
        y_pred, y, data_range = on_one_scale(y_pred, y, self._options.data_range)
        return self.scorer.batch(y_pred), self.scorer.batch(y), data_range


def _decoded_ahead(pairs: list[Pair]) -> Iterator[tuple[str, Future[tuple[Pixels, Pixels]]]]:
    with ThreadPoolExecutor(_DECODERS) as pool:
        started: deque[tuple[str, Future[tuple[Pixels, Pixels]]]] = deque()
        for pair in pairs:
            started.append((pair.name, pool.submit(pair.load)))
            if len(started) > _DECODERS:
                yield started.popleft()
        while started:
            yield started.popleft()
