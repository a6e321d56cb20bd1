"""The live view of one run: progress, buttons, metrics, diagnosis and tabs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import streamlit as st

from core.data.sources import Source
from core.diagnosis import Reference, describe_fix, diagnose
from core.recipe import Recipe
from core.runs.run import Run, Status
from pages.components.shell import navigation, text
from pages.components.shell.frame import refusals_shown, session
from pages.components.shell.live import live, steer
from pages.components.shell.text import plain
from pages.components.trainer import controls
from pages.components.trainer.answers import data_of
from pages.components.trainer.curves import evidence_chart

View = Callable[[Run | None], None]


@dataclass(frozen=True)
class Trainer:
    """What the controls beside the monitor are set to, and what they can be asked to do."""

    source: Source
    recipe: Recipe
    default: Recipe
    classify: bool
    train: Callable[[Source, Recipe], None]
    show: Callable[[Run], None]


def monitor(
    trainer: Trainer, views: Mapping[str, View], metrics: Callable[[Run], dict[str, str]] | None
) -> None:
    source = trainer.source

    def busy() -> object:
        return (run := navigation.shown_run(source.kind)) and session().progress(run)

    def draw() -> None:
        run = navigation.shown_run(source.kind)
        with st.container(gap="xsmall"):
            _heading(run, trainer)
            _progress(run)
            _metrics(run, trainer.classify, metrics)
        with st.container():
            if run and run.source != source:
                other = "another file or other columns" if source.table_id else "other points"
                st.info(f"This run used {other}. Press Train for those that you have chosen now.")
            if run and run.status is Status.FINISHED and run.score and not run.score.epoch:
                st.info(
                    "No epoch clearly beat the linear model on validation rows, so that was kept."
                )
            if run and run.message:
                (st.warning if run.status is Status.FINISHED else st.info)(plain(run.message))
            if run:
                _diagnosis(run, trainer.train)
        tabs = st.tabs(list(views), key=f"{source.kind}.tab", on_change="rerun")
        for tab, view in zip(tabs, views.values(), strict=True):
            if tab.open:
                with tab, refusals_shown():
                    view(run)

    live(busy, 0.12 if source.spec.pace else 0.45, draw)


def _heading(run: Run | None, trainer: Trainer) -> None:
    def train_further(run: Run) -> None:
        session().train_further(run)
        trainer.show(run)
        st.rerun()

    status = run.status if run else None
    training, paused = status is Status.TRAINING, status is Status.PAUSED
    resumable = paused or status is Status.FAILED
    buttons = [
        ("Resume", "play_arrow", session().resume, True)
        if resumable
        else ("Pause", "pause", session().pause, training),
        ("One step", "skip_next", session().step, paused),
        ("Stop", "stop", session().stop, training or paused),
        (
            "Train further",
            "fast_forward",
            train_further,
            status in (Status.FINISHED, Status.STOPPED),
        ),
    ]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        title = f"{plain(run.name)} · {plain(run.source.title)}" if run else "No run yet"
        differs = run and (run.source, run.recipe) != (trainer.source, trainer.recipe)
        badge = " :gray-badge[The controls now differ]" if differs else ""
        st.markdown(f"**{title}**{badge}", width="stretch")
        with st.container(horizontal=True, gap="xxsmall", width="content"):
            for label, icon, action, enabled in buttons:
                st.button(
                    label,
                    icon=f":material/{icon}:",
                    size="small",
                    disabled=not enabled,
                    key=f"steer.{label}",
                    on_click=steer,
                    args=(action, run),
                )
    if run:
        summary = controls.summary(run.recipe, trainer.default, run.classify)
        st.caption(plain(" · ".join(filter(None, [summary, controls.data_summary(run.source)]))))
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        words = "Press Train. The run's settings will stand here, whatever you change later."
        st.caption(words, width="content")
        for latest in navigation.own_runs(trainer.source.kind)[:1]:
            if st.button(f"Open your latest: {plain(latest.name)}", size="small", key="latest"):
                trainer.show(latest)
                st.rerun()


def _progress(run: Run | None) -> None:
    if run is None:
        st.progress(0.0, "Ready")
        return
    job = session().progress(run)
    place = f"epoch {run.epoch:.1f} of {run.recipe.total_epochs}, step {run.step:,}"
    if job and job.queued:
        state = f"Waiting for a turn: {job.ahead} ahead of you" if job.ahead else "Starting…"
    elif job and run.status not in (Status.PAUSED, Status.STOPPED):
        left = (
            f" · about {text.duration((run.steps - run.step) / job.speed)} left"
            if job.speed
            else ""
        )
        state = f"Training: {place}{left}"
    else:
        took = text.duration(run.seconds)
        state = f"{run.status.capitalize()} at {place}, after {took} of training."
    st.progress(run.step / run.steps, state)
    if run.unsaved:
        st.warning(f"This run is not saved. {run.unsaved} Download it if you want to keep it.")


def _metrics(run: Run | None, classify: bool, more: Callable[[Run], dict[str, str]] | None) -> None:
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


def _diagnosis(run: Run, train: Callable[[Source, Recipe], None]) -> None:
    if (finding := diagnose(run, Reference.of(run.source, data_of(run)))) is None:
        return
    (st.info if finding.notice else st.warning)(
        f"**{finding.title}.** {finding.sentence}\n\n{plain(finding.evidence)}",
        icon=":material/stethoscope:",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        change = describe_fix(run.recipe, finding.fix)
        if change and st.button(f"Fix it: {change}", icon=":material/build:", key="fix", wrap=True):
            train(run.source, run.recipe.but(**finding.fix))
            st.rerun()
        show_evidence = st.toggle(
            "Show the evidence", key="evidence", help="The curve that this finding rests on."
        )
    if show_evidence:
        evidence_chart(run, finding.chart)
