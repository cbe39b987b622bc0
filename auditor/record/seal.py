"""The seal: an in-toto statement over every file of a run, and its signature."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from auditor.errors import AuditorError
from auditor.evidence.base import Record
from auditor.record import sshsig
from auditor.record.files import RunFiles
from auditor.record.keys import SigningKey
from auditor.record.signals import undisturbed


class Digest(Record):
    sha256: str


class Subject(Record):
    name: str
    digest: Digest


class Predicate(Record):
    format: Literal[1] = 1
    kind: str
    run_id: str


class Statement(Record):
    type: Literal["https://in-toto.io/Statement/v1"] = Field("https://in-toto.io/Statement/v1", alias="_type")
    subject: tuple[Subject, ...]
    predicateType: Literal["urn:modeleval-auditor:run:1"] = "urn:modeleval-auditor:run:1"
    predicate: Predicate


def write(files: RunFiles, kind: str, names: Iterable[str], key: SigningKey) -> None:
    subjects = tuple(Subject(name=name, digest=Digest(sha256=files.sha256(name))) for name in names)
    statement = Statement(subject=subjects, predicate=Predicate(kind=kind, run_id=files.run_id))
    text = statement.model_dump_json(indent=2, by_alias=True) + "\n"
    # The signature first: a crash between the two then leaves a run with no seal, which `resume` can finish.
    files.write(files.signature, sshsig.sign(key.private, text.encode()))
    files.write(files.seal, text)


def finish(files: RunFiles, kind: str, names: Iterable[str], key: SigningKey) -> None:
    """Seal a run that has closed and been checked, unless it has its seal."""
    try:
        with undisturbed():
            if not exists(files):
                write(files, kind, names, key)
    except OSError as error:
        raise AuditorError(f"cannot seal the run: {error.strerror}. `auditor resume {files.run_id}` will.") from error


def exists(files: RunFiles) -> bool:
    return files.has(files.seal) and files.has(files.signature)
