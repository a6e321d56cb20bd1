"""Settings on a page: their widgets, their memory across pages, and their place in the link."""

from collections.abc import Collection
from typing import Any, Generic, TypeVar

import streamlit as st

from core.experiments import EXPERIMENTS
from core.settings import Choice, Flag, Number, Settings, Several
from pages.components.text import plain

S = TypeVar("S", bound=Settings)


def remember(name: str, values: dict[str, Any]) -> None:
    """Change the settings of the form called `name`, which may be on another page."""
    st.session_state[f"form.{name}"] = st.session_state.get(f"form.{name}", {}) | values


class Form(Generic[S]):
    """The session holds what the visitor changed, and widgets only mirror it."""

    def __init__(self, name: str, default: S, names: Collection[str]) -> None:
        self.name, self.default, self.names = name, default, names

    @property
    def value(self) -> S:
        return self.default.but(**st.session_state.get(f"form.{self.name}", {}))

    def set(self, value: S) -> None:
        changed = {name: getattr(value, name) for name in value.spelled(unless_as_in=self.default)}
        st.session_state[f"form.{self.name}"] = changed

    def update_link(self) -> None:
        """For a form in a fragment, whose changes do not reach `Link.write`."""
        now = st.query_params.to_dict()
        others = {name: text for name, text in now.items() if name not in self.names}
        if (wanted := others | self.value.link(self.default)) != now:
            st.query_params.from_dict(wanted)

    def widgets(self, *names: str) -> None:
        for name in names:
            self.widget(name)

    def widget(
        self,
        name: str,
        buttons: bool = False,
        within: tuple[float, float] | None = None,
        marks: dict[float, str] | None = None,
        **options: Any,
    ) -> None:
        """The widget that suits a setting.

        A choice can be a row of `buttons`. A slider can be kept `within` part of its range, or
        have extra stops with names, its `marks`.
        """
        spec, value, key = (
            self.default.specs()[name],
            getattr(self.value, name),
            f"{self.name}.{name}",
        )
        shown = value
        if isinstance(spec, Several):
            shown = list(value)
        elif not isinstance(spec, Choice | Flag | Number):
            shown = spec.spell(value)
        if key not in st.session_state or st.session_state[key] != shown:
            st.session_state[key] = shown

        options |= {"key": key, "help": spec.help, "on_change": self._take, "args": (name,)}
        if isinstance(spec, Choice) and buttons:
            st.segmented_control(
                spec.label, spec.options, format_func=spec.show, required=True, wrap=True, **options
            )
        elif isinstance(spec, Choice):
            st.selectbox(spec.label, spec.options, format_func=spec.show, **options)
        elif isinstance(spec, Several):
            label = spec.options.__getitem__
            st.pills(
                spec.label,
                spec.options,
                selection_mode="multi",
                format_func=label,
                wrap=True,
                **options,
            )
        elif isinstance(spec, Flag):
            st.toggle(spec.label, **options)
        elif isinstance(spec, Number) and spec.stops:
            labels = {
                stop: spec.show(stop) for stop in (*spec.stops, value)
            }  # a link may be off-stop
            labels |= {stop: f"{spec.show(stop)} ({mark})" for stop, mark in (marks or {}).items()}
            st.select_slider(spec.label, sorted(labels), format_func=labels.__getitem__, **options)
        elif isinstance(spec, Number):
            low, high = within or (spec.low, spec.high)
            st.slider(spec.label, low, high, step=spec.step, **options)
        else:
            st.text_input(spec.label, **options)

    def _take(self, name: str) -> None:
        spec, given = self.default.specs()[name], st.session_state[f"{self.name}.{name}"]
        if isinstance(spec, Several):
            given = [option for option in spec.options if option in given]
        text = given if isinstance(given, str) else spec.spell(given)
        value, complaints = self.value.read({name: text})
        if not complaints:
            self.set(self.value.varied(**{name: getattr(value, name)}))
        st.session_state.complaints = []
        for complaint in complaints:
            st.toast(plain(complaint), icon=":material/block:", duration="long")


class Link:
    """The page's address. It is read on arrival, and from then on follows the page's forms."""

    def __init__(self) -> None:
        self._arrived = st.session_state.arrived
        self._given = st.query_params.to_dict() if self._arrived else {}
        self._forms: list[Form[Any]] = []
        self._notices = st.container()
        if self._arrived:
            st.session_state.complaints, st.session_state.pressed = [], set()
            st.session_state.experiment = self._given.get("experiment")
        if experiment := EXPERIMENTS.get(st.session_state.experiment):
            self._notices.info(
                f"**{experiment.question}** Press Train. {plain(experiment.look_for)}",
                icon=":material/science:",
            )

    def form(self, name: str, default: S, names: Collection[str] = ()) -> Form[S]:
        form = Form(name, default, names or list(default.specs()))
        if self._given:
            texts = {key: text for key, text in self._given.items() if key in form.names}
            value, complaints = default.read(texts)
            obeyed = [key for key in texts if not default.read({key: texts[key]})[1]]
            given = {key: getattr(value, key) for key in obeyed}
            form.set(default.varied(**given))
            remember(name, given)  # also what equals the default, since a table's may yet change
            st.session_state.complaints += complaints
        self._forms.append(form)
        return form

    def write(self) -> None:
        """Call once all forms are made: says what was wrong with the link, and rewrites it."""
        known = {"experiment", *(name for form in self._forms for name in form.names)}
        if unknown := sorted(self._given.keys() - known):
            names = ", ".join(name[:30] for name in unknown[:5])
            st.session_state.complaints.append(f"Left out, as no setting of this page: {names}.")
        st.session_state.link_read = True
        if complaints := st.session_state.complaints:
            listed = "".join(f"\n- {plain(complaint)}" for complaint in complaints)
            self._notices.warning(f"Not all of this link could be used.{listed}")
        texts: dict[str, str] = {}
        for form in self._forms:
            texts |= form.value.link(form.default)
        # Only on a change: each write adds to the history, and would undo the Back button.
        changed = self._arrived or texts != st.session_state.get("written")
        if changed and texts != st.query_params.to_dict():
            st.query_params.from_dict(texts)
        st.session_state.written = texts
