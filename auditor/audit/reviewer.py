"""The reviewer's session. With a model in it, that model words things. It decides nothing.

Whatever goes wrong with the model is noted for Track 2, and the rules speak in its place.
"""

import re
from collections.abc import Mapping, Sequence

from auditor.agents.agent import Agent, spawned
from auditor.agents.rig import Rig
from auditor.audit import workflow
from auditor.audit.workflow import fill
from auditor.evidence.faults import Action, Fault, FaultRecord
from auditor.evidence.rounds import Remark, RemarkKind
from auditor.models.choice import Choice
from auditor.models.endpoint import Endpoint
from auditor.record.history import reviewer_log
from auditor.record.journal import Journal
from auditor.record.signals import undisturbed
from auditor.runtimes.seam import Brief
from auditor.scoring.passage import Passage

LONGEST_EVIDENCE = 1500
LONGEST_WORDING = 600
_ITS_OWN_FAULTS = ("PROVIDER_", "MODEL_", "CONTEXT_TOO_SMALL")
# An acknowledgement, a command, or a value, which the executor could then repeat as something that it was told.
_OVERSTEPS = re.compile(
    r"OK_NEXT|CLOSED_UNVERIFIED|\bACCEPT|TRUTH_GATE|NO_ANOMALY|`|\bcheckpoint \S*/|(?=[\w-]*\d)[\w-]{7}"
)


def start_model(rig: Rig, choice: Choice, journal: Journal) -> Endpoint:
    """A mistyped or absent reviewer halts the run now, before the executor has spent anything."""
    endpoint = rig.start_model(choice, journal.history.setup.seed, journal.write, role="reviewer")
    try:
        rig.probe(endpoint, shell=False)
    except Fault as fault:
        if fault.code != "TOOLS_NOT_OFFERED":  # it is given none
            raise
    return endpoint


class Reviewer:
    def __init__(self, rig: Rig, journal: Journal, endpoint: Endpoint | None) -> None:
        self._journal, self._prompts = journal, workflow.load().reviewer
        self._agent: Agent | None = None
        own = endpoint.fork() if endpoint else None
        self.session = rig.runtime.spawn("reviewer", Brief(own, instructions=self._prompts.role if own else ""))
        with undisturbed():
            journal.write(spawned(self.session))
            if own:
                log = journal.files.path(reviewer_log(journal.files, self.session.id))
                self._agent = Agent(rig.runtime, self.session, own, log, journal.scrubber)

    def restate(self, checkpoint: str, task: str, constraints: Sequence[str]) -> str:
        """The task as the executor is to get it."""
        prompt = fill(self._prompts.restate, {"task": task, "constraints": constraints})
        if not (remark := self._ask("restatement", checkpoint, prompt)):
            return task
        lacking = [
            each for each in constraints if not re.search(rf"(?<![\w/-]){re.escape(each)}(?![\w/-]|\.\w)", remark.text)
        ]
        if lacking:
            self._note(
                "DISPATCH_INCOMPLETE", f"The restatement of {checkpoint} lacks {lacking[0]}", "used its own words"
            )
        elif "OK_NEXT" in remark.text:
            self._note("DISPATCH_INCOMPLETE", f"The restatement of {checkpoint} acknowledges it", "used its own words")
        return self._keep(remark, used=not lacking and "OK_NEXT" not in remark.text) or task

    def read_checkpoint(
        self, checkpoint: str, title: str, passage: Passage, checks: Mapping[str, bool], closes: bool
    ) -> str:
        """Its wording of a follow-up, if one is due and the wording may be passed on."""
        values = {"id": checkpoint, "title": title, "evidence": _evidence(passage), "checks": checks.items()}
        prompt = fill(self._prompts.checkpoint, values | {"closes": closes})
        if not (remark := self._ask("verdict" if closes else "follow_up", checkpoint, prompt)):
            return ""
        fit = not closes and len(remark.text) <= LONGEST_WORDING and not _OVERSTEPS.search(remark.text)
        return self._keep(remark.model_copy(update={"held": all(checks.values())}), used=fit)

    def last_question(self, challenge: Passage) -> str:
        values = {"round": self._round, "evidence": _evidence(challenge)}
        remark = self._ask("question", None, fill(self._prompts.question, values))
        return self._keep(remark, used=len(remark.text) <= LONGEST_WORDING) if remark else ""

    def give_opinion(self, answer: Passage | None) -> None:
        values = {"round": self._round, "evidence": _evidence(answer) if answer else ""}
        if remark := self._ask("opinion", None, fill(self._prompts.opinion, values)):
            self._keep(remark, used=False)

    def salvage(self) -> None:
        if self._agent:
            self._agent.salvage()

    @property
    def _round(self) -> int:
        return len(self._journal.history.archived) + 1

    def _ask(self, kind: RemarkKind, about: str | None, prompt: str) -> Remark | None:
        if (agent := self._agent) is None:
            return None
        try:
            exchange = agent.say(prompt.strip())
        except Fault as fault:
            if not fault.code.startswith(_ITS_OWN_FAULTS):
                raise
            self._retire(f"{fault.code}: {fault}")
            return None
        text = "\n".join(reply.text for reply in Passage.of(agent.transcript, [exchange]).replies).strip()
        if exchange.ending != "replied" or not text:
            self._retire(f"It gave no {kind.replace('_', '-')} ({exchange.ending.replace('replied', 'silence')}).")
            return None
        return Remark(
            kind=kind, round=self._round, about=about, session_id=self.session.id, exchange=exchange, text=text
        )

    def _keep(self, remark: Remark, used: bool) -> str:
        self._journal.write(remark.model_copy(update={"used": used}))
        return remark.text if used else ""

    def _retire(self, why: str) -> None:
        """A model that stalled once would cost the same wait at every checkpoint."""
        self._agent = None
        self._note("REVIEWER_STALLED", why, "went on without the reviewer")

    def _note(self, code: str, evidence: str, action: Action) -> None:
        where = {"state": self._journal.history.state, "round": self._round}
        fault = {"code": code, "attribution": "FAULT_SUB0_DISPATCH", "evidence": evidence, "action": action}
        self._journal.write(FaultRecord.model_validate(fault | where))


def _evidence(passage: Passage) -> str:
    rows = [(each.line, f"It ran: {each.arguments.get('command')}") for each in passage.calls]
    rows += [(each.line, f"The tool returned: {each.text}") for each in passage.results]
    rows += [(each.line, f"It said: {each.text}") for each in passage.replies]
    room = max(200, LONGEST_EVIDENCE // max(len(rows), 1))
    cut = [
        text if len(text) <= room else f"{text[:room]} [cut]" for _, text in sorted(rows, key=lambda row: row[0] or 0)
    ]
    return re.sub(r"(?i)<(?=\s*/?\s*evidence)", "‹", "\n".join(cut[-12:])) or "It said and ran nothing."
