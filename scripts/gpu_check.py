"""Builds against this Python's torch, then tests and times on its GPU: gpu_check.py BUILD.

It installs nothing and goes on past a failing part. Without a GPU it runs what it can, and fails.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Check:
    environment: dict[str, str]
    rows: list[tuple[str, str, float, str]] = field(default_factory=list)

    def part(self, name: str, command: list[str | Path], limit: float) -> list[str]:
        """Runs one part for at most `limit` seconds, and returns its lines."""
        print(f"\n== {name}", flush=True)
        start = time.monotonic()
        verdict, output = self.execute(command, limit)
        print(output, flush=True)
        lines = output.strip().splitlines() or [""]
        self.rows.append((name, verdict, time.monotonic() - start, lines[-1]))
        return lines

    def execute(self, command: list[str | Path], limit: float) -> tuple[str, str]:
        if shutil.which(command[0], path=self.environment["PATH"]) is None:
            return "FAILED", f"{command[0]} is not on the PATH"
        with subprocess.Popen(
            command,
            cwd=ROOT,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=limit)[0]
            except (subprocess.TimeoutExpired, KeyboardInterrupt) as stop:
                os.killpg(process.pid, signal.SIGKILL)
                if isinstance(stop, KeyboardInterrupt):
                    raise
                return "TIMED OUT", process.communicate()[0]
        return "ok" if process.returncode == 0 else "FAILED", output


def main(build: Path) -> int:
    has_gpu = torch.cuda.is_available()
    device = "cuda" if has_gpu else "cpu"
    capability = torch.cuda.get_device_capability() if has_gpu else (9, 0)
    python = Path(sys.executable)

    def before(variable: str, entry: Path) -> str:
        return os.pathsep.join(filter(None, [str(entry), os.environ.get(variable)]))

    check = Check(
        {"TORCH_CUDA_ARCH_LIST": "{}.{}".format(*capability), **os.environ}
        | {
            "PATH": before("PATH", python.parent),
            "PYTHONPATH": before("PYTHONPATH", build / "python"),
        }
    )
    options = [f"-DPython_EXECUTABLE={python}", "-DDEVMETRICS_GPU_CHECK=ON"]
    check.part("configure", ["cmake", "-S", ".", "-B", build, "-G", "Ninja", *options], 60)
    check.part("build", ["cmake", "--build", build], 90 * max(1, 16 / (os.cpu_count() or 1)))
    check.part("tests", [python, "-m", "pytest", "-q", "--tb=short", "--accelerator=cuda"], 130)
    every_kernel: list[str | Path] = [python, "tests/python/every_kernel.py", device]
    if has_gpu:
        # Without the cache, memcheck sees each tensor's own bounds.
        sanitize: list[str | Path] = [
            "env",
            "PYTORCH_NO_CUDA_MEMORY_CACHING=1",
            "compute-sanitizer",
        ]
        sanitize += [
            "--error-exitcode=1",
            "--report-api-errors=no",
            "--kernel-name",
            "kns=devmetrics",
        ]
        for tool in ("memcheck", "racecheck"):
            check.part(tool, [*sanitize, f"--tool={tool}", *every_kernel], 60)
    else:
        check.part("sanitizer input", every_kernel, 60)
    lines = check.part("benchmark", [python, "bench/gpu.py", build, device], 70)

    print(f"\ntorch {torch.__version__}, {torch.cuda.get_device_name() if has_gpu else 'no GPU'}")
    for name, verdict, seconds, last_line in check.rows:
        print(f"{name:<16} {verdict:<9} {seconds:4.0f} s  {last_line[:64]}")
    if not has_gpu:
        print("There is no GPU: no CUDA kernel ran, and the parts above were rehearsed on the CPU.")
        return 2
    print(*(line for line in lines if "(goal:" in line), sep="\n")
    return 0 if all(row[1] == "ok" for row in check.rows) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
