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

CHECKS: dict[CheckName, str] = {
    "seal": "the seal, its signer and every file's hash",
    "journal": "the journal's hash chain and order of states",
    "files": "no file missing, added or changed since it was archived",
    "manifests": "the manifests",
    "sessions": "a session of its own for each round",
    "receipts": "the receipts against the raw logs",
    "challenge": "the challenge record",
    "scores": "findings, scores, rating and delta, worked out again",
    "reviews": "the reviews and the report: their figures, and no placeholder",
    "secrets": "no provider key",
}


class Problem(Record):
    check: CheckName
    file: str
    """Relative to the run's folder."""
    message: str
    blocks: bool = True
    """False for a warning."""

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"
