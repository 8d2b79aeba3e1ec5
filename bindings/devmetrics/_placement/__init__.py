"""The parts of DeviceArbiter that deal with Python's objects. Tensors are moved natively."""

from devmetrics import _native
from devmetrics._placement import pickling
from devmetrics._placement.locating import locate
from devmetrics._placement.repairing import repair


def add_placement_methods() -> None:
    for kind, name, method in [
        (_native.DeviceArbiter, "locate", locate),
        (_native.DeviceArbiter, "repair", repair),
        (_native.DeviceArbiter, "__reduce__", pickling.reduce_arbiter),
        (_native.Kernel, "__reduce__", pickling.reduce_kernel),
    ]:
        setattr(kind, name, method)
