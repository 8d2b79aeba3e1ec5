"""Lays a metric's page out for a terminal."""

import textwrap

from devmetrics._help.page import Page

_WIDTH = 88
_INDENT = "    "


def docstring(page: Page) -> str:
    options = (
        f"{_INDENT}{name}\n{_wrapped(text, 2 * _INDENT)}" for name, text in page.options.items()
    )
    return "\n\n".join(
        [
            f"{page.title}.",
            _wrapped(page.summary, ""),
            f"Formula:\n{textwrap.indent(page.formula, _INDENT)}",
            _prose(page.explanation),
            f"Inputs:\n{_prose(page.inputs)}",
            "\n".join(["Options:", *options]),
            f"Example:\n{textwrap.indent(page.example, _INDENT)}",
        ]
    )


def _prose(paragraphs: list[str]) -> str:
    return "\n".join(_wrapped(each, _INDENT) for each in paragraphs)


def _wrapped(text: str, indent: str) -> str:
    hanging = indent + "  " if text.startswith("- ") else indent
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
