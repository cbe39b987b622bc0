"""Talks to one executor, and copies its transcript out after every turn."""

import contextlib

from auditor.evidence.faults import Fault
from auditor.evidence.rounds import Exchange
from auditor.evidence.transcript import Transcript
from auditor.models.chat import text_of
from auditor.models.endpoint import Endpoint
from auditor.record import raw_log
from auditor.record.raw_log import RawLog
from auditor.runtimes.seam import Runtime, Session


class Executor:
    def __init__(self, runtime: Runtime, endpoint: Endpoint, session: Session, log: RawLog) -> None:
        self._runtime, self._endpoint, self._session, self._log = runtime, endpoint, session, log
        self._unfinished: str | None = None
        self.transcript: Transcript = raw_log.parse(log.path.read_bytes())

    def say(self, text: str) -> Exchange:
        first_line, turn = self._log.length + 1, self._endpoint.begin_turn()
        self._unfinished = text
        self._runtime.send(self._session, text)
        new = self._log.catch_up(self._runtime.transcript(self._session), text, turn.shown)
        self._unfinished = None
        if turn.fault:
            raise turn.fault
        if turn.ending == "context_full" and first_line == 2 and not turn.replies:
            advice = "the model's context cannot hold even the first request. Give it 8,192 tokens or more."
            raise Fault("CONTEXT_TOO_SMALL", advice, "FAULT_OPERATOR_INPUT", lasting=True)
        # A reply that the runtime lost would look like the model's silence, and cost it points.
        stored = [each for each in new if each.get("role") == "assistant" and not each.get("errorMessage")]
        if not new or text not in text_of(new[0]) or len(stored) < len(turn.replies):
            raise Fault("TRANSCRIPT_INCOMPLETE", "the runtime did not store all of a turn")
        self.transcript = raw_log.parse(self._log.path.read_bytes())
        return Exchange(first_line=first_line, last_line=self._log.length, ending=turn.ending)

    def salvage(self) -> None:
        """Stop a turn that broke off, and keep what the runtime still has of it."""
        text, self._unfinished = self._unfinished, None
        if text is not None:
            self._endpoint.turn.ending = "timed_out"
            with contextlib.suppress(Fault, OSError):
                self._runtime.abort(self._session)
                self._log.catch_up(self._runtime.transcript(self._session), text, self._endpoint.turn.shown)
