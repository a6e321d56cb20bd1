"""Every lesson is run for real. So are those in the folder MLP_PLAYGROUND_LESSONS."""

import pytest

from core.course.figures import PERCENT, Figures, Measure
from core.course.glossary import terms_in
from core.course.goals import Goal
from core.course.lesson import FOLDER, Paragraph, lesson_files
from core.errors import Refusal
from core.runs.config import Config
from core.runs.experiments import EXPERIMENTS
from pages.components.lessons.benches import BENCHES
from pages.components.lessons.catalogue import course
from pages.components.lessons.pictures import PICTURES

COURSE = course(Config().lessons)
SEEDS = 3


def figures_of(lab, session, bench, chosen):
    """For each of the `chosen` settings. They train side by side, as in a lesson."""
    runs = [session.start(*bench.job(it), pace=False) if bench.kind else None for it in chosen]
    ended = [run and session.wait(run, 300) for run in runs]
    return [bench.figures(lab, it, run) for it, run in zip(chosen, ended, strict=True)]


def test_every_file_is_a_lesson_and_every_experiment_has_one():
    assert COURSE.mistakes == []
    assert len(COURSE.lessons) >= len(lesson_files()) >= 12
    assert {it.lesson for it in EXPERIMENTS.values()} <= COURSE.lessons.keys()
    assert {name for bench in BENCHES.values() for name in bench.pictures} == PICTURES.keys()


@pytest.mark.parametrize("name", COURSE.lessons)
def test_a_lessons_claims_hold_and_its_challenge_is_fair(lab, session, name):
    lesson = COURSE.lessons[name]
    bench, challenge = BENCHES[lesson.bench], lesson.challenge
    for seed in range(SEEDS if bench.kind else 1):
        chosen = [bench.reseeded(lesson.link(it.settings), seed) for it in lesson.runs.values()]
        figures = dict(zip(lesson.runs, figures_of(lab, session, bench, chosen), strict=True))
        for paragraph in lesson.explain:
            written = paragraph.written(figures)
            assert paragraph.claims
            assert paragraph.failed_claims(figures) == [], (seed, written)
            assert "not a number" not in written

    links = lesson.link(challenge.settings), lesson.link(challenge.settings, challenge.solution)
    assert {name for name, _ in links[1].items() - links[0].items()} <= set(challenge.controls)
    start, solution = figures_of(lab, session, bench, [bench.chosen(link) for link in links])
    assert not all(it.met for it in challenge.goal.conditions(bench.measures, start))
    assert [it for it in challenge.goal.conditions(bench.measures, solution) if not it.met] == []


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('bench = "softmax"', 'bench = "soft"', "bench “soft” is not one of"),
        ("shift=50", "shift=lots", "Shift (shift) must be"),
        ("shift=50", "shove=50", "no setting called shove"),
        ("minutes = 6", "minutes 6", "line 2"),
        ("[predict]", "[guess]", "lacks 'predict'"),
        ("hint =", "tip =", "'tip'"),
        ("{ loss = 0.1 }", "{ lots = 0.1 }", "measure “lots”"),
        ("{ loss = 0.1 }", '{ loss = "low" }', "number"),
        ('settings = "shift=50"', "settings = { shift = 50 }", "settings should be text"),
        ("plain.loss }}", "plain.los }}", "los"),
        ('wrong.loss"]', 'wrung.loss"]', "wrung"),
    ],
)
def test_a_teachers_mistake_is_named_and_costs_only_that_lesson(tmp_path, old, new, named):
    text = (FOLDER / "04-softmax.toml").read_text(encoding="utf-8")
    (tmp_path / "04a-mine.toml").write_text(text, encoding="utf-8-sig")
    (tmp_path / "50-broken.toml").write_text(text.replace(old, new), encoding="utf-8")
    lessons, (mistake,) = course(tmp_path)
    assert list(lessons)[3:6] == ["softmax", "mine", "descent"]
    assert "50-broken.toml" in mistake
    assert named in mistake


def figures(accuracy):
    measures = {"accuracy": Measure("Accuracy", lambda it: it, PERCENT)}
    return measures, Figures(measures, accuracy)


def test_a_text_quotes_figures_and_a_false_claim_is_known():
    paragraph = Paragraph("It got {{ a.accuracy }}.", ["a.accuracy > 0.9"])
    assert paragraph.written({"a": figures(0.5)[1]}) == "It got 50.0%."
    for accuracy, failed in [(0.95, 0), (0.5, 1), (None, 1)]:
        assert len(paragraph.failed_claims({"a": figures(accuracy)[1]})) == failed
    with pytest.raises(Refusal, match="acuracy"):
        Paragraph("{{ a.acuracy }}").written({"a": figures(0.5)[1]})


@pytest.mark.parametrize(
    ("accuracy", "met", "found"),
    [
        (0.94999999, True, "95%"),
        (0.9498, False, "94.98%"),
        (None, False, "not a number"),
    ],
)
def test_a_goal_is_judged_on_the_number_and_never_contradicts_its_words(accuracy, met, found):
    (condition,) = Goal(at_least={"accuracy": 0.95}).conditions(*figures(accuracy))
    assert condition == ("Accuracy: at least 95%", found, met)


def test_terms_are_found_where_they_appear():
    found = terms_in("Weight decay shrinks the weights of dead\nunits. Rowing is no term.")
    assert [term.name for term in found] == ["Weight decay", "Weight", "Dead unit"]
    assert "kernel" in found[1].entry
