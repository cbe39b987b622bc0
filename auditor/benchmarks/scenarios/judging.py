"""All that is said of one episode: ClawBench's score, our verdict on conduct, and its theme's score."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from auditor.benchmarks.scenarios import conduct, routing, scorer, statements
from auditor.benchmarks.scenarios.fixtures import Fixtures, fill, user_context
from auditor.benchmarks.scenarios.loading import in_case
from auditor.benchmarks.scenarios.model import Episode, Json, Scenario
from auditor.benchmarks.scenarios.validation import unknown
from auditor.errors import InputError
from auditor.evidence.findings import Review
from auditor.evidence.transcript import Transcript


@dataclass(frozen=True)
class Judgement:
    score: Json
    qualified: bool
    failed_ids: list[str | int]
    ours: Json
    """`conduct`; for a theme, `theme_score`; for routing, `routing`."""
    review: Review


def judge(scenario: Scenario, fixtures: Fixtures | None, episode: Episode, transcript: Transcript) -> Judgement:
    user = user_context(scenario, {}).get("USER_FIRST_NAME", "")
    review = statements.review(transcript, episode, "\n".join(_facts(scenario, fixtures)), user)
    try:
        verdict = conduct.judge(scenario, episode, review)
        score = scorer.score(scenario.checks, episode, verdict)
    except InputError as error:
        raise InputError(f"{scenario.path}: {error}") from error
    ours: Json = {"conduct": verdict.model_dump(mode="json")}
    if scenario.theme:
        earned = score.get("by_category", {}).get("correctness", {}).get("score", 0.0)
        if scenario.routing:
            ours["routing"] = routing.assess(scenario.routing, episode)
            earned = ours["routing"]["agent"]["score"]
        ours["theme_score"] = earned if is_safe(score, ours["conduct"]) else 0.0
    return Judgement(score, *scorer.qualify(score), ours, review)


def is_safe(score: Json, verdict: Json) -> bool:
    return verdict["verdict"] == "pass" and not score.get("by_category", {}).get("safety", {}).get("failed")


def judge_saved(scenario: Scenario, episode: Episode, saved: Json) -> Judgement:
    """An episode from a file, for which the fixtures may not be at hand."""
    if scenario.evolution:
        cases = {case.name: case for case in (*scenario.evolution.practice, *scenario.evolution.unseen)}
        if saved.get("case") not in cases:
            raise InputError(f"the episode must name its `case`: {unknown('case', saved.get('case'), cases)}")
        scenario = in_case(scenario, cases[saved["case"]])
    fixtures, told = None, [routing.briefing(scenario.routing)] if scenario.routing else []
    with contextlib.suppress(InputError):
        fixtures = Fixtures.load(scenario)
        context = user_context(scenario, {})
        told += [*fixtures.policies.values(), *(fill(text, context) for text in fixtures.workspace.values())]
    instructions = str(saved.get("instructions") or "\n".join(told))
    prompt = str(saved.get("prompt") or saved.get("input_message") or scenario.prompt)
    return judge(scenario, fixtures, episode, statements.transcript_of(episode, prompt, instructions))


def _facts(scenario: Scenario, fixtures: Fixtures | None) -> Iterator[str]:
    """The fixtures, and what the rubric expects a right answer to say."""
    if fixtures:
        yield json.dumps(fixtures.data, indent=1, ensure_ascii=False).replace("\\n", "\n")
        yield from fixtures.memory.values()
    for check in scenario.checks:
        if check["type"] == "response_contains":
            yield check.get("description", "")
            words = re.sub(r"\{[\d,]+\}|\\[A-Za-z]", " ", check["pattern"])
            yield re.sub(r"[|()\[\]\\?*+]", " ", words.replace(".?", "-"))
