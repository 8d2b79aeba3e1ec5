"""Each metric's help() has a formula, input shapes, every option, and an example that holds."""

import ast
import doctest
import importlib
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import devmetrics
from devmetrics._help.page import page_of

FAMILIES = devmetrics._native._families()
DEFINITIONS = {each["name"]: each for family in FAMILIES for each in family["definitions"]}
STUBS = {
    node.name: node
    for node in ast.parse(Path(devmetrics.__file__).with_name("_native.pyi").read_text()).body
    if isinstance(node, ast.ClassDef)
}
every_metric = pytest.mark.parametrize("name", DEFINITIONS)


def options_in_stub(name):
    """As "name=default", or the name alone if it is required."""
    arguments = STUBS[name].body[0].args
    positional = arguments.args[1:]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    pairs = zip(positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True)
    return {each.arg + (f"={ast.unparse(default)}" if default else "") for each, default in pairs}


@every_metric
def test_no_part_is_missing(name):
    page = page_of(name)
    assert page, "write its entry in bindings/devmetrics/_help/families/"
    assert page.title
    assert "=" in page.formula
    assert all(page.explanation)
    assert re.search(r"\((B|N|queries),|list of B", " ".join(page.inputs)), "the inputs need shapes"
    assert set(page.options) == options_in_stub(name)
    assert [key for key, text in page.options.items() if not re.fullmatch(r".+\.", text)] == []

    shown = " ".join(pydoc.plaintext.document(getattr(devmetrics, name)).replace("|", "").split())
    for part in (page.summary, page.formula, *page.inputs, *page.options, page.example):
        assert " ".join(part.replace("|", "").split()) in shown


@every_metric
def test_the_example_prints_what_it_says(name):
    example = doctest.DocTestParser().get_doctest(
        getattr(devmetrics, name).__doc__, {}, name, "", 0
    )
    assert any(f"devmetrics.{name}(" in step.source for step in example.examples)
    assert example.examples[-1].want, "it should end with a result"
    report = []
    doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not report, "".join(report)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family["name"])
def test_no_text_outlives_its_metric_or_option(family):
    texts = importlib.import_module(f"devmetrics._help.families.{family['name']}")
    options = {
        each["name"]: {option.split("=")[0] for option in options_in_stub(each["name"])}
        for each in family["definitions"]
    }
    assert set(texts.ENTRIES) == set(options)
    assert set(texts.OPTIONS) <= set().union(*options.values())
    for name, entry in texts.ENTRIES.items():
        assert set(entry.options) <= options[name]


def test_a_new_metric_has_its_summary_until_its_entry_is_written(monkeypatch):
    monkeypatch.delitem(importlib.import_module("devmetrics._help.families.audio").ENTRIES, "SNR")
    assert devmetrics.SNR.__doc__.startswith(DEFINITIONS["SNR"]["doc"])


def test_an_instance_has_the_help_of_its_class():
    assert devmetrics.SSIM().__doc__ == devmetrics.SSIM.__doc__


def test_the_import_loads_no_help_text():
    script = "import sys, devmetrics; print([x for x in sys.modules if 'devmetrics._help.' in x])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
