"""The fused kernels beside their peers and floors on a GPU: gpu.py BUILD [DEVICE].

With `cpu` as the device it is a rehearsal on small images, which shows only that the script runs.
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import torch
import torchmetrics.image
from torchmetrics.functional.image import structural_similarity_index_measure

import devmetrics
from floors import SSIM_MULTIPLY_ADDS, fma_peak
from harness import Work, milliseconds, print_goal, print_table, shape_name
from peers import optional_peer
from workloads import noisy_pair, with_backward

SHAPES = [(5, 1, 1500, 1500), (8, 3, 512, 512), (1, 3, 1080, 1920), (1, 3, 2160, 3840)]
REHEARSAL_SHAPES = [(1, 3, 48, 64)]


class Bench:
    def __init__(self, build: Path, device: str) -> None:
        self.device, self.on_gpu = device, device != "cpu"
        self.shapes = SHAPES if self.on_gpu else REHEARSAL_SHAPES
        self.ignite = optional_peer("ignite.metrics")
        self.fused_ssim = optional_peer("fused_ssim") if self.on_gpu else None

        source = torch.empty(2**28 if self.on_gpu else 2**16, device=device)
        target = torch.empty_like(source)
        self.bytes_a_second = 2 * source.nbytes / self.seconds(lambda: target.copy_(source))
        peak, count = self.cuda_peak(build) if self.on_gpu else fma_peak(build)
        self.multiply_adds_a_second = count / self.seconds(peak)
        print(f"{self.bytes_a_second / 1e12:.3g} TB/s, {self.multiply_adds_a_second:.3g} FMA/s")

    @staticmethod
    def cuda_peak(build: Path) -> tuple[Work, int]:
        multiply_adds = ctypes.CDLL(str(build / "bench/libcuda_peak.so")).multiply_adds
        multiply_adds.restype = ctypes.c_int64
        count = multiply_adds()
        if count == 0:
            raise RuntimeError("the peak-rate kernel did not launch")
        return multiply_adds, count

    def seconds(self, work: Work, calls: int = 20) -> float:
        """Wall time a call, with calls queued back to back, so launch overhead counts."""
        best = math.inf
        for _ in range(4):
            self.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                work()
            self.synchronize()
            best = min(best, (time.perf_counter() - start) / calls)
        return best

    def synchronize(self) -> None:
        if self.on_gpu:
            torch.cuda.synchronize()

    def contenders(self, name: str, y_pred: torch.Tensor, y: torch.Tensor) -> dict[str, Work]:
        ours = getattr(devmetrics, name)()
        kinds = {"SSIM": "StructuralSimilarityIndexMeasure", "PSNR": "PeakSignalNoiseRatio"}
        torchmetric = getattr(torchmetrics.image, kinds[name])(data_range=1.0).to(self.device)
        works: dict[str, Work] = {
            "devmetrics": lambda: ours.update(y_pred, y),
            "torchmetrics": lambda: torchmetric.update(y_pred, y),
        }
        if self.ignite:
            ignites = getattr(self.ignite, name)(1.0, device=self.device)
            works["ignite"] = lambda: ignites.update((y_pred, y))
        if name == "SSIM" and (peer := self.fused_ssim):
            works["fused-ssim"] = lambda: peer.fused_ssim(y_pred, y, train=False)
        return works

    def run_losses(self) -> None:
        """With fused-ssim's own border, zeros."""
        losses: dict[str, Callable[..., torch.Tensor]] = {
            "devmetrics": partial(devmetrics.functional.ssim, convention="3dgs"),
            "torchmetrics": partial(structural_similarity_index_measure, data_range=1.0),
        }
        if self.fused_ssim:
            losses["fused-ssim"] = self.fused_ssim.fused_ssim
        rows: list[dict[str, str | float]] = []
        for shape in self.shapes:
            batch = noisy_pair(shape, self.device)
            times = {
                who: self.seconds(with_backward(loss, *batch), calls=5)
                for who, loss in losses.items()
            }
            rows.append({"shape": shape_name(shape), **milliseconds(times)})
        print_table(f"SSIM forward and backward on {self.device}, float32, milliseconds", rows)

    def run_updates(self, name: str, multiply_adds: int) -> None:
        rows: list[dict[str, str | float]] = []
        over_floor, speedups = [], []
        for shape in self.shapes:
            y_pred, y = noisy_pair(shape, self.device)
            times = {
                who: self.seconds(work) for who, work in self.contenders(name, y_pred, y).items()
            }
            times["floor"] = max(
                2 * y.nbytes / self.bytes_a_second,
                multiply_adds * y.numel() / self.multiply_adds_a_second,
            )
            over_floor.append(times["devmetrics"] / times["floor"])
            if "fused-ssim" in times:
                speedups.append(times["fused-ssim"] / times["devmetrics"])
            rows.append({"shape": shape_name(shape), **milliseconds(times)})
        print_table(f"{name} on {self.device}, float32, milliseconds an update", rows)
        print_goal(f"\n{name}, ours / floor", geometric_mean(over_floor), most=3)
        if speedups:
            print_goal(f"{name}, fused-ssim / ours", geometric_mean(speedups), least=2)

    def run_streaming(self) -> None:
        scale = 64 if self.on_gpu else 1
        scores = partial(torch.randn, device=self.device)
        labels = partial(torch.randint, device=self.device)
        pixels, pair = (4, 8 * scale, 16 * scale), noisy_pair((2**18 * scale,), self.device)
        cases: dict[str, Sequence[torch.Tensor]] = {
            "Accuracy": (scores(256 * scale, 1000), labels(1000, (256 * scale,))),
            "ConfusionMatrix": (scores(4, 19, *pixels[1:]), labels(19, pixels)),
            "Perplexity": (scores(16 * scale, 50257), labels(50257, (16 * scale,))),
            "MeanSquaredError": pair,
            "R2Score": pair,
        }
        rows: list[dict[str, str | float]] = []
        for name, batch in cases.items():
            ours = self.seconds(partial(getattr(devmetrics, name)().update, *batch))
            floor = sum(x.nbytes for x in batch) / self.bytes_a_second
            times = milliseconds({"devmetrics": ours, "floor": floor})
            rows.append(
                {
                    "work": f"{name}, {shape_name(batch[0].shape)}",
                    **times,
                    "ours / floor": ours / floor,
                }
            )
        print_table(f"Streaming metrics on {self.device}, float32, milliseconds an update", rows)


if __name__ == "__main__":
    bench = Bench(Path(sys.argv[1]).resolve(), sys.argv[2] if len(sys.argv) > 2 else "cuda")
    bench.run_streaming()
    bench.run_losses()
    bench.run_updates("SSIM", SSIM_MULTIPLY_ADDS)
    bench.run_updates("PSNR", 1)
