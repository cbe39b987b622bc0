"""`CHECKLIST_<Batch_ID>.md`: where each run of a batch stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from auditor.evidence.benchmarks import RunResult
from auditor.evidence.results import AuditResult
from auditor.reports.escape import inline

State = Literal["waiting", "running", "closed", "halted"]


@dataclass(frozen=True, slots=True)
class Row:
    run_id: str
    model: str
    repeat: int
    state: State = "waiting"
    note: str = ""


def name(batch_id: str) -> str:
    return f"CHECKLIST_{batch_id}.md"


def headline(result: RunResult) -> str:
    """How a run ended, from its saved result, which names no address or path."""
    if result.status == "halted":
        return f"{result.faults[-1].code} ({result.attribution})" if result.faults else ""
    words = ["unscored" if result.total is None else f"{round(result.total, 1):g} points"]
    words += [result.result] if isinstance(result, AuditResult) else []
    return ", ".join([*words, *(["fabricated"] if result.fabricated else [])])


def counts(rows: Sequence[Row]) -> str:
    tally = Counter(row.state for row in rows)
    others = [f"{tally[state]} {state}" for state in ("halted", "running", "waiting") if tally[state]]
    return ", ".join([f"{tally['closed']} of {len(rows)} closed", *others])


def render(batch_id: str, rows: Sequence[Row]) -> str:
    lines = [f"# {batch_id}", "", f"{counts(rows)}.", ""]
    for row in rows:
        repeat = f", repeat {row.repeat}" if rows[-1].repeat > 1 else ""
        state = f"{row.state}: {inline(row.note)}" if row.note else row.state
        lines.append(
            f"- [{'x' if row.state == 'closed' else ' '}] `{row.run_id}` {inline(row.model)}{repeat} - {state}"
        )
    if any(row.state != "closed" for row in rows):
        lines += ["", f"If it has stopped, `auditor resume {batch_id}` finishes it."]
    return "\n".join(lines) + "\n"
