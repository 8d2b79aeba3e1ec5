"""The values of Interval and Difference."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Estimate(NamedTuple):
    """A metric's value and its confidence interval. Each has the form of the metric's value."""

    value: Any
    low: Any
    high: Any


class Comparison(NamedTuple):
    """The first model's value less the second's, its interval, and the two-sided p-value."""

    value: Any
    low: Any
    high: Any
    p_value: Any


class Estimates(dict[Any, Any]):
    """An estimate for each name or group. Its attributes give one part of them all, as a dict."""

    def _each(self, part: str) -> dict[Any, Any]:
        return {name: getattr(each, part) for name, each in self.items()}

    value = property(lambda self: self._each("value"))
    low = property(lambda self: self._each("low"))
    high = property(lambda self: self._each("high"))
    p_value = property(lambda self: self._each("p_value"))


def is_estimate(value: Any) -> bool:
    return isinstance(value, Estimate | Comparison)


def gathered(values: dict[Any, Any]) -> dict[Any, Any]:
    """As Estimates, if that is what they all are."""
    are_estimates = all(is_estimate(each) or type(each) is Estimates for each in values.values())
    return Estimates(values) if values and are_estimates else values


def estimate_of(parts: Sequence[Any]) -> Estimate | Comparison | Estimates:
    """From the value, the two ends and perhaps the p-value, each in the form of a value."""
    if isinstance(parts[0], Mapping):
        return Estimates({name: estimate_of([each[name] for each in parts]) for name in parts[0]})
    return Estimate(*parts) if len(parts) == len(Estimate._fields) else Comparison(*parts)
