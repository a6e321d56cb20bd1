import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from core.data.mnist import mnist
from core.digits.marks import find_marks
from core.digits.reader import RECIPE, judge, judge_network, shipped_network
from core.digits.strokes import from_strokes, parse_strokes, prepare
from core.digits.training import hands
from core.digits.training.sources import KEPT_OUT, pen_digits
from core.digits.tuning import Copy
from core.errors import Refusal
from core.runs.calls import probes
from pages.components.draw.readers import Reader
from pages.components.draw.reading import _is_familiar
from tests.digits.handwriting import DIGITS, arc, number, placed


def test_the_shipped_network_on_the_test_set(lab):
    answers = lab.call_quick(probes.predict, shipped_network(), mnist().x_test)
    assert np.mean(answers.argmax(axis=1) == mnist().y_test) >= 0.994


def test_the_judge_in_the_server_agrees_with_keras(lab):
    x = np.r_[mnist().x_test[:20], np.random.default_rng(0).integers(0, 255, (5, 784), np.uint8)]
    expected = lab.call_quick(probes.predict, judge_network(), x)
    np.testing.assert_allclose(judge(x), expected, atol=1e-5)


def test_writers_kept_out_of_training_are_read(lab):
    digits = [digit for digit in pen_digits() if digit.writer in KEPT_OUT]
    x = np.array([prepare(digit.strokes).ravel() for digit in digits])
    answers = lab.call_quick(probes.predict, shipped_network(), x).argmax(axis=1)
    assert len({digit.writer for digit in digits}) == 6
    assert np.mean(answers == [int(digit.label) for digit in digits]) >= 0.99


@pytest.mark.parametrize("where", [(250, 10, 10), (40, 230, 5), (100, 0, 170)])
def test_strokes_are_read_at_any_size_and_place(read, where):
    for label, strokes in DIGITS:
        assert read(from_strokes(placed(strokes, *where))) == str(label)
        pixels = prepare(placed(strokes, *where))
        assert ndimage.center_of_mass(pixels) == pytest.approx((14, 14), abs=1.1)
        assert max(np.ptp(axis) + 1 for axis in np.nonzero(pixels > 40)) in (20, 21)


def test_without_preparation_small_digits_are_misread(read):
    right = [read(from_strokes(placed(s, 60, 200, 10)), False) == str(y) for y, s in DIGITS]
    assert np.mean(right) < 0.5


SQUARE = [(0, 0), (100, 0), (100, 100), (0, 100), (0, 0)]
WRITTEN = [
    ("11", [[(20, 0), (20, 100)], [(70, 0), (70, 100)]]),
    ("10", [[(0, 0), (0, 100)], arc(50, 50, 30, 50, 0, 360)]),
    ("0", [arc(50 + n, 50 - n, 30 + n, 48, 0, 360) for n in (0, 2, 4)]),
    ("5", [[(30, 8), (26, 45), *arc(45, 70, 33, 30, 245, 510)], [(36, 0), (95, -3)]]),
    ("8", [arc(50, 21, 22, 21, 90, 450), arc(50, 73, 28, 27, 270, 630)]),
    ("7", [*DIGITS[10][1], [(250, 90)]]),
    ("3?4", [*number("3"), [(105, 98)], *placed(number("4"), 100, 120, 0)]),
    ("47 / 205", number("47") + placed(number("205"), 100, 0, 150)),
    ("12 34", placed(number("12"), 50, 0, 0) + placed(number("34"), 50, 180, 0)),
    ("?", [SQUARE]),
    ("?", [[(0, 100), (40, 0), (80, 100)], [(15, 62), (65, 62)]]),
    ("?", [[(0, 0), (0, 100)], [(70, 0), (70, 100)], [(0, 50), (70, 50)]]),
    ("4?", [*number("4"), *placed([SQUARE], 100, 130, 0)]),
]


@pytest.mark.parametrize(("text", "strokes"), WRITTEN, ids=[text for text, _ in WRITTEN])
def test_ink_is_split_into_digits_and_other_marks_in_any_order(read, text, strokes):
    for ordered in (strokes, strokes[::-1]):
        assert read(from_strokes(placed(ordered, 90, 10, 10))) == text


def marks_of(strokes):
    return find_marks(from_strokes(placed(strokes, 90, 10, 10)), judge)


def test_digits_that_touch_or_are_small_beside_the_rest_are_only_guesses():
    def suspects(size, left):
        return [it.suspect for it in marks_of(number("0") + placed(number("0"), size, left, 0))]

    assert suspects(100, 90) == ["", ""]
    assert suspects(100, 62) == ["Marks that touch may be split wrongly."] * 2
    assert suspects(38, 130) == ["", "That may not be a digit."]


def test_a_copy_that_knows_a_shape_still_refuses_a_speck_of_it():
    one = [[(50, 0), (50, 100)]]
    whole, speck = marks_of(one + placed(one, 18, 120, 80))
    copy = Copy("copy", "", "", "", RECIPE, np.array([whole.pixels]), [1], (0, 1), (1, 1))
    reader = Reader(None, "Your copy", copy=copy)
    assert "too small" in speck.doubt and copy.has_seen(speck.pixels)
    assert [_is_familiar(reader, mark) for mark in (whole, speck)] == [True, False]


def test_random_numbers_are_read_whole(read):
    rng = np.random.default_rng(0)
    for size in rng.integers(2, 5, 30):
        labels, shapes = zip(
            *(DIGITS[n] for n in rng.integers(len(DIGITS), size=size)), strict=True
        )
        row = hands.in_a_row([placed(shape, 100, 0, 0) for shape in shapes], rng, (0.15, 0.4))
        assert read(from_strokes(placed(row, 5000, 5, 99))).replace(" ", "") == "".join(
            map(str, labels)
        )


def test_dots_dashes_and_scribbles_are_doubted(read):
    rng = np.random.default_rng(0)
    zigzag = [(40 + 200 * (n % 2), 40 + 25 * n) for n in range(8)]
    marks = [[(99, 99)], [(99, 99), (103, 104)], [(20, 99), (250, 105)], zigzag]
    for mark in [*marks, *rng.uniform(20, 260, (20, 20, 2))]:
        assert read(from_strokes(parse_strokes([mark]))) == "?"
    assert read(from_strokes(parse_strokes(rng.uniform(0, 280, (2000, 2, 2))))) == "?"


ANYTHING = st.recursive(st.floats() | st.integers() | st.text(max_size=2) | st.none(), st.lists)
STROKES = st.lists(st.lists(st.tuples(st.floats(), st.floats(-50, 400)), max_size=8), max_size=4)


@given(ANYTHING | STROKES, st.booleans())
def test_any_stroke_data_gives_a_picture_or_a_refusal(raw, prepared):
    try:
        strokes = parse_strokes(raw)
    except Refusal as refusal:
        assert "Clear" in str(refusal)
    else:
        if strokes:
            marks = find_marks(from_strokes(strokes), lambda x: np.eye(11)[x.sum(1) % 11], prepared)
            assert 1 <= len(marks) <= len(strokes)
            assert all(mark.pixels.shape == (28, 28) for mark in marks)
            assert all(0 <= at <= 1 for mark in marks for at in mark.box)


def test_the_evidence_lies_on_the_ink_and_predicts_what_fading_it_does(lab):
    pixels = mnist().x_test[8].reshape(28, 28)

    def lead(pixels):
        reading = lab.call_quick(probes.read_digit, shipped_network(), pixels)
        p = reading.probabilities[int(mnist().y_test[8])]
        return np.log(p / (1 - p)), reading.evidence

    before, evidence = lead(pixels)
    assert not evidence[pixels == 0].any()
    assert lead(np.where(evidence > 0, pixels // 2, pixels))[0] < before
