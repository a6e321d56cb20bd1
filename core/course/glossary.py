"""The terms of the field, each explained once, in glossary.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Term:
    name: str
    means: str
    also: tuple[str, ...] = ()  # what others call it

    @property
    def entry(self) -> str:
        """In Markdown."""
        others = f" (also {', '.join(self.also)})" * bool(self.also)
        return f"**{self.name}**{others}: {self.means}"


@cache
def glossary() -> list[Term]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    terms = (Term(name, it["means"], tuple(it.get("also", ()))) for name, it in entries.items())
    return sorted(terms, key=lambda term: term.name.lower())


def terms_in(text: str) -> list[Term]:
    """Those that `text` uses, in the order that it does. The longest name at a place wins."""
    by_name = {term.name.lower(): term for term in glossary()}
    names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True)))
    found = re.findall(rf"\b({names})(?:s|es)?\b", " ".join(text.lower().split()))
    return [by_name[name] for name in dict.fromkeys(found)]
