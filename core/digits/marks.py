"""From the ink on a pad or in a picture to marks: digits, and things that are none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from statistics import median_low

import numpy as np

from core.digits import ink
from core.digits.reader import NO_DIGIT
from core.digits.splitting import CLEAR, DOT_SIZE, Group, box_of, distance, split

MOST_PIECES = 150
REFUSED = 0.6  # from this probability of "not a digit" on
SUSPECT = 0.05  # and from this one on, an answer is only a guess
DENSE = 200  # pixels of ink, which few digits have and most scribbles do
DENSE_REFUSED = 0.1  # in place of `REFUSED`, for so much ink
SMALL, TOO_SMALL = 0.45, 0.25  # beside the line's largest mark: perhaps a comma, and surely
DOT = "That is only a dot."
SPECK = "That is too small beside the others to be a digit."

Judge = Callable[[np.ndarray], np.ndarray]  # pixels [rows, 784] to the judge's probabilities


@dataclass(frozen=True, eq=False)
class Sheet:
    """Ink in pieces: the strokes on the pad, or the connected patches of a picture."""

    pieces: list[np.ndarray]  # the points of each, as x and y
    size: tuple[int, int]  # width and height
    dot: float  # nothing smaller is a digit
    prepared: Callable[[Group], np.ndarray]  # some pieces as MNIST would have them
    shrunk: Callable[[Group], np.ndarray]  # the whole sheet in 28x28, with only those on it


@dataclass(frozen=True, eq=False)
class Mark:
    pixels: np.ndarray  # what a network is shown: 28x28 bytes
    doubt: str = ""  # why this is not a digit
    box: tuple[float, ...] = (0, 0, 1, 1)  # left, top, right, bottom, as shares of the sheet
    line: int = 0
    suspect: str = ""  # why an answer is only a guess

    @property
    def is_tiny(self) -> bool:
        """Its pixels do not show this, since they are scaled."""
        return self.doubt in (DOT, SPECK)


def find_marks(sheet: Sheet, judge: Judge, prepare: bool = True) -> list[Mark]:
    """In reading order. The judge always sees prepared ink, whatever the marks are to hold."""
    prepared = cache(sheet.prepared)
    judged: dict[Group, np.ndarray] = {}

    def belief(groups: list[Group]) -> list[float]:
        if new := [group for group in groups if group not in judged]:
            x = np.array([prepared(group).ravel() for group in new])
            judged.update(zip(new, judge(x), strict=True))
        return [judged[group][:NO_DIGIT].max() for group in groups]

    def points(group: Group) -> list[np.ndarray]:
        return [sheet.pieces[piece] for piece in group]

    @cache
    def box(group: Group) -> np.ndarray:
        return box_of(np.concatenate(points(group)))

    @cache
    def size(group: Group) -> float:
        return np.ptp(box(group).reshape(2, 2), axis=0).max()

    everything = tuple(range(len(sheet.pieces)))
    lines = [[everything]] if len(everything) > MOST_PIECES else split(sheet.pieces, belief)
    belief([group for line in lines for group in line])
    dot = max(sheet.dot, DOT_SIZE * max(size(group) for line in lines for group in line))
    # A stray dot is left out. One between digits may be a decimal point, so it must not be.
    trimmed = [_trimmed(line, lambda group: size(group) < dot) for line in lines]
    marks = []
    for number, line in enumerate(filter(None, trimmed if any(trimmed) else lines)):
        largest = max(map(size, line))
        # Many a letter or shape can be cut into good digits, as Л into 1 and 7.
        touching = {
            group
            for pair in pairwise(line)
            if distance(*map(points, pair)) < CLEAR / 2 * largest
            for group in pair
        }
        for group in line:
            none, dense = judged[group][NO_DIGIT], (prepared(group) > 127).sum() > DENSE
            doubt = ink.doubt(prepared(group), none > (DENSE_REFUSED if dense else REFUSED))
            if size(group) < max(dot, TOO_SMALL * largest):
                doubt = DOT if size(group) < dot else SPECK
            suspect = "Marks that touch may be split wrongly." if group in touching else ""
            if none > SUSPECT or size(group) < SMALL * largest:
                suspect = "That may not be a digit."
            pixels = prepared(group) if prepare else sheet.shrunk(group)
            place = box(group) / np.tile(sheet.size, 2)
            marks.append(Mark(pixels, doubt, tuple(place.round(4).tolist()), number, suspect))
    return marks


def _trimmed(line: list[Group], unwanted: Callable[[Group], bool]) -> list[Group]:
    kept = [place for place, group in enumerate(line) if not unwanted(group)]
    return line[kept[0] : kept[-1] + 1] if kept else []


def spelled(marks: Sequence[Mark], signs: Sequence[str]) -> list[str]:
    """Each line as text, with a space wherever a gap is far wider than the line's others."""
    lines = []
    for _, members in groupby(zip(marks, signs, strict=True), lambda pair: pair[0].line):
        line, (text, *rest) = zip(*members, strict=True)
        gaps = [after.box[0] - before.box[2] for before, after in pairwise(line)]
        usual = median_low(gaps or [0])
        space = max(3 * usual, 1.3 * max(mark.box[2] - mark.box[0] for mark in line))
        for gap, sign in zip(gaps, rest, strict=True):
            text += f" {sign}" if gap > space else sign
        lines.append(text)
    return lines
