"""Which script a metric with a base_metric has."""

from collections.abc import Callable
from typing import Any

from devmetrics import _native
from devmetrics._custom import overrides
from devmetrics._custom.script import Script
from devmetrics._custom.splitting import Estimating, Gap, Slicing
from devmetrics._custom.window import Window

_SCRIPTS: dict[str, Callable[[Any], Script]] = {
    "Difference": Estimating,
    "Interval": Estimating,
    "RunningWindow": Window,
    "SubgroupDifference": Gap,
    "SubgroupMetric": Slicing,
}


def script_for(wrapper: str, base: _native.Metric, options: dict[str, Any]) -> Script | None:
    # The names in such a value come from the data, or are not integers.
    has_labels = wrapper == "SubgroupMetric" and not isinstance(options.get("groups", ()), tuple)
    if not has_labels and not overrides.is_custom(base):
        return None
    for name, value in getattr(base, "__dict__", {}).items():
        if isinstance(value, _native.Metric | _native.MetricGroup) and overrides.is_custom(base):
            raise TypeError(
                f"{wrapper}: base_metric keeps another metric as its attribute {name!r}, whose "
                "data could not be split; wrap each of the two, and combine their values"
            )
    if (
        wrapper != "RunningWindow"
        and base._base is not None
        and overrides.overrides(base, "update")
    ):
        raise TypeError(
            f"{wrapper}: base_metric wraps another metric and overrides update, so its samples "
            "could not be split; override update in the innermost metric"
        )
    blank = base.clone()
    blank.reset()
    return _SCRIPTS[wrapper](blank)
