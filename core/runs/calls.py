"""The modules whose functions run in workers: `lab.call_quick(probes.predict, network, x)`.

A type checker sees the real modules. At run time these are stand-ins that only know names, so
that the server never imports TensorFlow.
"""

from typing import TYPE_CHECKING, ParamSpec, TypeVar

from core.runs.remote import RemoteModule

__all__ = [
    "backprop",
    "engine",
    "explorer",
    "follow",
    "insight",
    "landscape",
    "pen",
    "plane",
    "probes",
    "saving",
    "spread",
    "tune",
]

P = ParamSpec("P")
R = TypeVar("R")

if TYPE_CHECKING:
    from core.nn import (
        backprop,
        engine,
        explorer,
        follow,
        insight,
        landscape,
        pen,
        plane,
        probes,
        saving,
        spread,
        tune,
    )
else:
    backprop = RemoteModule("core.nn.backprop")
    engine = RemoteModule("core.nn.engine")
    explorer = RemoteModule("core.nn.explorer")
    follow = RemoteModule("core.nn.follow")
    insight = RemoteModule("core.nn.insight")
    landscape = RemoteModule("core.nn.landscape")
    pen = RemoteModule("core.nn.pen")
    plane = RemoteModule("core.nn.plane")
    probes = RemoteModule("core.nn.probes")
    saving = RemoteModule("core.nn.saving")
    spread = RemoteModule("core.nn.spread")
    tune = RemoteModule("core.nn.tune")
