"""Pickle and deepcopy of metrics. Saved pickles name `restore`, so its arguments must not change."""

import warnings
from typing import Any

from devmetrics import _native


def reduce(metric: _native.Metric) -> tuple[Any, ...]:
    all_rows = metric.arbiter.policy.rows
    own_rows = all_rows[: len(all_rows) - len(_native.Policy().rows)]
    rows = [(row.kernel, row.inputs, row.run_on, row.reason, row.warn) for row in own_rows]
    arguments = (type(metric), metric.state_dict(), str(metric.device), rows)
    return restore, arguments, getattr(metric, "__dict__", None)


def restore(kind: Any, state: dict[str, Any], device: str, rows: list[tuple[Any, ...]]) -> Any:
    arbiter = _native.DeviceArbiter(_native.Policy([_native.Policy.Row(*row) for row in rows]))
    try:
        arbiter.resolve(device)
    except ValueError:
        warnings.warn(f"{state['metric']}: its home {device} is not here; using cpu", stacklevel=1)
        device = "cpu"
    metric = kind.__new__(kind)  # a subclass's own __init__ may take anything
    getattr(_native, state["metric"]).__init__(
        metric, **state["options"], device=device, arbiter=arbiter
    )
    return metric.load_state_dict(state)
