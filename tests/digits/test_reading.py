import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from core.data.mnist import mnist
from core.digits.pictures import from_picture
from core.digits.reader import shipped_network
from core.digits.strokes import from_strokes, parse_strokes
from core.errors import Refusal
from core.runs.calls import probes
from tests.digits.handwriting import DIGITS, arc, encoded, paint, photo, placed

LABELS = [label for label, _ in DIGITS]


@pytest.fixture
def read(lab):
    def answers(drawings, network=None):
        x = np.array([drawing.pixels.ravel() for drawing in drawings])
        return (
            lab.call_quick(probes.predict, network or shipped_network(), x).argmax(axis=1).tolist()
        )

    return answers


def test_the_shipped_network_on_the_test_set(lab):
    answers = lab.call_quick(probes.predict, shipped_network(), mnist().x_test)
    assert np.mean(answers.argmax(axis=1) == mnist().y_test) >= 0.994


@pytest.mark.parametrize("where", [(250, 10, 10), (40, 230, 5), (100, 0, 170)])
def test_strokes_are_read_at_any_size_and_place(read, where):
    drawings = [from_strokes(placed(strokes, *where)) for _, strokes in DIGITS]
    assert read(drawings) == LABELS
    for drawing in drawings:
        assert not drawing.doubt
        assert ndimage.center_of_mass(drawing.pixels) == pytest.approx((14, 14), abs=1.1)
        assert max(np.ptp(axis) + 1 for axis in np.nonzero(drawing.pixels > 40)) in (20, 21)


def test_without_preparation_small_digits_are_misread(read):
    drawings = [from_strokes(placed(strokes, 60, 200, 10), prepared=False) for _, strokes in DIGITS]
    assert np.mean(np.equal(read(drawings), LABELS)) < 0.5


def test_dots_dashes_and_scribbles_are_doubted():
    rng = np.random.default_rng(0)
    zigzag = [(40 + 200 * (n % 2), 40 + 25 * n) for n in range(8)]
    marks = [[(99, 99)], [(99, 99), (103, 104)], [(20, 99), (250, 105)], zigzag]
    for mark in [*marks, *rng.uniform(20, 260, (20, 20, 2))]:
        assert from_strokes(parse_strokes([mark])).doubt


ANYTHING = st.recursive(st.floats() | st.integers() | st.text(max_size=2) | st.none(), st.lists)
STROKES = st.lists(st.lists(st.tuples(st.floats(), st.floats(-50, 400)), max_size=8), max_size=4)


@given(ANYTHING | STROKES, st.booleans())
def test_any_stroke_data_gives_a_picture_or_a_refusal(raw, prepared):
    try:
        strokes = parse_strokes(raw)
    except Refusal as refusal:
        assert "Clear" in str(refusal)
    else:
        assert not strokes or from_strokes(strokes, prepared).pixels.shape == (28, 28)


def canvas(mode, size, paper, pen, width, where, format="PNG"):
    return lambda s: encoded(
        paint(Image.new(mode, size, paper), placed(s, *where), pen, width), format
    )


PICTURES = {
    "photo": photo,
    "squared paper": lambda s: photo(s, grid=(160, 178, 205), tilt=0.06),
    "dark squares, small digit": lambda s: photo(
        s, grid=(135, 135, 140), tilt=-0.03, size=260, width=5
    ),
    "sheet on a desk": lambda s: photo(s, desk=True, size=400),
    "pencil": lambda s: photo(s, pen=(150, 150, 150), shadow=0.3),
    "marker": lambda s: photo(s, pen=(190, 30, 30), width=75),
    "thin on a large canvas": canvas("RGB", (2400, 1400), "white", "black", 1, (70, 1900, 200)),
    "light on dark": canvas(
        "RGB", (400, 400), (25, 40, 35), (235, 235, 220), 14, (250, 70, 60), "WEBP"
    ),
    "thick and filling": canvas("L", (280, 280), 0, 255, 36, (230, 25, 25)),
    "black in alpha": canvas("RGBA", (300, 300), (0, 0, 0, 0), (0, 0, 0, 255), 9, (200, 50, 40)),
    "white in alpha": canvas("LA", (300, 300), (255, 0), (255, 255), 9, (200, 50, 40)),
    "16 bits": canvas("I;16", (200, 200), 60000, 9000, 7, (140, 30, 30)),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_pictures_are_read(read, kind):
    drawings = [from_picture(PICTURES[kind](strokes))[0] for _, strokes in DIGITS]
    assert read(drawings) == LABELS
    assert not any(drawing.doubt for drawing in drawings)


@pytest.mark.parametrize("inverted", [False, True])
def test_mnist_digits_survive_being_uploaded(read, inverted):
    images = mnist().x_test[:300].reshape(-1, 28, 28)
    drawings = [
        from_picture(encoded(Image.fromarray(255 - i if inverted else i)))[0] for i in images
    ]
    assert np.mean(read(drawings) == mnist().y_test[:300]) >= 0.98


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: encoded(Image.new("RGB", (300, 200), "white")), "blank"),
        (lambda: encoded(Image.new("RGBA", (1, 1))), "blank"),
        (lambda: photo([]), "blank"),
        (lambda: photo([], grid=(160, 178, 205), tilt=0.06), "blank"),
        (lambda: photo(DIGITS[0][1])[:5000], "broken"),
        (lambda: b"not a picture", "broken"),
        (lambda: encoded(Image.new("1", (9000, 9000))), "too large"),
    ],
)
def test_a_picture_without_a_digit_is_refused_with_the_reason(content, words):
    with pytest.raises(Refusal, match=words):
        from_picture(content())


def test_the_evidence_lies_on_the_ink_and_predicts_what_fading_it_does(lab):
    pixels = mnist().x_test[8].reshape(28, 28)

    def lead(pixels):
        reading = lab.call_quick(probes.read_digit, shipped_network(), pixels)
        p = reading.probabilities[int(mnist().y_test[8])]
        return np.log(p / (1 - p)), reading.evidence

    before, evidence = lead(pixels)
    assert not evidence[pixels == 0].any()
    assert lead(np.where(evidence > 0, pixels // 2, pixels))[0] < before


def test_tuning_cuts_errors_on_a_writers_unseen_digits_and_keeps_mnist(lab, read):
    quirks = [
        (1, [[(10, 12), (70, 0), (55, 100)]]),
        (4, [[(55, 0), (20, 80), (60, 85), (68, 60), (66, 100)]]),
    ]
    quirks += [(9, [arc(50, 18, 18, 18, 300, 20) + arc(45, 65, 35, 35, 300, 520)])]
    rng = np.random.default_rng(0)

    def written(copies):
        wobbly = (
            from_strokes([s + rng.normal(0, 3, s.shape) for s in placed(strokes, 200, 30, 30)])
            for _ in range(copies)
            for _, strokes in quirks
        )
        return list(wobbly), [label for label, _ in quirks] * copies

    (taught, labels), (unseen, truth) = written(3), written(20)
    tuned = lab.fine_tune(shipped_network(), [drawing.pixels for drawing in taught], labels)
    before, after = (np.not_equal(read(unseen, n), truth).sum() for n in (None, tuned.network))
    assert after < before / 2
    assert tuned.mnist[0] - tuned.mnist[1] < 0.005
