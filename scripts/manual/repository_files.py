"""A hook of MkDocs that gives the site the repository's layout, so that a link works in both.

README.md becomes the front page, and each source file or folder that is linked to gets a page.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
# It may find too much, as in code. MkDocs itself decides what is a link, and whether it is broken.
LINK = re.compile(r"(?:\]\(|^\[[^]]+\]: +)([^\s)#]+)", re.MULTILINE)
AS_THEY_ARE = (".md", ".gif", ".jpg", ".png", ".svg")


class SourcePage(File):
    """Links find it by the source's path, although that does not end in .md."""

    def is_documentation_page(self) -> bool:
        return True


def on_files(files: Files, config: MkDocsConfig) -> Files:
    in_docs = [file for file in files if file.src_dir == config.docs_dir]
    for file in in_docs:
        files.remove(file)
    waiting = [ROOT / "README.md", *(Path(config.docs_dir, file.src_uri) for file in in_docs)]
    listed, seen = set(waiting), set()
    while waiting:
        path = waiting.pop().resolve()
        if path in seen:
            continue
        seen.add(path)
        file = file_for(path, config)
        file.inclusion = InclusionLevel.INCLUDED if path in listed else InclusionLevel.NOT_IN_NAV
        files.append(file)
        if file.is_documentation_page() and (path.is_dir() or path.suffix == ".md"):
            waiting += linked_paths(file.content_string, path.parent)
    return files


def linked_paths(markdown: str, folder: Path) -> Iterator[Path]:
    for target in LINK.findall(markdown):
        path = (folder / unquote(target)).resolve()
        if ROOT in path.parents and path.exists():
            yield path


def file_for(path: Path, config: MkDocsConfig) -> File:
    uri = path.relative_to(ROOT).as_posix()
    if path.suffix in AS_THEY_ARE:
        return File(uri, str(ROOT), config.site_dir, config.use_directory_urls)
    page = SourcePage(uri, None, config.site_dir, False, dest_uri=f"source/{uri}.html")
    body = listing(path) if path.is_dir() else code(path)
    page.content_string = f"---\ntitle: {uri}\nsearch: {{exclude: true}}\n---\n# `{uri}`\n\n{body}"
    return page


def listing(folder: Path) -> str:
    names = sorted(path.name for path in folder.iterdir() if path.name != "__pycache__")
    return "\n".join(f"- [`{name}`]({folder.name}/{name})" for name in names)


def code(path: Path) -> str:
    data = path.read_bytes()
    if b"\0" in data:
        return f"This is a binary file of {len(data):,} bytes."
    language = {".h": "cpp", ".cuh": "cuda", ".pyi": "py"}.get(path.suffix, path.suffix[1:])
    fence = "`" * 8  # longer than any in the file
    return f"{fence}{language or 'text'}\n{data.decode(errors='replace')}\n{fence}"
