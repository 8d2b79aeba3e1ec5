"""The functions of devmetrics.functional that follow from the definitions. See generate.py."""

import re
import textwrap

from devmetrics import _gradients, _native
from generate_cpp import Described

BY_HAND = ("SSIM", "MS_SSIM", "PSNR", "LPIPS")
HEAD = """# `make generate` writes this file from the metrics' definitions.
from typing import Any

from devmetrics._scoring import score
"""


def snake_case(name: str) -> str:
    boundary = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
    return re.sub(
        boundary, "_", name.replace("mIoU", "Miou").replace("IoU", "Iou").replace("ChrF", "Chrf")
    ).lower()


def has_gradient(name: str) -> bool:
    return name in BY_HAND or name in _gradients.FORMULAS


def function(metric: Described) -> str:
    name, wraps = metric["name"], metric["part"] == "base_metric"
    made = getattr(_native, name)(*([_native.Entropy()] if wraps else []))
    first, second = ("values", "weights") if made._inputs == "weighted" else ("y_pred", "y")
    is_optional = made._inputs in ("weighted", "optional y") and not made._takes_groups
    parameters = [f"{first}: Any", f"{second}: Any" + (" = None" if is_optional else "")]
    if made._takes_two_models:
        first, parameters[:1] = "y_pred_a, y_pred_b", ["y_pred_a: Any", "y_pred_b: Any"]
    call = [f'"{name}"', f"({first}, {second})", "options"]
    if made._takes_groups:  # `groups` is an option of these already
        parameters.append("sample_groups: Any")
        call.append("sample_groups")
    if metric["positional"] and not wraps:
        option = next(each for each in metric["options"] if each["name"] == metric["positional"])
        parameters.append(f"{option['name']}: Any = {option['default']!r}")
        call[2] = f'{{"{option["name"]}": {option["name"]}, **options}}'
    gradient = "It is differentiable." if has_gradient(name) else "It has no gradient."
    doc = textwrap.fill(f'"""devmetrics.{name} of one batch. {gradient}"""', 96)
    return "\n".join(
        [
            f"def {snake_case(name)}({', '.join(parameters)}, **options: Any) -> Any:",
            textwrap.indent(doc, "    "),
            f"    return score({', '.join(call)})",
        ]
    )


def module(metrics: list[Described]) -> str:
    """Its text, which is not yet formatted."""
    wanted = [metric for metric in metrics if metric["name"] not in BY_HAND]
    names = sorted(snake_case(metric["name"]) for metric in wanted)
    return "\n".join([HEAD, f"__all__ = {names!r}", *map(function, wanted), ""])
