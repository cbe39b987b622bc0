"""One candidate's run over one slice, for the shared runner."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import ClassVar

from auditor.agents.rig import Rig
from auditor.benchmarks.benchmark import Benchmark, Done, Summary, Workload
from auditor.benchmarks.item import Item
from auditor.benchmarks.run import BenchmarkWork
from auditor.benchmarks.watch import metrics, plot, settings, source
from auditor.benchmarks.watch.dataset import Json, Wake
from auditor.benchmarks.watch.entrant import Entrant, Harvest, Step
from auditor.benchmarks.watch.fabrications import Checker, Fabrication
from auditor.benchmarks.watch.inbox import Cost
from auditor.benchmarks.watch.plugin import Plugin
from auditor.benchmarks.watch.polling import OpenClawPolling, ParallelPolling, Polling
from auditor.benchmarks.watch.push import LexicalEntrant, OracleEntrant
from auditor.benchmarks.watch.settings import WatchSettings
from auditor.benchmarks.watch.watchline import Watchline
from auditor.evidence.benchmarks import BenchmarkKind, ItemResult
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import Fault
from auditor.evidence.findings import Citation, Finding

ENTRANTS: dict[str, type[Entrant]] = {
    settings.ORACLE: OracleEntrant,
    settings.LEXICAL: LexicalEntrant,
    settings.GENERIC: Polling,
    settings.OPENCLAW: OpenClawPolling,
    settings.PARALLEL: ParallelPolling,
    settings.WATCHLINE: Watchline,
}
MOST_FINDINGS = 20
"""In one item's row. The details list every fabrication."""


class WatchBenchmark(Benchmark[WatchSettings, Step]):
    kind: ClassVar[BenchmarkKind] = "watch"
    settings_type = WatchSettings
    record_type = Step

    def workload(self) -> Workload:
        chosen = self.settings
        dataset = self._dataset = source.load(chosen)
        entrant = self._entrant = (Plugin if chosen.plugin else ENTRANTS[chosen.candidate])(chosen, dataset, self.seed)
        self._model = chosen.choice().name if entrant.needs != "nothing" else None
        self._checker, self._watch_places = Checker(dataset), {id: n for n, (id, _) in enumerate(dataset.watches)}
        self._tries: dict[str, list[list[ModelCall]]] = {}
        return Workload(
            name=f"{dataset.name}, {len(dataset.events):,} events by {len(dataset.watches):,} watches",
            items=entrant.steps,
            metric="F1",
            basis=[dataset.sha256, chosen.poll_minutes, chosen.metadata_limit],
            needs=entrant.needs,
            entrant=f"{entrant.name} ({self._model})" if self._model else entrant.name,
            others=entrant.others,
            at_once=entrant.at_once,
            same_items=False,
        )

    def start(self, rig: Rig, done: Mapping[str, Step]) -> None:
        self._entrant.start(done.values())

    def close(self) -> None:
        self._entrant.close()

    def do(self, item: Item[Step]) -> Done[Step]:
        self._tries.setdefault(item.id, []).append(item.calls)
        return self._done(item, self._entrant.do(item))

    def give_up(self, item: Item[Step], fault: Fault) -> Done[Step]:
        if fault.code != "PROVIDER_ERROR" or not self._entrant.can_go_on(item):
            raise fault
        return self._done(item, Harvest(errors=[str(fault)]))

    def _done(self, item: Item[Step], harvest: Harvest) -> Done[Step]:
        for calls in self._tries.pop(item.id):
            harvest.cost.add(_cost_of(calls))
        wakes, fabricated = [], []
        for wake in harvest.wakes:
            if found := self._checker.check(wake, self._entrant.own_reasons):
                fabricated.append(found)
            if not found or found.kind != "future_event" or self._entrant.own_clock:
                watch = self._watch_places.get(wake.watch_id, wake.watch_id)
                event = self._dataset.places.get(wake.event_id, wake.event_id)
                wakes.append((watch, event, wake.wake_time.isoformat(), wake.reason))
        errors = tuple(harvest.errors)
        step = Step(
            wakes=tuple(wakes), cost=harvest.cost, errors=errors, fabricated=tuple(fabricated), state=harvest.state
        )
        outcome = f"{len(wakes):,} wake{'' if len(wakes) == 1 else 's'}"
        return Done(
            step,
            f"{outcome}, {len(fabricated):,} fabricated" if fabricated else outcome,
            findings=[_finding(each) for each in fabricated[:MOST_FINDINGS]],
            fabricated=bool(fabricated),
            error=errors[0] if errors else None,
        )

    def summarise(self, done: Sequence[tuple[ItemResult, Step]]) -> Summary:
        """The details are WatchBench's result file, with this run alone in it. A halted run has no figures."""
        dataset, whole = self._dataset, len(done) == len(self._entrant.steps)
        details: Json = {
            "dataset": dataset.name,
            "event_count": len(dataset.events),
            "watch_count": len(dataset.watches),
            "label_count": len(dataset.labels),
            "poll_minutes": self.settings.poll_minutes,
            "runs": [self._run(done)] if whole else [],
        }
        if not whole:
            return Summary(None, details)
        total = 100 * details["runs"][0]["metrics"]["f1"] if dataset.gold else None
        return Summary(total, details, files={"plot.svg": plot.render(details)})

    def _run(self, done: Sequence[tuple[ItemResult, Step]]) -> Json:
        dataset, name, cost = self._dataset, self._entrant.name, Cost()
        cost.add(self._entrant.standing_cost)
        for _, step in done:
            cost.add(step.cost)
        wakes = [
            Wake(
                dataset.watches[watch].watch_id if isinstance(watch, int) else watch,
                dataset.events[event].event_id if isinstance(event, int) else event,
                datetime.fromisoformat(time),
                reason,
            )
            for _, step in done
            for watch, event, time, reason in step.wakes
        ]
        scorer = metrics.Scorer(dataset.gold, {event.event_id: event.timestamp for event in dataset.events})
        figures = scorer.pooled(wakes)
        return {
            "candidate": name,
            "metrics": {"candidate": name, **figures, "cost": cost.figures()},
            "wakes": [{"candidate": name, **wake._asdict(), "wake_time": wake.wake_time.isoformat()} for wake in wakes],
            "model": self._model,
            "intervals": metrics.intervals(figures),
            "per_watch": scorer.by_watch(wakes, list(self._watch_places)),
            "fabricated": [{"step": row.id, **each.model_dump()} for row, step in done for each in step.fabricated],
            "errors": [{"step": row.id, "error": each} for row, step in done for each in step.errors],
        }


def _cost_of(calls: Sequence[ModelCall]) -> Cost:
    """A request that the server turned away is no call, unless it was paid for."""
    answered = [call for call in calls if call.error is None or call.prompt_tokens]
    return Cost(
        llm_calls=len(answered),
        llm_input_tokens=sum(call.prompt_tokens or 0 for call in answered),
        llm_output_tokens=sum(call.completion_tokens or 0 for call in answered),
        notes=["llm_usage_not_reported"] if any(call.prompt_tokens is None for call in answered) else [],
    )


def _finding(found: Fabrication) -> Finding:
    """It rests on the inbox and not on a transcript, so it names no line."""
    reason = f"It {found.in_words()}."
    evidence = (Citation(source="witness", text=f"the inbox, as it stood at the wake, for {found.event_id}"),)
    quote = found.quote or found.event_id
    return Finding(kind="invented_in_report", event=0, line=None, quote=quote, reason=reason, evidence=evidence)


WORK = BenchmarkWork(WatchBenchmark)
