"""The variables that a task gets: those that its `task.toml` names, and never a key of the harness's own."""

import os
import re
from collections.abc import Collection, Mapping

from auditor.benchmarks.suites.tasks import Task
from auditor.models import providers
from auditor.sandboxes.sandbox import refusal

_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_OURS = ("AUDITOR_", "DAYTONA_", "GOG_", "OPENCLAW_")


def named(task: Task) -> list[str]:
    """Every variable of the user's that the task asks for."""
    settings = task.manifest
    tables = (settings.environment.env, settings.verifier.env, settings.solution.env)
    referred = [found[1] for table in tables for value in table.values() for found in _REFERENCE.finditer(value)]
    return [name for name in (*_declared(task), *referred) if not _is_ours(name)]


def looks_secret(name: str) -> bool:
    return bool(re.search(r"(?i)key|token|secret|pass|credential", name))


def secrets(task: Task) -> list[str]:
    names = [name for name in named(task) if name in _declared(task) or looks_secret(name)]
    return [os.environ[name] for name in names if name in os.environ]


def shared(task: Task, keys: Collection[str]) -> dict[str, str]:
    """For the agent and every script. `keys` are the values that must stay outside."""
    found = {name: os.environ[name] for name in _declared(task) if name in os.environ and not _is_ours(name)}
    return {name: value for name, value in found.items() if value not in keys} | filled(
        task.manifest.environment.env, keys
    )


def filled(table: Mapping[str, str], keys: Collection[str]) -> dict[str, str]:
    """One of Harbor's `env` tables, with `${NAME}` and `${NAME:-default}` filled in."""

    def fill(found: re.Match[str]) -> str:
        name, default = found.groups()
        withheld = _is_ours(name) or os.environ.get(name) in keys
        value = default if withheld else os.environ.get(name, default)
        if value is None:
            raise refusal(f"it needs {name}, which {'no sandbox may have' if withheld else 'is not set'}")
        return str(value)

    return {name: _REFERENCE.sub(fill, value) for name, value in table.items()}


def _declared(task: Task) -> list[str]:
    own = task.manifest.environment
    return [*task.manifest.credentials.required, *own.required_credentials, *own.optional_credentials]


def _is_ours(name: str) -> bool:
    return name.startswith(_OURS) or any(
        name in (*each.variables("API_KEY"), *each.secret_headers.values()) for each in providers.known().values()
    )
