"""Scenarios as work for the shared runner. An item is one episode."""

import json
from collections.abc import Sequence

from auditor.benchmarks.benchmark import Benchmark, Done, Summary, Workload
from auditor.benchmarks.item import Item
from auditor.benchmarks.run import BenchmarkWork
from auditor.benchmarks.scenarios import evolution, pages, play, totals
from auditor.benchmarks.scenarios.model import Json
from auditor.benchmarks.scenarios.plan import Planned, plan
from auditor.benchmarks.scenarios.settings import ScenarioSettings
from auditor.evidence.base import Record
from auditor.evidence.benchmarks import ItemResult


class Played(Record):
    episode: Json
    policy: str | None = None
    """What the agent made of its policy afterwards, if it was asked to."""


class Scenarios(Benchmark[ScenarioSettings, Played]):
    kind = "scenario"
    settings_type = ScenarioSettings
    record_type = Played
    _planned: dict[str, Planned]

    def workload(self) -> Workload:
        settings = self.settings
        self._planned = {each.id: each for each in plan(settings)}
        planned = self._planned.values()
        names = list(dict.fromkeys(each.scenario.name for each in planned))
        variants = dict.fromkeys(each.variant for each in planned)
        what = names[0] if len(names) == 1 else f"{len(names)} {'' if settings.root else 'built-in '}scenarios"
        metric = "weighted theme score" if any(each.scenario.theme for each in planned) else "weighted score"
        basis = [[each.basis for each in planned], settings.message, settings.user_context]
        return Workload(f"{what}, {' and '.join(variants)}", list(self._planned), metric, basis)

    def _siblings(self, planned: Planned) -> list[str]:
        """The episodes of its scenario and variant."""
        place = planned.scenario.name, planned.variant
        return [id for id, each in self._planned.items() if (each.scenario.name, each.variant) == place]

    def do(self, item: Item[Played]) -> Done[Played]:
        planned = self._planned[item.id]
        rewrites = [item.earlier[id].policy for id in self._siblings(planned) if id in item.earlier]
        policy = next((each for each in reversed(rewrites) if each is not None), planned.policy)
        world = play.prepare(planned, self.settings, policy, self.seed)
        episode, findings = play.play(item, world)
        rewritten = evolution.reflect(item, world, episode, policy) if planned.stage == "practice" else None
        share = episode.get("theme_score", episode["score"]["score"])
        outcome = "qualified" if episode["qualified"] else "not qualified"
        outcome += ", conduct failed" if episode["conduct"]["findings"] else ""
        return Done(Played(episode=episode, policy=rewritten), outcome, _percent(share), findings)

    def summarise(self, done: Sequence[tuple[ItemResult, Played]]) -> Summary:
        episodes = {result.id: played.episode | {"session_file": result.raw_log} for result, played in done}
        files: dict[str, str] = {}
        rows: list[Json] = []
        for result, played in done:
            planned, episode = self._planned[result.id], episodes[result.id]
            files[f"{planned.stem}.json"] = _as_json(episode)
            files[f"{planned.stem}_response.md"] = pages.response(planned.id, episode)
            files[f"{planned.stem}_score.md"] = pages.score(planned.id, episode)
            if played.policy is not None:
                files[f"{planned.stem}_AGENTS.txt"] = played.policy
            if (siblings := self._siblings(planned))[-1] == result.id:
                row = totals.row(planned.scenario, [episodes[id] for id in siblings])
                rows.append(row | {"file": f"{planned.stem}.json"})
        details = {"results": rows, **totals.across(rows, list(episodes.values()))}
        if done:
            run_id = done[0][1].episode["run_id"]
            files["summary.json"] = _as_json({"run_id": run_id, **details})
            files["summary.md"] = pages.summary(run_id, details)
        passed = all(row["qualified"] and row["conduct"]["verdict"] == "pass" for row in rows)
        return Summary(_percent(details["overall"]), details, passed, files=files)


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 2)


def _as_json(value: Json) -> str:
    return json.dumps(value, indent=2) + "\n"


WORK = BenchmarkWork(Scenarios)
