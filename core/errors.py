"""The one kind of error that a visitor is meant to read."""


class Refusal(ValueError):
    """A request that cannot be met. The message names the cause in plain words."""
