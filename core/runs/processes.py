"""Worker processes on this machine.

TensorFlow takes seconds to import, and 200 MB. So on Linux one process, the nursery, imports it and
does nothing else. A worker is a fork of it, which starts at once and shares that memory.
"""

import atexit
import os
import signal
import socket
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from loky.backend.process import LokyProcess

from core.runs import remote, watchdog
from core.runs.channel import Channel

FORKS = psutil.LINUX  # Windows has no fork, and macOS's libraries do not survive one
ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), os.getenv("PYTHONPATH", "")]),
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",  # no faster here, and it announces itself in the operator's log
    "OPENBLAS_NUM_THREADS": "1",  # NumPy's idle threads would spin on TensorFlow's cores
    "MALLOC_ARENA_MAX": "1",  # only the first arena can be trimmed fully
}
CLOSING_SECONDS = 6.0  # for the calls in hand

Load = Callable[[], None]


class Child:
    """Our end of a process. That ends if it hangs, if we let go of it, and when we exit."""

    def __init__(self, pid: int, channel: Channel) -> None:
        self.channel, self.watchdog = channel, watchdog.Watchdog(pid, channel.hang_up)
        weakref.finalize(self, channel.close).atexit = False  # a call may still be reading
        _children.add(self)
        if _exiting.is_set():
            self.watchdog.kill()


_children = weakref.WeakSet[Child]()
_nurseries: dict[Load, Child] = {}  # by what they have loaded
_forking = threading.Lock()
_exiting = threading.Event()


@atexit.register  # before any lab does, and so called after it has closed
def _end_all() -> None:
    """Python waits for its child processes before it exits."""
    _exiting.set()
    for child in list(_children):
        child.watchdog.kill()


class LocalProcess(Executor):
    """An executor of one worker. Callers take turns, and `submit` returns when the call is done."""

    def __init__(self, threads: int, niceness: int) -> None:
        self._settings = os.getpid(), threads, niceness
        self._child: Child | None = None
        self._turn = threading.Lock()
        self._ended = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with self._turn:
            if self._ended:
                raise BrokenExecutor
            if self._child is None:
                self._child = _fork(remote.load) if FORKS else _spawn(Channel.serve, remote.load)
                self._call(self._child, partial(remote.start_worker, *self._settings))
            future = Future[Any]()
            future.set_result(self._call(self._child, partial(fn, *args, **kwargs)))
            return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        idle = self._turn.acquire(timeout=CLOSING_SECONDS)
        self._ended = True
        if self._child:
            self._child.watchdog.kill()
        if idle:
            self._turn.release()

    def _call(self, child: Child, function: Callable[[], Any]) -> Any:
        try:
            with child.watchdog.watching():
                return child.channel.call(function)
        except (KeyboardInterrupt, SystemExit):  # its answer must not go to the next caller
            self._ended = True
            child.watchdog.kill()
            raise


def _spawn(main: Callable[[Channel], None], load: Load) -> Child:
    ours, theirs = socket.socketpair()
    with theirs:
        # Unlike multiprocessing, loky does not import `__main__` again, which here is a page.
        process = LokyProcess(target=_begin, args=(theirs, main, load), env=ENVIRONMENT)
        process.start()
    return Child(process.pid, Channel(ours))


def _fork(load: Load) -> Child:
    with _forking:
        nursery = _nurseries.pop(load, None) or _spawn(_nurse, load)
        ours, theirs = socket.socketpair()
        channel = Channel(ours)
        with theirs, nursery.watchdog.watching():
            with suppress(OSError):  # if it is lost, the next line says so
                socket.send_fds(nursery.channel.socket, [b"."], [theirs.fileno()])
            pid = nursery.channel.receive()
        _nurseries[load] = nursery
    return Child(pid, channel)


# The rest runs in the other processes.


def _begin(end: socket.socket, main: Callable[[Channel], None], load: Load) -> None:
    # A terminal signals the whole process group. The server answers, and ends its workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    load()
    with suppress(BrokenExecutor, ConnectionError):  # the server has gone
        main(Channel(end))
    os._exit(0)


def _nurse(server: Channel) -> None:
    """Fork a worker for each socket that the server sends. No other thread may run here."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # workers that end leave no zombies
    while sent := socket.recv_fds(server.socket, 1, 1)[1]:
        with socket.socket(fileno=sent[0]) as end:
            if (pid := os.fork()) == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                server.close()
                Channel(end).serve()
                return
        server.send(pid)
