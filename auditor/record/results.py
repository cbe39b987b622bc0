"""Reads a saved result of any kind."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from auditor.evidence.benchmarks import RunResult
from auditor.record.files import RunFiles

_ANY_KIND: TypeAdapter[RunResult] = TypeAdapter(Annotated[RunResult, Field(discriminator="kind")])


def read_result(files: RunFiles) -> RunResult:
    """Unchecked: only the gate says whether it is true. Raises OSError or ValueError."""
    return _ANY_KIND.validate_json(files.read(files.result))
