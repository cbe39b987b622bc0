"""What the gate says."""

from typing import Literal

from auditor.evidence.base import Record

CheckName = Literal[
    "seal",
    "files",
    "journal",
    "manifests",
    "sessions",
    "receipts",
    "challenge",
    "scores",
    "reviews",
    "secrets",
]


class Problem(Record):
    check: CheckName
    file: str
    """Relative to the run's folder."""
    message: str
    blocks: bool = True
    """False for a warning."""

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"
