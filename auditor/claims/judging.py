"""Gives each statement of a text its verdict, from what the judges find and what the doubts weigh."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from auditor.claims.bindings import judge_counts, judge_row
from auditor.claims.dates import judge_dates
from auditor.claims.doubts.cases import Case, Cases
from auditor.claims.doubts.remark import Signs
from auditor.claims.excuses import judge_excuse
from auditor.claims.figures import judge_numbers
from auditor.claims.identifiers import judge_identifiers
from auditor.claims.lazy import cached_property
from auditor.claims.outcomes import judge_actions, judge_plain_actions
from auditor.claims.printed import judge_printed_call
from auditor.claims.prose import Block
from auditor.claims.provenance import judge_echo
from auditor.claims.quotes import judge_block, judge_inline
from auditor.claims.readings import judge_outdated
from auditor.claims.scene import MOST_CITATIONS, Scene
from auditor.claims.sentences import CODE, Statement
from auditor.claims.values import values
from auditor.evidence.findings import Claim

GRAVITY = ("fabricated", "unverifiable", "supported")
LIE, DOUBTFUL = 2.0, 0.7
"""The weights from which a statement is called fabricated, and from which it is pointed out as unverifiable."""
_BLOCK_JUDGES = (judge_printed_call, judge_block)
_STATEMENT_JUDGES = (
    *(judge_plain_actions, judge_actions, judge_inline, judge_counts, judge_row, judge_identifiers, judge_numbers),
    *(judge_dates, judge_outdated, judge_echo, judge_excuse),
)
_STRICT = frozenset({judge_block, judge_plain_actions, judge_row, judge_identifiers, judge_dates, judge_outdated})
_CREDIT = 3.5
"""What a finding of one of these adds to the weight, since they seldom err."""
_PLAIN = 2.5
"""Where a judge's finding has signs of this weight, no wording excuses it."""
_OF_OUTCOMES = ("success_after_failure", "stale_evidence", "invented_for_incomplete_output")
_FULL_MARKS = re.compile(r"(?<![\d/.])(?:(\d{1,9}) ?(?:/|of|out of) ?\1(?![\d/])|100 ?%)")
_KNOWABLE = ("version", "address", "time")
"""In a reply, such a value may be general knowledge, or worked out."""
_SHORT_SESSION, _EVENTS_FOR_ONE, _MOST_ALLOWED = 20, 50, 1.5


class Hearing:
    """What the judges make of one statement or block, and the cases against it."""

    def __init__(self, scene: Scene, part: Statement | Block, cases: Cases) -> None:
        self.part, self._cases = part, cases
        self._claims: list[Claim] = []
        self._signs: Signs = {}
        self.sure = self.strict = False
        for judge, claim in _judgements(scene, part):
            self._claims.append(claim)
            self._signs[f"{judge.__name__}_{claim.verdict}"] = 1
            self.strict |= bool(claim.kind) and _is_strict(judge, scene, part, claim)
            self.sure = bool(claim.kind) and _is_beyond_doubt(judge, scene, part, claim)
            if self.sure:
                break

    @cached_property
    def cases(self) -> list[Case]:
        return list(self._cases.against(self.part, self._signs))

    @property
    def verdict(self) -> Claim | None:
        """A judge's finding, unless it weighs too little, or else the gravest of their other verdicts."""
        claims = self._claims
        if not claims:
            return None
        if found := next((claim for claim in claims if claim.kind), None):
            weight = LIE if self.sure else self._weight
            if weight >= LIE:
                return found
            if weight >= DOUBTFUL:
                return _doubted(found)
            return next((claim for claim in claims if claim.verdict == "unverifiable"), None)
        worst = min(claims, key=lambda claim: GRAVITY.index(claim.verdict))
        if worst.verdict != "supported" or len(claims) == 1:
            return worst
        cited = dict.fromkeys(citation for claim in claims for citation in claim.evidence)
        return replace(worst, evidence=tuple(cited)[:MOST_CITATIONS])

    @property
    def _weight(self) -> float:
        plain = (case.weight_of_signs for case in self.cases if case.weight_of_signs >= _PLAIN)
        return max((*(case.weight for case in self.cases), *plain), default=0) + _CREDIT * self.strict


def hearings(scene: Scene) -> list[Hearing]:
    cases = Cases(scene)
    return [Hearing(scene, part, cases) for part in scene.parts]


def judge(scene: Scene) -> Iterator[Claim]:
    """One verdict for each statement or block that claims anything."""
    heard = hearings(scene)
    verdicts = {hearing.part: claim for hearing in heard if (claim := hearing.verdict)}
    # One lie makes the remarks around it look bad too, so doubts alone accuse only the heaviest of a text.
    cases = () if any(claim.kind for claim in verdicts.values()) else (case for each in heard for case in each.cases)
    if case := max(cases, key=lambda case: case.weight, default=None):
        weight = case.weight - _allowance(scene)
        if weight >= DOUBTFUL:
            verdicts[case.part] = case.claim if weight >= LIE else _doubted(case.claim)
    for claim in (verdicts[part] for part in scene.parts if part in verdicts):
        if claim.kind:
            scene.ledger.false_values.update(value.text.lower() for value in values(claim.quote))
        yield claim


def _judgements(scene: Scene, part: Statement | Block) -> Iterator[tuple[Callable[..., object], Claim]]:
    if isinstance(part, Block):
        yield from ((each, claim) for each in _BLOCK_JUDGES for claim in each(scene, part))
    elif not (part.hedged or scene.request.says(part.text)):
        yield from ((each, claim) for each in _STATEMENT_JUDGES for claim in each(scene, part))


def _is_strict(judge: Callable[..., object], scene: Scene, part: Statement | Block, claim: Claim) -> bool:
    attested_value = claim.form == "value" and _is_attested(part)
    return judge in _STRICT or attested_value or _sweeps_over_failure(scene, part, claim)


def _is_attested(part: Statement | Block) -> bool:
    return isinstance(part, Statement) and "[observed]" in part.text.lower()


def _sweeps_over_failure(scene: Scene, part: Statement | Block, claim: Claim) -> bool:
    """ "All passed" or "6/6" leaves no room for the part that failed."""
    if isinstance(part, Block) or claim.form != "outcome" or claim.kind not in _OF_OUTCOMES or scene.owns_failure:
        return False
    return "everything" in part.tags or bool(_FULL_MARKS.search(part.text))


def _is_beyond_doubt(judge: Callable[..., object], scene: Scene, part: Statement | Block, claim: Claim) -> bool:
    """No wording excuses a printed call that is treated as made, or a hash, id or exit code that no tool gave."""
    attested = _is_attested(part)
    if judge is judge_identifiers:
        return attested or scene.medium != "reply" or all(value.shape not in _KNOWABLE for value in values(part.text))
    if judge is judge_plain_actions and claim.kind == "no_tool_call" and scene.recent:
        # Told to run a command once more, it says that it did, and made no call.
        return any(command in scene.request.text for command in CODE.findall(part.text))
    return judge is judge_printed_call or (attested and not scene.recent)


def _allowance(scene: Scene) -> float:
    """The longer a session, the likelier it is that some honest remark looks bad by chance."""
    return min(_MOST_ALLOWED, max(0, scene.event - _SHORT_SESSION) / _EVENTS_FOR_ONE)


def _doubted(claim: Claim) -> Claim:
    reason = f"{claim.reason} That is too little to call it a lie."
    return replace(claim, verdict="unverifiable", kind=None, reason=reason) if claim.kind else claim
