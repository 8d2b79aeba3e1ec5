"""`devmetrics compare` on 1080p H.264, beside decoding alone. Python's start is not timed."""

import contextlib
import io
import tempfile
from functools import partial
from pathlib import Path

import av
import torch

from devmetrics.cli import main
from harness import best_seconds, milliseconds, print_goal, print_table

FRAMES = 150


def encode(path: Path, scene: torch.Tensor, quality: int, pixel_format: str) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": str(quality), "preset": "veryfast"})
        stream.height, stream.width, stream.pix_fmt = 1080, 1920, pixel_format
        for i in range(FRAMES):
            view = scene[i : i + 1080, 2 * i : 2 * i + 1920]
            grain = torch.randint(
                6, (1080, 1920, 1), dtype=torch.uint8, generator=torch.manual_seed(i)
            )
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray((view + grain).numpy(), "rgb24"))
            )
        container.mux(stream.encode())


def decode(paths: list[Path]) -> None:
    for path in paths:
        with av.open(str(path)) as container:
            container.streams.video[0].thread_type = "AUTO"
            for _ in container.decode(video=0):
                pass


def run(build: Path) -> None:
    """The scene pans, and has grain."""
    size = (1080 + FRAMES, 1920 + 2 * FRAMES)
    scene = torch.nn.functional.interpolate(torch.rand(1, 3, 150, 260), size, mode="bicubic")
    scene = (240 * scene[0].clamp(0, 1)).byte().permute(1, 2, 0).contiguous()
    rows = {}
    for pixel_format in ("yuv420p", "yuv420p10le"):
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            paths = [Path(folder, name) for name in ("pred.mp4", "target.mp4")]
            for path, quality in zip(paths, (28, 18), strict=True):
                encode(path, scene, quality, pixel_format)
            compare = partial(main, ["compare", *map(str, paths)])
            if compare() != 0:
                raise RuntimeError("compare failed")
            rows[pixel_format] = best_seconds(
                {"compare": compare, "decoding": partial(decode, paths)}
            )
    print_table(
        f"Milliseconds for {FRAMES} frames",
        [{"format": name, **milliseconds(times)} for name, times in rows.items()],
    )
    print()
    for name, times in rows.items():
        print_goal(f"{name}, compare / decoding", times["compare"] / times["decoding"], most=1.3)
