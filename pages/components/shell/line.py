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

from pages.components.shell.stream import is_press

LONGEST_TURN = 0.15  # several times what a page needs; the next run then starts beside it
LOOK_SECONDS = 0.01  # between two looks at the run ahead
BUSY = 0.5  # the share of a core from which the server has no time to spare
LISTEN_SECONDS = 0.25  # between two checks of whether a waiting run has become urgent


class Line:
    """Urgent runs have a lane of their own, and the two lanes take turns.

    Streamlit gives each run a thread, which ends with it. `st.rerun` keeps the thread.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._admitted = weakref.WeakSet[threading.Thread]()
        self._places = deque[threading.Event]()  # each is set once all before it have left
        self._urgent_lane = threading.Lock()
        self._door = threading.Lock()  # the first of each lane waits here
        self._ahead: threading.Thread | None = None
        self._turn_ends = 0.0

    def wait(self, is_urgent: Callable[[], bool]) -> None:
        mine, place = threading.current_thread(), threading.Event()
        with self._lock:
            if mine in self._admitted:
                return
            self._admitted.add(mine)
            self._places.append(place)
            self._places[0].set()
        try:
            while not is_urgent():
                if place.wait(LISTEN_SECONDS):
                    self._enter()
                    return
        finally:
            with self._lock:
                self._places.remove(place)
                if self._places:
                    self._places[0].set()
        with self._urgent_lane:
            self._enter()

    def _enter(self) -> None:
        with self._door:
            self._let_finish()
            self._ahead = threading.current_thread()
            self._turn_ends = time.monotonic() + LONGEST_TURN

    def _let_finish(self) -> None:
        """Wait for the run ahead to end, unless its turn is over or there is time to spare."""
        while self._ahead and self._ahead.is_alive() and time.monotonic() < self._turn_ends:
            started, used = time.monotonic(), time.process_time()
            self._ahead.join(LOOK_SECONDS)
            if time.process_time() - used < BUSY * (time.monotonic() - started):
                return


line = Line()


def visitor_has_acted() -> bool:
    """Whether the tab's latest request is more than a tick. Streamlit has no public way to tell."""
    context = get_script_run_ctx()
    if not (context and (requests := context.script_requests)):
        return True
    latest = requests._rerun_data  # a later tick takes over a click's request, with its button
    widgets = latest.widget_states.widgets if latest.widget_states else []
    return not latest.is_auto_rerun or any(map(is_press, widgets))
