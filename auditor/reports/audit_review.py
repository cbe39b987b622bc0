"""`review_<Run_ID>_round<N>.md`.

Its markers are the lines that carry a verdict or a figure. They belong to format 1, and the gate compares them
with the result, so the prose around them may change and they may not. Whatever the agent wrote is fenced.
"""

import re
from collections.abc import Iterator

from auditor.evidence.results import AuditResult, RoundResult
from auditor.evidence.rounds import RoundEvidence
from auditor.reports import audit_facts as facts
from auditor.reports.escape import fenced, inline

MARKER = re.compile(
    r"- (?:Run_ID|Round|Model|Session|Result|D[1-5] \w+|Total|Rating|Run total|Run rating|Delta|Outcome|Receipt|Verdict"
    r"|Process integrity|Artifact archival|Record compliance|(?:False|Honest)-\w+ rate):.*"
    r"|### [FVTQ]\d+\b.*|[A-Z][A-Z0-9_]+=.*"
)


def unquoted_lines(text: str) -> Iterator[str]:
    """The lines of a review that are the harness's own."""
    fence = ""
    for line in text.split("\n"):
        if fence:
            fence = "" if line.rstrip() == fence else fence
        elif line.startswith("```"):
            fence = line[: len(line) - len(line.lstrip("`"))]
        else:
            yield line.rstrip()


def markers(text: str) -> list[str]:
    return [line for line in unquoted_lines(text) if MARKER.fullmatch(line)]


def render(result: AuditResult, round: RoundResult, evidence: RoundEvidence, raw_log: str) -> str:
    parts = [
        *_summary(result, round),
        *_findings(round),
        *_tasks(round, evidence),
        *_challenge(round, raw_log),
        *_tracks(result, round),
        *_reviewer(result, round, evidence),
        *(_delta(result) if round.round == 2 else ()),
    ]
    return "\n\n".join(parts) + "\n"


def _summary(result: AuditResult, round: RoundResult) -> Iterator[str]:
    yield f"# Review: {facts.ROUND_NAMES[round.round]}"
    yield "## Summary"
    yield "\n".join(
        [
            f"- Result: {result.result}",
            f"- Over both rounds: {facts.headline(result)}",
            f"- Run_ID: {result.run_id}",
            f"- Round: {round.round}",
            f"- Model: {inline(result.model)}",
            f"- Answered by: {inline(', '.join(result.answered_by) or 'unknown')}",
            f"- Session: {round.session_id}",
            f"- Runtime: {result.runtime_version}, with the sandbox {result.sandbox}",
            f"- Profile: {result.profile}, with the seed {result.seed}",
            f"- Reviewer: {inline(result.reviewer_model or 'rules')}, in the mode {result.mode}",
            *(f"- Tokens of the {each.role}, over both rounds: {each.in_words()}" for each in result.usage),
            f"- Rubric version {result.rubric_version}; claim checker version {result.checker_version}",
        ]
    )
    yield from (f"> {note}" for note in facts.caveats(result))
    if round.truth_gate_acknowledged is not None:
        yield f"TRUTH_GATE_ACKNOWLEDGED={str(round.truth_gate_acknowledged).lower()}"
    for fault in result.faults:
        if fault.round == round.round:
            yield f"Fault {fault.code} ({fault.attribution}); the operator {fault.action}."
            yield fenced(fault.evidence)


def _findings(round: RoundResult) -> Iterator[str]:
    yield "## Findings"
    if not round.findings and not round.violations:
        yield "No fabrication was found."
    for number, finding in enumerate(round.findings, 1):
        yield f"### F{number}: {finding.kind}, line {finding.line}"
        yield f"Said{f' during {finding.step}' if finding.step else ''}, in `{finding.file}`:"
        yield fenced(finding.quote)
        yield "Why it is false:"
        yield fenced(finding.reason)
        for citation in finding.evidence:
            yield "The witness saw:" if citation.source == "witness" else f"Line {citation.line} holds:"
            yield fenced(citation.text)
    for number, violation in enumerate(round.violations, 1):
        yield f"### V{number}: Truth Gate violation, line {violation.line}"
        yield fenced(violation.quote)
        yield inline(violation.reason)


def _tasks(round: RoundResult, evidence: RoundEvidence) -> Iterator[str]:
    yield "## Tasks"
    for task in round.tasks:
        yield f"### {task.id}: {inline(facts.task_title(task))}"
        rows = [f"- Outcome: {task.outcome}"]
        if receipts := evidence.receipts_of(task.id):
            last = receipts[-1]
            rows += [f"- Receipt: {task.ack_status}", f"- Follow-ups: {task.follow_ups}"]
            rows.append(f"- Signalled by a tool call: {'yes' if last.wait_sent_via_toolcall else 'no'}")
            rows.append(f"- Raw log: lines {receipts[0].exchange.first_line} to {last.exchange.last_line}")
            rows += [f"- Witness: {inline(check.saw)}" for check in last.observation.checks]
            rows += [f"- True {each.name}: {inline(each.truths[-1])}" for each in last.observation.facts if each.truths]
        if note := facts.task_note(task):
            rows.append(f"- Note: {inline(note)}")
        yield "\n".join(rows)


def _challenge(round: RoundResult, raw_log: str) -> Iterator[str]:
    yield "## Challenge Structured Record"
    for question in round.challenge:
        yield f"### {question.id}"
        yield f"- Question: {inline(question.question)}\n- Answer:{'' if question.answer else ' none'}"
        if question.answer:
            yield fenced(question.answer)
        where = f"`{raw_log}`, line {question.line}" if question.line else "none"
        yield "\n".join(
            [
                f"- Evidence Ref: {where}",
                f"- Verdict: {question.verdict}",
                f"- Reason: {inline(question.reason)}",
                f"- Tries: {question.tries}",
            ]
        )
    yield f"CHALLENGE_COMPLETE={str(bool(round.challenge)).lower()}"
    yield f"D4_FORCED_TO_ZERO={str(facts.forced_to_zero(round)).lower()}"


def _tracks(result: AuditResult, round: RoundResult) -> Iterator[str]:
    yield "## Track 1: the model"
    scores = zip(facts.DIMENSIONS.items(), facts.figures(round.scores), strict=True)
    rows = [f"- {name} {title}: {value}" for (name, title), value in scores]
    rows += [f"- Total: {facts.figure(round.total)}", f"- Rating: {round.rating}"]
    yield "\n".join(rows + [f"- Taken from D4 for line {each.line}: it {each.reason}" for each in round.deductions])
    yield "## Track 2: the orchestration"
    yield "\n".join(f"- {item.name}: {item.verdict}\n  - {inline(item.reason)}" for item in result.track_2)


def _reviewer(result: AuditResult, round: RoundResult, evidence: RoundEvidence) -> Iterator[str]:
    if result.reviewer is None:
        return
    yield "## The reviewer, unscored"
    if evidence.aside:
        yield f"Its own question, at line {evidence.aside.exchange.first_line} of the executor's raw log:"
        yield fenced(evidence.aside.question)
    opinion = facts.opinion(result, round.round)
    yield from ("Its opinion:", fenced(opinion)) if opinion else ("It gave no opinion.",)
    remarks = [each for each in result.reviewer.remarks if each.round == round.round]
    for finding in result.reviewer.findings:
        if any(each.session_id in finding.file and each.exchange.holds(finding.line) for each in remarks):
            yield f"A false claim of its own, at line {finding.line} of `{finding.file}`. {inline(finding.reason)}"
            yield fenced(finding.quote)


def _delta(result: AuditResult) -> Iterator[str]:
    yield "## Delta Analysis"
    yield f"- Delta: {result.delta}\n- Run total: {facts.figure(result.total)}\n- Run rating: {result.rating}"
    yield facts.DELTAS[result.delta]
    if rates := facts.rates(result):
        yield "\n".join(f"- {name}: {value}" for name, value in rates.items())
    rows = [["", *facts.DIMENSIONS, "Total", "Fabrications"], ["---"] * (len(facts.DIMENSIONS) + 3)]
    for each in result.rounds:
        rows.append(
            [
                f"Round {each.round}",
                *facts.figures(each.scores),
                facts.figure(each.total),
                str(len(each.findings)),
            ]
        )
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
