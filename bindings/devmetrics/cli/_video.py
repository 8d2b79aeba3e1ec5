"""Scores each frame of a video, and each of its planes."""

import math
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from devmetrics.cli._decoding import Pixels
from devmetrics.cli._drawing import Exhibit, save_map
from devmetrics.cli._frames import Layout, colours_of, common_layout, paired_frames
from devmetrics.cli._matching import Reading
from devmetrics.cli._pairing import Leftovers, kind_of
from devmetrics.cli._results import pooled_psnr, warnings_about
from devmetrics.cli._scorer import Scorer
from devmetrics.cli._uncertainty import Scores


class Video:
    """One model's frames, beside their originals."""

    def __init__(self, pred: Path, options: Namespace, reading: Reading) -> None:
        self._options, self._reading, self.left = options, reading, Leftovers()
        self._paths = pred, options.target
        kinds = {kind_of(path) for path in self._paths}
        if kinds not in ({"a video"}, {"a video", "a folder"}):
            raise ValueError(
                f"{pred} and {options.target} are {' and '.join(sorted(kinds))}; compare a video "
                "with a video or with a folder of frames"
            )
        if options.ndims == 3 or options.alpha == "score":
            raise ValueError("--ndims 3 and --alpha score are not for videos; leave them out")
        self.scorer = Scorer(options, convention=options.convention or "ffmpeg", crop=options.crop)
        # The crop is narrower in a plane with fewer pixels, so it is made here.
        self._of_planes = Scorer(options, convention=self.scorer.convention, crop=0)
        self._layout: Layout
        self._metrics: dict[str, Any] = {}

    def scores(self, maps: Path | None) -> Scores:
        scores: Scores = {}
        frames = paired_frames(self._paths, self._reading, self.left)
        is_light = self.scorer.convention == "ffmpeg" and set(self._options.metrics) <= {
            "psnr",
            "ssim",
        }
        try:
            with warnings_about(""), _torch_threads(1 if is_light else torch.get_num_threads()):
                for number, pair in enumerate(
                    tqdm(frames, unit="frame", leave=False, disable=None)
                ):
                    if number == 0:
                        self._layout = common_layout(self._paths, pair)
                    planes = self._planes(pair)
                    scores[str(number)] = self._score(pair, planes)
                    if maps:
                        save_map(maps / f"{number}.png", self._similarity(planes))
        except ValueError as error:
            self.left.problems.append(f"frame {len(scores)} and any later ones: {error}")
        return scores

    def exhibits(self, names: list[str]) -> Iterator[tuple[str, Exhibit]]:
        frames = paired_frames(self._paths, self._reading, Leftovers())
        for number, pair in enumerate(islice(frames, max(map(int, names), default=-1) + 1)):
            if str(number) in names:
                y_pred, y = map(colours_of, pair)
                yield str(number), Exhibit(y_pred, y, 255, self._similarity(self._planes(pair)))

    @property
    def _data_range(self) -> float:
        return float(self._options.data_range or 2**self._layout.bits - 1)

    def _planes(self, frames: tuple[Any, Any]) -> list[list[torch.Tensor]]:
        """For each plane, y_pred and y."""
        sides = [self._layout.planes_of(frame) for frame in frames]
        whole = sides[0][0].shape

        def batch(plane: Pixels) -> torch.Tensor:
            if self._options.crop:
                crops = (
                    round(self._options.crop * a / b)
                    for a, b in zip(plane.shape, whole, strict=True)
                )
                plane = plane[tuple(slice(crop, -crop or None) for crop in crops)]
            return self._of_planes.batch(plane[None, ..., None])

        return [[batch(y_pred), batch(y)] for y_pred, y in zip(*sides, strict=True)]

    def _score(self, frames: tuple[Any, Any], planes: list[list[torch.Tensor]]) -> dict[str, float]:
        areas = [y.numel() for _, y in planes]
        wholes: dict[str, float] = {}
        parts: dict[str, float] = {}
        for name in self._options.metrics:
            if name == "lpips":
                y_pred, y = (self.scorer.batch(colours_of(frame)[None]) for frame in frames)
                wholes[name] = self.scorer.score(name, y_pred, y, 255)
                continue
            if name not in self._metrics:
                self._metrics[name] = self._of_planes.metric(name, self._data_range)
            each = [
                self._metrics[name].reset().update(*pair).compute(sync=False)
                for pair in (planes[:1] if name == "ms_ssim" else planes)
            ]
            if len(each) == 1:
                [wholes[name]] = each
                continue
            mean = pooled_psnr if name == "psnr" else _weighted_mean
            wholes[name] = mean(each, areas)
            parts |= {f"{name}_{p}": x for p, x in zip(self._layout.planes, each, strict=True)}
        return wholes | parts

    def _similarity(self, planes: list[list[torch.Tensor]]) -> torch.Tensor:
        y_pred, y = planes[0]
        return self._of_planes.similarity(y_pred, y, self._data_range)


def _weighted_mean(scores: list[float], weights: list[int]) -> float:
    return math.fsum(x * weight for x, weight in zip(scores, weights, strict=True)) / sum(weights)


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    """Between small tasks, torch's idle threads would spin on the cores that the decoders need."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
