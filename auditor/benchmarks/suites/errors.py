"""What can go wrong with a suite, apart from the agent's work."""

from auditor.errors import AuditorError


class CannotRun(AuditorError):
    """openclawbench exits with 1 where it cannot start, and its users' scripts expect that."""

    exit_code = 1


class TaskError(Exception):
    """A task's own files or scripts failed. That task is an error, and the others go on."""
