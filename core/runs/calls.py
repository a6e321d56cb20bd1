"""The modules whose functions run in workers: `lab.call_quick(probes.predict, network, x)`.

A type checker sees the real modules. At run time these are stand-ins that only know names, so
that the server never imports TensorFlow.
"""

from typing import TYPE_CHECKING, ParamSpec, TypeVar

from core.runs.remote import RemoteModule

__all__ = ["engine", "explorer", "probes", "saving", "tune"]

P = ParamSpec("P")
R = TypeVar("R")

if TYPE_CHECKING:
    from core.nn import engine, explorer, probes, saving, tune
else:
    engine = RemoteModule("core.nn.engine")
    explorer = RemoteModule("core.nn.explorer")
    probes = RemoteModule("core.nn.probes")
    saving = RemoteModule("core.nn.saving")
    tune = RemoteModule("core.nn.tune")
