"""The operator does each state's work, moves on, and meets faults by restarting the round or halting."""

import contextlib

from auditor.agents.rig import Rig
from auditor.audit import plan, warm_up
from auditor.audit.machine import StateMachine
from auditor.audit.reviewer import Reviewer, start_model
from auditor.audit.round import Round
from auditor.audit.settings import Settings
from auditor.audit.stage import Stage
from auditor.batch.work import as_fault
from auditor.errors import AuditorError
from auditor.evidence.faults import Action, Fault, FaultRecord, RuntimeFault
from auditor.evidence.results import AuditResult, RoundResult, TrackItem
from auditor.gate import rounds as round_checks
from auditor.gate.content import check_content
from auditor.gate.track2 import examine, track_2
from auditor.models.endpoint import Endpoint
from auditor.record import attempts, inventory, states
from auditor.record.assessment import (
    Hearing,
    Reading,
    assess,
    assess_reviewer,
    assess_round,
    by_round,
    hear_reviewer,
    read_attempt,
)
from auditor.record.history import Move, Reported
from auditor.record.journal import Journal
from auditor.record.signals import undisturbed
from auditor.reports import audit_files

MAX_RESTARTS = 2


class Operator:
    result: AuditResult

    def __init__(self, settings: Settings, rig: Rig, journal: Journal) -> None:
        self._settings, self._rig, self._journal = settings, rig, journal
        self._files, self._history = journal.files, journal.history
        self.machine = StateMachine(journal)
        self.fault: Fault | None = None
        """What halted the run, as it was raised. The saved one lacks the addresses and paths that help to mend it."""
        self._plan = plan.make(self._history.setup.profile, self._history.setup.seed, settings.workflows)
        self._warming = warm_up.begin()
        self._reviewer_model: Endpoint | None = None
        self._reviewer: Reviewer | None = None
        self._hearings: list[Hearing] = []
        self._round: Round | None = None
        self._restarts = 0
        self._read: dict[str, Reading] = {}
        self._rounds: list[RoundResult] = []
        self._orchestration: tuple[TrackItem, ...] = ()

    def run(self, recover: bool = False) -> AuditResult:
        """Ends in CLOSED or HALTED, with the result saved either way. `recover` takes up an earlier process's run."""
        try:
            self._journal.announce("start", self._history.setup)
            if recover:
                self._recover()
            else:
                self._journal.announce("transition", Move(source="", trigger="start", dest=self.machine.state))
            while self.machine.state != states.table().final:
                self._step()
        except BaseException as error:
            with undisturbed():
                self._halt(error)
        return self.result

    def _recover(self) -> None:
        with undisturbed():
            if self.machine.state != states.HALTED:
                self._note_halt(Fault("OPERATOR_DIED", "the operator's process ended without a word"))
            self.machine.fire("resume")
        if self._history.archived:
            self._journal.announce("verdict", self._score()[len(self._history.archived) - 1])

    def _step(self) -> None:
        state = self.machine.state
        in_round = state in states.table().members("round")
        try:
            if in_round and state != "SPAWN_EXECUTOR":
                trigger = getattr(self._round, state.lower())()
            else:
                trigger = getattr(self, f"_{state.lower()}")()
        except Fault as fault:
            if not in_round or fault.lasting or self._restarts >= MAX_RESTARTS:
                raise
            trigger = self._restart(fault)
        self.machine.fire(trigger)

    def _preflight(self) -> str:
        self._rig.budget.spend(self._history.calls)
        self._rig.preflight(self._history.setup.seed, self._journal.write, self._prove_witnesses)
        if choice := self._settings.reviewer_choice():
            self._reviewer_model = start_model(self._rig, choice, self._journal)
        return "ready"

    def _prove_witnesses(self) -> None:
        with contextlib.closing(Stage(self._rig.site, self._rig.private, {}, 0, own=self._settings.own_hosts)) as stage:
            stage.prove_witnesses()

    def _spawn_reviewer(self) -> str:
        self._ensure_reviewer()
        return "begin_round"

    def _ensure_reviewer(self) -> Reviewer:
        if self._reviewer is None:
            self._reviewer = Reviewer(self._rig, self._journal, self._reviewer_model)
        return self._reviewer

    def _spawn_executor(self) -> str:
        self._round = Round(self._rig, self._journal, self._plan, self._ensure_reviewer(), self._settings.own_hosts)
        trigger = self._round.spawn_executor()
        self._warming.join()
        return trigger

    def _verdict(self) -> str:
        self._round, self._restarts = None, 0
        self._journal.announce("verdict", self._score()[-1])
        return "scored"

    def _round_gate(self) -> str:
        first = by_round(self._readings())[1][-1]
        problems = [
            *round_checks.frozen_files(self._files, first.attempt),
            *round_checks.round_record(self._files, first),
        ]
        if problems:
            raise Fault("ROUND_GATE_DENIED", f"round 1's record is not whole: {problems[0]}")
        return "begin_round"

    def _delta(self) -> str:
        self._rig.close()
        self._rounds = self._score()
        return "compared"

    def _track_2(self) -> str:
        self._hearings = hear_reviewer(self._files, self._history)
        audit = examine(self._files, self._history, self._readings(), self._hearings)
        self._orchestration = track_2(self._history, audit, assess_reviewer(self._history, self._hearings))
        return "assessed"

    def _report(self) -> str:
        self.result = assess(
            self._history, self._rounds, self._orchestration, assess_reviewer(self._history, self._hearings)
        )
        audit_files.write_all(self._files, self._history, self.result, self._readings(), self._hearings)
        names = [name for name in inventory.due(self._files, self._history) if name != self._files.journal]
        self._journal.write(Reported(files={name: self._files.sha256(name) for name in names}))
        return "written"

    def _closure_gate(self) -> str:
        if problems := [each for each in check_content(self._files, "CLOSURE_GATE", self._rig.secrets) if each.blocks]:
            raise Fault("CLOSURE_GATE_BLOCKED", "; ".join(map(str, problems)))
        return "passed"

    def _readings(self) -> list[Reading]:
        """Only attempts that have ended are read, so a reading never goes out of date."""
        self._warming.join()
        for attempt in self._history.attempts:
            if attempt.raw_log(self._files) not in self._read:
                self._read[attempt.raw_log(self._files)] = read_attempt(self._files, attempt)
        return list(self._read.values())

    def _score(self) -> list[RoundResult]:
        return [assess_round(self._history, readings) for readings in by_round(self._readings()).values()]

    def _restart(self, fault: Fault) -> str:
        self._restarts += 1
        self._leave_round()
        if isinstance(fault, RuntimeFault):
            self._rig.drop_runtime()
            self._reviewer = None
        self._note_fault(fault, "restarted the round")
        attempts.abandon_open(self._journal)
        return "restart"

    def _leave_round(self) -> None:
        round, self._round = self._round, None
        if round:
            round.close()

    def _note_fault(self, fault: Fault, action: Action) -> None:
        in_round = self.machine.state in states.table().members("round")
        self._journal.write(
            FaultRecord(
                code=fault.code,
                attribution=fault.attribution,
                state=self.machine.state,
                round=min(len(self._history.archived) + 1, 2) if in_round else None,
                evidence=str(fault),
                action=action,
            )
        )

    def _note_halt(self, fault: Fault) -> None:
        self._note_fault(fault, "halted")
        attempts.abandon_open(self._journal)
        if self.machine.state != states.HALTED:
            self.machine.fire("halt")

    def _halt(self, error: BaseException) -> None:
        with contextlib.closing(self._rig):
            self._leave_round()
        if self.machine.state == states.table().final:  # a signal that came with the last move
            return
        fault = self.fault = as_fault(error)
        try:
            self._note_halt(fault)
            try:
                readings, rounds, hearings = self._readings(), self._score(), hear_reviewer(self._files, self._history)
            except Exception:  # the halt is saved even when it was the evidence that we choked on
                readings, rounds, hearings = [], [], []
            reviewed = assess_reviewer(self._history, hearings)
            track = track_2(self._history, examine(self._files, self._history, readings, hearings), reviewed)
            self.result = assess(self._history, rounds, track, reviewed)
            audit_files.write_all(self._files, self._history, self.result, readings, hearings)
        except OSError as cause:
            raise AuditorError(f"{fault}\nThe halt could not be saved either: {cause.strerror}.") from error
