"""A hook of MkDocs that adds Doxygen's pages for the public headers, and an index of their names.

The index is a page of the manual, so that the manual's search finds those names too.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

HERE = Path(__file__).resolve().parent
INTRODUCTION = """# C++ reference

Include `<devmetrics/devmetrics.h>`. The names below are in the namespace `devmetrics`, and each
leads to its page in [Doxygen's reference](doxygen/annotated.html). Every metric has the methods of
[`Metric`](doxygen/{metric}), and the same formula
[as in Python](../docs/reference.md)."""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run_doxygen(folder)
        for path in (folder / "html").rglob("*.*"):
            uri = f"cpp/doxygen/{path.relative_to(folder / 'html').as_posix()}"
            files.append(File.generated(config, uri, content=path.read_bytes()))
        tags = ElementTree.parse(folder / "tags.xml").getroot()
    files.append(File.generated(config, "cpp/index.md", content="\n\n".join(index(tags))))
    return files


def run_doxygen(folder: Path) -> None:
    if not shutil.which("doxygen"):
        raise PluginError("The C++ reference needs Doxygen; install your system's package doxygen")
    outputs = f'OUTPUT_DIRECTORY = "{folder}"\nGENERATE_TAGFILE = "{folder}/tags.xml"\n'
    settings = (HERE / "Doxyfile").read_text() + outputs
    subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=HERE.parents[1], check=True)


def index(tags: ElementTree.Element) -> Iterator[str]:
    pages = {each.findtext("name"): each.findtext("filename") for each in tags}
    yield INTRODUCTION.format(metric=pages["devmetrics::Metric"])
    headers = {
        f"{each.findtext('path', '').rpartition('devmetrics/')[2]}{each.findtext('name')}": each
        for each in tags.findall("compound[@kind='file']")
    }
    for path, header in sorted(headers.items()):
        links = {each.text or "": pages.get(each.text) for each in header.findall("class")}
        for member in header.findall("member"):
            name = member.findtext("name", "") + ("()" if member.get("kind") == "function" else "")
            links.setdefault(name, f"{member.findtext('anchorfile')}#{member.findtext('anchor')}")
        listed = [
            f"[`{name.removeprefix('devmetrics::')}`](doxygen/{page})"
            for name, page in links.items()
            if page and not name.startswith("operator")
        ]
        if listed:
            yield f"## {path}"
            yield ", ".join(listed)
