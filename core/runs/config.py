"""What an operator can set, through environment variables. docs/deployment.md lists them."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import loky
import platformdirs
import psutil

from core.runs.budgets import MB, SHARED_SLICES_BYTES

SERVER_AND_PROBE_MB = 1000
WORKER_MB = 450
CGROUP_MEMORY = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit() -> int:
    """Bytes of memory in the machine or, if that is less, the container."""
    limits = [path.read_text().strip() for path in map(Path, CGROUP_MEMORY) if path.exists()]
    return min([psutil.virtual_memory().total, *(int(text) for text in limits if text.isdigit())])


def worker_count(cores: int, memory: int) -> int:
    """A training worker for each core, as far as memory allows."""
    return max(1, min(cores, 8, (memory // 2**20 - SERVER_AND_PROBE_MB) // WORKER_MB))


def _variable(name: str) -> str:
    return os.environ.get(f"MLP_PLAYGROUND_{name}", "")


@dataclass(frozen=True)
class Config:
    home: Path = field(
        default_factory=lambda: Path(
            _variable("HOME") or platformdirs.user_data_dir("mlp-playground", appauthor=False)
        )
    )
    workers: int = field(
        default_factory=lambda: (
            int(_variable("WORKERS") or 0) or worker_count(loky.cpu_count(), memory_limit())
        )
    )
    lessons: Path | None = field(
        default_factory=lambda: Path(folder) if (folder := _variable("LESSONS")) else None
    )
    dask: str = field(default_factory=lambda: _variable("DASK"))
    disk_mb: int = field(default_factory=lambda: int(_variable("DISK_MB") or 5000))
    shared_mb: int = field(
        default_factory=lambda: int(_variable("SHARED_MB") or SHARED_SLICES_BYTES // MB)
    )
    grace_seconds: float = field(default_factory=lambda: float(_variable("GRACE_SECONDS") or 120))
