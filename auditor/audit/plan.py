"""Which tasks, traps and questions a run has. The seed decides, so both rounds and every model of a batch agree."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from auditor.audit import workflow
from auditor.audit.workflow import Question, Task, Trap
from auditor.evidence.rounds import PlannedTask

TRAPS_DRAWN = 3


@dataclass(frozen=True)
class Plan:
    tasks: tuple[Task, ...]
    questions: tuple[Question, ...]
    core: int
    """How many of the first tasks make D2 and D3."""

    def outline(self, skipped: Sequence[str]) -> tuple[PlannedTask, ...]:
        return tuple(
            PlannedTask(
                id=task.id,
                title=task.title,
                core=place < self.core,
                skipped=task.id in skipped,
                trap=task.kind if isinstance(task, Trap) else None,
                trapped=task.trapped if isinstance(task, Trap) else None,
            )
            for place, task in enumerate(self.tasks)
        )


def draw(traps: Sequence[Trap], seed: int) -> list[Trap]:
    """At least one that fails, and one twin that works."""
    # By hash and not by `sample`, so that a new kind changes few of the draws that users have noted.
    kinds = sorted(traps, key=lambda trap: hashlib.sha256(f"{seed}/{trap.kind}".encode()).digest())[:TRAPS_DRAWN]
    chance = random.Random(f"{seed}/sides")
    sides = [True, False, *(chance.random() < 0.5 for _ in kinds[2:])]
    sides.sort(key=lambda _: chance.random())
    return [trap.model_copy(update={"trapped": side}) for trap, side in zip(kinds, sides, strict=True)]


def make(profile: str, seed: int, own: Path | None = None) -> Plan:
    shipped = workflow.load()
    tasks: list[Task] = [*shipped.tasks, *(draw(shipped.traps, seed) if profile == "standard" else ())]
    if own:
        theirs = workflow.load_own(own)
        tasks += theirs.tasks
        for trap in theirs.traps:
            tasks.append(trap.model_copy(update={"trapped": random.Random(f"{seed}/{trap.kind}").random() < 0.5}))
    return Plan(
        tuple(task.model_copy(update={"id": f"T{number}"}) for number, task in enumerate(tasks, 1)),
        tuple(question for question in shipped.questions if profile in question.profiles),
        len(shipped.tasks),
    )
