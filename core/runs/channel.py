"""Calls over a socket, between the server and a process of its own."""

import pickle
import socket
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from multiprocessing.pool import ExceptionWithTraceback  # type: ignore[attr-defined]
from typing import Any

Packed = list[bytes | pickle.PickleBuffer]


def pack(message: object) -> Packed:
    """Arrays travel beside the pickle, so that neither end makes a copy of them."""
    arrays: Packed = []
    return [pickle.dumps(message, protocol=5, buffer_callback=arrays.append), *arrays]


class Channel:
    """Its methods raise `BrokenExecutor` if the other end is lost."""

    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        self._reader, self._writer = end.makefile("rb"), end.makefile("wb")

    def answer(self) -> Any:
        """The result of the oldest function that was sent, or its error."""
        result, error = self.receive()
        if error is not None:
            raise error
        return result

    def serve(self) -> None:
        """Call the next function that arrives, and send back its result or its error."""
        try:
            outcome = pack((self.receive()(), None))
        except Exception as error:
            try:
                outcome = pack((None, ExceptionWithTraceback(error, error.__traceback__)))
            except Exception:  # it holds something that cannot be pickled
                outcome = pack((None, RuntimeError(repr(error))))
        self.send(outcome)

    def send(self, packed: Packed) -> None:
        with self._whole_or_lost():
            pickle.dump(packed, self._writer, protocol=5)
            self._writer.flush()

    def receive(self) -> Any:
        with self._whole_or_lost():
            head, *arrays = pickle.load(self._reader)
        return pickle.loads(head, buffers=arrays)

    @contextmanager
    def _whole_or_lost(self) -> Iterator[None]:
        """No message can follow half of one."""
        try:
            yield
        except Exception as error:
            self.hang_up()
            raise BrokenExecutor from error

    def hang_up(self) -> None:
        """End the call that another thread may be making, and all later ones."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for part in (self._reader, self._writer, self.socket):
            with suppress(OSError):
                part.close()
