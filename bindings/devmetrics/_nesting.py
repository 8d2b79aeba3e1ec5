"""What a wrapper makes of a MetricGroup, and an interval of a SubgroupMetric."""

from typing import Any

from devmetrics import _estimates, _native

_WRAPPERS = ("Difference", "Interval", "RunningWindow", "SubgroupDifference", "SubgroupMetric")


class WrappedGroup(_native.MetricGroup):
    """A group whose members are each wrapped. They still share their reads.

    Saved pickles name this class.
    """

    def compute(self, *, sync: bool = True, group: Any = None) -> Any:
        """By the metric's name; or, if the samples are in groups, by group and then by name."""
        values = super().compute(sync=sync, group=group)
        if not all(isinstance(each, _native.SubgroupMetric) for each in self.metrics.values()):
            return _estimates.gathered(values)
        by_label: dict[Any, dict[str, Any]] = {}
        for name, slices in values.items():
            for label, value in slices.items():
                by_label.setdefault(label, {})[name] = value
        return _estimates.gathered({key: _estimates.gathered(x) for key, x in by_label.items()})


def _new(kind: Any, /, *arguments: Any, **options: Any) -> Any:
    if kind.__module__ != _native.__name__:  # a subclass's own __init__ may take anything
        return _native.Metric.__new__(kind)
    base = arguments[0] if arguments else options.pop("base_metric", options.pop("metric", None))

    def wrapped(metric: Any) -> Any:
        return kind(metric, *arguments[1:], **options)

    placement = {name: options[name] for name in ("device", "arbiter") if name in options}
    if isinstance(base, _native.MetricGroup):
        if type(base) not in (_native.MetricGroup, WrappedGroup):
            raise TypeError(
                f"{kind.__name__}: base_metric is a subclass of MetricGroup, whose own methods "
                "would be lost; pass MetricGroup(base_metric.metrics)"
            )
        members = {name: wrapped(each) for name, each in base.metrics.items()}
        return WrappedGroup(members, **placement)
    if kind in (_native.Interval, _native.Difference) and type(base) is _native.SubgroupMetric:
        return _native.SubgroupMetric(wrapped(base._base), base.options["groups"], **placement)
    return _native.Metric.__new__(kind)


def let_wrappers_nest() -> None:
    for name in _WRAPPERS:
        getattr(_native, name).__new__ = staticmethod(_new)
