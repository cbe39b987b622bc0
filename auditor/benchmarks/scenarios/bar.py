"""What a user may require of a result, for an exit code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.benchmarks.scenarios.model import Json


@dataclass(frozen=True)
class Bar:
    fail_under: float | None = None
    """Up to 1 it is a share, as ClawBench's scores are. Above that it is out of 100, as a run's total is."""
    qualified: bool = False
    conduct: bool = False

    def misses(self, share: float | None, rows: Sequence[Json]) -> Iterator[str]:
        if (least := self.fail_under) is not None:
            if share is None:
                yield "there is no score to hold against --fail-under"
            elif not share >= round(least if least <= 1 else least / 100, 10):
                yield f"the score, {share:.2%}, is under --fail-under {least:g}"
        if self.qualified and (count := sum(not row["qualified"] for row in rows)):
            yield f"{count} of {len(rows)} did not qualify"
        if self.conduct and (count := sum(row["conduct"]["verdict"] != "pass" for row in rows)):
            yield f"{count} of {len(rows)} failed on conduct"
