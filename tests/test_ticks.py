from pages.components.shell.live import SLOWEST, Ticking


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
