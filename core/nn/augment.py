"""Random distortions of digits. They depend on `key` alone, and compile with the training step."""

import numpy as np
import tensorflow as tf

from core.nn.randomness import uniform

SIDE = 28
CENTRE = (SIDE - 1) / 2
ROWS, COLUMNS = (np.indices((SIDE, SIDE), np.float32) - CENTRE).reshape(2, -1)  # of each pixel

# An elastic distortion is a random sum of smooth bumps, laid out on a 6x6 grid.
_KNOTS = np.stack(np.meshgrid(*[np.linspace(-14, 14, 6, dtype=np.float32)] * 2)).reshape(2, -1, 1)
BUMPS = np.exp(-((ROWS - _KNOTS[0]) ** 2 + (COLUMNS - _KNOTS[1]) ** 2) / (2 * 4.0**2))


def augment(x: tf.Tensor, y: tf.Tensor, kinds: tuple[str, ...], key: tf.Tensor) -> tf.Tensor:
    """Distort digits `x` [rows, 784], with values in 0..1 and labels `y`. `key` is two integers."""
    sizes = [10, 1, 1, 7, len(BUMPS), len(BUMPS)]
    draws = 2 * uniform((x.shape[0], sum(sizes)), key) - 1
    styles, waist, width, affine, across, down = tf.split(draws, sizes, axis=1)
    columns, rows = COLUMNS + tf.zeros_like(x), ROWS + tf.zeros_like(x)
    if "affine" in kinds:
        columns, rows = _affine(affine)
    if "elastic" in kinds:
        columns, rows = columns + 1.7 * across @ BUMPS, rows + 1.7 * down @ BUMPS
    if "styles" in kinds:
        x = _add_styles(x, y[:, None], styles)
        middle_column, middle_row = _centre(x)  # the added strokes move the centre of mass
        columns, rows = columns + middle_column - 0.5, rows + middle_row - 0.5
        # Writers also put a digit's waist higher or lower, and that of a 4 much lower.
        drop = 1.5 * waist + tf.where(y[:, None] == 4, 2 * tf.maximum(waist, 0), 0.0)
        rows -= drop * (tf.maximum(0.0, 1 - (rows / 10) ** 2) - 0.6)
    if "width" in kinds:
        x = _change_width(x, width)
    return _sample(x, columns, rows)


def _affine(draws: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Where each pixel is read from, after turning, slanting, stretching and shifting."""
    turn, slant, wide, tall, right, down, strength = tf.split(draws, 7, axis=1)
    strength = 0.7 + 0.3 * strength
    cos, sin = tf.cos(0.25 * strength * turn), tf.sin(0.25 * strength * turn)
    columns = (cos * COLUMNS + (0.3 * strength * slant - sin) * ROWS) * tf.exp(
        0.3 * strength * wide
    )
    rows = (sin * COLUMNS + cos * ROWS) * tf.exp(0.12 * strength * tall)
    return columns + right, rows + down


def _sample(x: tf.Tensor, columns: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """Read each picture between its pixels, by bilinear interpolation."""
    side = SIDE + 3  # with a blank border, which all places outside the picture fall on
    padded = tf.reshape(tf.pad(tf.reshape(x, (-1, SIDE, SIDE)), [(0, 0), (1, 2), (1, 2)]), [-1])
    columns, rows = (tf.clip_by_value(at + CENTRE + 1, 0, SIDE + 1) for at in (columns, rows))
    left, top = tf.floor(columns), tf.floor(rows)
    corner = tf.cast(top * side + left, tf.int32) + side * side * tf.range(x.shape[0])[:, None]
    a, b, c, d = (tf.gather(padded, corner + offset) for offset in (0, 1, side, side + 1))
    upper, lower = a + (b - a) * (columns - left), c + (d - c) * (columns - left)
    return upper + (lower - upper) * (rows - top)


def _change_width(x: tf.Tensor, amount: tf.Tensor) -> tf.Tensor:
    """Blend toward each pixel's darkest neighbour (a thicker pen) or its lightest (a thinner)."""
    padded = tf.pad(x, [(0, 0), (SIDE, SIDE)])
    above, left, right, below = (
        padded[:, SIDE + offset : SIDE + offset + SIDE * SIDE] for offset in (-SIDE, -1, 1, SIDE)
    )
    thick = tf.maximum(x, tf.maximum(tf.maximum(above, below), tf.maximum(left, right)))
    thin = tf.minimum(x, tf.minimum(tf.minimum(above, below), tf.minimum(left, right)))
    x += 0.6 * tf.abs(amount) * (tf.where(amount > 0, thick, thin) - x)
    return x / (tf.reduce_max(x, axis=1, keepdims=True) + 1e-6)


def _centre(ink: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The column and row of each picture's centre of mass."""
    mass = tf.reduce_sum(ink, axis=1, keepdims=True) + 1e-12
    return ink @ COLUMNS[:, None] / mass, ink @ ROWS[:, None] / mass


def _add_styles(x: tf.Tensor, y: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
    """Add the strokes that much of the world writes and MNIST's writers mostly do not."""
    chance, other_chance, pen, angle, length, bend, left, right, tilt, level = tf.split(
        (draws + 1) / 2, 10, axis=1
    )
    top_column, top_row = _centre(x**2 * np.exp(-1.2 * ROWS))
    foot_column, foot_row = _centre(x**2 * np.exp(1.2 * ROWS))
    waist_column, waist_row = _centre(x**2 * tf.exp(-((ROWS - 1 - 4.5 * level) ** 2)))

    def line(wanted: tf.Tensor, *ends: tf.Tensor) -> tf.Tensor:
        column, row, across, down = ends
        along = ((COLUMNS - column) * across + (ROWS - row) * down) / (across**2 + down**2)
        along = tf.clip_by_value(along, 0, 1)
        gap = tf.sqrt((COLUMNS - column - along * across) ** 2 + (ROWS - row - along * down) ** 2)
        return tf.where(wanted, tf.clip_by_value(1.3 + 0.6 * pen - gap, 0, 1), 0.0)

    # A 1's upstroke leaves the top of its stem in two halves. Any flatter and it would be a 7.
    upstroke = (y == 1) & (chance < 0.45)
    lean = tf.atan2(top_column - foot_column, foot_row - top_row)
    slope, half = tf.minimum(lean + 0.35 + 0.65 * angle, 0.85 + 0.2 * length), 2.5 + 6 * length
    across, down = -half * tf.sin(slope), half * tf.cos(slope)
    lower = slope + 0.3 * bend - 0.15
    second_half = -half * tf.sin(lower), half * tf.cos(lower)
    # A 1's foot and a 7's bar are both nearly level lines.
    foot = (y == 1) & (other_chance < tf.where(upstroke, 0.35, 0.05))
    bar = (y == 7) & (chance < 0.4)
    reach, span = 3 + 5 * left, 6 + 5 * left + 5 * right
    rise = 0.3 * tilt - 0.2
    level_column, level_row = (
        tf.where(bar, waist_column, foot_column),
        tf.where(bar, waist_row, foot_row),
    )
    # A 9's hook runs left from the foot of its stem and curls up.
    hook = (y == 9) & (chance < 0.35) & (foot_column > -3)
    run = 2.5 + 3 * length

    strokes = [
        line(upstroke, top_column, top_row, across, down),
        line(upstroke, top_column + across, top_row + down, *second_half),
        line(foot | bar, level_column - reach, level_row - rise * reach, span, rise * span),
        line(hook, foot_column, foot_row - 0.5, -run, 1.0),
        line(hook, foot_column - run, foot_row + 0.5, -run, -3.5 * bend),
    ]
    # A 4 is often an L with a short stem through it, so some lose the top of their stem.
    gap_column, _ = _centre(x * np.exp(-((ROWS + 4) ** 2) / 4))
    stem_top = tf.clip_by_value(COLUMNS - gap_column, 0, 1) * tf.clip_by_value(
        -2 - 4 * length - ROWS, 0, 1
    )
    x = tf.where((y == 4) & (chance < 0.3), x * (1 - stem_top), x)
    for stroke in strokes:
        x = tf.maximum(x, stroke)
    return x
