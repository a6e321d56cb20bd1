"""Errors for a visitor to read, and errors for the operator's log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(ValueError):
    """A request that cannot be met. The message names the cause in plain words."""


@contextmanager
def logged(activity: str) -> Iterator[None]:
    """Log an error and carry on, for background threads that must outlive it."""
    try:
        yield
    except Exception:
        logging.getLogger("core").exception("%s failed", activity)
