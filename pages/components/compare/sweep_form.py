"""Choosing and starting a sweep."""

from dataclasses import dataclass

import streamlit as st

from core.catalog import INITS
from core.errors import Refusal
from core.presets import DIGITS, HOUSING
from core.recipe import Recipe
from core.runs import run as runs
from core.runs.sweeps import SWEEPS, Sweep, read_values, start_sweep
from core.settings import Choice, Flag, Number, Settings, Text, setting
from pages.components import controls
from pages.components.forms import Form
from pages.components.frame import forms_opened, lab, refusals_shown
from pages.components.visitor import visitor
from pages.components.widgets import go_button, select

SOURCES = {source.kind: source for source in (runs.MNIST, runs.HOUSING)}
SWEEPABLE = {
    name: spec.label
    for name, spec in Recipe.specs().items()
    if name not in ("augmentation", "rounds", "validation", "seed")
}
DEFAULT = next(iter(SWEEPS.values()))
BASES = {sweep.source.kind: sweep.base for sweep in reversed(SWEEPS.values())}  # first presets
VALUES_HELP = "The values to try, separated by commas."


def _spelled(name: str, values: tuple) -> str:
    return ", ".join(map(Recipe.specs()[name].spell, values))


def _suggestion(name: str) -> str:
    """Values worth trying for a setting."""
    spec = Recipe.specs().get(name)
    if isinstance(spec, Choice):
        return _spelled(name, tuple(spec.options))
    if isinstance(spec, Number):
        middle = type(spec.high)(round((spec.low + spec.high) / 2, 2))
        spread = spec.stops[:: len(spec.stops) // 5 + 1] or (spec.low, middle, spec.high)
        return _spelled(name, DEFAULT.axes.get(name, spread if name != "epochs" else (1, 2, 4)))
    return "off, on" if isinstance(spec, Flag) else "none, 16, 128, 256-128" if spec else ""


@dataclass(frozen=True)
class Choices(Settings):
    data: str = setting(
        "mnist",
        Choice("Data", "What every cell trains on.", {k: s.title for k, s in SOURCES.items()}),
    )
    across: str = setting("learning_rate", Choice("Sweep", "The setting to vary.", SWEEPABLE))
    across_values: str = setting(_suggestion("learning_rate"), Text("Values", VALUES_HELP, 200))
    down: str = setting(
        "stddev",
        Choice("Against", "A second setting makes a heat map.", {"none": "Nothing"} | SWEEPABLE),
    )
    down_values: str = setting(_suggestion("stddev"), Text("Its values", VALUES_HELP, 200))
    repeats: int = setting(
        1,
        Number(
            "Repeats",
            "Train each cell with this many seeds, to see what is only noise.",
            1,
            5,
            step=1,
        ),
    )

    def varied(self, **changes: object) -> "Choices":
        """Another setting needs other values."""
        for axis in ("across", "down"):
            if axis in changes:
                changes.setdefault(f"{axis}_values", _suggestion(str(changes[axis])))
        return self.but(**changes)

    @classmethod
    def of(cls, sweep: Sweep) -> "Choices":
        axes = [(name, _spelled(name, values)) for name, values in sweep.axes.items()]
        (across, across_values), (down, down_values), *_ = [*axes, ("none", "")]
        return cls(sweep.source.kind, across, across_values, down, down_values, sweep.repeats)

    def sweep(self, base: Recipe) -> Sweep:
        if self.across == self.down:
            raise Refusal("Pick two different settings.")
        axes = {self.across: self.across_values, self.down: self.down_values}
        values = {name: read_values(name, text) for name, text in axes.items() if name != "none"}
        for name in values.keys() & controls.NOT_OFFERED[self.data]:
            raise Refusal(f"{SWEEPABLE[name]} has no effect on {SOURCES[self.data].title}.")
        for name in values:
            needed, value = controls.NEEDS.get(name, ("", ""))
            if needed and value not in values.get(needed, [getattr(base, needed)]):
                spec = Recipe.specs()[needed]
                raise Refusal(
                    f"{SWEEPABLE[name]} needs {spec.label} set to {spec.show(value)}"
                    " under The other settings."
                )
        return Sweep(SOURCES[self.data], base, values, self.repeats)


def _base_form(kind: str) -> Form[Recipe]:
    return Form(f"sweep_base.{kind}", BASES[kind])


def sweep_form() -> None:
    form = Form("sweep", Choices()).open()
    base = _base_form(form.value.data).open()
    if "stddev" in (form.value.across, form.value.down) and not INITS[base.value.init].takes_stddev:
        base.change(stddev=base.value.stddev)  # so that the init on show is the one in use
    forms_opened()
    with st.container(border=True, gap="xsmall"):
        _controls(form, base)


def _controls(form: Form[Choices], base: Form[Recipe]) -> None:
    chosen = form.value

    def use_preset(name: str) -> None:
        if preset := SWEEPS.get(name):
            form.set(Choices.of(preset))
            _base_form(preset.source.kind).set(preset.base)

    matching = [
        name for name, s in SWEEPS.items() if (Choices.of(s), s.base) == (chosen, base.value)
    ]
    names = list(SWEEPS) if matching else [*SWEEPS, controls.CUSTOM]
    current = (matching or [controls.CUSTOM])[0]
    select("Preset", "sweep.preset", names, current, use_preset, help="Sweeps worth seeing.")
    sweep = None
    with st.container():
        with refusals_shown():
            usual = {"mnist": DIGITS, "housing": HOUSING}[chosen.data]["Default"]
            unused = {name: getattr(usual, name) for name in controls.NOT_OFFERED[chosen.data]}
            wanted = form.checked().sweep(base.checked().but(**unused))
            lab().prepare(visitor(), wanted.source, wanted.recipes(wanted.cells()[0])[0])
            sweep = wanted
        size = f": {len(sweep.cells()) * sweep.repeats} runs" if sweep else ""
        if go_button(f"Run the sweep{size}", "run_sweep", disabled=not sweep) and sweep:
            with refusals_shown(as_toast=True):
                st.session_state.sweep = start_sweep(lab(), visitor(), sweep)
    form.widgets("across", "across_values", "down")
    if chosen.down != "none":
        form.widget("down_values")
    form.widgets("repeats")
    with st.expander("The other settings", key="sweep_more", on_change="rerun") as folder:
        if folder.open:
            form.widget("data")
            hidden = {*controls.NOT_OFFERED[chosen.data], chosen.across, chosen.down}
            if "optimizer" in hidden:  # each runs at its usual rate
                hidden.add("learning_rate")
            base.widgets(*(name for name in base.names if name not in hidden))
