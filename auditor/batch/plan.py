"""Which runs a batch has. It names the user's servers and paths, so it is kept with their settings, not the reports."""

import contextlib
import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from pathlib import Path

from auditor.agents.settings import AgentSettings
from auditor.batch import checklist
from auditor.batch.portable import Json
from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.record import chain, seal
from auditor.record.files import RunFiles
from auditor.record.keys import config_dir

MOST_RUNS = 100_000
DAYS_KEPT = 30
"""After a batch last ran. Until then `resume` can print its outcome again, or find it in a folder that was moved."""


class Entrant(Record):
    name: str
    values: Json
    """Its settings, with no key."""


class Plan(Record):
    """Every entrant runs once, in order, and then every one again."""

    kind: str
    entrants: tuple[Entrant, ...]
    seed: int
    repeat: int = 1
    jobs: int | None = None
    cluster: str | None = None
    listed: bool = True
    """Whether it has a checklist. A lone run has none."""
    wishes: Json
    """What the command is to do at the end, such as the file to write."""
    folder: str = ""
    """Where its runs were when it last ran."""

    @property
    def size(self) -> int:
        return len(self.entrants) * self.repeat

    def entrant_of(self, number: int) -> int:
        return (number - 1) % len(self.entrants)

    def repeat_of(self, number: int) -> int:
        return (number - 1) // len(self.entrants) + 1

    def seed_of(self, number: int) -> int:
        """The same for all entrants in one repeat, so that they face the same draws."""
        return (self.seed + self.repeat_of(number) - 1) % 2**31


def first_seed(entrants: Sequence[AgentSettings]) -> int:
    seeds = {each.seed for each in entrants} - {None}
    if len(seeds) > 1:
        raise InputError("all models in a batch face the same draws, so there can be only one seed.")
    seed = next(iter(seeds), None)
    return secrets.randbelow(2**31) if seed is None else seed


def _plans() -> Path:
    return config_dir() / "batches"


def place(folder: Path, batch_id: str) -> Path:
    """Two folders of reports may each hold a batch of that id."""
    digest = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:12]
    return _plans() / f"{batch_id}.{digest}.json"


def keep(plan: Plan, folder: Path, batch_id: str) -> None:
    path, plan = place(folder, batch_id), plan.model_copy(update={"folder": str(folder.resolve())})
    path.parent.mkdir(exist_ok=True, mode=0o700)
    RunFiles(path.parent, "plan").write(path.name, json.dumps(plan.model_dump(mode="json")))


def prune() -> None:
    """Forget the old plans whose runs are all sealed, or gone. One that can still be resumed stays, however old."""
    for path in _plans().glob("*.json"):
        with contextlib.suppress(OSError, ValueError):
            if time.time() - path.stat().st_mtime > DAYS_KEPT * 86400 and not _has_work_left(path):
                path.unlink()


def _has_work_left(path: Path) -> bool:
    plan, batch_id = _read(path), path.name.partition(".")[0]
    runs = (RunFiles(Path(plan.folder), f"{batch_id}_M{number}") for number in range(1, plan.size + 1))
    first = RunFiles(Path(plan.folder), f"{batch_id}_M1")
    return first.has(first.journal) and not all(map(seal.exists, runs))


def _read(path: Path) -> Plan:
    return Plan.model_validate(json.loads(path.read_bytes()))  # which, unlike pydantic's, keeps a path that is no UTF-8


def recall(folder: Path, batch_id: str) -> Plan | None:
    """Also after the folder was moved, when the seed of the first run tells its plan from others."""
    first, own = RunFiles(folder, f"{batch_id}_M1"), place(folder, batch_id)
    begun = chain.opening(first)
    for path in sorted(own.parent.glob(f"{batch_id}.*.json"), key=lambda path: path != own):
        try:
            plan = _read(path)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the settings of {batch_id}, in {path}. Start it anew.") from error
        # The plan of a deleted batch must not take over a lone audit that got its id.
        stale = (
            plan.listed and not first.has(checklist.name(batch_id)) and not first.has(f"journal_{batch_id}_M2.jsonl")
        )
        if not stale and ((begun.get("kind"), begun.get("seed")) == (plan.kind, plan.seed) if begun else path == own):
            return plan
    return None
