"""A group of settings on a page: a typed view of its part of the address."""

from collections.abc import Collection, Mapping
from functools import lru_cache, partial
from typing import Any, Generic, TypeVar

from core.errors import Refusal
from core.recipe.settings import Choice, Settings, Several, Text, Widths, settings_of
from pages.components.shell.address import address
from pages.components.shell.widgets import setting_widget

S = TypeVar("S", bound=Settings)


class Form(Generic[S]):
    def __init__(self, name: str, default: S, names: Collection[str] | None = None) -> None:
        self.name, self.default = name, default
        self.names = list(default.specs()) if names is None else names
        self.locked: Collection[str] = ()  # their widgets are disabled
        self._read: tuple[dict[str, str], S] = {}, default

    def open(self) -> "Form[S]":
        """Make the form part of the page's address. On arrival, it is set from there."""
        here = address()
        here.forms[self.name] = set(self.names)
        here.texts.setdefault(self.name, {})
        if here.given is not None:
            given = {name: text for name, text in here.given.items() if name in self.names}
            value, complaints = self.default.follow(given)
            here.complaints += [new for new in complaints if new not in here.complaints]
            parsed, spelled = self.default.parsed(given), value.spelled()
            here.texts[self.name] = {
                name: given[name] if parsed[name] == getattr(value, name) else spelled[name]
                for name in parsed
            }
        return self

    @property
    def value(self) -> S:
        texts = address().texts.get(self.name, {})
        if texts != self._read[0]:  # a page asks many times, and validating is slow
            self._read = dict(texts), self.default.follow(texts)[0]
        return self._read[1]

    def checked(self) -> S:
        """The value, or a refusal if a field holds something else."""
        for (form, name), text in address().invalid.items():
            if form == self.name:
                raise Refusal(self.default.specs()[name].complaint(text))
        return self.value

    def set(self, value: S) -> None:
        """Take on all of `value`, whatever has been typed."""
        here = address()
        here.invalid = {key: text for key, text in here.invalid.items() if key[0] != self.name}
        self._store(value)

    def change(self, **changes: Any) -> None:
        for name in changes:
            address().invalid.pop((self.name, name), None)
        self._store(self.value.varied(**changes))

    def _store(self, value: S) -> None:
        here, link = address(), value.link(self.default)
        here.texts[self.name] = {name: text for name, text in link.items() if name in self.names}
        if here.given is None:
            here.complaints, here.edited, here.overwrite = [], True, True

    def widgets(self, *names: str) -> None:
        for name in names:
            self.widget(name)

    def widget(self, name: str, **options: Any) -> None:
        spec, value = self.default.specs()[name], getattr(self.value, name)
        if isinstance(spec, Widths):
            options |= {"placeholder": spec.spell(())}
        if isinstance(spec, Text | Widths):
            value = address().invalid.get((self.name, name), spec.spell(value) if value else "")
        options |= {"disabled": True} if name in self.locked else {}
        setting_widget(f"{self.name}.{name}", spec, value, partial(self._take, name), **options)
        address().publish()  # in a fragment, the rest of the page does not run

    def _take(self, name: str, given: Any) -> None:
        spec = self.default.specs()[name]
        if isinstance(spec, Several):
            given = [option for option in spec.options if option in given]
        text = given if isinstance(given, str) else spec.spell(given)
        if parsed := self.default.parsed({name: text}):
            self.change(**parsed)
        else:
            address().invalid[self.name, name] = text


def choice_form(name: str, label: str, help: str, options: Mapping[str, str]) -> Form[Any]:
    """An open form of one choice, called `name`. The first option is the default."""
    return Form(f"{address().page}.{name}", _choice(name, label, help, *options.items())).open()


@lru_cache
def _choice(name: str, label: str, help: str, *options: tuple[str, str]) -> Settings:
    return settings_of(**{name: (Choice(label, help, dict(options)), options[0][0])})


def switch(name: str, label: str, help: str, options: Mapping[str, str]) -> str:
    """A row of buttons that chooses what the rest of the page is."""
    form = choice_form(name, label, help, options)
    if len(options) > 1:
        form.widget(name, buttons=True, label_visibility="collapsed")
    return getattr(form.value, name)
