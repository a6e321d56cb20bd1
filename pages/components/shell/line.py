"""In a crowd, script runs stand in line.

Python runs one thread at a time. A hundred runs at once would all finish late, and the pen and the
server's own loop would each get a hundredth of its attention.
"""

import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from enum import Enum, auto

from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.components.shell.presses import is_press

LONGEST_TURN = 0.15  # several times what a page needs; the next run then starts beside it
LOOK_SECONDS = 0.01  # between two looks at the run ahead
BUSY = 0.5  # the share of a core from which the server has no time to spare
LISTEN_SECONDS = 0.25  # between two checks of whether a waiting run has become urgent


class Lane(Enum):
    CLICKS = auto()  # on a page that is open
    OTHERS = auto()  # ticks, and pages that are opening


class Line:
    """Two lanes take turns at one door, and an urgent run goes straight to it.

    Streamlit gives each run a thread, which ends with it. `st.rerun` keeps the thread.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._admitted = weakref.WeakSet[threading.Thread]()
        # Each place is set once all before it in its lane have left.
        self._lanes = {lane: deque[threading.Event]() for lane in Lane}
        self._door = threading.Lock()
        self._ahead: threading.Thread | None = None
        self._turn_ends = 0.0

    def wait(self, lane: Lane, is_urgent: Callable[[], bool] | None = None) -> None:
        mine, place, places = threading.current_thread(), threading.Event(), self._lanes[lane]
        with self._lock:
            if mine in self._admitted:
                return
            self._admitted.add(mine)
            places.append(place)
            places[0].set()
        try:
            while not (place.is_set() or (is_urgent and is_urgent())):
                place.wait(LISTEN_SECONDS if is_urgent else None)
            with self._door:
                self._let_finish()
                self._ahead, self._turn_ends = mine, time.monotonic() + LONGEST_TURN
        finally:
            with self._lock:
                places.remove(place)
                if places:
                    places[0].set()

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
