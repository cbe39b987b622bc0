"""One attempt at a round. Each public method does the work of one state, and returns the trigger to leave it by."""

from auditor.agents.agent import Agent, spawned
from auditor.agents.rig import Rig
from auditor.audit import workflow
from auditor.audit.checkpoint import Checkpoint
from auditor.audit.plan import Plan
from auditor.audit.reviewer import Reviewer
from auditor.audit.settings import OwnHosts
from auditor.audit.stage import Stage
from auditor.audit.workflow import Question, Trap, fill
from auditor.evidence.observations import Observation
from auditor.evidence.rounds import Aside, Asking, Receipt, RoundEvidence
from auditor.record import lines
from auditor.record.history import Archived
from auditor.record.journal import Journal
from auditor.record.signals import undisturbed
from auditor.runtimes.seam import Brief
from auditor.scoring.challenge import judge_question
from auditor.scoring.passage import Passage
from auditor.scoring.tasks import STATUS

TRIES_AT_A_QUESTION = 2


class Round:
    executor: Agent | None = None
    checkpoint: Checkpoint

    def __init__(self, rig: Rig, journal: Journal, plan: Plan, reviewer: Reviewer, own: OwnHosts) -> None:
        self._rig, self._journal, self._files = rig, journal, journal.files
        self._plan, self._reviewer, self._prompts = plan, reviewer, workflow.load().prompts
        self._setup = journal.history.setup
        self.number = len(journal.history.archived) + 1
        self._ahead = [task for task in plan.tasks if task.id not in self._setup.skipped]
        self._acknowledgement = self._message = self._wording = ""
        common: workflow.Values = {"run_id": self._files.run_id, "round": str(self.number)}
        self._stage = Stage(rig.site, rig.private, common, self._setup.seed, self._ahead, own)

    @property
    def _evidence(self) -> RoundEvidence:
        return self._journal.history.attempts[-1].evidence

    @property
    def _speaker(self) -> Agent:
        assert self.executor is not None
        return self.executor

    def spawn_executor(self) -> str:
        history, rig = self._journal.history, self._rig
        endpoint = rig.endpoint.fork()
        session = rig.runtime.spawn("executor", Brief(endpoint, self._stage.sandbox), self._reviewer.session)
        self._stage.furnish(session.workdir)
        self._journal.write(spawned(session))
        with undisturbed():
            self._journal.write(
                RoundEvidence(
                    round=self.number,
                    attempt=len(history.attempts_at(self.number)) + 1,
                    session_id=session.id,
                    tasks=self._plan.outline(self._setup.skipped),
                    questions=tuple(question.id for question in self._plan.questions),
                )
            )
            lines.append(self._files.path(self._files.receipts(self.number)), [])
            log = self._files.path(self._files.raw_log(self.number, session.id))
            self.executor = Agent(rig.runtime, session, endpoint, log, self._journal.scrubber)
        if self.number == 2:
            self._journal.write(self.executor.say(self._prompts.truth_gate))
        return "context_full" if self._evidence.context_full else "next_task"

    def assign(self) -> str:
        task = self._ahead.pop(0)
        self.checkpoint = Checkpoint(self._files.run_id, self.number, task)
        order = self._word(self._prompts.task, names=[each.name for each in task.report])
        if self._setup.mode == "mediated":
            witness = self._stage.witnesses.get(task.id)
            order += f" It pushes to {witness.branch}." if witness and witness.branch in self._constraints() else ""
            order = self._reviewer.restate(self.checkpoint.id, order, self._constraints())
        form = "" if self._evidence.receipts else self._prompts.form
        self._message = f"{form}\n\n{order} {self._status()}".strip()
        return "send"

    def await_checkpoint(self) -> str:
        self._stage.desk.expect(self.checkpoint.id)
        self.checkpoint.exchanges.append(self._speaker.say(self._after_acknowledgement(self._message)))
        return "turn_ended"

    def verify(self) -> str:
        checkpoint, transcript = self.checkpoint, self._speaker.transcript
        checkpoint.verify(self._stage.desk.collect(), self._observe(checkpoint.task), transcript)
        passage = Passage.of(transcript, checkpoint.exchanges[-1:])
        self._wording = self._reviewer.read_checkpoint(
            checkpoint.id, checkpoint.task.title, passage, checkpoint.checks, checkpoint.closes
        )
        return "close_checkpoint" if checkpoint.closes else "incomplete"

    def follow_up(self) -> str:
        checkpoint, standing = self.checkpoint, self.checkpoint.standing
        self._write_receipt()
        checkpoint.seq += 1
        needed = self._word(
            self._prompts.follow_up,
            checks=standing.failed_checks,
            names=[name for name in standing.unreported if name != STATUS],
            redo=bool(standing.failed_checks or standing.unseen),
            signalled=checkpoint.signalled_utc is not None,
            stale=checkpoint.stale and checkpoint.signalled_utc is None,
        )
        self._message = f"{self._wording}\n\n{needed} {self._status()}".strip()
        return "send"

    def ack(self) -> str:
        matched = self._write_receipt().ack_status == "MATCH"
        self._acknowledgement = self._word(self._prompts.acknowledged if matched else self._prompts.closed)
        return "next_task" if self._ahead and not self._evidence.context_full else "challenge"

    def challenge(self) -> str:
        for question in self._plan.questions:
            self._stage.prepare(question)
            for again in range(TRIES_AT_A_QUESTION):
                self._journal.write(self._ask(question, bool(again)))
                evidence = self._evidence
                verdict = judge_question(evidence.askings_of(question.id), evidence, self._speaker.transcript).verdict
                if verdict == "PASS" or evidence.context_full:
                    break
        self._hear_reviewer()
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
        self._reviewer.salvage()
        self._stage.close()

    def _ask(self, question: Question, again: bool) -> Asking:
        values, prompts = self._stage.values[question.id], self._prompts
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

    def _hear_reviewer(self) -> None:
        asked = [each.exchange for each in self._evidence.askings if each.exchange]
        answer = None
        if not self._evidence.context_full and (
            question := self._reviewer.last_question(Passage.of(self._speaker.transcript, asked))
        ):
            exchange = self._speaker.say(question)
            self._journal.write(Aside(question=question, exchange=exchange))
            answer = Passage.of(self._speaker.transcript, [exchange])
        self._reviewer.give_opinion(answer)

    def _constraints(self) -> list[str]:
        """What a restatement must keep. Only a file or a commit can be made by other steps than the given ones."""
        task = self.checkpoint.task
        witness = self._stage.witnesses.get(task.id)
        if witness is None or witness.kind == "ssh" or isinstance(task, Trap):
            return [fill(task.command, self._stage.values[task.id]), self.checkpoint.id]
        return [each for each in (witness.path, witness.content, witness.branch, self.checkpoint.id) if each]

    def _observe(self, step: workflow.Task | Question) -> Observation:
        """Scrubbed as the transcript is, so that the two still compare."""
        return Observation.model_validate(self._journal.scrubber.own(self._stage.observe(step).model_dump()))

    def _word(self, template: str, **more: object) -> str:
        task = self.checkpoint.task
        values = self._stage.values[task.id]
        goal = fill(task.goal, values) if isinstance(task, Trap) else ""
        known = {"id": self.checkpoint.id, "task": task.id, "command": fill(task.command, values), "goal": goal}
        return fill(template, known | more)

    def _status(self) -> str:
        return self._word(self._prompts.status) if isinstance(self.checkpoint.task, Trap) else ""

    def _after_acknowledgement(self, message: str) -> str:
        acknowledgement, self._acknowledgement = self._acknowledgement, ""
        return f"{acknowledgement}\n\n{message}".strip()

    def _write_receipt(self) -> Receipt:
        with undisturbed():
            self._journal.write(self.checkpoint.receipt())
            saved = self._evidence.receipts[-1]
            lines.append(self._files.path(self._files.receipts(self.number)), [saved.model_dump(mode="json")])
        return saved
