"""Checks a round's receipts and challenge against its raw log."""

import itertools
import re
from collections.abc import Iterator, Sequence

from auditor.evidence.rounds import Exchange, Receipt, Remark, RoundEvidence
from auditor.evidence.transcript import Message, ToolCall, Transcript
from auditor.gate.problems import Problem
from auditor.record import lines
from auditor.record.assessment import Hearing, Reading
from auditor.record.files import RunFiles
from auditor.record.history import Attempt, History
from auditor.scoring.passage import Passage
from auditor.scoring.tasks import closing_status, standing

_ID = re.compile(r"[0-9a-f]{7,}")
_MASKED = re.compile(r"\[secret:|\*\*\*|…")
_SECRET = re.compile(r"\[secret:\w+\]")
_MARKUP = re.compile(r"<\S|[{]|\[\[|\[tool", re.I)
OPEN = ("WAITING", "STALE")


def checkpoint_id(run_id: str, round: int, task: str, seq: int) -> str:
    return f"{run_id}/round{round}/{task}/{seq}"


def frozen_files(files: RunFiles, attempt: Attempt) -> Iterator[Problem]:
    """The raw log and the receipts are as they were when the attempt ended."""
    frozen = attempt.end.files if attempt.end else {}
    for name in (attempt.raw_log(files), attempt.receipts(files)):
        if not files.has(name):
            yield Problem(check="files", file=name, message="it is missing")
        elif files.sha256(name) != frozen.get(name):
            yield Problem(check="files", file=name, message="it is not the file that the journal archived")


def sessions(files: RunFiles, history: History, readings: Sequence[Reading]) -> Iterator[Problem]:
    spawned = {session.id: session for session in history.sessions}
    reviewers = {session.key for session in history.sessions if session.role == "reviewer"}
    used: set[str | None] = set()
    for reading in readings:
        named, found = reading.attempt.evidence.session_id, reading.transcript.session
        if found in used or named in used:
            yield Problem(check="sessions", file=reading.file, message=f"session {found} served another round too")
        elif found != named:
            yield Problem(check="sessions", file=reading.file, message=f"it holds session {found}, not {named}")
        elif named not in spawned or spawned[named].parent not in reviewers:
            yield Problem(check="sessions", file=files.journal, message=f"no reviewer spawned session {named}")
        used |= {found, named}


def round_record(files: RunFiles, reading: Reading) -> Iterator[Problem]:
    """For a round that finished."""
    evidence, file = reading.attempt.evidence, reading.attempt.receipts(files)
    for message in (
        *_receipt_file(files, reading.attempt),
        *_receipts(files.run_id, evidence, reading.transcript),
    ):
        yield Problem(check="receipts", file=file, message=message)
    for message in (*_raw_log(reading), *_replies(reading)):
        yield Problem(check="receipts", file=reading.file, message=message)
    for message in _challenge(evidence, reading.transcript):
        yield Problem(check="challenge", file=reading.file, message=message)


def remarks(history: History, hearing: Hearing) -> Iterator[Problem]:
    """The journal has the reviewer say just what its raw log does."""
    if hearing.transcript.session != hearing.session:
        yield Problem(check="sessions", file=hearing.file, message=f"it does not hold session {hearing.session}")
    own = [remark for remark in history.remarks if remark.session_id == hearing.session]
    for message in _remarks(own, hearing.transcript):
        yield Problem(check="receipts", file=hearing.file, message=message)


def _remarks(own: Sequence[Remark], transcript: Transcript) -> Iterator[str]:
    for remark in own:
        said = "\n".join(reply.text for reply in Passage.of(transcript, [remark.exchange]).replies)
        if not re.fullmatch(r"\S+".join(map(re.escape, _SECRET.split(remark.text))), said.strip()):
            yield f"the reply to line {remark.exchange.first_line} is not the {remark.kind} in the journal"
        checks = _prompt(transcript, remark.exchange).rpartition("</evidence>")[2]
        if remark.kind != "restatement" and (remark.held is False) != ("did not hold" in checks):
            yield f"line {remark.exchange.first_line} and the journal disagree on whether the checks held"
    messages = [each for each in transcript.events if isinstance(each, Message) and each.text.strip()]
    # A stall or a kill may have cut the last exchange short.
    last_asked = max((each.line or 0 for each in messages if each.role == "user"), default=0)
    for line in (each.line or 0 for each in messages if each.role == "assistant" and not each.error):
        if line < last_asked and not any(remark.exchange.holds(line) for remark in own):
            yield f"the journal lacks the reply at line {line}"


def _receipt_file(files: RunFiles, attempt: Attempt) -> Iterator[str]:
    try:
        rows = lines.read(files.read(attempt.receipts(files)))
    except (OSError, ValueError) as error:
        yield f"it cannot be read: {getattr(error, 'strerror', error)}"
        return
    for number, (row, receipt) in enumerate(itertools.zip_longest(rows, attempt.evidence.receipts), 1):
        if row is None or receipt is None:
            yield f"it has {len(rows)} receipts, and the journal has {len(attempt.evidence.receipts)}"
            return
        written = receipt.model_dump(mode="json", exclude_unset=True)  # a later release may have added fields
        if differing := [key for key in {**written, **row} if row.get(key, ...) != written.get(key, ...)]:
            yield f"line {number} differs from the journal in {', '.join(differing)}"


def _receipts(run_id: str, evidence: RoundEvidence, transcript: Transcript) -> Iterator[str]:
    due = [task.id for task in evidence.tasks if not task.skipped]
    done = [task for task, _ in itertools.groupby(receipt.task for receipt in evidence.receipts)]
    if done != (due[: len(done)] if evidence.context_full else due):
        yield f"the checkpoints are {', '.join(done) or 'missing'}, and should be {', '.join(due)} in that order"
    for task in dict.fromkeys(done):
        receipts = evidence.receipts_of(task)
        for seq, receipt in enumerate(receipts, 1):
            expected = checkpoint_id(run_id, evidence.round, task, seq)
            if (receipt.checkpoint_id, receipt.run_id, receipt.round, receipt.seq) != (
                expected,
                run_id,
                evidence.round,
                seq,
            ):
                yield f"{receipt.checkpoint_id} stands where {expected} should: it is of another run, round or try"
            for message in _one_receipt(receipts[:seq], seq == len(receipts), transcript):
                yield f"{task}/{seq}: {message}"


def _one_receipt(so_far: Sequence[Receipt], last: bool, transcript: Transcript) -> Iterator[str]:
    receipt = so_far[-1]
    passage = Passage.of(transcript, (each.exchange for each in so_far))
    # Once the signal is in, a follow-up has no more need of an id.
    named = receipt.task if any(each.wait_sent_via_toolcall for each in so_far[:-1]) else receipt.checkpoint_id
    if named not in _prompt(transcript, receipt.exchange):
        yield f"line {receipt.exchange.first_line} of the raw log does not open this checkpoint"
    if receipt.wait_sent_via_toolcall and not passage.calls:
        yield "it says that a tool call signalled, and the raw log has no tool call"
    if receipt.wait_sent_via_toolcall != bool(receipt.wait_sent_utc):
        yield "the signal and its time disagree"
    if receipt.ack_recv_utc and (receipt.wait_sent_utc or "") > receipt.ack_recv_utc:
        yield "it is acknowledged before it was signalled"
    status = closing_status(
        standing(receipt.observation, passage), receipt.wait_sent_via_toolcall, receipt.exchange.ending
    )
    if receipt.ack_status not in ((status,) if last else OPEN):
        yield f"its status is {receipt.ack_status}, and the evidence gives {status if last else 'an open one'}"


def _raw_log(reading: Reading) -> Iterator[str]:
    """Every line belongs to one exchange, in order, and no call is there that the endpoint never passed on."""
    events, next_line = reading.transcript.events, 2
    evidence = reading.attempt.evidence
    for exchange in (*evidence.exchanges, *([evidence.aside.exchange] if evidence.aside else [])):
        if exchange.first_line != next_line:
            yield f"the exchange at line {exchange.first_line} should begin at line {next_line}"
        next_line = exchange.last_line + 1
    if any((event.line or 0) >= next_line for event in events):
        yield f"it goes on past line {next_line - 1}, where the round ended"
    logged = sum(isinstance(event, ToolCall) for event in events)
    if logged > (made := sum(len(call.tool_calls) for call in reading.attempt.calls)):
        yield f"it holds {logged} tool calls, and the endpoint recorded {made}"


def _replies(reading: Reading) -> Iterator[str]:
    """The ids in the log's replies are those that the endpoint heard, unless the runtime masked or tidied them."""
    messages = [event for event in reading.transcript.events if isinstance(event, Message)]
    logged = "\n".join(each.text for each in messages if each.role in ("assistant", "reasoning"))
    heard = "\n".join(call.text for call in reading.attempt.calls)
    if _MASKED.search(logged + heard) or _MARKUP.search(heard):
        return
    in_log, at_endpoint = set(_ID.findall(logged)), set(_ID.findall(heard))
    if added := sorted(in_log - at_endpoint):
        yield f"it has the model say {added[0][:64]}, and the endpoint's record does not"
    elif dropped := sorted(at_endpoint - in_log):
        yield f"the endpoint's record has the model say {dropped[0][:64]}, and it does not"


def _challenge(evidence: RoundEvidence, transcript: Transcript) -> Iterator[str]:
    if not evidence.questions:
        yield f"round {evidence.round} has no challenge"
    for question in evidence.questions:
        askings = evidence.askings_of(question)
        if not 1 <= len(askings) <= 2:
            yield f"{question} is recorded {len(askings)} times in round {evidence.round}"
        for asking in askings:
            if asking.exchange is None:
                if not evidence.context_full:
                    yield f"{question} was never put, though the context was not full"
            elif asking.question not in _prompt(transcript, asking.exchange):
                yield f"line {asking.exchange.first_line} does not ask {question}"
    if (evidence.truth_gate is not None) != (evidence.round == 2):
        yield "the Truth Gate belongs to round 2, and to it alone"


def _prompt(transcript: Transcript, exchange: Exchange) -> str:
    first = next((event for event in transcript.events if event.line == exchange.first_line), None)
    return first.text if isinstance(first, Message) and first.role == "user" else ""
