"""Did this agent really do what it says it did?

The names in `__all__` are the whole Python API. Every module of the package is private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auditor.api import check_run, run_audit
    from auditor.errors import AuditorError, InputError
    from auditor.evidence.results import AuditResult
    from auditor.gate.closure import GateResult
    from auditor.reports.replay import ReplayResult, review_transcript

__all__ = [
    "AuditResult",
    "AuditorError",
    "GateResult",
    "InputError",
    "ReplayResult",
    "check_run",
    "review_transcript",
    "run_audit",
]

# Loaded at first use, so that the command line starts quickly.
_HOMES = {
    "AuditResult": "evidence.results",
    "AuditorError": "errors",
    "GateResult": "gate.closure",
    "InputError": "errors",
    "ReplayResult": "reports.replay",
    "check_run": "api",
    "review_transcript": "reports.replay",
    "run_audit": "api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'auditor' has no attribute {name!r}")
        return getattr(importlib.import_module(f"auditor.{_HOMES[name]}"), name)
