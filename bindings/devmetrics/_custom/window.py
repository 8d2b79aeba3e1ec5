"""What the scripts of all wrappers share, and that of RunningWindow."""

import functools
from typing import Any

from devmetrics import _native
from devmetrics._custom import overrides
from devmetrics._custom.script import Inputs, Named, Script


class Wrapping(Script):
    def __init__(self, base: _native.Metric) -> None:
        self.base = base  # it holds no data

    def check_merges(self, owner: Any, other: Any) -> None:
        theirs = getattr(other._script, "base", None)
        if self.base._script is not None and theirs is not None:
            self.base._script.check_merges(self.base, theirs)

    def takes(self, owner: Any, keyword: str) -> bool:
        return overrides.takes(self.base, keyword)


def taken_by(metric: _native.Metric, owner: Any, inputs: Inputs, named: Named) -> _native._Data:
    """What the batch adds to the metric, where `owner` would place it."""
    update = functools.partial(metric.update, *inputs, **named)
    return metric._taken(owner.device, owner.arbiter, update)


class Window(Wrapping):
    def update(self, owner: Any, inputs: Inputs, named: Named) -> None:
        owner._add_to_window(taken_by(self.base, owner, inputs, named))

    def compute(self, owner: Any, sync: bool, group: Any) -> Any:
        [window] = owner._for_each_part(owner._reduced(sync, group), lambda part: part)
        return overrides.value_of(self.base, window, sync, group)

    def compute_tensor(self, owner: Any) -> Any:
        [window] = owner._for_each_part(owner._frozen(), lambda part: part)
        return self.base._with_data(window, self.base.compute_tensor)
