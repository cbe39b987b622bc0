"""Errors that a user is meant to read. Each says what went wrong, where, and what to do next."""


class AuditorError(Exception):
    """The harness, or something that it depends on, could not do its job."""

    exit_code = 3


class InputError(AuditorError):
    """Bad usage or bad input."""

    exit_code = 2
