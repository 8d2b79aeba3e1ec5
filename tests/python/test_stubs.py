"""_native.pyi says what the module has."""

import ast
import inspect
from pathlib import Path

import pytest

import devmetrics
from devmetrics import _native

STUB = ast.parse(Path(devmetrics.__file__).with_name("_native.pyi").read_text())
CLASSES = {node.name: node for node in STUB.body if isinstance(node, ast.ClassDef)}


def public(names):
    return {name for name in names if name[0] != "_"}


def declared(node):
    own = {
        target.id
        for each in node.body
        for target in getattr(each, "targets", ())
        if target.id[0] != "_"
    } | {
        getattr(each, "name", None) or each.target.id
        for each in node.body
        if not isinstance(each, ast.Expr | ast.ImportFrom | ast.Import | ast.Assign)
    }
    return own.union(
        *(declared(CLASSES[base.id]) for base in getattr(node, "bases", ()) if base.id in CLASSES)
    )


def test_the_modules_names():
    assert public(declared(STUB)) == public(dir(_native))


@pytest.mark.parametrize("name", sorted(public(CLASSES) - {"NotComputableError"}))
def test_members_and_options(name):
    kind = getattr(_native, name)
    assert public(declared(CLASSES[name])) == public(dir(kind))
    if not issubclass(kind, devmetrics.Metric) or name in ("Metric", "SampleMetric"):
        return
    [init] = (each.args for each in CLASSES[name].body if each.name == "__init__")
    metric = kind(devmetrics.MeanError()) if init.kwarg else kind()
    extras = {
        "self",
        "device",
        "arbiter",
        *(key for key in ["feature_extractor"] if inspect.getattr_static(kind, key, None)),
        *(["backbone"] if name == "LPIPS" else []),
        *(["model"] if name == "BERTScore" else []),
    }
    own = metric.options.keys() - (devmetrics.MeanError().options if init.kwarg else {})
    assert {each.arg for each in init.args + init.kwonlyargs} == {*own, *extras}
    assert kind(*(metric.options[each.arg] for each in init.args[1:])).options == metric.options
