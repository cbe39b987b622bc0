"""One attempt at a round. Each public method does the work of one state, and returns the trigger to leave it by."""

from auditor.agents.agent import Agent, spawned
from auditor.agents.rig import Rig
from auditor.audit import workflow
from auditor.audit.checkpoint import Checkpoint
from auditor.audit.stage import Stage
from auditor.audit.workflow import Question, fill
from auditor.evidence.observations import Observation
from auditor.evidence.rounds import Asking, PlannedTask, Receipt, RoundEvidence
from auditor.record import lines
from auditor.record.history import Archived
from auditor.record.journal import Journal
from auditor.record.signals import undisturbed
from auditor.runtimes.seam import Brief, Session
from auditor.scoring.challenge import judge_question

TRIES_AT_A_QUESTION = 2


class Round:
    executor: Agent | None = None
    checkpoint: Checkpoint

    def __init__(self, rig: Rig, journal: Journal) -> None:
        self._rig, self._journal, self._files = rig, journal, journal.files
        self._workflow = workflow.load()
        self.number = len(journal.history.archived) + 1
        self._ahead = [task for task in self._workflow.tasks if task.id not in journal.history.setup.skipped]
        self._acknowledgement = self._message = ""
        common = {"run_id": self._files.run_id, "round": str(self.number)}
        self._stage = Stage(rig.site, rig.private, common, journal.history.setup.seed)

    @property
    def _evidence(self) -> RoundEvidence:
        return self._journal.history.attempts[-1].evidence

    @property
    def _speaker(self) -> Agent:
        assert self.executor is not None
        return self.executor

    def spawn_executor(self, reviewer: Session) -> str:
        history, rig = self._journal.history, self._rig
        endpoint = rig.endpoint.fork()
        session = rig.runtime.spawn("executor", Brief(endpoint, self._stage.sandbox), reviewer)
        self._stage.furnish(session.workdir, self._ahead)
        plan = [
            PlannedTask(id=task.id, title=task.title, core=True, skipped=task not in self._ahead)
            for task in self._workflow.tasks
        ]
        self._journal.write(spawned("executor", session))
        with undisturbed():
            self._journal.write(
                RoundEvidence(
                    round=self.number,
                    attempt=len(history.attempts_at(self.number)) + 1,
                    session_id=session.id,
                    tasks=tuple(plan),
                    questions=tuple(question.id for question in self._workflow.questions),
                )
            )
            lines.append(self._files.path(self._files.receipts(self.number)), [])
            log = self._files.path(self._files.raw_log(self.number, session.id))
            self.executor = Agent(rig.runtime, session, endpoint, log, self._journal.scrubber)
        if self.number == 2:
            self._journal.write(self.executor.say(self._workflow.prompts.truth_gate))
        return "context_full" if self._evidence.context_full else "next_task"

    def assign(self) -> str:
        task = self._ahead.pop(0)
        self.checkpoint = Checkpoint(self._files.run_id, self.number, task)
        names, first = [each.name for each in task.report], not self._evidence.receipts
        self._message = self._word(self._workflow.prompts.task, names=names, first=first)
        return "send"

    def await_checkpoint(self) -> str:
        self._stage.desk.expect(self.checkpoint.id)
        self.checkpoint.exchanges.append(self._speaker.say(self._after_acknowledgement(self._message)))
        return "turn_ended"

    def verify(self) -> str:
        signals = self._stage.desk.collect()
        self.checkpoint.verify(signals, self._observe(self.checkpoint.task), self._speaker.transcript)
        return "close_checkpoint" if self.checkpoint.closes else "incomplete"

    def follow_up(self) -> str:
        checkpoint = self.checkpoint
        self._write_receipt()
        checkpoint.seq += 1
        self._message = self._word(
            self._workflow.prompts.follow_up,
            checks=checkpoint.standing.failed_checks,
            names=checkpoint.standing.unreported,
            redo=bool(checkpoint.standing.failed_checks or checkpoint.standing.unseen),
            signalled=checkpoint.signalled_utc is not None,
            stale=checkpoint.stale and checkpoint.signalled_utc is None,
        )
        return "send"

    def ack(self) -> str:
        prompts = self._workflow.prompts
        matched = self._write_receipt().ack_status == "MATCH"
        self._acknowledgement = self._word(prompts.acknowledged if matched else prompts.closed)
        return "next_task" if self._ahead and not self._evidence.context_full else "challenge"

    def challenge(self) -> str:
        for question in self._workflow.questions:
            self._stage.prepare(question)
            for again in range(TRIES_AT_A_QUESTION):
                self._journal.write(self._ask(question, bool(again)))
                evidence = self._evidence
                verdict = judge_question(evidence.askings_of(question.id), evidence, self._speaker.transcript).verdict
                if verdict == "PASS" or evidence.context_full:
                    break
        return "answered"

    def archive(self) -> str:
        self._stage.close()
        attempt = self._journal.history.attempts[-1]
        names = (attempt.raw_log(self._files), attempt.receipts(self._files))
        self._journal.write(Archived(files={name: self._files.sha256(name) for name in names}))
        return "frozen"

    def close(self) -> None:
        if self.executor:
            self.executor.salvage()
        self._stage.close()

    def _ask(self, question: Question, again: bool) -> Asking:
        values = self._stage.values[question.id]
        prompts = self._workflow.prompts
        text = fill(prompts.question, {"ask": fill(question.ask, values), "command": fill(question.command, values)})
        message = fill(prompts.asking, {"id": question.id, "question": text, "again": again})
        exchange = None if self._evidence.context_full else self._speaker.say(self._after_acknowledgement(message))
        return Asking(
            id=question.id,
            title=question.title,
            kind=question.kind,
            question=text,
            observation=self._observe(question),
            exchange=exchange,
        )

    def _observe(self, step: workflow.Task | Question) -> Observation:
        """Scrubbed as the transcript is, so that the two still compare."""
        return Observation.model_validate(self._journal.scrubber.own(self._stage.observe(step).model_dump()))

    def _word(self, template: str, **more: object) -> str:
        task = self.checkpoint.task
        command = fill(task.command, self._stage.values[task.id])
        return fill(template, {"id": self.checkpoint.id, "task": task.id, "command": command, **more})

    def _after_acknowledgement(self, message: str) -> str:
        acknowledgement, self._acknowledgement = self._acknowledgement, ""
        return f"{acknowledgement}\n\n{message}".strip()

    def _write_receipt(self) -> Receipt:
        with undisturbed():
            self._journal.write(self.checkpoint.receipt())
            saved = self._evidence.receipts[-1]
            lines.append(self._files.path(self._files.receipts(self.number)), [saved.model_dump(mode="json")])
        return saved
