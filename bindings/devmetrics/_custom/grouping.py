"""The script of a group that has a member with a user's code in it."""

import functools
from typing import Any

from devmetrics import _native
from devmetrics._custom import arguments, overrides
from devmetrics._custom.script import Inputs, Named, Script

# Every member gets these, and refuses one that it cannot use: to drop it would change the value.
_FOR_ALL = ("y_pred", "y_pred_a", "y_pred_b", "y", "mask", "ids", "weights")
_NOT_PLACED = ("groups", "ids", "spacing")


def script_for(members: dict[str, _native.Metric]) -> Script | None:
    return Grouping() if any(map(overrides.is_custom, members.values())) else None


class Grouping(Script):
    def update(self, owner: Any, inputs: Inputs, named: Named) -> None:
        members = list(owner.metrics.values())
        own = {id(each): each for each in members if overrides.updates_in_python(each)}
        if not own:
            owner._read(inputs, named)
            return
        inputs, named = _placed(owner, *_with_groups_named(members, inputs, named))
        readers = [each for each in members if id(each) not in own]
        _check_arguments(members, readers, inputs, named)
        home, arbiter = owner.device, owner.arbiter
        taken = {
            key: each._taken(
                home, arbiter, functools.partial(each.update, *inputs, **_for([each], named))
            )
            for key, each in own.items()
        }
        owner._add(inputs, _for(readers, named), [taken.get(id(each)) for each in members])

    def compute(self, owner: Any, sync: bool, group: Any) -> Any:
        each = zip(owner.metrics.items(), owner._reduced(sync, group), strict=True)
        return {
            name: overrides.value_of(metric, data, sync, group) for (name, metric), data in each
        }

    def compute_tensor(self, owner: Any) -> Any:
        each = zip(owner.metrics.items(), owner._frozen(), strict=True)
        return {
            name: metric._with_data(data, metric.compute_tensor) for (name, metric), data in each
        }

    def check_merges(self, owner: Any, other: Any) -> None:
        theirs = other.metrics
        for name, metric in owner.metrics.items():
            if metric._script is not None and name in theirs:
                metric._script.check_merges(metric, theirs[name])

    def after_reset(self, owner: Any) -> None:
        for metric in {id(each): each for each in owner.metrics.values()}.values():
            if overrides.overrides(metric, "reset"):
                metric.reset()


def _with_groups_named(members: list[Any], inputs: Inputs, named: Named) -> tuple[Inputs, Named]:
    if "groups" in named or not any(each._takes_groups for each in members):
        return inputs, named
    batch = tuple(inputs[0]) if arguments.is_one_sequence(inputs) else inputs
    has_groups = len(batch) == _positional(members) + 1
    return (batch[:-1], {**named, "groups": batch[-1]}) if has_groups else (inputs, named)


def _positional(members: list[Any]) -> int:
    """How many inputs the built-in metrics take: each model's predictions, and y."""
    return 3 if any(each._takes_two_models for each in members) else 2


def _placed(group: _native.MetricGroup, inputs: Inputs, named: Named) -> tuple[Inputs, Named]:
    inputs, named = arguments.borrowed(group, inputs, named)
    staying = {name: named.pop(name) for name in _NOT_PLACED if name in named}
    inputs, named = group._placed((inputs, named))
    return inputs, named | staying


def _takes(metric: _native.Metric, keyword: str) -> bool:
    return (
        keyword in _FOR_ALL
        or (keyword == "groups" and metric._takes_groups)
        or (keyword == "spacing" and metric._takes_spacing)
        or overrides.takes(metric, keyword)
    )


def _for(metrics: list[Any], named: Named) -> Named:
    return {name: each for name, each in named.items() if any(_takes(m, name) for m in metrics)}


def _check_arguments(members: list[Any], readers: list[Any], inputs: Inputs, named: Named) -> None:
    if unused := named.keys() - _for(members, named).keys():
        raise TypeError(f"MetricGroup: none of its metrics takes {min(unused)}")
    count = len(inputs[0]) if arguments.is_one_sequence(inputs) else len(inputs)
    if readers and count > _positional(readers) and readers[0]._inputs != "weighted":
        raise TypeError(
            f"MetricGroup: {type(readers[0]).__name__} takes only y_pred and y by position; pass "
            "any other argument by keyword, and it goes to the metrics that name it"
        )
