"""A hook of MkDocs that writes the Python reference: each metric's help, and the other names."""

import logging
import re
from collections.abc import Iterator

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import devmetrics
from devmetrics import _native
from devmetrics._help.page import page_of

FAMILIES = {family["name"]: family["definitions"] for family in _native._families()}
FAMILY_OF = {metric["name"]: name for name, metrics in FAMILIES.items() for metric in metrics}
MODULES = {
    "functional": ["devmetrics.functional"],
    "testing": ["devmetrics.testing", "devmetrics.testing.fixtures"],
}
# These take most of their names from another library, so only what they add is listed.
FRAMEWORKS = {"ignite": "Adapted", "lightning": "Metric", "torchmetrics": "is_native"}

# Griffe cannot read that module's __all__, which is only known at run time, and is not needed here.
logging.getLogger("mkdocs.plugins.griffe").addFilter(
    lambda record: "devmetrics.torchmetrics.__all__" not in record.getMessage()
)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for name, parts in pages():
        files.append(File.generated(config, f"python/{name}.md", content="\n\n".join(parts)))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    if page.file.src_uri == "python/functional.md":
        page.meta["search"] = {"boost": 0.3}  # the class of the same name says more
    if page.file.src_uri != "docs/reference.md":
        return markdown
    # These links are added here, because in the repository they would lead nowhere.
    for name, family in FAMILY_OF.items():
        link = f"[`{name}`](../python/metrics/{family}.md#{name.lower()})"
        markdown = markdown.replace(f"\n| `{name}`", f"\n| {link}")
    page.meta["hide"] = ["toc"]
    return markdown


def pages() -> Iterator[tuple[str, list[str]]]:
    for family, metrics in FAMILIES.items():
        yield f"metrics/{family}", [part for each in metrics for part in section(each["name"])]
    others = [name for name in devmetrics.__all__ if name not in FAMILY_OF and name not in MODULES]
    first = ["Metric", "MetricGroup", "SampleMetric"]
    names = dict.fromkeys([*first, *sorted(others, key=str.lower)])
    yield "api", [f"::: devmetrics.{name}" for name in names]
    for page, modules in MODULES.items():
        yield page, [f"::: {module}" for module in modules]
    yield (
        "frameworks",
        [
            f"::: devmetrics.{module}\n    options:\n      members: [{name}]"
            for module, name in FRAMEWORKS.items()
        ],
    )


def section(name: str) -> Iterator[str]:
    page = page_of(name)
    if page is None:
        raise SystemExit(f"{name} has no entry in bindings/devmetrics/_help/families/")
    # With the title in the heading, a search for its words finds the metric first.
    yield f'## {name} <small>{page.title}</small> {{#{name.lower()} data-toc-label="{name}"}}'
    yield escaped(page.summary)
    yield f"```text\n{page.formula}\n```"
    yield from map(escaped, page.explanation)
    yield "**Inputs.** " + "\n\n".join(map(escaped, page.inputs))
    rows = (f"| `{option}` | {escaped(text)} |" for option, text in page.options.items())
    yield "\n".join(["| Option and default | Meaning |", "|---|---|", *rows])
    yield f"```pycon\n{page.example}\n```"
    yield from own_methods(name)


def own_methods(name: str) -> Iterator[str]:
    kind = getattr(devmetrics, name)
    base = f"[`{kind.__base__.__name__}`](../api.md#devmetrics.{kind.__base__.__name__})"
    own = {key: member for key, member in vars(kind).items() if not key.startswith("_")}
    yield f"It has the methods of {base}" + (", and these." if own else ".")
    for key, member in own.items():
        described = escaped(" ".join((member.__doc__ or "").split()))
        yield f"- `{key}{'()' if callable(member) else ''}`: {described}"


def escaped(prose: str) -> str:
    """Outside `code`, the signs of a formula must not be read as Markdown."""
    return re.sub(r"(`[^`]*`)|[*|\[\]]", lambda found: found[1] or f"\\{found[0]}", prose)
