"""The metrics that the options ask for."""

from argparse import Namespace
from typing import Any

import torch

import devmetrics
from devmetrics._plots import similarity_map
from devmetrics.cli._decoding import Pixels


class Scorer:
    def __init__(self, options: Namespace, *, convention: str, crop: int, ndims: int = 2) -> None:
        self._options, self._crop, self._ndims = options, crop, ndims
        self.convention = convention
        self._arbiter = devmetrics.DeviceArbiter()
        self._device = self._arbiter.resolve(options.device)
        self._lpips: dict[float | None, Any] = {}  # each loads its weights

    def metric(self, name: str, data_range: float | None, **more: Any) -> Any:
        """One with no data."""
        options = {"data_range": data_range, "arbiter": self._arbiter, **more}
        if name == "lpips":
            if data_range not in self._lpips:
                self._lpips[data_range] = devmetrics.LPIPS(
                    self._options.lpips_net, backbone=self._options.lpips_weights, **options
                )
            return self._lpips[data_range].reset()
        options |= {"convention": self.convention, "crop": self._crop}
        if name == "ms_ssim":  # its own conventions are about scales, so it takes only the luma
            options |= {"convention": "wang", "luma": devmetrics.SSIM(**options).options["luma"]}
        if name != "psnr":
            options["ndims"] = self._ndims
        return getattr(devmetrics, name.upper())(**options)

    def settings(self) -> dict[str, dict[str, Any]]:
        return {
            name: self.metric(name, self._options.data_range).options
            for name in self._options.metrics
        }

    def batch(self, pixels: Pixels) -> torch.Tensor:
        """From (pages, H, W, C)."""
        return self._arbiter.borrow(pixels, self._device).permute(0, 3, 1, 2)

    def score(self, name: str, y_pred: torch.Tensor, y: torch.Tensor, data_range: float) -> float:
        """Of all the pages together."""
        more = {"pooled": True} if name == "psnr" and len(y) > 1 else {}
        metric = self.metric(name, data_range, **more)
        if name == "lpips":
            inner = slice(self._crop, -self._crop or None)
            metric.update(y_pred[..., inner, inner], y[..., inner, inner])
        else:
            metric.update(self._whole(y_pred), self._whole(y))
        return float(metric.compute(sync=False))

    def similarity(self, y_pred: torch.Tensor, y: torch.Tensor, data_range: float) -> torch.Tensor:
        """The map of the middle page."""
        metric = self.metric("ssim", data_range)
        if self._ndims == 2:
            return similarity_map(metric, y_pred[len(y) // 2 :], y[len(y) // 2 :])
        pages = similarity_map(metric, self._whole(y_pred), self._whole(y))
        return pages[len(pages) // 2]

    def _whole(self, pages: torch.Tensor) -> torch.Tensor:
        return pages.transpose(0, 1)[None] if self._ndims == 3 else pages
