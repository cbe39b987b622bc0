"""What one look by one witness returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from auditor.evidence.observations import Check


@dataclass(frozen=True)
class Sighting:
    checks: tuple[Check, ...]
    readings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """True values by name. A name is absent when there was nothing to read."""


def holds(data: bytes, content: str) -> bool:
    """`echo` ends a file with a newline and `printf` does not. Either is the payload."""
    return data in (content.encode(), f"{content}\n".encode())
