"""Runs clang-tidy on each of the project's C++ files once: clang_tidy.py BUILD [WORD...]."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
# clang-tidy knows neither GCC's tuning flags nor its headers for OpenMP and ASan.
GCC_ONLY_FLAGS = re.compile(
    r" --param=\S+| -mno-avx256-split-unaligned-\w+| -fopenmp| -fsanitize=\w+"
)


def commands_by_file(build: Path) -> dict[str, dict[str, str]]:
    """A file that is built several times keeps its last command: the widest SIMD level."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        is_ours = "/Unity/" in entry["file"] or not Path(entry["file"]).is_relative_to(build)
        if is_ours and "nvcc" not in entry["command"]:
            commands[entry["file"]] = entry | {"command": GCC_ONLY_FLAGS.sub("", entry["command"])}
    return commands


def main(build: Path, words: list[str]) -> int:
    commands = commands_by_file(build)
    files = [file for file in commands if not words or any(word in file for word in words)]
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def passes(file: str) -> bool:
            command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", "-p", database, file]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout, result.stderr, flush=True)
            return result.returncode == 0

        clean = sum(pool.map(passes, files))
    print(f"clang-tidy: {clean} of {len(files)} files clean")
    return 0 if files and clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
