"""Builds against this Python's torch, then tests and times on its GPU.

It installs nothing and goes on past a failing part. Each part's log is written as it comes. Without
a GPU it rehearses on the stand-in for the CUDA runtime, and exits with status 2 if all went well.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parent.parent
CORES = len(os.sched_getaffinity(0))

# The most seconds for each part on 16 cores. Together they stay under ten minutes.
LIMITS = {
    "build": 150,
    "tests": 180,
    "benchmark": 110,
    "demo": 25,
    "memcheck": 55,
    "racecheck": 55,
}

Command = list[str | Path]


@dataclass
class Outcome:
    verdict: str
    seconds: float
    remark: str


class Check:
    def __init__(self, build: Path, out: Path) -> None:
        self.build, self.out, self.has_gpu = build, out, torch.cuda.is_available()
        self.figures = out / "figures.jsonl"
        self.outcomes: dict[str, Outcome] = {}
        capability = torch.cuda.get_device_capability() if self.has_gpu else (9, 0)

        def before(variable: str, entry: Path) -> str:
            return os.pathsep.join(filter(None, [str(entry), os.environ.get(variable)]))

        self.environment = {"TORCH_CUDA_ARCH_LIST": "{}.{}".format(*capability), **os.environ} | {
            "PATH": before("PATH", Path(sys.executable).parent),
            "PYTHONPATH": before("PYTHONPATH", build / "python"),
            "PYTHONUNBUFFERED": "1",
            "DEVMETRICS_BUILD": str(build),
        }

    def commands(self, part: str) -> list[Command]:
        python = sys.executable
        on_gpu: Command = [python]
        if not self.has_gpu:
            on_gpu = [python, "tests/stand_in/stand_in.py", python]
        if part == "build":
            options = [f"-DPython_EXECUTABLE={python}", "-DDEVMETRICS_GPU_CHECK=ON"]
            options.append(f"-DDEVMETRICS_REHEARSE={not self.has_gpu}")
            return [
                ["cmake", "-S", ".", "-B", self.build, "-G", "Ninja", *options],
                ["cmake", "--build", self.build, "--parallel", str(CORES)],
            ]
        if part == "tests":
            # With -v each result is a line of the log as soon as it is known.
            options = ["-v", "--tb=short", "--accelerator=cuda", f"-n{min(CORES, 8)}"]
            options += ["--maxschedchunk=8", "-o", "console_output_style=classic"]
            return [["env", "OMP_NUM_THREADS=1", *on_gpu, "-m", "pytest", *options]]
        if part == "benchmark":
            self.figures.unlink(missing_ok=True)
            small = [] if self.has_gpu else ["--rehearse"]
            return [[*on_gpu, "bench/gpu.py", self.build, "--figures", self.figures, *small]]
        if part == "demo":
            return [[*on_gpu, "examples/eval_loop.py"]]
        # Without the cache, memcheck sees each tensor's own bounds.
        sanitize: Command = ["env", "PYTORCH_NO_CUDA_MEMORY_CACHING=1"]
        if self.has_gpu:
            sanitize += ["compute-sanitizer", f"--tool={part}", "--error-exitcode=1"]
            sanitize += ["--report-api-errors=no", "--kernel-name", "kns=devmetrics"]
        return [[*sanitize, *on_gpu, "tests/python/every_kernel.py", "cuda"]]

    def run(self, part: str) -> None:
        log, start = self.out / f"{part}.log", time.monotonic()
        print(f"== {part}, logged in {log}", flush=True)
        log.write_text("")
        deadline, verdict = start + LIMITS[part] * max(1, 16 / CORES), "ok"
        for command in self.commands(part):
            if verdict == "ok":
                verdict = self.execute(command, log, deadline)
        lines = log.read_text(errors="replace").strip().splitlines() or [""]
        if verdict != "ok":
            print(*lines[-30:], sep="\n", flush=True)
        remark = count_results(lines) if part == "tests" else lines[-1][:72]
        if part == "benchmark":
            remark = count_goals(self.goals())
        self.outcomes[part] = Outcome(verdict, time.monotonic() - start, remark)
        (self.out / "summary.txt").write_text(self.summary())

    def execute(self, command: Command, log: Path, deadline: float) -> str:
        with log.open("a") as file:
            if shutil.which(command[0], path=self.environment["PATH"]) is None:
                print(f"{command[0]} is not on the PATH", file=file)
                return "FAILED"
            process = subprocess.Popen(
                command,
                cwd=ROOT,
                env=self.environment,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                return "ok" if process.wait(deadline - time.monotonic()) == 0 else "FAILED"
            except subprocess.TimeoutExpired:
                return "TIMED OUT"
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def goals(self) -> list[dict[str, str]]:
        lines = self.figures.read_text().splitlines() if self.figures.exists() else []
        return [row for row in map(json.loads, lines) if "goal" in row]

    def summary(self) -> str:
        gpu = torch.cuda.get_device_name() if self.has_gpu else "no GPU"
        lines = [f"torch {torch.__version__}, {gpu}"]
        for part, outcome in self.outcomes.items():
            lines.append(
                f"{part:<10} {outcome.verdict:<9} {outcome.seconds:4.0f} s  {outcome.remark}"
            )
        if "benchmark" in self.outcomes:
            lines += [f"  {row['verdict']:<12} {row['goal']}" for row in self.goals()]
        if not self.has_gpu:
            lines.append(
                "There is no GPU: this was a rehearsal on the stand-in, with no sanitizer, and its "
                "times mean nothing."
            )
        return "\n".join(lines) + "\n"


def count_results(lines: list[str]) -> str:
    """From each test's own line, since a run that timed out has no summary."""
    found = (re.match(r"\[gw\d+\] (PASSED|FAILED|ERROR|SKIPPED) ", line) for line in lines)
    counts = Counter(match[1] for match in found if match)
    remark = f"{counts['PASSED']} passed, {counts['FAILED'] + counts['ERROR']} failed, "
    remark += f"{counts['SKIPPED']} skipped"
    # A module that cannot be imported has no lines of its own.
    modules = {line for line in lines if line.startswith("SKIPPED") and "could not import" in line}
    return remark + (f"; {len(modules)} places lack a package" if modules else "")


def count_goals(goals: list[dict[str, str]]) -> str:
    counts = Counter(row["verdict"] for row in goals)
    return "goals: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder to build in")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(LIMITS)}; by default all")
    parser.add_argument("--out", type=Path, help="the folder for logs; by default BUILD/check")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in LIMITS]:
        parser.error(f"there is no part {unknown[0]!r}; name any of {', '.join(LIMITS)}")
    build = arguments.build.resolve()
    out = (arguments.out or build / "check").resolve()
    out.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the running part ends too

    check = Check(build, out)
    # Every part needs the build, which takes a moment if it is current.
    check.run("build")
    for part in LIMITS if check.outcomes["build"].verdict == "ok" else ():
        if part != "build" and part in (arguments.parts or LIMITS):
            check.run(part)
    print("\n" + check.summary(), end="")
    if any(outcome.verdict != "ok" for outcome in check.outcomes.values()):
        return 1
    return 0 if check.has_gpu else 2


if __name__ == "__main__":
    sys.exit(main())
