"""The fused kernels beside their peers and floors on a GPU."""

import argparse
import ctypes
import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import torch
import torchmetrics
from torchmetrics.functional.image import structural_similarity_index_measure

import devmetrics
from floors import SSIM_MULTIPLY_ADDS
from gpu_timing import Batch, Seconds, copies_past, in_turn, seconds_of
from harness import Work, print_goal, print_table, shape_name
from peers import optional_peer
from workloads import noisy_pair

# Goals are for the geometric mean over the large shapes.
LARGE_SHAPES = [(5, 1, 1500, 1500), (8, 3, 512, 512), (1, 3, 1080, 1920), (1, 3, 2160, 3840)]
SMALL_SHAPES = [(1024, 3, 32, 32), (128, 3, 128, 128)]

Contenders = Mapping[str, Callable[..., object]]
Row = dict[str, str | float]


class Bench:
    def __init__(self, build: Path, figures: Path | None, rehearses: bool) -> None:
        self.figures, self.rehearses = figures, rehearses
        self.rows: list[Row] = []
        self.large = [(1, 3, 48, 64)] if rehearses else LARGE_SHAPES
        self.small = [(2, 3, 16, 16)] if rehearses else SMALL_SHAPES
        self.cache_bytes = 2**16 if rehearses else torch.cuda.get_device_properties(0).L2_cache_size
        self.ignite, self.fused_ssim = map(optional_peer, ["ignite.metrics", "fused_ssim"])

        source = torch.rand(2**16 if rehearses else 2**28, device="cuda")
        copy = partial(torch.empty_like(source).copy_, source)
        self.bytes_a_second = 2 * source.nbytes / self.seconds(copy).events
        peak = ctypes.CDLL(str(build / "bench/libcuda_peak.so")).multiply_adds
        peak.restype = ctypes.c_int64
        if (count := peak()) == 0:
            raise RuntimeError("the peak-rate kernel did not launch")
        self.multiply_adds_a_second = count / self.seconds(peak).events
        self.record({"bytes/s": self.bytes_a_second, "FMA/s": self.multiply_adds_a_second})
        print(f"{self.bytes_a_second / 1e12:.3g} TB/s, {self.multiply_adds_a_second:.3g} FMA/s")

    def seconds(self, work: Work) -> Seconds:
        return seconds_of(work, rounds=1 if self.rehearses else 3, seconds_a_round=0.02)

    def record(self, row: Mapping[str, str | float]) -> None:
        """At once, so that a run that is cut short keeps what it has measured."""
        if self.figures:
            with self.figures.open("a") as file:
                print(json.dumps(row, ensure_ascii=False), file=file)

    def compare(
        self, work: str, batch: Batch, contenders: Contenders, multiply_adds: int = 0
    ) -> dict[str, float]:
        """Each one's seconds by events, and the floor's. Adds a row to the table."""
        batches = copies_past(self.cache_bytes, batch)
        floor = max(
            sum(tensor.nbytes for tensor in batch) / self.bytes_a_second,
            multiply_adds * batch[0].numel() / self.multiply_adds_a_second,
        )
        row: Row = {"work": f"{work}, {shape_name(batch[0].shape)}", "floor": 1e3 * floor}
        times = {"floor": floor}
        for who, function in contenders.items():
            seconds = self.seconds(in_turn(batches, function))
            times[who] = seconds.events
            row |= {who: 1e3 * seconds.events, f"{who}, clock": 1e3 * seconds.clock}
        self.record(row)
        self.rows.append(row)
        return times

    def goal(self, what: str, ratios: list[float], **bounds: float) -> None:
        self.record(print_goal(what, geometric_mean(ratios) if ratios else None, **bounds))

    def end_table(self, title: str) -> None:
        print_table(f"{title}: milliseconds a call by CUDA events, and by the clock", self.rows)
        self.rows.clear()

    def on_images(
        self, work: str, contenders: Contenders, multiply_adds: int
    ) -> Callable[[str, str], list[float]]:
        """Gives a function for one contender's times over another's, on the large shapes."""
        times = [
            self.compare(work, noisy_pair(shape, "cuda"), contenders, multiply_adds)
            for shape in self.large + self.small
        ][: len(self.large)]
        self.end_table(work)
        return lambda one, other: [each[one] / each[other] for each in times if one in each]

    def updates(self, name: str, theirs: Any) -> dict[str, Callable[..., object]]:
        contenders = {
            "devmetrics": getattr(devmetrics, name)().update,
            "torchmetrics": theirs(data_range=1.0).cuda().update,
        }
        if self.ignite:
            ignites = getattr(self.ignite, name)(1.0, device="cuda")
            contenders["ignite"] = lambda *batch: ignites.update(batch)
        return contenders

    def run_ssim(self) -> None:
        contenders = self.updates("SSIM", torchmetrics.image.StructuralSimilarityIndexMeasure)
        if self.fused_ssim:
            contenders["fused-ssim"] = partial(self.fused_ssim.fused_ssim, train=False)
        ratios = self.on_images("SSIM", contenders, SSIM_MULTIPLY_ADDS)
        self.goal("SSIM, ours / floor", ratios("devmetrics", "floor"), most=3)
        self.goal("SSIM, fused-ssim / ours", ratios("fused-ssim", "devmetrics"), least=2)

    def run_loss(self) -> None:
        """With fused-ssim's own border, zeros. The floor has one filter forwards and one back."""
        losses: dict[str, Callable[..., Any]] = {
            "devmetrics": partial(devmetrics.functional.ssim, convention="3dgs"),
            "torchmetrics": partial(structural_similarity_index_measure, data_range=1.0),
        }
        if self.fused_ssim:
            losses["fused-ssim"] = self.fused_ssim.fused_ssim

        def both_passes(loss: Callable[..., Any], y_pred: torch.Tensor, y: torch.Tensor) -> object:
            leaf = y_pred.detach().requires_grad_()
            return torch.autograd.grad(loss(leaf, y), leaf)

        contenders = {who: partial(both_passes, loss) for who, loss in losses.items()}
        ratios = self.on_images("SSIM loss", contenders, 2 * SSIM_MULTIPLY_ADDS)
        self.goal("SSIM loss, fused-ssim / ours", ratios("fused-ssim", "devmetrics"), least=2)

    def run_psnr(self) -> None:
        contenders = self.updates("PSNR", torchmetrics.image.PeakSignalNoiseRatio)
        ratios = self.on_images("PSNR", contenders, 0)
        self.goal("PSNR, ours / floor", ratios("devmetrics", "floor"), most=1.5)

    def run_streaming(self) -> None:
        def rows(count: int) -> int:
            return max(2, count // 4096) if self.rehearses else count

        def classified(*shape: int, dtype: torch.dtype = torch.float32) -> Batch:
            labels = torch.randint(shape[1], (shape[0], *shape[2:]), device="cuda")
            return torch.randn(shape, dtype=dtype, device="cuda"), labels

        theirs = torchmetrics
        accuracy = partial(theirs.Accuracy, "multiclass", num_classes=1000, validate_args=False)
        matrix = theirs.ConfusionMatrix("multiclass", num_classes=19, validate_args=False)
        tokens = theirs.text.Perplexity().cuda()
        divergence = theirs.KLDivergence(log_prob=True).cuda()

        def perplexity(logits: torch.Tensor, labels: torch.Tensor) -> None:
            tokens.update(logits[None], labels[None])

        def kl_divergence(y_pred: torch.Tensor, y: torch.Tensor) -> None:
            divergence.update(y.log_softmax(1), y_pred.log_softmax(1))

        scores, vocabulary, pair = (rows(16384), 1000), (rows(1024), 50257), (rows(2**24),)
        half, bfloat = torch.float16, torch.bfloat16
        cases: list[tuple[str, Callable[[], Batch], Callable[..., object]]] = [
            ("Accuracy", partial(classified, *scores), accuracy().cuda().update),
            ("Accuracy", partial(classified, *scores, dtype=half), accuracy().cuda().update),
            ("ConfusionMatrix", partial(classified, 4, 19, rows(512), 1024), matrix.cuda().update),
            ("Perplexity", partial(classified, *vocabulary), perplexity),
            ("Perplexity", partial(classified, *vocabulary, dtype=bfloat), perplexity),
            ("KLDivergence", partial(noisy_pair, scores, "cuda"), kl_divergence),
            (
                "MeanSquaredError",
                partial(noisy_pair, pair, "cuda"),
                theirs.MeanSquaredError().cuda().update,
            ),
            ("R2Score", partial(noisy_pair, pair, "cuda"), theirs.R2Score().cuda().update),
        ]
        for name, make_batch, peer in cases:
            batch = make_batch()
            work = f"{name} of {str(batch[0].dtype).removeprefix('torch.')}"
            ours = getattr(devmetrics, name)().update
            times = self.compare(work, batch, {"devmetrics": ours, "torchmetrics": peer})
            self.goal(f"{work}, ours / floor", [times["devmetrics"] / times["floor"]], most=1.5)
        self.end_table("Streaming metrics")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--figures", type=Path, help="a file to add each row to, as a line of JSON")
    parser.add_argument("--rehearse", action="store_true", help="use tiny inputs")
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.figures, arguments.rehearse)
    bench.run_ssim()
    bench.run_loss()
    bench.run_psnr()
    bench.run_streaming()
