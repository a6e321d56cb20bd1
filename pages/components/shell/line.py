"""In a crowd, script runs stand in line.

Python runs one thread at a time. A hundred runs at once would all finish late, and the pen and the
server's own loop would each get a hundredth of its attention.
"""

import threading
import time
import weakref

LOOK_SECONDS = 0.01
LONGEST_TURN = 0.15  # several times what a page needs; the next run then starts beside it
BUSY = 0.5  # the share of a core from which the server has no time to spare


class Line:
    """Streamlit gives each run a thread, which ends with it. A rerun keeps the thread."""

    def __init__(self) -> None:
        self._front = threading.Lock()
        self._admitted = weakref.WeakSet[threading.Thread]()
        self._ahead: threading.Thread | None = None
        self._turn_ends = 0.0

    def wait(self) -> None:
        """Wait for the run ahead to end, unless its turn is over or there is time to spare."""
        if (mine := threading.current_thread()) in self._admitted:
            return
        with self._front:
            while self._ahead and self._ahead.is_alive() and time.monotonic() < self._turn_ends:
                started, used = time.monotonic(), time.process_time()
                self._ahead.join(LOOK_SECONDS)
                if time.process_time() - used < BUSY * (time.monotonic() - started):
                    break
            self._ahead, self._turn_ends = mine, time.monotonic() + LONGEST_TURN
        self._admitted.add(mine)


line = Line()
