"""What a call of a torch function does with its tensors."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_IN_PLACE_OPERATORS = {
    f"__{name}__"
    for name in [
        "setitem",
        "iadd",
        "isub",
        "imul",
        "itruediv",
        "idiv",
        "ifloordiv",
        "imod",
        "ipow",
        "iand",
        "ior",
        "ixor",
        "ilshift",
        "irshift",
    ]
}
# Where the running mean and variance are among the arguments, and the flag that has them updated.
_NORMS = {
    functional.batch_norm: (1, 5, "training"),
    functional.instance_norm: (1, 5, "use_input_stats"),
    torch.batch_norm: (3, 5, "training"),
    torch.instance_norm: (3, 5, "use_input_stats"),
}


def name_of(func: Callable[..., Any]) -> str:
    """Without the overload of an op in torch.ops."""
    return str(getattr(func, "__name__", func)).partition(".")[0]


def outputs_among(func: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """The argument that it writes its result to, or None."""
    name = name_of(func)
    if name in _IN_PLACE_OPERATORS or (name.endswith("_") and not name.endswith("__")):
        return args[0] if args else next(iter(kwargs.values()))
    return kwargs.get("out")


def running_statistics(func: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> list[Tensor]:
    """The running statistics that the call updates, which torch does without a new `_version`."""
    if func not in _NORMS:
        return []
    first, flag, name = _NORMS[func]
    if not (args[flag] if len(args) > flag else kwargs.get(name)):
        return []
    given = [*args[first : first + 2], kwargs.get("running_mean"), kwargs.get("running_var")]
    return [each for each in given if each is not None]
