"""The playground's frames, against a network written out in NumPy."""

import base64
import gzip
import json
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from core.data.frames import count_reels, packed, reel_steps
from core.data.plan import Plan
from core.data.sources import toy_source
from core.data.toys import MOST_ADDED, Toy, toy_data, toy_preparation
from core.errors import Refusal
from core.export import training_script
from core.nn import loop, plane
from core.recipe.numbers import MOST_WEIGHTS
from core.recipe.presets import TOYS
from core.runs import films

RECIPE = TOYS["Default"]
SGD = RECIPE.but(hidden=(2,), optimizer="sgd", schedule="constant", learning_rate=0.5, epochs=30)
CORNERS, XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])


def random_weights(*sizes):
    rng = np.random.default_rng(sum(sizes))
    shapes = [shape for a, b in pairwise(sizes) for shape in ((a, b), (b,))]
    return [rng.normal(0, 0.7, shape).astype(np.float32) for shape in shapes]


def forward(weights, x):
    """Each hidden layer's outputs, then the score."""
    values = [x]
    for kernel, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        values.append(np.tanh(values[-1] @ kernel + bias))
    return [*values[1:], (values[-1] @ weights[-2] + weights[-1])[:, 0]]


def square(side, low=-3, high=3):
    ticks = np.linspace(low, high, side)
    return np.array([(x1, x2) for x2 in ticks[::-1] for x1 in ticks])


def cross_entropy(scores, y):
    return np.mean(np.logaddexp(0, scores) - y * scores)


def unpacked(low, high, size, top, rises):
    steps = np.frombuffer(base64.b64decode(rises), f"<u{size}").reshape(len(low), -1)
    levels = steps.astype(int).cumsum(axis=1) % 256**size
    return np.c_[low] + levels / top * (np.c_[high] - np.c_[low])


def test_a_frame_of_the_plane():
    toy = Toy("circle", noise=0.3, features=("x2", "product"), added=(2.5, 2.5, 1.0))
    recipe = RECIPE.but(hidden=(18, 5), dropout=0.5, training_rows=100, validation=0.2)
    weights, (places, y) = random_weights(2, 18, 5, 1), toy.points()
    frame = plane.frame(toy, recipe, weights, 7)

    def through(places):
        return forward(weights, np.c_[places[:, 1], places[:, 0] * places[:, 1] / 3])

    assert (*places[0], y[0]) == (2.5, 2.5, 1)
    for figures, rows in [(frame.train, slice(100)), (frame.test, slice(421, 601))]:
        scores = through(places[rows])[-1]
        expected = cross_entropy(scores, y[rows]), np.mean((scores > 0) == y[rows])
        assert figures == pytest.approx(expected, rel=1e-5)
    blue = 1 / (1 + np.exp(-through(square(61))[-1]))
    np.testing.assert_allclose(frame.answer, 2 * blue - 1, atol=1e-5)
    first, second, scores = through(np.r_[square(25), places])
    np.testing.assert_allclose(frame.units[0], first[:625, :16].T, atol=1e-5)
    np.testing.assert_allclose(frame.units[1], second[:625].T, atol=1e-5)

    kernel_at, bias_at = frame.layers[1].starts
    assert frame.weights[kernel_at + 3 * 5 + 4] == frame.layers[1].kernel[3, 4] == weights[2][3, 4]
    assert frame.weights[bias_at + 4] == frame.layers[1].bias[4] == weights[3][4]

    # The first warp keeps the distances of the principal components, and the last has the score.
    principal = PCA(2).fit(first[:625:4]).transform(first)
    distances = [np.linalg.norm(it - it[0], axis=1) for it in (frame.warps[0].places.T, principal)]
    np.testing.assert_allclose(*distances, atol=1e-4)
    (u, v), (a, b, c) = frame.warps[1]
    np.testing.assert_allclose(a * u + b * v + c, scores, atol=1e-4)
    view = np.linalg.lstsq(second, np.c_[u, v])[0]
    np.testing.assert_allclose(view.T @ view, np.eye(2), atol=1e-3)


def test_the_pieces_add_up_to_the_fit():
    toy = Toy("drawn", drawn=(-1.0, 1.0, 0.0), added=(0.5, 0.0, -1.2))
    weights, (places, y) = random_weights(1, 20, 1), toy.points()
    frame = plane.frame(toy, RECIPE.but(hidden=(20,)), weights, 0)
    x = places[1:, 0]
    np.testing.assert_allclose(y, [-1.2, *np.where(x < 0, 1 + 2 * x / 3, 1 - x / 3)])

    h, fit = forward(weights, np.c_[np.linspace(-3, 3, 121)])
    np.testing.assert_allclose(frame.pieces[:16], (h * weights[2][:, 0]).T[:16], atol=1e-5)
    sent = frame.plain()
    for drawn in (unpacked(**sent["sums"])[16], unpacked(**sent["answer"])[0]):
        np.testing.assert_allclose(drawn, fit, atol=np.ptp(fit) / 4000)
    squared = np.mean((forward(weights, places[:141, :1])[-1] - y[:141]) ** 2)
    assert frame.train == pytest.approx((squared, squared**0.5), rel=1e-5)

    exec(toy_preparation(toy), module := {"np": np})
    np.testing.assert_array_equal(module["prepare"](places[:, 0]), toy_data(toy).x)


def test_normalised_weights_are_found_and_can_be_set():
    toy, recipe = Toy("xor_gate"), SGD.but(normalisation="batch")
    scale, shift, mean, variance = [2, 3], [0.1, -0.2], [0.5, 0.25], [4, 9]
    given = (1, 2, -3, 4, 0.5, -0.5, *scale, *shift, *mean, *variance, 1.5, -2, 0.3)
    frame = plane.first_frame(toy, recipe.but(weights=given))
    a = (CORNERS @ [[1, 2], [-3, 4]] + [0.5, -0.5] - mean) / np.sqrt(variance)
    scores = np.tanh(a * scale + shift) @ [1.5, -2] + 0.3
    assert frame.train.loss == pytest.approx(cross_entropy(scores, XOR), rel=1e-3)
    assert frame.layers[1].starts == (14, 16)
    assert frame.plain()["weights"] == list(given)


def test_every_frame_of_a_replay_is_the_step_that_it_names(lab, train):
    start = (1.0, -1.0, -1.0, 1.0, 0.5, 0.25, 0.5, -0.5, 0.1)
    toy, recipe = Toy("xor_gate"), SGD.but(weights=start, rounds=2)
    flat, expected = np.array(start), []
    for _ in range(61):  # gradient descent by hand
        weights = [flat[:4].reshape(2, 2), flat[4:6], flat[6:8, None], flat[8:]]
        h, scores = forward(weights, CORNERS)
        expected.append((flat, cross_entropy(scores, XOR)))
        error = (1 / (1 + np.exp(-scores)) - XOR) / 4
        delta = np.outer(error, flat[6:8]) * (1 - h**2)
        flat = flat - 0.5 * np.r_[(CORNERS.T @ delta).ravel(), delta.sum(0), error @ h, error.sum()]

    reels = [json.loads(gzip.decompress(films.reel(lab, toy, recipe, n))) for n in range(12)[::-1]]
    frames = [frame for reel in reels[::-1] for frame in reel["frames"]]
    assert [frame["step"] for frame in frames] == list(range(61))
    for frame, (weights, loss) in zip(frames, expected, strict=True):
        assert frame["weights"] == pytest.approx(weights, rel=1e-3, abs=1e-5)
        assert frame["train"]["loss"] == frame["test"]["loss"] == pytest.approx(loss, rel=1e-5)
    run = train(toy_source(toy), recipe)
    assert films.still(lab, toy, run.recipe, run.checkpoint) == frames[-1]
    assert f"weights={start}" in training_script(recipe, toy_data(toy))["train.py"]
    exported = loop.train(recipe, toy_data(toy))[0].weights
    np.testing.assert_allclose(np.concatenate(exported, axis=None), expected[-1][0], rtol=1e-4)
    with pytest.raises(Refusal, match="no reel 12"):
        films.reel(lab, toy, recipe, 12)


def test_the_replay_is_the_run_and_early_stopping_names_its_step(lab, train):
    toy = Toy("circle", noise=0.5)
    recipe = RECIPE.but(epochs=12, learning_rate=0.3, early_stopping=True, label_noise=0.3)
    recipe = recipe.but(dropout=0.2, normalisation="batch")
    run = train(toy_source(toy), recipe)
    last = json.loads(gzip.decompress(films.reel(lab, toy, recipe, 5)))["frames"][-1]
    assert last["step"] == run.step == 144
    assert last["test"]["loss"] == pytest.approx(run.history.scores[-1].test_loss, rel=1e-5)
    kept = films.still(lab, toy, recipe, run.checkpoint)
    assert kept["step"] == 12 * run.score.epoch < run.step
    assert kept["test"]["loss"] == pytest.approx(run.score.test_loss, rel=1e-5)


def test_an_overflow_has_no_frame():
    huge = [np.full(shape, 1e30, np.float32) for shape in [(1, 20), (20,), (20, 1), (1,)]]
    assert plane.frame(Toy("sine"), RECIPE.but(hidden=(20,)), huge, 3) is None


@given(st.integers(1, 1000), st.integers(1, 3), st.sampled_from([32, 100, 512]))
def test_reels_cover_a_run_in_order_and_outlast_a_further_round(epochs, rounds, batch_size):
    recipe = RECIPE.but(epochs=epochs, rounds=rounds, batch_size=batch_size)
    plan, longer = (Plan.of(it, toy_data(Toy())) for it in (recipe, recipe.but(rounds=4)))
    steps = [step for reel in range(count_reels(plan)) for step in reel_steps(plan, reel)]
    assert steps == sorted(set(steps))
    assert (steps[0], steps[-1]) == (0, plan.steps)
    assert steps == [step for reel in range(count_reels(plan)) for step in reel_steps(longer, reel)]


def test_a_large_network_is_not_drawn_by_the_worker_for_quick_questions():
    asked = []
    lab = SimpleNamespace(
        call_quick=lambda *_: asked.append("quick"), call_slow=lambda *_: asked.append("slow")
    )
    for hidden in [(64, 64), (1024, 1024)]:
        films.still(lab, Toy(), RECIPE.but(hidden=hidden))
    assert asked == ["quick", "slow"]


def test_the_longest_link_passes_a_proxy():
    toy = Toy(added=(-2.99, -2.99, -1.0) * MOST_ADDED)
    texts = toy.spelled() | RECIPE.but(weights=(-1.234e-5,) * MOST_WEIGHTS).spelled()
    assert len(urlencode(texts)) < 8100


def test_a_costly_run_is_not_replayed():
    for costly in (RECIPE.but(hidden=(512, 512)), RECIPE.but(batch_size=1)):
        assert count_reels(Plan.of(costly, toy_data(Toy()))) == 0


@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=9), st.sampled_from([1, 2]))
def test_packing_loses_half_a_level_at_most(values, size):
    sent = packed(np.array([values]), size)
    slack = 0.501 * np.ptp(values) / sent["top"] + 1e-12 * np.abs(values).max() + 1e-299
    assert np.abs(unpacked(**sent)[0] - values).max() <= slack


def test_hand_made_data_is_never_taken_for_the_plain_pattern():
    plain = Toy("circle")
    assert toy_source(plain).detail == "pattern=circle&noise=0&train_share=0.7&features=x1%2Cx2"
    one, other = plain.but(added=(1.0, 1.0, 1.0)), plain.but(added=(1.0, 1.0, -1.0))
    assert toy_source(one).title == "Circle + 1 point"
    assert toy_source(one).options == one
    assert one.describe(["added"]) != other.describe(["added"])
    assert one.varied(pattern="xor").added == ()
    assert not np.array_equal(plain.but(data_seed=1).points()[0], plain.points()[0])
    for wrong in ("1_1", "1_1_nan", "1_1_4", "0_0_1_" * 100 + "0_0_1"):
        assert "up to 100 groups of 3" in plain.follow({"added": wrong})[1][0]


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [("and_gate", np.logical_and), ("or_gate", np.logical_or), ("xor_gate", np.logical_xor)],
)
def test_gates_are_their_truth_tables(pattern, rule):
    data = toy_data(Toy(pattern, noise=0.5, train_share=0.1))
    for x, y in [(data.x_train, data.y_train), (data.x_test, data.y_test)]:
        np.testing.assert_array_equal(x, CORNERS)
        np.testing.assert_array_equal(y, rule(*CORNERS.T))
