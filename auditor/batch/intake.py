"""Checks the evidence that a worker sent, takes it into the folder of reports, and seals it if the run has closed."""

import os
import tempfile
from pathlib import Path

from auditor.batch import parcels, portable
from auditor.batch.orders import Order
from auditor.evidence.faults import Fault
from auditor.gate.closure import check_any
from auditor.record import chain, inventory, keys, lookup, seal
from auditor.record.files import RunFiles
from auditor.record.journal import Journal
from auditor.record.ledger import Ledger
from auditor.record.results import read_result
from auditor.record.signals import undisturbed


def take_in(order: Order, parcel: bytes, closed: bool) -> None:
    """Raises a Fault, and changes nothing, unless it is the run that was ordered and its record holds."""
    files, key = order.files, keys.ensure(order.settings.out)
    # Beside the reports, so that the files can be moved and need not be copied.
    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=files.folder.parent) as scratch:
        sent = RunFiles(Path(scratch, files.folder.name), files.run_id)
        try:
            parcels.unwrap(parcel, sent.folder)
            if not closed and not chain.opening(sent):
                return
            names = _check(order, sent, closed)
        except (ValueError, FileNotFoundError, NotADirectoryError, FileExistsError, IsADirectoryError) as error:
            raise Fault("EVIDENCE_REFUSED", f"what the worker sent cannot be taken: {error}") from error
        chain.countersign(sent, key)
        with undisturbed():
            for name in set(inventory.present(files)) - set(names):
                files.path(name).unlink()
            for name in sorted(names, key=lambda name: name == files.journal):
                files.path(name).parent.mkdir(parents=True, exist_ok=True)
                sent.path(name).replace(files.path(name))
            if closed:
                seal.finish(files, order.kind, names, key)


def _check(order: Order, sent: RunFiles, closed: bool) -> list[str]:
    names = sorted(path.relative_to(sent.folder).as_posix() for path in sent.folder.rglob("*") if path.is_file())
    for name in names:
        if lookup.run_id_of(name) != sent.run_id or name in (sent.seal, sent.signature):
            raise ValueError(f"{name!r} is no file of {sent.run_id}")
    entries = chain.whole_entries(sent)
    (Journal if order.kind == "audit" else Ledger).grammar.replay(entries)
    setup = entries[0]["data"]
    asked = portable.dump(order.settings) | {"kind": order.kind, "run_id": sent.run_id, "model": order.name}
    for name in ("kind", "run_id", "model", "seed", "profile", "mode"):
        if name in setup and setup[name] != asked[name]:
            raise ValueError(f"its {name} is {setup[name]!r}, and {asked[name]!r} was ordered")
    before = [each["hash"] for each in chain.whole_entries(order.files)] if chain.opening(order.files) else []
    if [each["hash"] for each in entries[: len(before)]] != before:
        raise ValueError("its journal does not go on from the one that is here")
    if closed:
        held = [value for name, value in os.environ.items() if name.endswith("_API_KEY")]
        if problems := [each for each in check_any(sent, held) if each.blocks]:
            raise ValueError(problems[0])
    elif sent.has(sent.result):
        read_result(sent)
    return names
