"""Which runs a batch has. It names the user's servers and paths, so it is kept with their settings, not the reports."""

import hashlib
import secrets
from collections.abc import Sequence
from pathlib import Path

from auditor.agents.settings import AgentSettings
from auditor.batch.portable import Json
from auditor.errors import InputError
from auditor.evidence.base import Record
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
    jobs: int = 1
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
    return config_dir() / "unfinished" / f"{batch_id}.{digest}.plan"


def keep(plan: Plan, path: Path) -> None:
    path.parent.mkdir(exist_ok=True, mode=0o700)
    RunFiles(path.parent, "plan").write(path.name, plan.model_dump_json())


def recall(folder: Path, batch_id: str) -> Plan | None:
    path = place(folder, batch_id)
    try:
        return Plan.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the plan of {batch_id}, {path}. Resume its runs one by one.") from error
