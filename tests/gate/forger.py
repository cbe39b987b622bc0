"""Covers up an edit as far as a forger could: new manifests, a new hash chain, a new seal with the trusted key."""

import json

from auditor.record import inventory, keys, seal
from auditor.record.chain import NO_HASH, entry_hash

EFFORTS = ("none", "manifests", "signed", "rechained")


def edit(run, name, old, new):
    text = run.files.read(name).decode()
    assert old in text
    run.files.write(name, text.replace(old, new))


def write_rows(run, name, rows):
    run.files.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def new_manifests(run):
    files = run.files
    for name in filter(files.has, map(files.manifest, (1, 2))):
        listed = [line[66:] for line in files.read(name).decode().splitlines()]
        files.write(name, "".join(f"{files.sha256(each)}  {each}\n" for each in listed if files.has(each)))


def rechain(run, change=lambda rows: rows):
    """Make the journal agree with the files: their hashes, and the receipts."""
    files, previous = run.files, NO_HASH
    if not files.has(files.journal):
        return
    receipts = iter([row for round in (1, 2) if files.has(files.receipts(round)) for row in run.receipts(round)])
    rows = change(run.rows(files.journal))
    for seq, row in enumerate(rows, 1):
        if row["event"] == "receipt":
            row["data"] = next(receipts, row["data"])
        if "files" in row["data"]:
            row["data"]["files"] = {name: files.sha256(name) for name in row["data"]["files"] if files.has(name)}
        row |= {"seq": seq, "prev": previous}
        row["hash"] = previous = entry_hash(row)
    write_rows(run, files.journal, rows)


def sign_again(run):
    files = run.files
    if files.has(files.journal):
        seal.write(files, "audit", sorted(set(inventory.present(files)) - {files.seal, files.signature}), keys.find())


def cover_up(run, effort):
    if effort != "none":
        new_manifests(run)
    if effort == "rechained":
        rechain(run)
    if effort in ("signed", "rechained"):
        sign_again(run)


def failures(run):
    verdict = run.gate()
    assert verdict.passed == (not any(problem.blocks for problem in verdict.problems))
    return "\n".join(str(problem) for problem in verdict.problems if problem.blocks)
