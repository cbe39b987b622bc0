"""Checks a run's seal: who signed it, and that the files are the ones signed."""

from collections.abc import Collection, Iterator

from pydantic import ValidationError

from auditor.evidence.datafile import first_complaint
from auditor.gate.problems import Problem
from auditor.record import inventory, keys, sshsig
from auditor.record.files import RunFiles
from auditor.record.seal import Statement


def check_seal(files: RunFiles, trusted: Collection[str], kind: str) -> Iterator[Problem]:
    def problem(file: str, message: str) -> Problem:
        return Problem(check="seal", file=file, message=message)

    if missing := [name for name in (files.seal, files.signature) if not files.has(name)]:
        yield from (problem(name, "it is missing") for name in missing)
        return
    text = files.read(files.seal)
    try:
        if (signer := sshsig.signer(files.read(files.signature), text)) not in trusted:
            line = keys.signers_line(signer)
            yield problem(
                files.signature, f"its signer is unknown. To trust them, put this in a --signers file: {line}"
            )
    except ValueError as error:
        yield problem(files.signature, str(error))
    try:
        statement = Statement.model_validate_json(text)
    except ValidationError as error:
        yield problem(files.seal, f"it is not a seal: {first_complaint(error)}")
        return
    if statement.predicate.run_id != files.run_id:
        yield problem(files.seal, f"it is the seal of {statement.predicate.run_id}")
        return
    if statement.predicate.kind != kind and files.has(files.journal):
        yield problem(
            files.seal, f"it seals a run of the kind {statement.predicate.kind!r}, and the journal's is {kind!r}"
        )
    sealed = {subject.name: subject.digest.sha256 for subject in statement.subject}
    # Only names that are really there get opened, so a seal cannot send us outside the run's folder.
    present = set(inventory.present(files)) - {files.seal, files.signature}
    for name in sorted(present | set(sealed)):
        if name not in sealed:
            yield problem(name, "the seal does not cover it")
        elif name not in present or not files.has(name):
            yield problem(name, "it was sealed, and is gone")
        elif files.sha256(name) != sealed[name]:
            yield problem(name, "it changed after it was sealed")
    if converted := [name for name in sorted(present) if files.has(name) and files.converted(name)]:
        message = "its lines end in CRLF, as git's autocrlf leaves them. The gate allows for that; sha256sum does not"
        yield Problem(check="seal", file=converted[0], message=message, blocks=False)
