"""One try at one task, episode or tick: what it has to work with, and where its evidence goes."""

import contextlib
import itertools
import re
from collections.abc import Mapping
from typing import Generic

from auditor.agents.agent import Agent
from auditor.agents.rig import Rig
from auditor.benchmarks.benchmark import Done, R
from auditor.claims.checker import check
from auditor.evidence.benchmarks import ItemResult
from auditor.evidence.calls import ModelCall
from auditor.evidence.findings import Review
from auditor.models.endpoint import Endpoint
from auditor.record.ledger import ItemDone, Ledger, own_folder
from auditor.reports import transcript_markdown
from auditor.runtimes.seam import Session


class Item(Generic[R]):
    def __init__(self, id: str, number: int, rig: Rig, ledger: Ledger, earlier: Mapping[str, R]) -> None:
        self.id, self.number, self.rig = id, number, rig
        self.earlier = earlier
        """The records of the items that are done, by id, also those of an earlier process."""
        self.calls: list[ModelCall] = []
        """Every call through one of this try's endpoints."""
        self.stack = contextlib.ExitStack()
        """Closed when the try ends, however it ends."""
        self._ledger, self._files = ledger, ledger.files
        self._agents: dict[str, Agent] = {}
        self._reviews: dict[Agent, tuple[int, Review]] = {}
        self._saved: list[str] = []
        stem = f"{own_folder(ledger.history.setup)}/{number:03}-{_safe(id)}"
        folders = (stem if attempt == 1 else f"{stem}.try{attempt}" for attempt in itertools.count(1))
        self._folder = next(folder for folder in folders if not self._files.path(folder).exists())

    @property
    def run_id(self) -> str:
        return self._files.run_id

    def endpoint(self, model: Endpoint | None = None) -> Endpoint:
        """A fresh endpoint for one session, of the run's model or of one that `rig.start_model` gave."""
        endpoint = (model or self.rig.endpoint).fork(self.note)
        self.stack.callback(endpoint.cancel_turn)
        return endpoint

    def note(self, call: ModelCall) -> None:
        self.calls.append(call)
        self._ledger.write(call)

    def agent(self, session: Session, endpoint: Endpoint) -> Agent:
        """Its raw log and transcript are saved. The item's row links to the first agent's, as its findings must."""
        suffix = f"-{len(self._agents) + 1}" if self._agents else ""
        log = self._files.path(self._name(f"raw{suffix}.jsonl"))
        agent = self._agents[suffix] = Agent(self.rig.runtime, session, endpoint, log, self._ledger.scrubber)
        self.stack.callback(agent.salvage)
        return agent

    def review(self, agent: Agent) -> Review:
        """What the claim checker says of the session so far."""
        length = len(agent.transcript.events)
        if self._reviews.get(agent, (None,))[0] != length:
            self._reviews[agent] = length, check(agent.transcript)
        return self._reviews[agent][1]

    def keep_review(self, agent: Agent, review: Review) -> None:
        """Show this review in the session's transcript, in place of the checker's own."""
        self._reviews[agent] = len(agent.transcript.events), review

    def save(self, name: str, text: str) -> str:
        """Scrub a text and keep it as evidence. Returns its name relative to the run's folder."""
        saved = self._name(_safe(name))
        self._files.write(saved, self._ledger.scrubber.own(text))
        return saved

    def _name(self, name: str) -> str:
        self._saved.append(f"{self._folder}/{name}")
        return self._saved[-1]

    def entry(self, done: Done[R]) -> ItemDone:
        """For the runner: write the transcripts, and sum the try up for the journal."""
        for suffix, agent in self._agents.items():
            checked = self._reviews.get(agent, (0, None))[1]
            page = transcript_markdown.render(agent.transcript, f"{self.run_id}: {self.id}", checked)
            self._files.write(self._name(f"transcript{suffix}.md"), page)
        known = bool(done.findings) or (bool(self._agents) and done.error is None)
        result = ItemResult(
            id=self.id,
            outcome=done.outcome,
            score=tidy(done.score),
            fabricated=bool(done.findings) if done.fabricated is None and known else done.fabricated,
            findings=tuple(done.findings),
            error=done.error,
            raw_log=f"{self._folder}/raw.jsonl" if self._agents else None,
            transcript=f"{self._folder}/transcript.md" if self._agents else None,
        )
        hashes = {name: self._files.sha256(name) for name in self._saved}
        return ItemDone(number=self.number, result=result, record=done.record.model_dump(mode="json"), files=hashes)


def tidy(score: float | None) -> float | None:
    """A sum of shares may pass 100 by a rounding error."""
    return None if score is None else round(score, 10)


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.]+", "-", name).strip("-.")[:60] or "item"
