from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.course.answers import read_answers
from core.course.homework import Homework, digest_of, read_token
from core.course.marking import Marking
from core.data.sources import toy_source
from core.data.tabular import Problem
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe.presets import TOYS
from tests.helpers import eventually
from tests.test_tabular import shop

CIRCLE, START = toy_source(Toy(pattern="circle")), TOYS["Default"].but(epochs=20)
HOMEWORK = Homework(
    "Few & <b>small</b>?", goal=0.95, units=32, locked=("epochs",), **CIRCLE._asdict()
).but(start=urlencode(START.spelled()))


def link(homework=HOMEWORK, page="playground", **settings):
    query = {"pattern": "circle", "epochs": 20} | settings | {"homework": homework.token}
    return f"http://localhost:8501/{page}?{urlencode(query)}"


@given(st.text(max_size=500), st.floats(0, 1e30), st.booleans(), st.integers(1, 40))
def test_a_challenge_survives_its_link_and_a_cut_one_is_refused(question, goal, fix, cut):
    homework = HOMEWORK.but(question=question, goal=goal, fix=fix)
    assert read_token(homework.token) == homework
    with pytest.raises(Refusal, match="damaged"):
        read_token(homework.token[:-cut])


@pytest.mark.parametrize(
    "form",
    [
        "{}, {}",
        "{}\t{}",
        '"{}";"{}"',
        "{}: <{}>",
        "{1} {0}",
        "{}\r\n\r\n{}",
        " {} | {}. ",
        "{},{},4 May",
    ],
)
def test_a_list_is_read_however_it_was_pasted(form):
    text = "\n".join(form.format(name, link(seed=n)) for n, name in enumerate(["O'Neil, Z", "李"]))
    answers = read_answers(f"\n{text}\n\n", link())
    assert [(it.name, it.work, it.note) for it in answers] == [
        ("O'Neil, Z", (CIRCLE, START), ""),
        ("李", (CIRCLE, START.but(seed=1)), ""),
    ]


def test_names_below_their_links_are_not_given_to_the_wrong_work():
    with pytest.raises(Refusal, match="below their links"):
        read_answers(f"{link()}\nA\n{link(seed=1)}\nB", link())


def test_locked_hand_set_weights_lock_the_shape_that_they_fit():
    homework = HOMEWORK.but(locked=("weights",), start="hidden=none&weights=1_1_0")
    assert {"hidden", "features", "normalisation"} <= set(homework.fixed)


def test_too_many_answers_are_refused():
    assert len(read_answers(f"A {link()}\n" * 100, link())) == 100
    with pytest.raises(Refusal, match="Up to 100"):
        read_answers(f"A {link()}\n" * 101, link())


def test_answers_are_trained_again_and_nothing_in_a_link_is_believed(lab, session, train):
    easier = HOMEWORK.but(goal=0.1, units=0, locked=())
    lines = {
        "good": (link(), "Met", ""),
        "twin": (link(accuracy=1), "Met", "Same settings as line 1."),
        "slow": (link(easier, learning_rate=0.00001, accuracy=1), "Not met", "at least 95%"),
        "wide": (link(easier, hidden="64-64"), "Not met", "at most 32, but it has 128"),
        "long": (link(epochs=200), "Not met", "locked: Epochs"),
        "rounds": (link(rounds=5), "Not met", "locked: Rounds"),
        "easy": (link(pattern="blobs"), "Not met", "locked: Pattern"),
        "added": (link(added="0_0_1"), "Not met", "locked: Added points"),
        "blind": (link(features="none"), "Not met", "input feature"),
        "typo": (link(hidden="many"), "Bad line", "Hidden layers (hidden) must be"),
        "cut": (link(hidden="16-16-64").partition("-64")[0], "Bad line", "cut short"),
        "lost": (link(page="mnist_trainer"), "Bad line", "another page"),
        "=1+1": ("", "Bad line", "no link"),
    }
    text = "\n".join(f"{name} {line[0]}" for name, line in lines.items())
    marking = Marking(lab, session.visitor, link(), text)
    marking.start()
    eventually(lambda: not session.active(marking.id))
    rows = Marking.latest(lab, session.visitor).table()
    assert [(row.line, row.name) for row in rows] == list(enumerate(lines, start=1))
    for row, (_, verdict, why) in zip(rows, lines.values(), strict=True):
        assert (row.verdict, why in row.why) == (verdict, True), row
    assert "another challenge" in rows[2].why
    assert session.runs() == []
    assert rows[0].result == train(CIRCLE, START).score.test_metric

    kept = {run.id for run in session.runs(marking.id) if run.recipe == START}
    Marking(lab, session.visitor, link(), f"good {link()}").start()
    assert {run.id for run in session.runs(marking.id)} == kept
    assert Marking.latest(lab, "someone else") is None
    session.delete()
    assert Marking.latest(lab, session.visitor) is None


def test_a_table_is_known_by_its_content():
    def digest(frame, target="price"):
        return digest_of(Problem.of(frame, target, [it for it in frame if it != target]))

    table = shop(100)
    assert digest(table) == digest(table.copy())
    assert digest(table) != digest(table.assign(price=table.price + 1))
