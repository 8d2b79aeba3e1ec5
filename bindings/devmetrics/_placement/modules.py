"""A module moves in place, once copies of all its tensors have been made."""

import enum
import functools
from typing import TYPE_CHECKING, Any

from torch import nn

from devmetrics._placement.attributes import lineage
from devmetrics._placement.opened import Opened
from devmetrics._placement.own_methods import is_running
from devmetrics._placement.reach import MODULE_BOOKKEEPING, has_packed_weights

if TYPE_CHECKING:
    from devmetrics._placement.move import Move


class _Manner(enum.Enum):
    PLAIN = enum.auto()
    RECURRENT = enum.auto()  # it keeps a flat list of its weights
    LIGHTNING = enum.auto()  # its `to` only notes the device and the dtype
    TRANSFORMER = enum.auto()  # its `to` is that of any module, unless it is quantised
    OWN = enum.auto()  # its `to` or `_apply` may do anything, so that moves it
    SCRIPTED = enum.auto()


class _ScriptAttributes:
    """TorchScript keeps a module's tensors in C++."""

    def __init__(self, module: nn.Module) -> None:
        self._module = module

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self._module, name, value)


def open_module(root: nn.Module, move: "Move", slots_of: Any) -> Opened:
    """`slots_of` gives the submodules, and each of their values that may have to move."""
    modules, slots = slots_of(root)
    special = [
        (x, manner) for x in modules if (manner := _manner_of(x.__class__)) is not _Manner.PLAIN
    ]
    own = [x for x, manner in special if _moves_itself(x, manner)] if slots else []
    if own and not move.only_asks:
        done = _leave_to_themselves(own, move)
        slots = [x for x in slots_of(root)[1] if id(x[0]) not in done or x[1] is vars(x[0])]
    slots = [each for each in slots if each[2] not in MODULE_BOOKKEEPING]
    for module, manner in special:
        if manner is _Manner.SCRIPTED:
            slots += _script_slots(module)
    move.unopened += [
        module
        for module, _, name, _ in slots
        if name == "_packed_params" and has_packed_weights(module)
    ]

    def commit(items: list[Any]) -> nn.Module:
        for (_, table, name, old), new in zip(slots, items, strict=True):
            if new is not old:
                table[name] = new
        for module, manner in special:
            _bring_up_to_date(module, manner, move)
        return root

    is_stale = any(manner is _Manner.LIGHTNING and _notes(x, move) for x, manner in special)
    return Opened([slot[3] for slot in slots], commit, owns=True, always=is_stale)


@functools.lru_cache(maxsize=4096)
def _manner_of(kind: Any) -> _Manner:
    if "torch.ScriptModule" in lineage(kind):
        return _Manner.SCRIPTED
    definers = {
        f"{base.__module__.partition('.')[0]}.{base.__name__}"
        for base in kind.__mro__
        if base is not nn.Module and {"to", "_apply"} & vars(base).keys()
    }
    if not definers:
        return _Manner.PLAIN
    if definers == {"transformers.PreTrainedModel"}:
        return _Manner.TRANSFORMER
    if definers == {"torch.RNNBase"}:
        return _Manner.RECURRENT
    is_lightning = all(name.endswith("._DeviceDtypeModuleMixin") for name in definers)
    return _Manner.LIGHTNING if is_lightning else _Manner.OWN


def _moves_itself(module: nn.Module, manner: _Manner) -> bool:
    is_quantised = manner is _Manner.TRANSFORMER and vars(module).get("is_quantized", False)
    return (manner is _Manner.OWN or is_quantised) and not is_running(module)


def _leave_to_themselves(modules: list[nn.Module], move: "Move") -> set[int]:
    """Moves each module by its own method. Returns their ids and those of their submodules."""
    done: set[int] = set()
    for module in modules:  # the outermost come first
        if id(module) not in done:
            move.own_methods.of_module(module)
            if move.device is not None:  # it may well keep some tensors in a wider dtype
                move.unopened.append(module)
            done.update(map(id, module.modules()))
    return done


def _script_slots(root: nn.Module) -> list[tuple[Any, ...]]:
    return [
        (module, _ScriptAttributes(module), name, getattr(module, name))
        for module in root.modules()
        for name in module._concrete_type.get_attributes()  # type: ignore[union-attr, operator]
    ]


def _notes(module: nn.Module, move: "Move") -> dict[str, Any]:
    """The changes that a Lightning module's record of its device and dtype needs."""
    wanted = {"_device": move.device, "_dtype": move.dtype}
    return {name: x for name, x in wanted.items() if x is not None and getattr(module, name) != x}


def _bring_up_to_date(module: Any, manner: _Manner, move: "Move") -> None:
    if manner is _Manner.RECURRENT:
        module._init_flat_weights()
    elif manner is _Manner.LIGHTNING:
        vars(module).update(_notes(module, move))
