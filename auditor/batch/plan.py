"""Which runs a batch has. It names the user's servers and paths, so it is kept with their settings, not the reports."""

import hashlib
import secrets
from collections.abc import Sequence
from pathlib import Path

from auditor.agents.settings import AgentSettings
from auditor.batch import checklist
from auditor.batch.portable import Json
from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.record import chain
from auditor.record.files import RunFiles
from auditor.record.keys import config_dir

MOST_RUNS = 100_000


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


def place(folder: Path, batch_id: str) -> Path:
    """Two folders of reports may each hold a batch of that id."""
    digest = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:12]
    return config_dir() / "batches" / f"{batch_id}.{digest}.json"


def keep(plan: Plan, path: Path) -> None:
    path.parent.mkdir(exist_ok=True, mode=0o700)
    RunFiles(path.parent, "plan").write(path.name, plan.model_dump_json())


def recall(folder: Path, batch_id: str) -> Plan | None:
    """Also after the folder was moved, when the seed of the first run tells its plan from others."""
    first, own = RunFiles(folder, f"{batch_id}_M1"), place(folder, batch_id)
    begun = chain.opening(first)
    for path in sorted(own.parent.glob(f"{batch_id}.*.json"), key=lambda path: path != own):
        try:
            plan = Plan.model_validate_json(path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the settings of {batch_id}, in {path}. Start it anew.") from error
        # The plan of a deleted batch must not take over a lone audit that got its id.
        stale = (
            plan.listed and not first.has(checklist.name(batch_id)) and not first.has(f"journal_{batch_id}_M2.jsonl")
        )
        if not stale and ((begun.get("kind"), begun.get("seed")) == (plan.kind, plan.seed) if begun else path == own):
            return plan
    return None
