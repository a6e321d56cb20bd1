"""A sweep's results as they fill in."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.recipe import Recipe
from core.recipe.settings import Text, settings_of
from core.runs.run import Run, Status
from core.runs.sweeps import MAX_SWEEPS, SWEEPS, Cell, Sweep, outcome, ranking
from pages.components import charts
from pages.components.charts import named_axis
from pages.components.charts.palette import SERIES
from pages.components.compare.against_value import against_value
from pages.components.compare.overlay import Entry, overlay
from pages.components.shell import navigation, text
from pages.components.shell.forms import Form
from pages.components.shell.frame import session
from pages.components.shell.live import live, steer
from pages.components.shell.widgets import select
from pages.components.trainer import controls

Results = dict[Cell, list[Run]]
PENDING, BROKEN = -1, -2  # merits of cells without a result; those with one go from 0 to 1
SHADES = {BROKEN: "#F2BC6B", PENDING: "#C9CCD1", 0.0: "#F1F5F9", 1.0: "#3D93D4"}
SHOWN = settings_of(sweep=(Text("Sweep", "The one on screen.", 8), ""))


def shown_form() -> Form:
    return Form("shown_sweep", SHOWN)


def sweep_results() -> None:
    sweeps = session().sweeps()
    if not sweeps:
        st.info(
            "A sweep trains one recipe many times, changing one or two settings, and shows where "
            "it works. Press Run the sweep."
        )
        return
    form = shown_form()
    id = next((id for id in sweeps if id.startswith(form.value.sweep)), next(iter(sweeps)))
    titles = {
        id: f"{len(sweeps) - i}. {sweep.title}" for i, (id, sweep) in enumerate(sweeps.items())
    }
    label = f"Your sweeps (up to {MAX_SWEEPS} are kept)"
    select(
        label,
        "sweep",
        titles,
        id,
        lambda id: form.change(sweep=id[:8]),
        format_func=titles.__getitem__,
    )

    ready = (it for it in SWEEPS.values() if it == sweeps[id] and it.look_for)
    st.markdown(next((f"**Look for:** {it.look_for}" for it in ready), ""))
    live(lambda: session().active(id), 0.6, lambda: _show(id, sweeps[id]))


def _keep(name: str) -> Callable[[Any], None]:
    return lambda value: st.session_state.update({name: value})


def _show(id: str, sweep: Sweep) -> None:
    results = session().sweep_results(id)
    runs = [run for cell_runs in results.values() for run in cell_runs]
    left = [run for run in runs if run.status not in (Status.FINISHED, Status.EXPLODED)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        done = len(runs) - len(left)
        st.progress(done / max(1, len(runs)), f"{done} of {len(runs)} runs done")
        if session().active(id):
            st.button(
                "Stop", icon=":material/stop:", on_click=steer, args=(session().stop_sweep, id)
            )
        elif left:
            st.button(
                "Resume",
                icon=":material/play_arrow:",
                on_click=steer,
                args=(session().resume_sweep, id),
            )
        with st.popover("Delete sweep", icon=":material/delete:", key=f"ask.{id}"):
            if st.button("Delete for good", key=f"delete.{id}"):
                session().delete([id])
                st.rerun()
    if not runs:
        return
    if len(sweep.axes) == 2:
        _heat_map(id, sweep, results, runs[0])
    else:
        names = _names(sweep)
        entries = [
            Entry(names[cell], cell_runs[0], SERIES[number % len(SERIES)])
            for number, (cell, cell_runs) in enumerate(results.items())
            if cell_runs
        ]
        against_value(f"against.{id}", sweep, results)
        if st.toggle("Show the curves over time", key="sweep_curves", help="Of each first seed."):
            overlay(f"sweep.{id}", entries, "validation")
    shared = controls.summary(
        sweep.recipes(sweep.cells()[0])[0], Recipe(), runs[0].classify, sweep.shared()
    )
    shared = " · ".join(filter(None, [shared, controls.data_summary(sweep.source)]))
    st.caption(f"Scored on validation rows, never on the test set. All runs: {text.plain(shared)}")
    _ranking(id, sweep, results)


def _names(sweep: Sweep) -> dict[Cell, str]:
    varying = sweep.varying()
    return {cell: sweep.recipes(cell)[0].describe(varying, ", ") for cell in sweep.cells()}


def _result(cell_runs: list[Run]) -> str:
    exploded = sum(run.exploded for run in cell_runs)
    if (result := outcome(cell_runs)) is None:
        failed = any(run.status is Status.FAILED for run in cell_runs)
        return "exploded" if exploded else "failed" if failed else ""
    mean, spread = (text.metric(cell_runs[0], value) for value in result)
    return mean + f"\n± {spread}" * (len(cell_runs) > 1) + f"\n{exploded} exploded" * bool(exploded)


def _heat_map(id: str, sweep: Sweep, results: Results, example: Run) -> None:
    across, down = sweep.axes.values()
    x, y = (
        named_axis(spec.label, list(map(spec.show, values)))
        for name, values in sweep.axes.items()
        for spec in [Recipe.specs()[name]]
    )
    means = {cell: result[0] for cell, runs in results.items() if (result := outcome(runs))}

    def merit(cell: Cell) -> float:
        if cell not in means:
            return BROKEN if _result(results[cell]) else PENDING
        # An error's shade is its ratio to the least, which one wild cell cannot flatten.
        return means[cell] if example.classify else min(means.values()) / (means[cell] or 1)

    grid = [[(a, d) for a in across] for d in down]
    labels = [[_result(results[cell]) or "…" for cell in row] for row in grid]
    charts.chart(
        f"heat.{id}",
        f"Heat map of {sweep.title}",
        x,
        y,
        charts.cells([list(map(merit, row)) for row in grid], labels, SHADES, hoverinfo="none"),
        height=110 + 48 * len(down),
        on_pick=lambda at: _keep(f"cell.{id}")(grid[at[0]][at[1]]),
    )


def _ranking(id: str, sweep: Sweep, results: Results) -> None:
    ranked, names = ranking(results), _names(sweep)
    broken = [cell for cell, runs in results.items() if cell not in ranked and _result(runs)]
    listed = ranked[:5] if len(sweep.axes) == 2 else ranked + broken  # a heat map shows the rest
    if not listed:
        return
    measure = f"Validation {text.metric_name(results[listed[0]][0].classify)}"
    rows = [
        {"Best first": text.plain(names[cell]), measure: text.plain(_result(results[cell]))}
        for cell in listed
    ]
    st.table(rows, hide_index=True)
    cell = st.session_state.get(f"cell.{id}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select(
            "Cell",
            f"cell.{id}",
            results,
            cell,
            _keep(f"cell.{id}"),
            placeholder="The best one",
            format_func=names.__getitem__,
            help="Or click one in the heat map. It is trained again, to the same result.",
        )
        if st.button("Open as a full run", "once.open", icon=":material/open_in_new:"):
            recipe = sweep.recipes(cell or listed[0])[0]
            steer(lambda: navigation.open_in_trainer(session().start(sweep.source, recipe)))
