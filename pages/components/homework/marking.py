"""Compare's Homework view: a teacher pastes the answers, and gets a table."""

from functools import partial

import streamlit as st

from core.course.answers import MOST_ANSWERS
from core.course.figures import Figure
from core.course.marking import BAD, MET, WAITING, Marked, Marking
from core.course.measures import MEASURES
from pages.components.shell import frame
from pages.components.shell.frame import lab, refusals_shown, session
from pages.components.shell.live import live, steer
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor
from pages.components.shell.widgets import bound, go_button

ICONS = {MET: "✓ ", BAD: "⚠ "}


def marking_view() -> None:
    frame.forms_opened()
    latest, typed = Marking.latest(lab(), visitor()), st.session_state.setdefault("marking", {})
    usual = latest.challenge if latest else st.session_state.get("homework.link", "")
    link, text = typed.get("link", usual), typed.get("text", latest.text if latest else "")
    left, right = st.columns([1, 2], gap="medium")
    with left, st.container(border=True, gap="xsmall"):
        st.text_input(
            "Your challenge link",
            link,
            help="The one that you handed out. Answers are judged by it, whatever theirs say.",
            **bound("marking.link", link, partial(typed.__setitem__, "link")),
        )
        st.text_area(
            "Answers",
            text,
            height=330,
            placeholder="A name, then their answer link\nAnother name, then theirs",
            help=f"Up to {MOST_ANSWERS}, one on each line. Two columns of a spreadsheet will do.",
            **bound("marking.text", text, partial(typed.__setitem__, "text")),
        )
        if go_button("Mark", "mark"):
            with refusals_shown():
                (wanted := Marking(lab(), visitor(), link.strip(), text)).start()
                latest = wanted
        st.caption("Marking again replaces the table, so download it first if you need it.")
    with right, refusals_shown():
        if latest:
            live(lambda: session().active(latest.id), 0.8, partial(_results, latest))
        else:
            st.info(
                "To set homework, open a trainer's **Homework** tab and hand out its link. Each "
                "student sends back an answer link. Paste those here, and every one is trained "
                "again and checked."
            )


def _results(marking: Marking) -> None:
    rows, homework = marking.table(), marking.homework
    measure, verdicts = MEASURES[homework.measure], [row.verdict for row in rows]
    answers, waiting = len(rows) - verdicts.count(BAD), verdicts.count(WAITING)
    wanted = "; ".join(condition.wanted for condition in homework.conditions(None))
    st.markdown(
        f"**{plain(homework.question or homework.title or 'Homework')}**  \n{plain(wanted)}"
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = f"{answers - waiting} of {answers} marked, {verdicts.count(MET)} met the goal"
        st.progress((answers - waiting) / max(1, answers), words)
        if session().active(marking.id):
            st.button("Stop", on_click=steer, args=(session().stop_sweep, marking.id))
        elif waiting:
            st.button("Resume", on_click=steer, args=(marking.start,))
        csv = partial(_csv, marking)
        st.download_button("Download CSV", csv, "homework.csv", on_click="ignore")
    if bad := [str(row.line) for row in rows if row.verdict == BAD]:
        st.warning(
            f"Could not be read: line{'s' * (len(bad) > 1)} {', '.join(bad)}. The table says why."
        )
    shown = [
        {
            "Line": row.line,
            "Name": plain(row.name or "(no name)"),
            "Verdict": ICONS.get(row.verdict, "") + row.verdict,
            measure.label: "" if row.result is None else plain(str(Figure(row.result, measure))),
            "Why": plain(row.why),
        }
        for row in rows
    ]
    st.table(shown, hide_index=True)


def _csv(marking: Marking) -> bytes:
    import pandas as pd  # only now, since it takes half a second

    from core.data.tables.export import to_csv

    names = [marking.homework.measure if it == "result" else it for it in Marked._fields]
    return to_csv(pd.DataFrame(marking.table(), columns=names))
