"""An extension of Griffe that gives the compiled module's stub the docstrings of the real thing."""

import inspect
from typing import Any

import griffe

from devmetrics import _native


class NativeDocstrings(griffe.Extension):
    def on_package(self, *, pkg: griffe.Module, **kwargs: Any) -> None:
        stub = pkg["_native"]
        describe_members(stub, _native)
        # This base of Metric and MetricGroup exists only in the stub.
        describe_members(stub["_Stateful"], _native.Metric)


def describe_members(stub: Any, built: object) -> None:
    # Griffe leaves out a function that has only overloads, so the first one stands for it.
    for name, overloads in stub.overloads.items():
        if overloads and name not in stub.members:
            stub.set_member(name, overloads[0])
    for name, member in stub.members.items():
        real = getattr(built, name, None)
        if member.is_alias or real is None or name.startswith("_"):
            continue
        if real.__doc__ and not member.docstring:
            member.docstring = griffe.Docstring(inspect.cleandoc(real.__doc__), parent=member)
        if member.is_class:
            describe_members(member, real)
