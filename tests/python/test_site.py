"""The site follows links into the repository, and a broken one fails its build."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("mkdocs")
ROOT = Path(__file__).parents[2]
# The real settings, without the references, which take most of the time.
SETTINGS = """
INHERIT: real.yml
hooks: [scripts/manual/repository_files.py]
plugins: []
nav: [README.md, docs/page.md]
"""


def build(folder, links):
    shutil.copytree(ROOT / "scripts/manual", folder / "scripts/manual")
    shutil.copy(ROOT / "mkdocs.yml", folder / "real.yml")
    for name, text in {
        "mkdocs.yml": SETTINGS,
        "README.md": "# Front\n\n## In C++ & Python\n\n[page](docs/page.md)",
        "docs/page.md": "# Page\n\n" + " ".join(f"[link]({each})" for each in links),
        "examples/loop.py": "first_line = 1",
        ".ci/run": "make",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "mkdocs", "build"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_links_that_work_in_the_repository_work_in_the_site(tmp_path):
    result = build(tmp_path, ["../README.md#in-c--python", "../examples/", "../.ci/run"])
    assert result.returncode == 0, result.stderr
    site = tmp_path / "build/site"
    page = (site / "docs/page.html").read_text()
    for target in ("index.html#in-c--python", "source/examples.html", "source/.ci/run.html"):
        assert f'href="../{target}"' in page
        assert (site / target.split("#")[0]).exists()
    assert "first_line" in (site / "source/examples/loop.py.html").read_text()


@pytest.mark.parametrize(
    "link", ["gone.md", "#gone", "../README.md#gone", "../examples/gone.py", "../gone/"]
)
def test_a_broken_link_fails_the_build(tmp_path, link):
    result = build(tmp_path, [link])
    assert result.returncode != 0
    assert f"link '{link}'" in result.stderr
