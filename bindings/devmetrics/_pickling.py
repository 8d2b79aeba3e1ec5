"""Pickle and deepcopy. Saved pickles name the restore functions, so keep their arguments."""

import warnings
from typing import Any

from devmetrics import _native
from devmetrics._custom import declaring
from devmetrics._custom.measuring import Measuring
from devmetrics._placement.pickling import own_rows, restore_arbiter


def reduce(metric: _native.Metric | _native.MetricGroup) -> tuple[Any, ...]:
    rows = own_rows(metric.arbiter)
    placement, attributes = (str(metric.device), rows), getattr(metric, "__dict__", None)
    if isinstance(metric, _native.MetricGroup):
        return restore_group, (type(metric), metric.metrics, *placement), attributes
    script, state = metric._script, metric.state_dict()
    if isinstance(script, Measuring):
        return (
            restore_own,
            (type(metric), state, *placement, script.states, script.faults),
            attributes,
        )
    if script is not None:
        return restore_wrapper, (type(metric), state, *placement, script.base), attributes
    extractor = metric._extractor
    keywords = {"LPIPS": "backbone", "BERTScore": "model"}
    keyword = keywords.get(
        state.get("options", {}).get("base_metric", state["metric"]), "feature_extractor"
    )
    extras = {} if extractor is None else {keyword: extractor}
    return restore, (type(metric), state, *placement, extras), attributes


def restore(
    kind: Any,
    state: dict[str, Any],
    device: str,
    rows: list[tuple[Any, ...]],
    extras: dict[str, Any] | None = None,
) -> Any:
    metric = kind.__new__(kind)  # a subclass's own __init__ may take anything
    native = getattr(_native, state["metric"])
    native.__init__(metric, **state["options"], **(extras or {}), **_placement(kind, device, rows))
    return metric.load_state_dict(state)


def restore_own(
    kind: Any,
    state: dict[str, Any],
    device: str,
    rows: list[tuple[Any, ...]],
    states: dict[str, str],
    faults: dict[str, str],
) -> Any:
    metric = kind.__new__(kind)
    declaring.declare(metric, states, faults, state["options"], **_placement(kind, device, rows))
    return _native.Metric.load_state_dict(metric, state)


def restore_wrapper(
    kind: Any, state: dict[str, Any], device: str, rows: list[tuple[Any, ...]], base: Any
) -> Any:
    wrapper = kind.__new__(kind)
    # A wrapper's options are the name of its base, its own, and then those of its base.
    options = list(state["options"].items())
    own = dict(options[1 : len(options) - len(base.options)])
    getattr(_native, state["metric"]).__init__(
        wrapper, base, **own, **_placement(kind, device, rows)
    )
    return _native.Metric.load_state_dict(wrapper, state)


def restore_group(kind: Any, metrics: Any, device: str, rows: list[tuple[Any, ...]]) -> Any:
    group = kind.__new__(kind)
    _native.MetricGroup.__init__(group, metrics, **_placement(kind, device, rows))
    return group


def _placement(kind: type, device: str, rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    arbiter = restore_arbiter(rows)
    try:
        arbiter.resolve(device)
    except ValueError:
        warnings.warn(f"{kind.__name__}: its home {device} is not here; using cpu", stacklevel=1)
        device = "cpu"
    return {"device": device, "arbiter": arbiter}
