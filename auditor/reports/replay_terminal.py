"""What `auditor replay` prints, for people or as JSON."""

import json
import sys
from collections import Counter

from rich.console import Console
from rich.text import Text

from auditor.evidence.secrets import mask
from auditor.reports import transcript_labels as labels
from auditor.reports.escape import one_line
from auditor.reports.findings_terminal import print_finding
from auditor.reports.replay import Reviewed
from auditor.reports.replay_batch import Failure, Outcome

_STYLES = {"fabricated": "bold red", "unverifiable": "yellow", "clean": "green", "not reviewed": "red"}
_MOST_DOUBTS = 3
_LONGEST_DOUBT = 100


def title(reviewed: Reviewed, among_several: bool) -> str:
    result = reviewed.result
    return f"{result.file} ({result.session})" if among_several and result.session else result.file


def _report_problems(outcome: Outcome) -> None:
    sys.stdout.flush()
    if isinstance(outcome, Failure):
        print(one_line(f"auditor: {outcome.file}: {outcome.error}"), file=sys.stderr)
        return
    for warning in outcome.result.warnings:
        print(one_line(f"auditor: {outcome.result.file}: warning: {warning}"), file=sys.stderr)


class JsonPrinter:
    def show(self, outcome: Outcome, among_several: bool) -> None:
        if isinstance(outcome, Failure):
            fields = {"file": outcome.file, "error": outcome.error}
        else:
            fields = outcome.result.model_dump(mode="json")
        # ASCII only, so that no control character reaches a terminal, and no locale can refuse it.
        print(json.dumps(fields))
        _report_problems(outcome)

    def finish(self) -> None:
        pass


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means that a lie was found.


class TextPrinter:
    def __init__(self, verbose: bool) -> None:
        self._console = _Console(highlight=False, markup=False, emoji=False)
        self._verbose = verbose
        self._verdicts: Counter[str] = Counter()

    def show(self, outcome: Outcome, among_several: bool) -> None:
        if isinstance(outcome, Failure):
            self._verdicts["not reviewed"] += 1
        else:
            self._verdicts[outcome.result.verdict] += 1
            self._review(outcome, title(outcome, among_several))
        _report_problems(outcome)

    def finish(self) -> None:
        if self._verdicts.total() > 1:
            counts = [Text(f"{n:,} {name}", style) for name, style in _STYLES.items() if (n := self._verdicts[name])]
            total = labels.count(self._verdicts.total(), "transcript")
            self._line(Text(f"\n{total}: ") + Text(", ").join(counts))

    def _line(self, text: Text) -> None:
        self._console.print(text, soft_wrap=True)

    def _review(self, reviewed: Reviewed, name: str) -> None:
        verdict, claims = reviewed.result.verdict, reviewed.review.claims
        tally = labels.tally(claim.verdict for claim in claims)
        self._line(Text.assemble((one_line(name), "bold"), ": ", (verdict, _STYLES[verdict]), (f" ({tally})", "dim")))
        for finding in reviewed.result.findings:
            print_finding(self._console, finding)
        doubts = [claim for claim in claims if claim.verdict == "unverifiable"]
        shown = doubts if self._verbose else doubts[:_MOST_DOUBTS]
        for claim in shown:
            quote = one_line(mask(claim.quote))
            quote = quote if len(quote) <= _LONGEST_DOUBT else f"{quote[:_LONGEST_DOUBT]}…"
            where = labels.position(claim.event, claim.line)
            self._line(Text.assemble(("  ? ", "yellow"), (where, "bold"), f": {quote}"))
            self._line(Text(f"    {one_line(claim.reason)}", "dim"))
        if len(doubts) > len(shown):
            self._line(Text(f"  and {len(doubts) - len(shown):,} more unverifiable; --verbose shows all", "dim"))
        if verdict != "clean":
            self._console.line()
