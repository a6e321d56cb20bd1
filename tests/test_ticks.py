from unittest.mock import Mock

import pytest

from core.runs.queue import Progress
from core.runs.run import Status
from pages.components.shell.live import SLOWEST, Ticking
from pages.components.trainer import monitor


def test_ticks_slow_down_with_the_tabs_that_are_ticking():
    now = 0.0
    ticking = Ticking(lambda: now)
    assert {ticking.interval("one", 0.12) for _ in range(50)} == {0.12}
    intervals = [ticking.interval(f"tab {number}", 0.12) for number in range(100)]
    assert intervals == sorted(intervals)
    assert (intervals[2], intervals[28], intervals[-1]) == (0.12, 1.5, SLOWEST)
    now += 5 * SLOWEST
    assert ticking.interval("one", 0.12) == 0.12


def test_a_long_watch_slows_ticks_only_in_a_crowd():
    ticking = Ticking(lambda: 0.0)
    assert ticking.interval("one", 0.12, watched=600) == 0.12
    for number in range(29):
        ticking.interval(f"tab {number}", 0.12)
    assert [ticking.interval("one", 0.12, watched) for watched in (5, 7, 600)] == [1.5, 3, 4.5]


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
