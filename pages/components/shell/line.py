"""In a crowd, script runs stand in line.

Python runs one thread at a time. A hundred runs at once would all finish late, and the pen's answers
and the server's own loop would each get a hundredth of its attention.
"""

import threading
import time

LOOK_SECONDS = 0.01
LONGEST_TURN = 0.15  # several times what a page needs; a run that takes longer carries on beside us
BUSY = 0.5  # the share of a core from which the server has no time to spare


class Line:
    def __init__(self) -> None:
        self._front = threading.Lock()
        self._running: threading.Thread | None = None
        self._since = 0.0

    def wait(self) -> None:
        """Wait for the thread ahead to end, unless the server is idle or its turn is over."""
        if self._running is threading.current_thread():
            return
        with self._front:
            while self._running and self._running.is_alive():
                now, used = time.monotonic(), time.process_time()
                if now - self._since > LONGEST_TURN:
                    break
                self._running.join(LOOK_SECONDS)
                if time.process_time() - used < BUSY * (time.monotonic() - now):
                    break
            self._running, self._since = threading.current_thread(), time.monotonic()


wait_in_line = Line().wait  # Streamlit gives each run a thread, which ends with it
