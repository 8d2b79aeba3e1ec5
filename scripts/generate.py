"""Writes all that follows from the metrics' definitions, as the built library describes them.

That is the typed C++ classes, the end of the Python stub, the package's names, the functions
and the reference.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import generate_cpp
import generate_functions
from devmetrics import _native
from generate_cpp import Described

ROOT = Path(__file__).parents[1]
STUB = "bindings/devmetrics/_native.pyi"
STUB_MARK = "# scripts/generate.py writes the rest of this file.\n"
FUNCTIONS = "bindings/devmetrics/_functions.py"
PACKAGE = "bindings/devmetrics/__init__.py"
TYPES = {
    "bool": "bool",
    "integer": "int",
    "number": "float",
    "string": "str",
    "averaged": "str | bool | None",
    "names": "str | Sequence[int | str]",
    "integers": "Sequence[int]",
    "numbers": "Sequence[float]",
    "integer for each": "int | Sequence[int]",
    "number for each": "float | Sequence[float]",
    "string or number": "str | float",
    "groups": "Sequence[int | str | tuple[int | str, ...]]",
}
LISTED = {
    "samples": "Samples",
    "by label": "dict[int, Any]",
    "figures": "Any",
    "text": "str",
    "per byte": "float",
}
PLOT_MATRIX = "def plot(self, ax: Any = None, *, labels: Sequence[str] | None = None) -> Any: ..."
PLOT_LINE = "def plot(self, ax: Any = None, **line: Any) -> Any: ..."
PLOT_CLASSES = (
    "def plot(self, ax: Any = None, *, iou: float | None = None, "
    "labels: Mapping[int, str] | Sequence[str] | None = None) -> Any: ..."
)
OF_TABLE = [
    "def table(self, *, sync: bool = True, group: Any = None) -> list[dict[str, Any]]: ...",
    "def plot(self, ax: Any = None) -> Any: ...",
]
UPDATE_REFERENCE = "def update_reference(self, y: _Array) -> Self: ..."
OWN_METHODS = {
    "CalibrationError": [PLOT_LINE],
    "CommonObjectDetectionMetrics": [PLOT_CLASSES],
    "ConfusionMatrix": [PLOT_MATRIX],
    "Difference": OF_TABLE,
    "FID": [
        UPDATE_REFERENCE,
        "def reference(self, *, sync: bool = True, group: Any = None) -> FID: ...",
    ],
    "GenerativePrecisionRecall": [UPDATE_REFERENCE],
    "Interval": OF_TABLE,
    "KID": [UPDATE_REFERENCE],
    "LPIPS": [
        'def loss(self, y_pred: _Array, y: _Array, *, reduction: str = "mean") -> torch.Tensor: ...'
    ],
    "MultiLabelConfusionMatrix": [PLOT_MATRIX],
    "ObjectDetectionAvgPrecisionRecall": [PLOT_CLASSES],
    "PrecisionRecallCurve": [PLOT_LINE],
    "RocCurve": [PLOT_LINE],
    "SSIM": ["def plot(self, y_pred: torch.Tensor, y: torch.Tensor, ax: Any = None) -> Any: ..."],
    "SubgroupMetric": [
        "def counts(self, *, sync: bool = True, group: Any = None) -> dict[Any, int]: ...",
        *OF_TABLE,
    ],
}
REFERENCE = """# Metric reference

`make generate` writes this page from the metrics' definitions. All metrics have the
[same methods](metrics.md), and also the options `device` and `arbiter`. `help()` on any of them
gives its formula, its input shapes, the meaning of each option, and an example. Each is also a
[function](metrics.md#functions) in `devmetrics.functional`, and the table says which of those are
differentiable.

| class and function | value | options and their defaults |
|---|---|---|"""


def parameter(option: Described) -> str:
    kind = TYPES[option["type"]] + (" | None" if option["is_optional"] else "")
    return f"{option['name']}: {kind} = {option['default']!r}"


def listing_stubs(metric: Described) -> Iterator[str]:
    ranks = "*, sync: bool = True, group: Any = None"
    for listing in metric["listings"]:
        kind = "dict[str, float]" if listing["figures"] else LISTED[listing["form"]]
        count = "bytes: int, " if listing["form"] == "per byte" else ""
        yield f"def {listing['name']}(self, {count}{ranks}) -> {kind}: ..."
        if listing["name"] == "samples":
            yield f"def worst(self, k: int, {ranks}) -> Samples: ..."


def class_stub(metric: Described) -> str:
    keywords = {option["name"]: parameter(option) for option in metric["options"]}
    first = [keywords.pop(metric["positional"])] if metric["positional"] else []
    last = ['device: _Device = "cpu"', "arbiter: DeviceArbiter | None = None"]
    methods = []
    if metric["part"] == "base_metric":
        first.insert(0, "base_metric: Metric | MetricGroup | str")
        last.append("**base_options: Any")
    elif metric["part"] == "feature_extractor":
        last.insert(0, "feature_extractor: _Extractor | str | None = None")
        methods += ["@property", "def feature_extractor(self) -> _Extractor | None: ..."]
    elif metric["part"]:
        last.insert(0, f"{metric['part']}: Any = None")
    parameters = ", ".join(["self", *first, "*", *keywords.values(), *last])
    methods = [f"def __init__({parameters}) -> None: ...", *methods]
    base = "SampleMetric" if metric["scores_samples"] else "Metric"
    body = methods + list(listing_stubs(metric)) + OWN_METHODS.get(metric["name"], [])
    return "\n    ".join([f"class {metric['name']}({base}):", *body])


def package_with(names: list[str]) -> str:
    """The package's text with these names imported and exported. Ruff puts them in order."""
    text = (ROOT / PACKAGE).read_text()
    for opening, line in [("_native import (\n", "    {},\n"), ("__all__ = [\n", '    "{}",\n')]:
        missing = (line.format(name) for name in names if line.format(name) not in text)
        text = text.replace(opening, opening + "".join(missing))
    return text


def reference_row(metric: Described) -> str:
    if metric["part"] == "base_metric":
        options = ["base_metric", *(f"{o['name']}={o['default']!r}" for o in metric["options"])]
    else:
        defaults = getattr(_native, metric["name"])().options
        options = [f"{name}={value!r}" for name, value in defaults.items()]
    listed = ", ".join(f"`{option}`" for option in options)
    value = metric["doc"].replace("|", r"\|")
    value += f" {metric['better'].capitalize()} is better." if metric["better"] else ""
    function = f"`{generate_functions.snake_case(metric['name'])}()`"
    function += "<br>differentiable" if generate_functions.has_gradient(metric["name"]) else ""
    cells = [f"`{metric['name']}`<br>{function}", value, listed]
    return re.sub(r"\s+", " ", f"| {' | '.join(cells)} |")


def piped(text: str, tool: str, *arguments: str) -> str:
    command = [str(Path(sys.executable).with_name(tool)), *arguments]
    return subprocess.check_output(command, input=text, text=True, cwd=ROOT)


def files() -> Iterator[tuple[str, str]]:
    """Each file's path and the text that it should have."""
    families = _native._families()
    for path, text in generate_cpp.files(families):
        yield path, piped(text, "clang-format", f"--assume-filename={path}")

    metrics = [metric for family in families for metric in family["definitions"]]
    by_hand = (ROOT / STUB).read_text().split(STUB_MARK)[0]
    stub = "\n".join([by_hand + STUB_MARK, *map(class_stub, metrics)])
    yield STUB, piped(stub, "ruff", "format", f"--stdin-filename={STUB}")

    package = package_with([metric["name"] for metric in metrics])
    yield PACKAGE, piped(package, "ruff", "check", "-q", "--fix", f"--stdin-filename={PACKAGE}")

    functions = generate_functions.module(metrics)
    yield FUNCTIONS, piped(functions, "ruff", "format", f"--stdin-filename={FUNCTIONS}")

    rows = map(reference_row, sorted(metrics, key=lambda metric: metric["name"].lower()))
    yield "docs/reference.md", "\n".join([REFERENCE, *rows, ""])


def outdated() -> dict[str, str]:
    return {
        path: text
        for path, text in files()
        if not (ROOT / path).exists() or (ROOT / path).read_text() != text
    }


if __name__ == "__main__":
    for path, text in outdated().items():
        (ROOT / path).write_text(text)
        print("wrote", path)
