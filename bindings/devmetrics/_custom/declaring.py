"""Checks the definition and the options of a metric that is written in Python."""

import contextlib
import difflib
import inspect
import math
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from devmetrics import _native
from devmetrics._custom.measuring import Measuring

_KINDS = ("sum", "minimum", "maximum", "moments", "list")
_PLACEMENT = ("device", "arbiter")


def construct(metric: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
    """Metric.__init__."""
    name = type(metric).__name__
    if type(metric) in (_native.Metric, _native.SampleMetric):
        raise TypeError(
            f"{name}: this is the base of the metrics; construct one of those, or derive your own"
        )
    if arguments:
        raise TypeError(f"{name}: pass options to Metric.__init__ by keyword, not by position")
    states, faults = getattr(metric, "states", None), getattr(metric, "faults", {})
    _check_definition(metric, states, faults)
    _refuse_leftovers(metric)
    device, arbiter = options.pop("device", "cpu"), options.pop("arbiter", None)
    settings = {option: _setting(name, option, value) for option, value in options.items()}
    declare(metric, dict(states or {}), dict(faults), settings, device=device, arbiter=arbiter)


def declare(
    metric: _native.Metric,
    states: dict[str, str],
    faults: dict[str, str],
    settings: dict[str, Any],
    *,
    device: Any,
    arbiter: _native.DeviceArbiter | None,
) -> None:
    defaults = {}
    for parameter in _parameters(type(metric)):
        if parameter.name in settings and parameter.name not in defaults:
            with contextlib.suppress(TypeError, ValueError):  # it has no default that can be saved
                defaults[parameter.name] = _setting("", "", parameter.default)
    metric._construct(Measuring(states, faults), settings, defaults, device, arbiter)


def _check_definition(metric: Any, states: Any, faults: Any) -> None:
    name = type(metric).__name__
    if not isinstance(states, Mapping) or not states:
        raise TypeError(
            f"{name}: states must be a dict from each state's name to its kind, such as "
            f"{{'hits': 'sum'}}, but is {states!r}; declare it in the class"
        )
    for state, kind in states.items():
        if not isinstance(state, str) or kind not in _KINDS:
            raise ValueError(
                f"{name}: states has {state!r}: {kind!r}, but must give each name one of the kinds "
                f"{', '.join(map(repr, _KINDS))}{_suggestion(kind, _KINDS)}"
            )
    if not isinstance(faults, Mapping) or not all(
        isinstance(text, str) for entry in faults.items() for text in entry
    ):
        raise TypeError(
            f"{name}: faults must be a dict from each fault's name to its message, "
            f"but is {faults!r}"
        )
    for method, job in [
        ("measure", "takes a batch and returns a dict with a row for each sample in each state"),
        ("finish", "takes the dict of states and returns the value"),
    ]:
        if not callable(getattr(metric, method, None)):
            raise TypeError(f"{name}: {method} is missing; write a method {method} that {job}")


def _parameters(kind: type) -> Iterator[inspect.Parameter]:
    """The named ones of every __init__ that is written in Python, from the subclass up."""
    for each in kind.__mro__:
        if inspect.isfunction(init := vars(each).get("__init__")):
            for parameter in list(inspect.signature(init).parameters.values())[1:]:
                if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                    yield parameter


def _refuse_leftovers(metric: Any) -> None:
    """A misspelt option would come through a subclass's `**placement`, and be taken for a new one
    while the real one kept its default. So this looks at what the outermost __init__ was given."""
    known = [parameter.name for parameter in _parameters(type(metric))]
    frame, leftovers = sys._getframe(1).f_back, {}
    while frame is not None and frame.f_code.co_name == "__init__":
        call = inspect.getargvalues(frame)
        if not call.args or call.locals.get(call.args[0]) is not metric:
            break
        frame, leftovers = frame.f_back, call.locals.get(call.keywords or "", {})
    allowed = list(dict.fromkeys([*known, *_PLACEMENT]))
    for option in leftovers if known else ():
        if option not in allowed:
            raise TypeError(
                f"{type(metric).__name__}: there is no option {option!r}; the options are "
                f"{', '.join(allowed)}{_suggestion(option, allowed)}"
            )


def _suggestion(given: Any, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(str(given), list(known), 1)
    return f". Did you mean {nearest[0]!r}?" if nearest else ""


def _setting(metric: str, option: str, value: Any) -> Any:
    """In one of the types that a saved state can hold."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or isinstance(value, bool | str):
        return value
    items = list(value) if isinstance(value, tuple | list | range) else [value]
    if not all(isinstance(item, numbers.Real) for item in items):
        raise TypeError(
            f"{metric}: the option {option} is {value!r}, which a saved state cannot hold; give "
            "None, a bool, a string, a number or a list of numbers, or keep it as an attribute"
        )
    kind = int if all(isinstance(item, numbers.Integral) for item in items) else float
    if any(abs(item) >= 2**63 if kind is int else math.isnan(item) for item in items):
        raise ValueError(
            f"{metric}: the option {option} is {value!r}; give numbers that fit 64 bits and are "
            "not NaN"
        )
    return tuple(map(kind, items)) if isinstance(value, tuple | list | range) else kind(value)
