"""Talks to one session, and copies its transcript out after every turn."""

import contextlib
from pathlib import Path

from auditor.evidence.faults import Fault, RuntimeFault
from auditor.evidence.rounds import Exchange
from auditor.evidence.transcript import Transcript
from auditor.models.chat import text_of
from auditor.models.endpoint import Endpoint
from auditor.record import raw_log
from auditor.record.history import Spawned
from auditor.record.raw_log import RawLog
from auditor.record.scrub import Scrubber
from auditor.runtimes.seam import Runtime, Session


def spawned(session: Session) -> Spawned:
    return Spawned(role=session.role, key=session.key, id=session.id, depth=session.depth, parent=session.parent)


class Agent:
    def __init__(self, runtime: Runtime, session: Session, endpoint: Endpoint, log: Path, scrubber: Scrubber) -> None:
        """`log` is where the session's raw log is to be."""
        self._runtime, self.session, self.endpoint = runtime, session, endpoint
        self._log = RawLog(log, spawned(session), scrubber)
        self._unfinished: str | None = None
        self._transcript: Transcript | None = None

    @property
    def transcript(self) -> Transcript:
        """As a later reader of the raw log will find it."""
        if self._transcript is None:
            self._transcript = raw_log.parse(self._log.path.read_bytes())
        return self._transcript

    def say(self, text: str, seconds: float | None = None) -> Exchange:
        """One turn, of `seconds` at most, not counting waits for the provider. `endpoint.turn` has its details."""
        first_line, turn = self._log.length + 1, self.endpoint.begin_turn(seconds)
        self._unfinished, self._transcript = text, None
        self._runtime.send(self.session, text)
        new = self._log.catch_up(self._runtime.transcript(self.session), text, turn.shown)
        self._unfinished = None
        if turn.fault:
            raise turn.fault
        if turn.ending == "context_full" and first_line == 2 and not turn.replies:
            advice = "the model's context cannot hold even the first request. Give it 8,192 tokens or more."
            raise Fault("CONTEXT_TOO_SMALL", advice, "FAULT_OPERATOR_INPUT", lasting=True)
        # A reply that the runtime lost would look like the model's silence, and cost it points.
        stored = [each for each in new if each.get("role") == "assistant" and not each.get("errorMessage")]
        if not new or text not in text_of(new[0]) or len(stored) < len(turn.replies):
            raise RuntimeFault("TRANSCRIPT_INCOMPLETE", "the runtime did not store all of a turn")
        return Exchange(first_line=first_line, last_line=self._log.length, ending=turn.ending)

    def salvage(self) -> None:
        """Stop a turn that broke off, and keep what the runtime still has of it."""
        text, self._unfinished = self._unfinished, None
        if text is not None:
            self.endpoint.cancel_turn()
            with contextlib.suppress(Fault, OSError):
                self._runtime.abort(self.session)
                self._log.catch_up(self._runtime.transcript(self.session), text, self.endpoint.turn.shown)
