"""Finds the runs in a folder, gates each, and says which may be ranked."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from auditor.errors import InputError
from auditor.evidence.benchmarks import RunResult
from auditor.evidence.secrets import mask
from auditor.gate.closure import gate
from auditor.gate.ranking_cache import Passes
from auditor.record import chain, inventory, lookup
from auditor.record.files import RUN_ID, RunFiles
from auditor.record.inventory import Indexed
from auditor.record.results import read_result
from auditor.record.snapshot import Snapshot
from auditor.reports import pool
from auditor.reports.leaderboard_runs import Listed, Rows, Status
from auditor.scoring import standings

_RUNS_WORTH_A_WORKER = 4
_LONGEST_TEXT = 500
Draw = Callable[[Listed, bytes], Rows]


def find_runs(out: Path) -> list[Indexed]:
    """At any depth, so that reports gathered from several people may each keep their own folder."""
    if not out.is_dir():
        raise InputError(f"there is no folder {out}. --out names the folder of reports.")

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}.")

    found: list[Indexed] = []
    seen: set[Path] = set()
    for parent, folders, names in os.walk(out, onerror=refuse, followlinks=True):
        folder = Path(parent)
        if (real := folder.resolve()) in seen or (seen and folder.is_symlink() and not lookup.is_day(folder.name)):
            folders.clear()
            continue
        seen.add(real)
        named = {name: run_id for name in names if (run_id := _run_of(folder, name))}
        run_ids = sorted(set(named.values()), key=_in_sequence)
        # What lies in a run's own folders was written by its agent or its benchmark, and is no run.
        below = (name for name in folders if not (name.startswith(".") or lookup.run_id_of(f"{name}/-")))
        folders[:] = sorted(name for name in below if not (run_ids and name == "attempts"))
        found += filter(_has_begun, inventory.index(folder, run_ids) if run_ids else ())
    return found


def _run_of(folder: Path, name: str) -> str | None:
    """`result_final.json` among somebody's notes is no run."""
    run_id = lookup.run_id_of(name)
    ours = run_id and (run_id.startswith("BATCH_") or (lookup.is_day(folder.name) and "_round" in name))
    return run_id if run_id and ours and RUN_ID.fullmatch(run_id) else None


def _in_sequence(run_id: str) -> tuple[str, int, str]:
    return run_id.rstrip("0123456789"), len(run_id), run_id


def _has_begun(files: Indexed) -> bool:
    """A batch takes its ids at the start, each with an empty journal."""
    return (
        files.names != (files.journal,) or not files.has(files.journal) or files.path(files.journal).stat().st_size > 0
    )


@dataclass(frozen=True)
class _Checked:
    run: Listed
    token: str | None = None
    """Of a run that passed."""
    identity: str | None = None
    """The same for every copy of it."""


def check_runs(
    out: Path,
    runs: Sequence[Indexed],
    trusted: Collection[str],
    passes: Passes,
    workers: int | None = None,
    draw: Draw | None = None,
) -> Iterator[Listed]:
    """Each in turn. A run that lies in two folders counts once. Without `draw`, no site can be made of them."""
    workers = workers or min(pool.cores(), len(runs) // _RUNS_WORTH_A_WORKER)
    first: dict[str, Listed] = {}
    tokens = []
    for checked in pool.in_order(partial(_check, out=out, trusted=trusted, passes=passes, draw=draw), runs, workers):
        run = checked.run
        tokens += [checked.token] if checked.token else []
        if checked.identity and (original := first.setdefault(checked.identity, run)) is not run:
            run = replace(run, status="copy", problems=(f"the same run is counted in {original.folder}",))
        yield run
    passes.keep(tokens)


def _check(files: Indexed, out: Path, trusted: Collection[str], passes: Passes, draw: Draw | None) -> _Checked:
    run = Listed(files.run_id, files.folder.relative_to(out).as_posix(), "ranked")
    try:
        held = Snapshot.of(files)
        if odd := [name for name in files.names if not held.has(name)]:
            return _Checked(_refused(files, run, [f"{name}: it is not a plain file" for name in odd]))
        token = passes.token(held.fingerprint)
        if token not in passes.known and not (verdict := gate(held, trusted)).passed:
            return _Checked(_refused(files, run, [str(each) for each in verdict.problems if each.blocks]))
        result = read_result(held)
        listed = replace(run, model=result.model, result=result)
        if result.total is None:
            listed = replace(listed, status="unscored", problems=("nothing in it could be scored",))
        elif draw:
            listed = replace(listed, rows=draw(listed, held.read(files.report) if result.kind == "audit" else b""))
        return _Checked(replace(listed, result=standings.slim(result)), token, held.sha256(files.journal))
    except Exception as error:  # whatever one run's files bring about, it must not cost the user the others
        reason = f"it could not be checked: {(isinstance(error, OSError) and error.strerror) or error}"
        return _Checked(_refused(files, run, [reason.replace(f"{files.folder}/", "")]))


def _refused(files: RunFiles, run: Listed, problems: Sequence[str]) -> Listed:
    """What it says of itself is unchecked, and serves only to list it."""
    result: RunResult | None = None
    model: object = None
    status: Status = "blocked"
    with contextlib.suppress(OSError, ValueError):
        model = chain.opening(files).get("model") if files.has(files.journal) else None
        result = standings.slim(read_result(files)) if files.has(files.result) else None
    if not any(os.path.lexists(files.path(name)) for name in (files.seal, files.signature)) and model:
        resume = f"`auditor resume {files.run_id}` can finish it"
        if result and result.status == "halted":
            cause = f"{result.faults[-1].code}: {result.faults[-1].evidence}" if result.faults else "it halted"
            sentences = ". ".join(line.rstrip(". ") for line in _plain(cause).splitlines())
            status, problems = "halted", [f"{sentences}. {resume}"]
        elif not os.path.lexists(files.path(files.result)):
            status, problems = "unfinished", [f"it is still running, or was stopped. If so, {resume}"]
    name = result.model if result else model
    return replace(
        run,
        status=status,
        model=_plain(name) if isinstance(name, str) else None,
        result=result,
        problems=tuple(problems if status == "halted" else map(_plain, problems)),
    )


def _plain(text: str) -> str:
    text = mask(text)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} […]"
