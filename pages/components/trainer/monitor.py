"""The live view of one run: progress, buttons, metrics, diagnosis and tabs."""

from collections.abc import Callable, Collection, Mapping

import streamlit as st

from core.data.sources import Source
from core.diagnosis import Reference, describe_fix, diagnose
from core.runs.run import Run, Status
from core.runs.state import Event, allows
from pages.components.shell import navigation, pages, text
from pages.components.shell.frame import refusals_shown, session
from pages.components.shell.live import live, steer
from pages.components.shell.text import plain
from pages.components.trainer import controls
from pages.components.trainer.answers import View
from pages.components.trainer.curves import evidence_chart
from pages.components.trainer.state import Trainer


def monitor(
    trainer: Trainer,
    classify: bool,
    views: Mapping[str, View],
    metrics: Callable[[Run], dict[str, str]] | None,
) -> None:
    def draw() -> None:
        run = trainer.run
        with st.container(gap="xsmall"):
            _heading(run, trainer)
            bar, numbers = st.columns([2, 3], vertical_alignment="center")
            with bar:
                progress(run)
            with numbers:
                figures(run, classify, metrics)
        with st.container():
            if run:
                notices(run, trainer.source)
                diagnosis(run, trainer)
        tabs(key, views, run)

    _leave_the_preview(key := f"{trainer.source.kind}.tab", trainer.run)
    pace = 0.12 if trainer.source.spec.pace else 0.45
    live(lambda: (run := trainer.run) and session().progress(run), pace, draw, trainer.await_end)


def tabs(key: str, views: Mapping[str, View], run: Run | None) -> None:
    def keep() -> None:  # Streamlit forgets a tab that was clicked just as the page ran again
        st.session_state[f"{key}.kept"] = st.session_state[key]

    if key not in st.session_state and (kept := st.session_state.get(f"{key}.kept")):
        st.session_state[key] = kept
    for tab, view in zip(
        st.tabs(list(views), key=key, on_change=keep), views.values(), strict=True
    ):
        if tab.open:
            with tab, refusals_shown():
                view(run)


def _leave_the_preview(key: str, run: Run | None) -> None:
    """The Network tab is where a visitor starts. A run that comes on screen opens its Curves."""
    id, state = run and run.id, st.session_state
    if id and id != state.get(f"{key}.run") and state.get(f"{key}.kept", "Network") == "Network":
        state[key] = state[f"{key}.kept"] = "Curves"
    state[f"{key}.run"] = id


def notices(run: Run, chosen: Source) -> None:
    box = st.container()  # always there, so that the buttons below are not replaced under a click
    if run.source != chosen:
        other = (
            "another file, other columns or other test rows" if chosen.table_id else "other points"
        )
        box.info(f"This run used {other}. Press Train for those that you have chosen now.")
    if run.status is Status.FINISHED and run.score and not run.score.epoch:
        if run.recipe.shortcut:
            box.info(
                "This network starts as a linear model. No epoch clearly beat that on validation "
                "rows, so the run answers with the linear model."
            )
        else:  # only in stored runs of release 0.1
            box.warning("This run kept its untrained weights. Train again with the Default preset.")
    if run.message:
        (box.info if run.status is Status.PAUSED else box.warning)(plain(run.message))


def _heading(run: Run | None, trainer: Trainer) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(title(run, trainer), width="stretch")
        with st.container(horizontal=True, gap="xxsmall", width="content"):
            if run and run.status is Status.FINISHED and "digits" in run.source.spec.traits:
                query = {"network": navigation.short_id(run), "beside": "shipped"}
                label, icon = "Draw against this run", ":material/draw:"
                st.page_link(pages.DRAW.file, label=label, icon=icon, query_params=query)
            steering(run, trainer)
    description(run, trainer)


def title(run: Run | None, trainer: Trainer) -> str:
    name = f"{plain(run.name)} · {plain(run.source.title)}" if run else "No run yet"
    differs = run and not trainer.is_set_to(run)
    return f"**{name}**" + " :gray-badge[The controls now differ]" * bool(differs)


def steering(run: Run | None, trainer: Trainer, without: Collection[str] = ()) -> None:
    """The buttons that steer a run, less those whose labels are in `without`."""
    can = {event for event in Event if run and allows(run, event)}
    stopped = run and run.status is Status.STOPPED
    may_extend = Event.EXTEND in can and "rounds" not in trainer.form.locked
    buttons = [
        ("Resume", "play_arrow", session().resume, True)
        if Event.RESUME in can and not stopped
        else ("Pause", "pause", session().pause, Event.PAUSE in can),
        ("One step", "skip_next", session().step, Event.STEP in can),
        ("Stop", "stop", session().stop, Event.STOP in can),
        ("Train further", "fast_forward", trainer.train_further, may_extend or stopped),
    ]
    for label, icon, action, enabled in buttons:
        if label not in without:
            st.button(
                label,
                icon=f":material/{icon}:",
                size="small",
                disabled=not enabled,
                key=f"steer.{label.replace('Resume', 'Pause')}",  # one button, to keep the focus
                on_click=steer,
                args=(action, run),
            )


def description(run: Run | None, trainer: Trainer) -> None:
    if run:
        summary = controls.summary(run.recipe, reference(run).default, run.classify)
        parts = [summary, controls.data_summary(run.source)]
        if run.recipe.precision == "mixed" and run.checkpoint:
            lacking = "ran in float32, as bfloat16 would be no faster here"
            ran = "large products in bfloat16" if run.checkpoint.bfloat16 else lacking
            parts.append(f"Mixed precision: {ran}")
        st.caption(plain(" · ".join(filter(None, parts))))
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        words = "Press Train. The run's settings will stand here, whatever you change later."
        st.caption(words, width="content")
        for latest in navigation.own_runs(trainer.source.kind)[:1]:
            if st.button(f"Open your latest: {plain(latest.name)}", size="small", key="latest"):
                trainer.open(latest)
                st.rerun()


def progress(run: Run | None) -> None:
    if run is None:
        st.progress(0.0, "Ready")
        return
    job = session().progress(run)
    place = f"epoch {run.epoch:.1f} of {run.recipe.total_epochs}, step {run.step:,}"
    if job and job.queued:
        state = f"Waiting for a turn: {job.ahead} ahead of you" if job.ahead else "Starting…"
    elif job and run.status in (Status.PAUSED, Status.STOPPED):  # a slice has yet to land
        state = f"{'Pausing' if run.status is Status.PAUSED else 'Stopping'}: {place}"
    elif job:
        state = f"Training: {place}"
        if job.speed:
            state += f" · about {text.duration((run.steps - run.step) / job.speed)} left"
    else:
        took = text.duration(run.seconds)
        state = f"{run.status.capitalize()} at {place}, after {took} of training."
        if run.reused:
            state = f"{run.status.capitalize()} at {place}. It shared work with an identical run."
    st.progress(run.step / run.steps, state)
    if run.unsaved:
        st.warning(f"This run is not saved. {run.unsaved} Download it if you want to keep it.")


def figures(run: Run | None, classify: bool, more: Callable[[Run], dict[str, str]] | None) -> None:
    name = text.metric_name(run.classify if run else classify)
    score = run.score if run and not run.exploded else None
    shown = dict.fromkeys([f"Test {name}", f"Train {name}", "Test loss"], text.DASH)
    if run and score:
        shown[f"Test {name}"] = text.metric(run, score.test_metric)
        shown[f"Train {name}"] = text.metric(run, score.train_metric)
        shown["Test loss"] = text.number(score.test_loss)
    if run and more:
        with refusals_shown():
            if extra := more(run):
                shown = {f"Test {name}": shown[f"Test {name}"]} | extra
    if run and score and run.recipe.early_stopping:
        shown["Epoch kept"] = f"{score.epoch:.0f}"
    elif run and score and score.validation_metric is not None:  # what a sweep's cell shows
        shown[f"Validation {name}"] = text.metric(run, score.validation_metric)
    with st.container(horizontal=True, gap="xsmall"):
        for label, value in shown.items():
            st.metric(label, plain(value), help=METRIC_HELP.get(label))


METRIC_HELP = {
    "Test accuracy": "The share of right answers on rows that the network never learns from.",
    "Test RMSE": "The typical miss on rows that are never learnt from. Large ones count more.",
    "Train accuracy": "The average over the last epoch's steps, on the rows being learnt.",
    "Train RMSE": "The average over the last epoch's steps, on the rows being learnt.",
    "MAE": "The average size of a miss, on the test rows.",
    "R²": "1 is perfect; 0 is no better than always answering the mean.",
    "Epoch kept": "The best on validation rows. The start, 0, is given up only for a clear gain.",
}


def reference(run: Run) -> Reference:
    return Reference.of(run.source, session().dataset(run.source, run.recipe))


def diagnosis(run: Run, trainer: Trainer) -> None:
    if (finding := diagnose(run, reference(run))) is None:
        return
    (st.info if finding.notice else st.warning)(
        f"**{finding.title}.** {finding.sentence}\n\n{plain(finding.evidence)}",
        icon=":material/stethoscope:",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # Weights that were set by hand would keep a new init from doing anything.
        fix = finding.fix | ({"weights": ()} if finding.fix and run.recipe.weights else {})
        change = describe_fix(run.recipe, fix)
        homework = trainer.homework
        offered = change and not (homework and (not homework.fix or fix.keys() & homework.fixed))
        if offered and st.button(
            f"Fix it: {change}", icon=":material/build:", key="fix", wrap=True
        ):
            steer(trainer.train, run.source, run.recipe.but(**fix))
            st.rerun()
        show_evidence = st.toggle(
            "Show the evidence", key="evidence", help="The curve that this finding rests on."
        )
    if show_evidence:
        evidence_chart(run, finding.chart)
