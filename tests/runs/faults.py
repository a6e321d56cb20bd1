"""Ways for a worker to go wrong. Those that take a `mark` do so once, and leave that file."""

import ctypes
import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager, suppress

import psutil

WAIT = 120
_leaked = []


def soon(function, *arguments):
    """Call a function that may never return, and fail if so."""
    future = Future()

    def call():
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future.result(WAIT)


@contextmanager
def signalled(pid, number):
    process = psutil.Process(pid)
    process.send_signal(number)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def once(mark, fault):
    """Whether this was the second attempt."""
    if mark.exists():
        return True
    mark.touch()
    fault()
    return False


def spin():
    deadline = time.monotonic() + 2 * WAIT
    while time.monotonic() < deadline:
        pass


def deadlock():
    threading.Event().wait(2 * WAIT)


def freeze_in_mid_answer():
    frame = sys._getframe()
    while frame.f_code.co_name != "serve":
        frame = frame.f_back
    frame.f_locals["self"].socket.sendall(pickle.dumps([b"x" * 100], protocol=5)[:50])
    os.kill(os.getpid(), signal.SIGSTOP)


def work_in_silence(seconds):
    """Use the processor in another thread, which lets no Python run meanwhile."""

    def work():
        interval = sys.getswitchinterval()
        sys.setswitchinterval(WAIT)
        ctypes.PyDLL(None).usleep(20_000)  # threads that wait for their turn see the new interval
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            pass
        sys.setswitchinterval(interval)

    (thread := threading.Thread(target=work)).start()
    thread.join()
    return os.getpid()


def leak_up_to(size):
    _leaked.append(b"x" * (size - psutil.Process().memory_info().rss))
    return os.getpid()


def fail(error):
    raise error


def fail_beyond_pickling():
    raise ValueError("the real cause", threading.Lock())
