"""Joins a metric's definition and its entry into one page, which help() and the manual show."""

import functools
import importlib
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from devmetrics import _native
from devmetrics._help import common
from devmetrics._help.entry import Entry


@dataclass(frozen=True)
class Page:
    """A list holds paragraphs, each on one line. Those that start with "- " are items."""

    title: str
    summary: str
    formula: str
    explanation: list[str]
    inputs: list[str]
    options: dict[str, str]  # by "name=default"
    example: str


def page_of(name: str) -> Page | None:
    """It is None for a metric whose entry is not written yet."""
    family, definition = _definitions()[name]
    try:
        texts = importlib.import_module(f"devmetrics._help.families.{family}")
        entry: Entry = texts.ENTRIES[name]
    except (ModuleNotFoundError, KeyError):
        return None
    better = [f"{definition['better'].capitalize()} is better."] if definition["better"] else []
    example = [">>> import torch, devmetrics", _lines(entry.data), _lines(entry.example)]
    return Page(
        title=entry.title,
        summary=" ".join([definition["doc"], *better]),
        formula=_lines(entry.formula),
        explanation=_paragraphs(entry.explanation),
        inputs=_paragraphs(entry.inputs),
        options=_options(definition, common.OPTIONS | texts.OPTIONS | entry.options),
        example="\n".join(filter(None, example)),
    )


@functools.cache
def _definitions() -> dict[str, tuple[str, dict[str, Any]]]:
    return {
        definition["name"]: (family["name"], definition)
        for family in _native._families()
        for definition in family["definitions"]
    }


def _options(definition: dict[str, Any], texts: dict[str, str]) -> dict[str, str]:
    def text(name: str, fallback: str = "") -> str:
        return " ".join(texts.get(name, fallback).split())

    part = definition["part"]
    options = {part: text(part)} if part == "base_metric" else {}
    for option in definition["options"]:
        described = text(option["name"], option["doc"])
        choices = [f'"{choice}"' for choice in option["choices"]]
        if not all(choice in described for choice in choices):
            described += f" {_listed(choices)}"
        options[f"{option['name']}={option['default']!r}"] = described
    if part and part != "base_metric":
        options[f"{part}=None"] = text(part)
    return options | {"device='cpu'": text("device"), "arbiter=None": text("arbiter")}


def _listed(choices: list[str]) -> str:
    *others, last = choices
    return f"The choices are {', '.join(others)} and {last}." if others else f"It may be {last}."


def _lines(text: str) -> str:
    return textwrap.dedent(text).strip("\n")


def _paragraphs(text: str) -> list[str]:
    return [" ".join(each.split()) for each in re.split(r"\n\s*\n|\n *(?=- )", text.strip())]
