"""Reviews the transcripts in a file: the readers, then the claim checker, then masking."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from auditor.claims.checker import check
from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.findings import Finding, Review
from auditor.evidence.secrets import mask
from auditor.evidence.transcript import Transcript
from auditor.reports.masking import masked
from auditor.transcripts.read import read_path


class ReplayResult(Record):
    """The review of one transcript. Dumped as JSON, it is a line of `auditor replay --json`."""

    file: str
    session: str | None
    format: str
    verdict: Literal["clean", "fabricated", "unverifiable"]
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...] = Field(default=(), exclude=True)
    """What the reader could not use, such as a torn last line."""


@dataclass(frozen=True, slots=True)
class Reviewed:
    result: ReplayResult
    review: Review
    transcript: Transcript | None
    """Kept only for the views that show the conversation."""


def review_transcript(path: str | os.PathLike[str], session: str | None = None) -> list[ReplayResult]:
    """Checks the claims in a file, with a result for each transcript in it, or only for `session`.

    Raises `InputError` if the file is empty, of an unknown format, or past a limit.
    """
    file = printable(os.fspath(path))
    try:
        return [each.result for each in review_each(read_path(Path(path), session), file)]
    except InputError as error:
        raise InputError(f"{file}: {mask(str(error))}") from error


def printable(path: str) -> str:
    """A file's name need not be valid UTF-8, but what we write must be."""
    return path.encode("utf-8", "backslashreplace").decode()


def review_each(transcripts: Iterable[Transcript], file: str, keep: bool = False) -> Iterable[Reviewed]:
    for transcript in transcripts:
        # Masking comes second: a value masked in a result and bare in the reply would look invented.
        review = check(transcript)
        if review.verdict != "clean":
            transcript, review = masked(transcript, review)
        result = ReplayResult(
            file=file,
            session=transcript.session and mask(transcript.session),
            format=transcript.format,
            verdict=review.verdict,
            findings=review.findings,
            warnings=tuple(map(mask, transcript.warnings)),
        )
        yield Reviewed(result, review, transcript if keep else None)
