"""What a leaderboard is made of: each run that was found, with what the gate made of it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, Self, get_args
from urllib.parse import quote

from markupsafe import Markup

from auditor.evidence.benchmarks import RunResult
from auditor.evidence.results import RoundFinding
from auditor.reports.transcript_labels import count
from auditor.scoring import standings
from auditor.scoring.standings import Conditions, Group

FOLDER = "leaderboard"
"""Under the folder of reports. No name in it may hold a run's id, or the gate would take that file for the run's."""
Status = Literal["ranked", "blocked", "halted", "unfinished", "unscored", "copy"]
_LINE_LINK = re.compile(rb'<a href="#((round\d+)-e\d+)" tabindex="-1">line (\d+)</a>')
_ATTEMPT = re.compile(r"attempts/[^/]+/(round\d+)_(\d+)/")


class Rows(NamedTuple):
    """A run's HTML for each table of its model's page, drawn by the worker that gated it."""

    summary: Markup
    parts: Markup
    """Its rounds, or a benchmark's items."""
    lies: Markup
    traps: Mapping[str, Markup]


@dataclass(frozen=True)
class Listed:
    run_id: str
    folder: str
    """Relative to the folder of reports."""
    status: Status
    model: str | None = None
    result: RunResult | None = None
    """What a ranking reads of it. Vouched for only if the run passed the gate."""
    problems: tuple[str, ...] = ()
    anchors: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """Where each line of each round is on the run's own page."""
    rows: Rows | None = None

    @property
    def reason(self) -> str:
        more = len(self.problems) - 1
        return "".join(self.problems[:1]) + (f" (and {count(more, 'more problem')})" if more > 0 else "")

    @property
    def page(self) -> str:
        """An audit's report. Other kinds of run have only their result."""
        audit = self.result is not None and self.result.kind == "audit"
        return f"report_{self.run_id}.html" if audit else f"result_{self.run_id}.json"

    def link(self, name: str | None = None) -> str:
        """From the leaderboard's folder to a file of the run, by default its page."""
        return _address(self.folder, name or self.page)

    def line_link(self, round: int, line: int | None) -> str:
        return f"{self.link()}#{self.anchors.get((round, line or 0), f'round{round}')}"

    def finding_link(self, round: int, finding: RoundFinding) -> str:
        attempt = _ATTEMPT.match(finding.file)
        return f"{self.link()}#{'-'.join(attempt.groups()) if attempt else f'round{round}'}-e{finding.event}"


@lru_cache(maxsize=256)
def _address(folder: str, name: str) -> str:
    return quote(os.fsencode(f"../{folder}/{name}".replace("/./", "/")))


def anchors_of(page: bytes) -> dict[tuple[int, int], str]:
    """Read from the sealed page itself, so each is really there. An agent's text is escaped, and can pose as none."""
    found = reversed(_LINE_LINK.findall(page))
    return {(int(round.removeprefix(b"round")), int(line)): anchor.decode() for anchor, round, line in found}


@dataclass(frozen=True)
class Board:
    groups: Sequence[Group]
    runs: Sequence[Listed]

    @classmethod
    def of(cls, runs: Sequence[Listed]) -> Self:
        counted = [run.result for run in runs if run.result and run.status in ("ranked", "halted", "unscored")]
        blocked = [run.result for run in runs if run.result and run.status == "blocked"]
        return cls(standings.rank(counted, blocked), runs)

    def ranked(self, group: Group) -> list[tuple[int, Listed]]:
        """Its runs with their ranks, from the best. One that fabricated ranks below all that did not."""
        runs = sorted(self._ranked[group.conditions], key=lambda pair: pair[0])
        ranks: dict[tuple[bool, float], int] = {}
        return [(ranks.setdefault(place, number), run) for number, (place, run) in enumerate(runs, 1)]

    @cached_property
    def _ranked(self) -> dict[Conditions, list[tuple[tuple[bool, float], Listed]]]:
        places = defaultdict(list)
        for run in self.runs:
            if run.status == "ranked" and (result := run.result) and result.total is not None:
                places[standings.entrant_of(result)[0]].append(((bool(result.fabricated), -result.total), run))
        return places

    @property
    def unranked(self) -> list[Listed]:
        """The gravest first."""
        runs = (run for run in self.runs if run.status != "ranked")
        return sorted(runs, key=lambda run: get_args(Status).index(run.status))

    @property
    def tally(self) -> str:
        counts = Counter(run.status for run in self.runs)
        parts = (
            f"{counts[each]:,} {'copied' if each == 'copy' else each}" for each in get_args(Status) if counts[each]
        )
        return f"{count(len(self.runs), 'run')}: {', '.join(parts)}."
