"""The lines of code that take one picture through a network, each beside its real numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from core.paint import picture, signed_picture
from core.records import Network
from pages.components.shell.browser import figure

if TYPE_CHECKING:
    from core.runs.calls import follow

SHOWN = 3  # of a layer's numbers


@dataclass(frozen=True)
class Row:
    code: str
    shape: str = ""
    strip: str = ""  # a picture of all the values
    numbers: str = ""
    cells: tuple[tuple[str, str], ...] = ()  # a number and a shade for each class
    part: str = ""  # the heading above it


def short(value: float, digits: int = 3) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _strip(code: str, values: np.ndarray, first: int = 0, part: str = "") -> Row:
    some = ", ".join(map(short, values[first : first + SHOWN]))
    numbers = "…, " * bool(first) + some + ", …" * (len(values) > first + SHOWN)
    return Row(code, f"[1,{len(values)}]", signed_picture(values[None]), numbers, part=part)


def _cells(code: str, values: np.ndarray, form: str, full: float = 1) -> Row:
    cells = [
        (format(value, form).replace("-", "−"), signed_picture(np.array([[0.6 * value]]), full))
        for value in values
    ]
    return Row(code, f"[1,{len(values)}]", cells=tuple(cells))


def rows(
    network: Network, pixels: np.ndarray, label: int, rate: float, passage: "follow.Passage"
) -> list[Row]:
    recipe, values, classes = network.recipe, passage["values"], network.shape.classes
    x, name = pixels.ravel() / 255, "x"
    found = [_strip("x = pixels / 255", x, int((x > 0).argmax()), "Forward")]
    for n in range(1, len(recipe.hidden) + 1):
        found.append(_strip(f"a{n} = {name} @ W{n} + b{n}", values[f"hidden_{n}"]))
        if recipe.normalisation != "none":
            found.append(_strip(f"a{n} = {recipe.normalisation}_norm(a{n})", values[f"norm_{n}"]))
        found.append(_strip(f"h{n} = {recipe.activation}(a{n})", values[f"phi_{n}"]))
        name = f"h{n}"

    last, scores, spread = len(recipe.hidden) + 1, values["output"], recipe.smoothing / classes
    y = np.eye(classes)[label] * (1 - recipe.smoothing) + spread
    smoothed = f" * {1 - recipe.smoothing:g} + {spread:g}" * bool(spread)
    squared = recipe.loss == "squared_error"
    p, loss = passage["probabilities"][-1], passage["losses"][-1]
    form = ".2f" if np.abs(scores).max() < 100 else ".0e"
    found += [
        _cells(f"s = {name} @ W{last} + b{last}", scores, form, np.abs(scores).max()),
        _cells(f"p = {'sparsemax' if squared else 'softmax'}(s)", p, ".3f"),
        _cells(f"y = one_hot({label}){smoothed}", y, ".3g"),
        Row(
            f"loss = {'mean((s - y) ** 2)' if squared else '-sum(y * log(p))'}", numbers=short(loss)
        ),
    ]

    for n, weight in reversed(list(enumerate(passage["weights"], start=1))):
        value, gradient, (row, unit) = weight["value"], weight["gradient"], weight["place"]
        shape = f"[{len(weight['unit_gradient'])},{[*recipe.hidden, classes][n - 1]}]"
        new = short(value - rate * gradient, 5)
        step = f"{short(value, 5)} − {rate:g} × {short(gradient, 4)} = {new}"
        found += [
            Row(
                f"grad{n} = gradient(loss, W{n})",
                shape,
                signed_picture(weight["unit_gradient"][None]),
                f"[{row},{unit}]: {short(gradient, 4)}",
                part="Backward, and the next step" * (n == last),
            ),
            Row(f"W{n} -= lr * grad{n}", shape, numbers=f"[{row},{unit}]: {step}"),
        ]
    return found


def passage_figure(
    network: Network, pixels: np.ndarray, label: int, rate: float, passage: "follow.Passage"
) -> None:
    first, shape = passage["weights"][0], network.shape.picture
    figure(
        "passage.html",
        "passage",
        digit=picture(pixels.reshape(shape)),
        pull=signed_picture(-first["unit_gradient"].reshape(shape)),
        unit=first["place"][1],
        label=label,
        rows=rows(network, pixels, label, rate, passage),
        classes=range(network.shape.classes),
    )
