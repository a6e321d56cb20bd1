from collections import Counter

from core.runs.lanes import MOST_COMPILATIONS, SPARE_COMPILATIONS, Lane, lane_for


def lane(compiled, idle=True):
    return Lane(worker=None, waiting=idle, warm=True, compiled=set(compiled))


def test_a_job_goes_where_it_is_compiled_and_a_new_one_where_there_is_room():
    lanes = [lane("abc"), lane("d")]
    assert lane_for("a", lanes, Counter("aaaa"), large=False) is lanes[0]
    assert lane_for("z", lanes, Counter("z"), large=False) is lanes[1]


def test_a_structure_is_compiled_twice_only_to_even_out_the_load():
    lanes = [lane("abc", idle=False), lane("de")]
    assert lane_for("a", lanes, Counter("abcde"), large=False) is None
    assert lane_for("a", lanes, Counter("abcd"), large=False) is lanes[1]
    assert lane_for("a", lanes, Counter("abcd"), large=True) is None


def test_a_job_does_not_wait_behind_an_errand():
    lanes = [lane("a"), lane("")]
    lanes[0].errands = 1
    assert lane_for("a", lanes, Counter("a"), large=False) is lanes[1]


def test_a_worker_is_kept_for_longer_while_its_compilations_are_in_use():
    assert not lane(range(SPARE_COMPILATIONS)).is_worn(set())
    assert lane(range(SPARE_COMPILATIONS + 1)).is_worn(set())
    assert not lane(range(SPARE_COMPILATIONS + 1)).is_worn({0})
    everything = set(range(100))
    assert not lane(range(MOST_COMPILATIONS)).is_worn(everything)
    assert lane(range(MOST_COMPILATIONS + 1)).is_worn(everything)
