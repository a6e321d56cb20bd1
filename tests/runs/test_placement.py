import time
from collections import Counter

from core.runs.placement import MOST_COMPILATIONS, SPARE_COMPILATIONS, WorkerState, choose_worker


def worker(compiled, idle=True):
    return WorkerState(worker=None, waiting=idle, warm=True, compiled=set(compiled))


def test_a_job_goes_where_it_is_compiled_and_a_new_one_where_there_is_room():
    pool = [worker("abc"), worker("d")]
    assert choose_worker("a", pool, Counter("aaaa"), stays=False) is pool[0]
    assert choose_worker("z", pool, Counter("z"), stays=False) is pool[1]


def test_a_structure_is_compiled_twice_only_to_even_out_the_load():
    pool = [worker("abc", idle=False), worker("de")]
    assert choose_worker("a", pool, Counter("abcde"), stays=False) is None
    assert choose_worker("a", pool, Counter("abcd"), stays=False) is pool[1]
    assert choose_worker("a", pool, Counter("abcd"), stays=True) is None


def test_a_job_does_not_wait_behind_a_slow_call():
    pool = [worker("a"), worker("")]
    pool[0].reservations = 1
    assert choose_worker("a", pool, Counter("a"), stays=False) is pool[1]


def test_a_job_that_stays_queues_among_slow_calls_that_go_on_and_on():
    pool = [worker("a"), worker("")]
    pool[0].reservations = 1
    assert choose_worker("a", pool, Counter("a"), stays=True) is None
    pool[0].reserved_since = time.monotonic() - 60
    assert choose_worker("a", pool, Counter("a"), stays=True) is pool[0]


def test_a_worker_is_kept_for_longer_while_its_compilations_are_in_use():
    assert not worker(range(SPARE_COMPILATIONS)).needs_restart(set())
    assert worker(range(SPARE_COMPILATIONS + 1)).needs_restart(set())
    assert not worker(range(SPARE_COMPILATIONS + 1)).needs_restart({0})
    everything = set(range(100))
    assert not worker(range(MOST_COMPILATIONS)).needs_restart(everything)
    assert worker(range(MOST_COMPILATIONS + 1)).needs_restart(everything)
