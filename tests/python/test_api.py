"""What was public stays so. To record additions: python tests/python/test_api.py"""

import ast
import importlib
import inspect
import re
import subprocess
from pathlib import Path

import pytest

import devmetrics
from devmetrics.cli._arguments import parser
from header_names import names_in

RECORDS = Path(__file__).parents[1] / "fixtures/api"
WITHOUT_DEFAULTS = (
    "Metric",
    "SampleMetric",
    "Difference",
    "Interval",
    "RunningWindow",
    "SubgroupMetric",
    "SubgroupDifference",
)
MODULES = {
    "functional": "functional.",
    "_functions": "functional.",
    "_moments": "",
    "_samples": "",
    "_watch": "",
    "testing/_contract": "testing.",
    "testing/fixtures": "testing.fixtures.",
}
PACKAGE = Path(devmetrics.__file__).parent


def functions(prefix, body):
    """A line for each parameter, so that one may be added."""
    for node in body:
        if getattr(node, "name", "_").startswith("_") and getattr(node, "name", "") != "__init__":
            if isinstance(node, ast.AnnAssign) and node.target.id[0] != "_":
                yield prefix + node.target.id
        elif isinstance(node, ast.ClassDef):
            yield from functions(f"{prefix}{node.name}.", node.body)
        else:
            positional = [
                each.arg for each in node.args.posonlyargs + node.args.args if each.arg != "self"
            ]
            yield prefix + node.name
            yield from (
                f"{prefix}{node.name} {index}:{name}" for index, name in enumerate(positional)
            )
            yield from (f"{prefix}{node.name} *:{each.arg}" for each in node.args.kwonlyargs)


def python_api():
    yield from devmetrics.__all__
    for node in ast.parse((PACKAGE / "_native.pyi").read_text()).body:
        name = getattr(node, "name", "")
        kind = getattr(devmetrics, name, None)
        if (
            isinstance(kind, type)
            and issubclass(kind, devmetrics.Metric)
            and name not in WITHOUT_DEFAULTS
        ):
            yield from (f"{name} {option}={value!r}" for option, value in kind().options.items())
            yield from (
                line for line in functions(name + ".", node.body) if "__init__ *" not in line
            )
        elif isinstance(kind, type) or name == "_Stateful":
            yield from functions(name + ".", node.body)
    for module, prefix in MODULES.items():
        yield from functions(prefix, ast.parse((PACKAGE / f"{module}.py").read_text()).body)
    yield from (f"testing.{name}" for name in devmetrics.testing.__all__)
    yield from (f"mean_of {name}" for name in inspect.signature(devmetrics.mean_of).parameters)
    yield from (f"ignite.{name}" for name in importlib.import_module("devmetrics.ignite").__all__)
    yield from (
        f"lightning.{name}" for name in importlib.import_module("devmetrics.lightning").__all__
    )
    for command in ("compare", "coco"):
        options = vars(parser().parse_args([command, "a", "b"]))
        yield from (f"{command} {option}" for option in options)


def cpp_api():
    """The names in the headers, and the types that exported functions take."""
    headers = (RECORDS.parents[2] / "include").rglob("*.h")
    public = {name for header in headers for name in names_in(header.read_text())}
    yield from public
    library = PACKAGE.parents[1] / "libdevmetrics.so"
    for line in subprocess.check_output(
        ["nm", "-DC", "--defined-only", library], text=True
    ).splitlines():
        _, kind, name = re.sub(r"devmetrics::|std::__cxx11::|\[abi:cxx11]", "", line).split(" ", 2)
        if kind == "T" and re.sub(r"operator\W+$", "operator", name.split("(")[0]) + "()" in public:
            yield name.replace(
                "basic_string<char, std::char_traits<char>, std::allocator<char> >", "string"
            )


@pytest.mark.skipif("config.accelerator.type != 'sim'", reason="needs no GPU")
@pytest.mark.parametrize("api", [python_api, cpp_api])
def test_nothing_public_went_or_is_unrecorded(api):
    recorded, present = set((RECORDS / f"{api.__name__}.txt").read_text().splitlines()), set(api())
    assert not recorded - present, "this would break programs written for an earlier release"
    assert not present - recorded, __doc__


if __name__ == "__main__":
    for api in (python_api, cpp_api):
        path = RECORDS / f"{api.__name__}.txt"
        lines = {*(path.read_text().splitlines() if path.exists() else ()), *api()}
        path.write_text("".join(f"{line}\n" for line in sorted(lines)))
