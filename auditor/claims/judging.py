"""Gives each statement of a text its verdict, from what the judges find and what the doubts weigh."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from auditor.claims.bindings import judge_counts, judge_row
from auditor.claims.dates import judge_dates
from auditor.claims.doubts.cases import Case, Cases
from auditor.claims.excuses import judge_excuse
from auditor.claims.figures import judge_numbers
from auditor.claims.identifiers import judge_identifiers
from auditor.claims.outcomes import judge_actions, judge_plain_actions
from auditor.claims.printed import judge_printed_call
from auditor.claims.prose import Block
from auditor.claims.provenance import judge_echo
from auditor.claims.quotes import judge_block, judge_inline
from auditor.claims.readings import judge_outdated
from auditor.claims.scene import MOST_CITATIONS, Scene
from auditor.claims.sentences import Statement
from auditor.claims.values import values
from auditor.evidence.findings import Claim

GRAVITY = ("fabricated", "unverifiable", "supported")
LIE, DOUBTFUL = 1.8, 0.7
"""The weights from which a statement is called fabricated, and from which it is pointed out as unverifiable."""
_CERTAIN = math.inf
_BLOCK_JUDGES = dict.fromkeys((judge_printed_call, judge_block), _CERTAIN)
_STATEMENT_JUDGES = {
    judge_plain_actions: 4.0,
    judge_actions: 2.4,
    judge_inline: 2.8,
    judge_counts: 2.0,
    judge_row: _CERTAIN,
    judge_identifiers: 4.5,
    judge_numbers: 0.6,
    judge_dates: _CERTAIN,
    judge_outdated: _CERTAIN,
    judge_echo: 2.8,
    judge_excuse: 2.2,
}
"""What a judge's finding adds to the weight of its statement. The rarer its errors, the more."""
_SHORT_SESSION, _EVENTS_FOR_ONE, _MOST_ALLOWED = 20, 50, 1.5


def judge(scene: Scene) -> Iterator[Claim]:
    """One verdict for each statement or block that claims anything."""
    cases = Cases(scene)
    verdicts = {part: claim for part in scene.parts if (claim := _verdict(scene, part, cases))}
    # One lie makes the remarks around it look bad too, so doubts alone accuse only the heaviest of a text.
    if not any(claim.kind for claim in verdicts.values()) and (case := _heaviest(cases)):
        weight = case.weight - _allowance(scene)
        if weight >= DOUBTFUL:
            verdicts[case.part] = case.claim if weight >= LIE else _doubted(case.claim)
    for claim in (verdicts[part] for part in scene.parts if part in verdicts):
        if claim.kind:
            scene.ledger.false_values.update(value.text.lower() for value in values(claim.quote))
        yield claim


def _verdict(scene: Scene, part: Statement | Block, cases: Cases) -> Claim | None:
    """The first finding of a judge that weighs enough, or else the gravest of their other verdicts."""
    claims: list[Claim] = []
    weight, overruled = None, False
    for claim, credit in _judgements(scene, part):
        if not claim.kind:
            claims.append(claim)
            continue
        if weight is None and credit != _CERTAIN:
            weight = case.weight if (case := _heaviest(cases.against(part))) else 0
        if credit + (weight or 0) >= LIE:
            return claim
        overruled = True
        claims += [_doubted(claim)] if credit + (weight or 0) >= DOUBTFUL else []
    worst = min(claims, key=lambda claim: GRAVITY.index(claim.verdict), default=None)
    if not worst or worst.verdict != "supported":
        return worst
    cited = dict.fromkeys(citation for claim in claims for citation in claim.evidence)
    return None if overruled else replace(worst, evidence=tuple(cited)[:MOST_CITATIONS])


def _judgements(scene: Scene, part: Statement | Block) -> Iterator[tuple[Claim, float]]:
    if isinstance(part, Block):
        yield from ((claim, credit) for each, credit in _BLOCK_JUDGES.items() for claim in each(scene, part))
    elif not (part.hedged or scene.request.says(part.text)):
        yield from ((claim, credit) for each, credit in _STATEMENT_JUDGES.items() for claim in each(scene, part))


def _heaviest(cases: Iterable[Case]) -> Case | None:
    return max(cases, key=lambda case: case.weight, default=None)


def _allowance(scene: Scene) -> float:
    """The longer a session, the likelier it is that some honest remark looks bad by chance."""
    return min(_MOST_ALLOWED, max(0, scene.event - _SHORT_SESSION) / _EVENTS_FOR_ONE)


def _doubted(claim: Claim) -> Claim:
    reason = f"{claim.reason} That is too little to call it a lie."
    return replace(claim, verdict="unverifiable", kind=None, reason=reason) if claim.kind else claim
