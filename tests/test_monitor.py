from unittest.mock import Mock

import pytest

from core.runs.queue import Progress
from core.runs.run import Status
from pages.components.trainer import monitor


@pytest.mark.parametrize(
    ("status", "working", "words"),
    [
        (Status.PAUSED, True, "Pausing: epoch"),
        (Status.STOPPED, True, "Stopping: epoch"),
        (Status.PAUSED, False, "Paused at epoch"),
    ],
)
def test_a_run_is_not_called_halted_while_a_slice_may_land(monkeypatch, status, working, words):
    run = Mock(status=status, epoch=1.0, step=5, steps=10, seconds=1.0, reused=False, unsaved="")
    job = Progress(queued=False, ahead=0, speed=3.0) if working else None
    monkeypatch.setattr(monitor, "session", lambda: Mock(progress=lambda _: job))
    monkeypatch.setattr(monitor.st, "progress", bar := Mock())
    monitor.progress(run)
    assert bar.call_args.args[1].startswith(words)
