"""Ways to make a picture harder to read, applied in the order rotation, shift, noise, attack."""

from dataclasses import dataclass

from core.recipe.settings import Number, Settings


@dataclass(frozen=True)
class Distortion(Settings):
    shift: int = Number(
        "Shift (pixels)",
        "Moves the picture to the right. Each weight belongs to one pixel, so to an MLP this is "
        "another picture.",
        0,
        6,
        stops=(0, 1, 2, 3, 4, 5, 6),
    ).default(0)
    rotation: int = Number(
        "Rotation (degrees)",
        "Turns the picture anticlockwise.",
        0,
        90,
        stops=(0, 10, 20, 30, 45, 60, 90),
    ).default(0)
    noise: float = Number(
        "Noise (stddev)",
        "Adds a random amount to each pixel, where 0 is black and 1 is white.",
        0.0,
        0.6,
        stops=(0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
    ).default(0.0)
    attack: float = Number(
        "Attack (ε)",
        "The fast gradient sign method, FGSM: each pixel changes by ε in whichever direction "
        "raises the cross-entropy. Each network gets an attack made for it.",
        0.0,
        0.3,
        stops=(0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3),
    ).default(0.0)

    @classmethod
    def each_strength(cls, name: str) -> list["Distortion"]:
        """One kind alone, at every stop of its slider."""
        spec = cls.specs()[name]
        assert isinstance(spec, Number)
        return [cls().but(**{name: stop}) for stop in spec.stops]
