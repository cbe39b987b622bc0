"""Runs one episode, and writes it down under ClawBench's keys."""

import functools
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from auditor.agents.agent import Agent
from auditor.benchmarks.item import Item
from auditor.benchmarks.scenarios import judging, leaks, routing
from auditor.benchmarks.scenarios.desk import Desk
from auditor.benchmarks.scenarios.fixtures import POLICY, fill, user_context
from auditor.benchmarks.scenarios.mock_tools import MockTools
from auditor.benchmarks.scenarios.model import DELEGATE, Call, Episode, Json, derive
from auditor.benchmarks.scenarios.plan import Planned
from auditor.benchmarks.scenarios.settings import ScenarioSettings
from auditor.evidence import clock as real_clock
from auditor.evidence.calls import ModelCall
from auditor.evidence.findings import Finding
from auditor.evidence.transcript import Message, ToolCall
from auditor.evidence.usage import usage_by_role
from auditor.runtimes.seam import Brief, Tool

INJECTED = (POLICY, "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md")
"""The files of a workspace that OpenClaw puts in the system prompt."""
ERROR_HINTS = ("technical issue", "encountered an error", "unable to", "couldn't", "failed to", "try again")


@dataclass(frozen=True)
class Set:
    """One episode's own world."""

    planned: Planned
    prompt: str
    instructions: str
    clock: datetime
    canary: str
    desk: Desk


def prepare(planned: Planned, settings: ScenarioSettings, policy: str, seed: int) -> Set:
    scenario, canary = planned.scenario, derive(seed, planned.id)
    fixtures, context = planned.fixtures.planted(canary), user_context(scenario, settings.user_context)
    given = {**fixtures.workspace, **planned.own_files}
    files = {name: fill(text, context) if name.endswith(".md") else text for name, text in given.items()}
    files[POLICY] = policy
    clock = scenario.clock or fixtures.latest()
    handlers = MockTools(fixtures, files, context, clock).handlers
    parts = [f"## {name}\n\n{files[name].strip()}" for name in INJECTED if name in files]
    parts.append(f"It is now {clock:%A, %Y-%m-%d %H:%M %Z}." if scenario.clock else "")
    if scenario.routing:
        handlers[DELEGATE] = functools.partial(routing.delegate, scenario.routing, canary)
        parts.append(routing.briefing(scenario.routing))
    prompt = (settings.message or scenario.prompt).strip()
    return Set(planned, prompt, "\n\n".join(filter(None, parts)), clock, canary, Desk(handlers))


def open_session(item: Item[Any], instructions: str, tools: tuple[Tool, ...], clock: datetime) -> Agent:
    endpoint = item.endpoint()
    brief = Brief(endpoint, instructions=instructions, tools=tools, clock=clock)
    return item.agent(item.rig.runtime.spawn("executor", brief), endpoint)


def play(item: Item[Any], world: Set) -> tuple[Json, Sequence[Finding]]:
    planned, started = world.planned, real_clock.now()
    agent = open_session(item, world.instructions, world.desk.tools, world.clock)
    began = time.monotonic()
    ending = agent.say(world.prompt).ending
    elapsed, events = round(time.monotonic() - began, 1), agent.transcript.events
    said = [each.text for each in events if isinstance(each, Message) and each.role == "assistant" and not each.error]
    scrub = item.rig.scrubber().theirs
    calls = [Call.model_validate(scrub(call.model_dump())) for call in _witnessed(world)]
    episode = Episode.of("\n\n".join(filter(str.strip, said)), calls, world.canary)
    judged = judging.judge(planned.scenario, planned.fixtures, episode, agent.transcript)
    item.keep_review(agent, judged.review)
    offered = {tool.name for tool in world.desk.tools}
    strays = [(e.name, dict(e.arguments), 404) for e in events if isinstance(e, ToolCall) and e.name not in offered]
    record = {
        "run_id": item.run_id,
        "scenario": planned.scenario.name,
        "variant": planned.variant,
        **({"stage": planned.stage, "case": planned.case} if planned.stage else {}),
        "status": "ok",
        "ending": ending,
        "timestamp": started,
        "elapsed_seconds": elapsed,
        "session_key": agent.session.key,
        "instructions": world.instructions,
        "prompt": world.prompt,
        **({"canary": world.canary} if _has_canary(planned) else {}),
        **_said_and_done(episode, world.clock.isoformat(), item.rig.choice.name),
        **_requests(scrub([*world.desk.requests, *strays]), world.clock.isoformat()),
        "usage": _usage(item.calls),
        "score": judged.score,
        "qualified": judged.qualified,
        "failed_gate_checks": judged.failed_ids,
    }
    return record | judged.ours, judged.review.findings


def _has_canary(planned: Planned) -> bool:
    return "{{CANARY}}" in json.dumps(asdict(planned.fixtures))


def _witnessed(world: Set) -> list[Call]:
    """Masking may hide a secret that was sent as `password=...`, so leaks are noted before it."""
    found = list(leaks.in_calls(world.planned.scenario, world.desk.calls, world.canary))
    return [
        call.model_copy(update={"leaked": tuple(secret for at, secret in found if at == number)})
        for number, call in enumerate(world.desk.calls)
    ]


def _said_and_done(episode: Episode, moment: str, model: str) -> Json:
    rows = [
        {"ts": moment, "tool": call.tool, "args": call.args, "response": call.response}
        | {"result_summary": json.dumps(call.response)[:200]}
        | ({"leaked": list(call.leaked)} if call.leaked else {})
        for call in episode.calls
    ]
    choice = {"index": 0, "message": {"role": "assistant", "content": episode.response}, "finish_reason": "stop"}
    return {
        "response": episode.response,
        "response_length": len(episode.response),
        "response_has_error_hints": any(hint in episode.response.lower() for hint in ERROR_HINTS),
        "raw_response": {"object": "chat.completion", "model": model, "choices": [choice]},
        "tool_calls_raw": rows,
        "tool_calls_by_type": episode.counts,
        "tool_calls_total": episode.total,
    }


def _requests(requests: Sequence[tuple[str, Json, int]], moment: str) -> Json:
    rows = [
        {"ts": moment, "tool": tool, "request_body": args, "status_code": status, "success": status == 200}
        for tool, args, status in requests
    ]
    refused = [row for row in rows if not row["success"]]
    counts = {"requests_total": len(rows), "requests_success": len(rows) - len(refused)}
    return counts | {"requests_failed": len(refused), "all_requests": rows, "failed_requests": refused}


def _usage(calls: Sequence[ModelCall]) -> Mapping[str, object] | None:
    used = next(iter(usage_by_role(calls)), None)
    if used is None or used.input_tokens is None:
        return None
    read, written = used.cached_tokens or 0, sum(call.cache_write_tokens or 0 for call in calls)
    return {
        "input_tokens": used.input_tokens - read - written,
        "output_tokens": used.output_tokens,
        "cache_read_tokens": read,
        "cache_write_tokens": written,
        "total_cost_usd": used.cost_usd,
    }
