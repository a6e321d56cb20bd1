"""Calls over a socket, between the server and a process of its own."""

import pickle
import socket
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from multiprocessing.pool import ExceptionWithTraceback  # type: ignore[attr-defined]
from typing import Any

LOST = (OSError, EOFError, pickle.UnpicklingError)  # the last, for half a message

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
        """Call each function that arrives, for as long as the other end lasts."""
        with suppress(BrokenExecutor):
            while True:
                self.send(pack(self._next_outcome()))

    def _next_outcome(self) -> tuple[Any, object]:
        try:
            return self.receive()(), None
        except Exception as error:
            return None, ExceptionWithTraceback(error, error.__traceback__)

    def send(self, packed: Packed) -> None:
        try:
            pickle.dump(packed, self._writer, protocol=5)
            self._writer.flush()
        except LOST as error:
            raise BrokenExecutor from error

    def receive(self) -> Any:
        try:
            head, *arrays = pickle.load(self._reader)
        except LOST as error:
            raise BrokenExecutor from error
        return pickle.loads(head, buffers=arrays)

    def hang_up(self) -> None:
        """End the call that another thread may be making, and all later ones."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for part in (self._reader, self._writer, self.socket):
            with suppress(OSError):
                part.close()
