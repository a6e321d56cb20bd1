"""In a crowd, script runs stand in line.

Python runs one thread at a time. A hundred runs at once would all finish late, and the pen and the
server's own loop would each get a hundredth of its attention.
"""

import threading
import time
import weakref
from collections import deque
from collections.abc import Callable

from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType

LOOK_SECONDS = 0.01
LONGEST_TURN = 0.15  # several times what a page needs; the next run then starts beside it
BUSY = 0.5  # the share of a core from which the server has no time to spare
LISTEN_SECONDS = 0.25  # between two checks for a reason to leave the line
PATIENCE = 10.0


class Line:
    """Streamlit gives each run a thread, which ends with it. `st.rerun` keeps the thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._places = deque[threading.Event]()  # each is set when it has reached the front
        self._admitted = weakref.WeakSet[threading.Thread]()
        self._ahead: threading.Thread | None = None
        self._turn_ends = 0.0

    def wait(self, must_go: Callable[[], bool]) -> None:
        if (mine := threading.current_thread()) in self._admitted:
            return
        front, deadline = threading.Event(), time.monotonic() + PATIENCE
        with self._lock:
            self._admitted.add(mine)
            self._places.append(front)
            self._places[0].set()
        try:
            while not front.wait(LISTEN_SECONDS):
                if must_go() or time.monotonic() > deadline:
                    return
            self._let_finish()
            self._ahead, self._turn_ends = mine, time.monotonic() + LONGEST_TURN
        finally:
            with self._lock:
                self._places.remove(front)
                if self._places:
                    self._places[0].set()

    def _let_finish(self) -> None:
        """Wait for the run ahead to end, unless its turn is over or there is time to spare."""
        while self._ahead and self._ahead.is_alive() and time.monotonic() < self._turn_ends:
            started, used = time.monotonic(), time.process_time()
            self._ahead.join(LOOK_SECONDS)
            if time.process_time() - used < BUSY * (time.monotonic() - started):
                return


_line = Line()


def wait_in_line() -> None:
    """For a page that opens, or a tick. A click must not wait, or the next could replace it."""
    _line.wait(must_go=_visitor_has_acted)


def _visitor_has_acted() -> bool:
    """Whether this run holds up more than another tick. Streamlit has no public way to tell."""
    context = get_script_run_ctx()
    if not (context and (requests := context.script_requests)):
        return False
    if requests._state is not ScriptRequestType.RERUN:
        return requests._state is ScriptRequestType.STOP
    pending = requests._rerun_data  # a later tick takes over a click's request, with its button
    widgets = pending.widget_states.widgets if pending.widget_states else []
    return not pending.is_auto_rerun or any(widget.trigger_value for widget in widgets)
