"""Errors that a user is meant to read. Each says what went wrong, where, and what to do next."""


class AuditorError(Exception):
    """The harness, or something that it depends on, could not do its job."""

    exit_code = 3


class InputError(AuditorError):
    """Bad usage or bad input."""

    exit_code = 2


class Interrupted(BaseException):
    """A signal asked us to stop. Not an Exception, so that no error handler swallows it."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(f"stopped by signal {signal_number}")
        self.exit_code = 128 + signal_number
