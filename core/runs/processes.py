"""Worker processes on this machine.

TensorFlow takes seconds to import, and 200 MB. So on Linux one process, the nursery, imports it and
does nothing else. A worker is a fork of it, which starts at once and shares that memory.
"""

import atexit
import os
import queue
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

from core.data.mnist import mnist
from core.runs import remote, watchdog
from core.runs.channel import Channel, pack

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
    """Our end of a process. That is killed if it hangs, and when we exit."""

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
    """An executor of one worker. Calls queue in its socket, so it never waits for a busy server."""

    def __init__(self, threads: int, niceness: int) -> None:
        self._settings = os.getpid(), threads, niceness
        self._child: Child | None = None
        self._unanswered = queue.SimpleQueue[Future[Any] | None]()
        self._sending = threading.Lock()
        self._ended = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        call, future = pack(partial(fn, *args, **kwargs)), Future[Any]()
        with self._sending:
            child = self._child or self._start()
            if self._ended:
                raise BrokenExecutor
            try:
                self._unanswered.put(future)
                child.channel.send(call)
            except BaseException:  # such as Ctrl-C: no call can follow half of one
                self._kill()
                raise
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._ended = True
        free = self._sending.acquire(timeout=CLOSING_SECONDS)
        self._unanswered.put(None)
        if free:
            self._sending.release()
            if self._child:
                self._collector.join(CLOSING_SECONDS)
        self._kill()

    def _start(self) -> Child:
        if self._ended:
            raise BrokenExecutor
        child = _fork(remote.load) if FORKS else _spawn(_work, remote.load)
        child.channel.send(pack(self._settings))
        self._collector = threading.Thread(target=self._collect, args=(child,), daemon=True)
        self._collector.start()
        self._child = child
        return child

    def _kill(self) -> None:
        if self._child:
            self._child.watchdog.kill()

    def _collect(self, child: Child) -> None:
        """Answers come in the order of their calls."""
        while future := self._unanswered.get():
            try:
                with child.watchdog.watching():
                    future.set_result(child.channel.answer())
            except Exception as error:
                future.set_exception(error)
            del future  # and with it the answer, which may be large
        child.watchdog.kill()


def _spawn(main: Callable[[Channel, Load], None], load: Load) -> Child:
    ours, theirs = socket.socketpair()
    with theirs:
        # Unlike multiprocessing, loky does not import `__main__` again, which here is a page.
        process = LokyProcess(target=_begin, args=(theirs, main, load), env=ENVIRONMENT)
        process.start()
    threading.Thread(target=process.join, daemon=True).start()  # so that it leaves no zombie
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


def _begin(end: socket.socket, main: Callable[[Channel, Load], None], load: Load) -> None:
    # A terminal signals the whole process group. The server answers, and ends its workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with suppress(BrokenExecutor, ConnectionError):  # the server has gone
        main(Channel(end), load)
    os._exit(0)


def _work(server: Channel, load: Load) -> None:
    remote.start_worker(load, *server.receive())
    while not remote.has_leaked():  # if so, the next call starts another worker
        server.serve()


def _nurse(server: Channel, load: Load) -> None:
    """Fork a worker for each socket that the server sends. No other thread may run here."""
    load()
    remote.keep(mnist())
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # workers that end leave no zombies
    while sent := socket.recv_fds(server.socket, 1, 1)[1]:
        with socket.socket(fileno=sent[0]) as end:
            if (pid := os.fork()) == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                server.close()
                _work(Channel(end), load)
                return
        server.send(pack(pid))
