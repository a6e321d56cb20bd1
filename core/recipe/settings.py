"""Settings declared once: one declaration drives the widget, the link and validation."""

import dataclasses
import functools
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from core.errors import Refusal


@dataclass(frozen=True)
class Setting:
    """What one setting is called, which values it takes, and how a link spells them."""

    label: str
    help: str
    _: KW_ONLY
    only_for: str = ""  # a trait that the data set must have
    needs: tuple[str, ...] = ()  # another setting, then its values that put this one to use
    recompiles: bool | Callable[[Any], bool] = True  # not if compiled code takes it as a number
    sweepable: bool = True

    def default(self, value: Any) -> Any:
        """Declare this setting as a field of a `Settings` dataclass."""
        return dataclasses.field(default=value, metadata={"setting": self})

    @property
    def expected(self) -> str:
        """The allowed values, in words."""
        raise NotImplementedError

    def allows(self, value: Any) -> bool:
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that `text` spells. Raises ValueError if it spells none."""
        return text

    def spell(self, value: Any) -> str:
        return str(value)

    def show(self, value: Any) -> str:
        """The value as a page shows it."""
        return self.spell(value)

    def complaint(self, text: str, name: str = "") -> str:
        given = text if len(text) <= 40 else text[:40] + "…"
        return f"{self.label}{name and f' ({name})'} must be {self.expected}, not “{given}”."


@dataclass(frozen=True)
class Choice(Setting):
    options: Mapping[str, str]  # value -> label

    @property
    def expected(self) -> str:
        return "one of " + ", ".join(self.options)

    def allows(self, value: Any) -> bool:
        return value in self.options

    def show(self, value: Any) -> str:
        return self.options[value]


@dataclass(frozen=True)
class Several(Setting):
    options: Mapping[str, str]

    @property
    def expected(self) -> str:
        return "some of " + ", ".join(self.options)

    def allows(self, value: Any) -> bool:
        return isinstance(value, tuple) and len(set(value) & set(self.options)) == len(value)

    def parse(self, text: str) -> tuple[str, ...]:
        return () if text == "none" else tuple(text.split(","))

    def spell(self, value: Any) -> str:
        return ",".join(value) or "none"

    def show(self, value: Any) -> str:
        return ", ".join(self.options[name] for name in value) or "none"


@dataclass(frozen=True)
class Text(Setting):
    longest: int

    @property
    def expected(self) -> str:
        return f"at most {self.longest} characters"

    def allows(self, value: Any) -> bool:
        return isinstance(value, str) and len(value) <= self.longest


@dataclass(frozen=True)
class Flag(Setting):
    @property
    def expected(self) -> str:
        return "on or off"

    def allows(self, value: Any) -> bool:
        return isinstance(value, bool)

    def parse(self, text: str) -> bool:
        return bool(["off", "on"].index(text))

    def spell(self, value: Any) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Number(Setting):
    """A number in a range. Its slider moves by `step`, or else jumps between `stops`."""

    low: float
    high: float
    step: float | None = None
    stops: tuple[float, ...] = ()
    zero: str = ""  # the word for 0, if that has a meaning of its own

    @property
    def whole(self) -> bool:
        return isinstance(self.high, int)

    @property
    def expected(self) -> str:
        numbers = f"a {'whole ' * self.whole}number from {self.low:g} to {self.high:.7g}"
        return f"{self.zero}, or {numbers}" if self.zero else numbers

    def allows(self, value: Any) -> bool:
        return isinstance(value, int if self.whole else int | float) and (
            self.low <= value <= self.high
        )

    def parse(self, text: str) -> float:
        if self.zero and text == self.zero:
            return 0
        return int(text) if self.whole else float(text)

    def spell(self, value: Any) -> str:
        return self.zero if self.zero and not value else str(value).removesuffix(".0")


@dataclass(frozen=True)
class Widths(Setting):
    """The widths of a stack of layers, spelled `256-128`."""

    most_layers: int
    most_units: int

    @property
    def expected(self) -> str:
        return f"none, or up to {self.most_layers} widths from 1 to {self.most_units:,}, as 256-128"

    def allows(self, value: Any) -> bool:
        return (
            isinstance(value, tuple)
            and len(value) <= self.most_layers
            and all(isinstance(units, int) and 1 <= units <= self.most_units for units in value)
        )

    def parse(self, text: str) -> tuple[int, ...]:
        text = text.strip().lower()
        return () if text in ("", "none") else tuple(map(int, re.split(r"[-,;x\s]+", text)))

    def spell(self, value: Any) -> str:
        return "-".join(map(str, value)) or "none"


def log_stops(low: float, high: float) -> tuple[float, ...]:
    """Round numbers from `low` to `high`, spread evenly on a log scale."""
    stops = (float(f"{lead}e{power}") for power in range(-7, 4) for lead in (1, 1.5, 2, 3, 4, 5, 7))
    return tuple(stop for stop in stops if low <= stop <= high)


@dataclass(frozen=True)
class Settings:
    """A frozen group of settings that cannot hold a value out of range."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            value = getattr(self, name)
            if not spec.allows(value):
                raise Refusal(f"{spec.label} must be {spec.expected}, not {value!r}.")

    @classmethod
    @functools.cache
    def specs(cls) -> dict[str, Setting]:
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(cls)}

    @classmethod
    def offered(cls, traits: Collection[str]) -> list[str]:
        """The settings that apply to a data set with these traits."""
        return [name for name, spec in cls.specs().items() if spec.only_for in ("", *traits)]

    @classmethod
    def read_exactly(cls, texts: Mapping[str, str]) -> Self:
        """Settings as they were spelled, or a refusal. One that is left out has its default."""
        specs = cls.specs()
        if unknown := texts.keys() - specs.keys():
            raise Refusal(f"There is no setting called “{min(unknown)}”.")
        return cls(**{name: specs[name].parse(text) for name, text in texts.items()})

    def idle(self) -> set[str]:
        """The settings that have no effect with the others as they are."""
        needs = {name: spec.needs for name, spec in self.specs().items() if spec.needs}
        return {
            name for name, (other, *values) in needs.items() if getattr(self, other) not in values
        }

    def describe(self, names: Collection[str], between: str = " · ") -> str:
        """The settings called `names` in words, less those that are idle."""
        specs, names = self.specs(), [name for name in names if name not in self.idle()]
        return between.join(f"{specs[n].label} {specs[n].show(getattr(self, n))}" for n in names)

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def varied(self, **changes: Any) -> Self:
        """These settings after a visitor's changes, with whatever those bring along."""
        return self.but(**changes)

    def link(self, default: Self) -> dict[str, str]:
        """The query of a link that turns `default` into these settings."""
        query = self.spelled(unless_as_in=default)
        return query | self.spelled(unless_as_in=default.follow(query)[0])

    def spelled(self, unless_as_in: Self | None = None) -> dict[str, str]:
        """The settings as text, for a link or the store."""
        return {
            name: spec.spell(getattr(self, name))
            for name, spec in self.specs().items()
            if unless_as_in is None or getattr(self, name) != getattr(unless_as_in, name)
        }

    def parsed(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """The values of those `texts` that spell an allowed one."""
        values = {}
        for name, spec in self.specs().items():
            with suppress(KeyError, ValueError):
                if spec.allows(value := spec.parse(texts[name])):
                    values[name] = value
        return values

    def follow(self, link: Mapping[str, str]) -> tuple[Self, list[str]]:
        """These settings as changed by a link, and a complaint for each value not obeyed."""
        changes = self.parsed(link)
        new = self.varied(**changes)
        return new, [
            f"{spec.complaint(link[name], name)} It was reset to {spec.show(getattr(new, name))}."
            for name, spec in self.specs().items()
            if name in link and name not in changes
        ]


def settings_of(**declared: tuple[Setting, Any]) -> Any:
    """A group of settings whose names are known only at run time, each with its default."""
    fields = [(name, Any, spec.default(value)) for name, (spec, value) in declared.items()]
    return dataclasses.make_dataclass("Group", fields, bases=(Settings,), frozen=True)()
