import math
import operator
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest

from core.data.mnist import mnist
from core.runs import processes, remote, watchdog
from core.runs.budgets import WORKER_BYTES
from core.runs.workers import ShuttingDown, probe_worker
from tests.helpers import eventually
from tests.runs import faults
from tests.runs.faults import signalled, soon

forking = pytest.mark.skipif(not processes.FORKS, reason="only Linux has a nursery")


@pytest.fixture(params=sorted({False, processes.FORKS}), ids=["spawned", "forked"].__getitem__)
def worker(request, monkeypatch, without_tensorflow):
    monkeypatch.setattr(processes, "FORKS", request.param)
    with closing(probe_worker()) as worker:
        yield worker


def test_each_of_many_callers_gets_its_own_answer(worker):
    arrays = [np.arange(size, dtype=float).reshape(2, -1).T for size in range(0, 400_000, 10_000)]
    arrays += [array[::2] for array in arrays]
    with ThreadPoolExecutor(8) as callers:
        answers = list(callers.map(lambda array: worker.call(np.negative, array), arrays))
    for array, answer in zip(arrays, answers, strict=True):
        np.testing.assert_array_equal(answer, -array)
        assert answer.flags.writeable


def test_an_error_comes_back_with_its_traceback_and_costs_no_worker(worker):
    pid = worker.call(os.getpid)
    with pytest.raises(OSError, match="full") as caught:
        worker.call(faults.fail, OSError("full"))
    assert "in fail" in str(caught.value.__cause__)
    with pytest.raises(TypeError, match="pickle"):
        worker.call(id, threading.Lock())
    with pytest.raises(TypeError, match="pickle"):
        worker.call(threading.Lock)
    with pytest.raises(RuntimeError, match="the real cause"):
        worker.call(faults.fail_beyond_pickling)
    assert worker.call(os.getpid) == pid


def test_the_answer_to_an_interrupted_call_goes_to_nobody_else(worker):
    worker.call(os.getpid)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            worker.call(time.sleep, 2)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert worker.call(operator.add, 1, 2) == 3


def test_a_worker_that_has_leaked_is_replaced(worker):
    leaky = psutil.Process(worker.call(os.getpid))
    assert worker.call(faults.leak_up_to, WORKER_BYTES + 2**27) == leaky.pid
    assert worker.call(os.getpid) != leaky.pid
    assert not leaky.is_running()


def test_replaced_workers_leave_nothing_open(worker):
    worker.call(os.getpid)
    before = psutil.Process().num_fds()
    for _ in range(4):
        worker.restart()
        worker.call(os.getpid)
    eventually(lambda: psutil.Process().num_fds() <= before)


def test_closing_does_not_wait_for_a_worker_that_is_slow_to_start(worker, monkeypatch):
    monkeypatch.setattr(remote, "load", faults.deadlock)
    monkeypatch.setattr(watchdog, "PATIENCE", math.inf)
    monkeypatch.setattr(processes, "CLOSING_SECONDS", 0.1)
    others = set(processes._children)
    with ThreadPoolExecutor(1) as caller:
        call = caller.submit(worker.call, os.getpid)
        eventually(lambda: set(processes._children) - others)
        try:
            soon(worker.close)
        finally:
            for child in set(processes._children) - others:
                child.watchdog.kill()
        assert isinstance(call.exception(), ShuttingDown)


@forking
@pytest.mark.usefixtures("without_tensorflow")
def test_a_forked_worker_has_mnist_without_being_sent_it():
    with closing(probe_worker()) as worker:
        size = worker.call(operator.attrgetter("nbytes"), remote.Reference("mnist"))
    assert size == mnist().nbytes


@forking
@pytest.mark.usefixtures("without_tensorflow")
@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"])
def test_workers_outlive_their_nursery_and_get_another(fault, monkeypatch):
    monkeypatch.setattr(watchdog, "LOOK_SECONDS", 0.02)
    with closing(probe_worker()) as old, closing(probe_worker()) as new:
        pid = old.call(os.getpid)
        with signalled(old.call(os.getppid), signal.Signals[fault]) as nursery:
            assert soon(new.call, os.getppid) != nursery.pid
        assert old.call(os.getpid) == pid


@forking
def test_the_nursery_has_tensorflow_but_no_thread_that_a_fork_would_lose(lab):
    nursery = psutil.Process(lab.call_quick(os.getppid))
    assert lab.call_slow(os.getppid) == nursery.pid
    assert any("libtensorflow" in part.path for part in nursery.memory_maps())
    assert nursery.num_threads() == 1
