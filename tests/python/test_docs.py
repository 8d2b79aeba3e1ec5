"""Every block of code in the manual runs."""

import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
import torch

from devmetrics.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert {language for language, _ in found} <= {"python", "cpp", "cmake", "sh", "text"}
    return [code for language, code in found if language in languages]


def pages_with(*languages):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, *languages)], ids=lambda page: page.name
    )


@pages_with("python")
@pytest.mark.filterwarnings("ignore::UserWarning:lightning")
def test_python(page, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    pytest.importorskip("lightning")
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    code = "".join(blocks(page, "python"))
    if '"cuda"' in code and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    Path("page.py").write_text(code)
    assert "devmetrics" in code
    runpy.run_path("page.py")


@pages_with("cpp", "cmake")
def test_cpp_is_from_programs_that_ctest_runs(page):
    programs = ("examples/own_metric.cpp", "examples/snippets.cpp", "tests/consumer/CMakeLists.txt")
    source = " ".join("".join((ROOT / name).read_text() for name in programs).split())
    for block in blocks(page, "cpp", "cmake"):
        for paragraph in block.split("\n\n"):
            assert " ".join(paragraph.split()) in source


@pages_with("sh")
def test_commands(page, tmp_path, monkeypatch):
    """make cannot run within its own tests, so it only plans."""
    image = pytest.importorskip("PIL.Image").radial_gradient("L")
    monkeypatch.chdir(tmp_path)
    for folder, name in [("results", "a.jpg"), ("baseline", "a.gif"), ("originals", "a.png")]:
        Path(folder).mkdir()
        image.save(Path(folder, name))
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "make":
            subprocess.run(
                ["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True
            )
        else:
            assert (Path(program).name, main(arguments)) == ("devmetrics", 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]


def test_what_follows_from_the_definitions_is_current():
    assert not list(runpy.run_path(ROOT / "scripts/generate.py")["outdated"]()), "make generate"
