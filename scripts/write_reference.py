"""Prints docs/reference.md, from the metrics' docstrings and default options."""

import re

import devmetrics

INTRODUCTION = """# Metric reference

`make reference` writes this page from the code. All metrics have the [same methods](metrics.md),
and also the options `device` and `arbiter`. `help()` on any of them shows an example.

| metric | value | options and their defaults |
|---|---|---|"""


def row(kind: type) -> str:
    formula = " ".join(str(kind.__doc__).split("\n\nOptions")[0].split()).replace("|", r"\|")
    if kind in (devmetrics.SubgroupMetric, devmetrics.SubgroupDifference):
        options = "`base_metric`, `groups=(0, 1)`"
    else:
        options = ", ".join(f"`{name}={value!r}`" for name, value in kind().options.items())
    return re.sub(" +", " ", f"| `{kind.__name__}` | {formula} | {options} |")


def page() -> str:
    kinds = [getattr(devmetrics, name) for name in sorted(devmetrics.__all__, key=str.lower)]
    bases = (devmetrics.Metric, devmetrics.SampleMetric)
    rows = [
        row(kind)
        for kind in kinds
        if isinstance(kind, type) and issubclass(kind, bases) and kind not in bases
    ]
    return "\n".join([INTRODUCTION, *rows])


if __name__ == "__main__":
    print(page())
