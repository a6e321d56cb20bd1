"""Choosing and starting a sweep."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from core.data.sources import DATASETS, Source, source_of
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.settings import Choice, Flag, Number, Settings, Text
from core.runs.sweeps import SWEEPS, VALIDATION, Sweep, read_values
from pages.components.compare.sweep_results import shown_form
from pages.components.shell.address import address
from pages.components.shell.forms import Form, choice_form
from pages.components.shell.frame import forms_opened, refusals_shown, session
from pages.components.shell.widgets import go_button, select
from pages.components.trainer.controls import CUSTOM

SWEEPABLE = {name: spec.label for name, spec in Recipe.specs().items() if spec.sweepable}
DEFAULT = next(iter(SWEEPS.values()))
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
        usual = {**DEFAULT.axes, "epochs": (1, 2, 4), "training_rows": (30, 100, 300, 1000, 3000)}
        return _spelled(name, usual.get(name, spread))
    return "off, on" if isinstance(spec, Flag) else "none, 16, 128, 256-128" if spec else ""


@dataclass(frozen=True)
class Choices(Settings):
    across: str = Choice("Sweep", "The setting to vary.", SWEEPABLE).default("learning_rate")
    across_values: str = Text("Values", VALUES_HELP, 200).default(_suggestion("learning_rate"))
    down: str = Choice(
        "Against", "A second setting makes a heat map.", {"none": "Nothing"} | SWEEPABLE
    ).default("stddev")
    down_values: str = Text("Its values", VALUES_HELP, 200).default(_suggestion("stddev"))
    repeats: int = Number(
        "Repeats", "Train each cell with this many seeds, to see what is only noise.", 1, 5, step=1
    ).default(1)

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
        return cls(across, across_values, down, down_values, sweep.repeats)

    def sweep(self, source: Source, base: Recipe) -> Sweep:
        if self.across == self.down:
            raise Refusal("Pick two different settings.")
        axes = {self.across: self.across_values, self.down: self.down_values}
        values = {name: read_values(name, text) for name, text in axes.items() if name != "none"}
        return Sweep(source, base, values, self.repeats)


def _base_form(kind: str) -> Form[Recipe]:
    """The settings that all cells share. They start as in the data's first preset."""
    spec = DATASETS[kind]
    bases = (sweep.base for sweep in SWEEPS.values() if sweep.source == source_of(kind))
    default = next(bases, spec.presets_for()["Default"].but(validation=VALIDATION))
    return Form(
        f"sweep_base.{kind}",
        default,
        [name for name in Recipe.offered(spec.traits) if name != "weights"],
    )


def _options_form(kind: str) -> Form:
    return Form(f"sweep_data.{kind}", DATASETS[kind].options())


def sweep_form() -> None:
    fixed = {kind: spec.title for kind, spec in DATASETS.items() if spec.load}
    data = choice_form("data", "Data", "What every cell trains on.", fixed)
    form, kind = Form("sweep", Choices()).open(), data.value.data
    base, chosen = _base_form(kind).open(), form.value
    options = _options_form(kind).open()
    source = source_of(kind, options.value)
    swept = {chosen.across, chosen.down}
    if not base.value.validation:  # cells are ranked on such rows
        base.change(validation=VALIDATION)
    shown_form().open()
    forms_opened()

    def use_preset(name: str) -> None:
        if preset := SWEEPS.get(name):
            data.change(data=preset.source.kind)
            _options_form(preset.source.kind).set(preset.source.options)
            form.set(Choices.of(preset))
            _base_form(preset.source.kind).set(preset.base)

    with st.container(border=True, gap="xsmall"):
        ready = {(s.source, Choices.of(s), s.base): name for name, s in SWEEPS.items()}
        current = ready.get((source, chosen, base.value), CUSTOM)
        names = dict.fromkeys([*SWEEPS, current])
        select("Preset", "sweep.preset", names, current, use_preset, help="Sweeps worth seeing.")
        with st.container():
            _start_button(lambda: form.checked().sweep(source, base.checked()))
        data.widget("data")
        options.widgets(*list(options.names)[:1])
        form.widgets("across", "across_values", "down")
        if chosen.down != "none":
            form.widget("down_values")
        form.widgets("repeats")
        with st.expander("The other settings", key="sweep_more", on_change="rerun") as folder:
            if folder.open:
                apart = {*options.value.idle(), "added", "drawn"}  # those two are made by hand
                options.widgets(*(name for name in list(options.names)[1:] if name not in apart))
                # Cells settle these for themselves, and the results' caption says how.
                swept |= {"init"} if "stddev" in swept else set()
                swept |= {"learning_rate"} if "optimizer" in swept else set()
                base.widgets(*(name for name in base.names if name not in swept))


def _start_button(chosen: Callable[[], Sweep]) -> None:
    sweep, label = None, "Run the sweep"
    with refusals_shown():
        (wanted := chosen()).check()
        plan = session().prepare(wanted.source, wanted.all_recipes()[0])
        wanted.check(classify=bool(plan.shape.classes))
        sweep, label = (
            wanted,
            f"{label}: {(runs := len(wanted.all_recipes()))} run{'s' * (runs > 1)}",
        )
    if go_button(label, "run_sweep", disabled=not sweep) and sweep:
        with refusals_shown(as_toast=True):
            shown_form().change(sweep=session().start_sweep(sweep)[:8])
            address().publish()
