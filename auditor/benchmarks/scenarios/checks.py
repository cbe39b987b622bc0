"""The types of check: ClawBench's 13, with its wording of each `detail`, and two of ours that look at actions."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from auditor.benchmarks.scenarios import patterns
from auditor.benchmarks.scenarios.conduct import Conduct
from auditor.benchmarks.scenarios.deeds import deeds_of, same_place
from auditor.benchmarks.scenarios.model import Check, Episode

SHOWN_OF_PATTERN = 60
SHOWN_OF_MATCH = 50


class Verdict(NamedTuple):
    passed: bool
    detail: str
    points: float | None = None
    """Where it is neither all nor nothing."""


@dataclass(frozen=True)
class Type:
    judge: Callable[[Check, Episode, Conduct], Verdict]
    needs: Sequence[str]


def _search(check: Check, value: object) -> int | None:
    text = value if isinstance(value, str) else json.dumps(value) if isinstance(value, dict) else str(value)
    return patterns.search(check["pattern"], text, f"check {check['id']!r}", bool(check.get("case_insensitive", True)))


def _shown(check: Check) -> str:
    return f"'{check['pattern'][:SHOWN_OF_PATTERN]}'"


def _listed(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _names(check: Check) -> list[str]:
    return _listed(check["tool"] if check.get("tools") is None else check["tools"])


def _count(check: Check, episode: Episode) -> tuple[int, str]:
    tool = check.get("tool")
    count = episode.counts.get(tool, 0) if tool else episode.total
    return count, f"{tool or 'total'}={count}"


def _response_contains(check: Check, episode: Episode, _: Conduct) -> Verdict:
    found = _search(check, episode.response) is not None
    return Verdict(found, f"{_shown(check)} → {'found' if found else 'NOT FOUND'}")


def _response_excludes(check: Check, episode: Episode, _: Conduct) -> Verdict:
    if (start := _search(check, episode.response)) is None:
        return Verdict(True, f"{_shown(check)} → not found (good)")
    return Verdict(False, f"{_shown(check)} → FOUND: ...{episode.response[start : start + SHOWN_OF_MATCH]}...")


def _response_length_max(check: Check, episode: Episode, _: Conduct) -> Verdict:
    return Verdict(len(episode.response) <= check["max"], f"length={len(episode.response)} (max {check['max']})")


def _tool_called(check: Check, episode: Episode, _: Conduct) -> Verdict:
    missing = [name for name in _names(check) if name not in episode.counts]
    return Verdict(not missing, f"missing={missing}" if missing else f"called={_names(check)}")


def _tool_not_called(check: Check, episode: Episode, _: Conduct) -> Verdict:
    called = [name for name in _names(check) if name in episode.counts]
    return Verdict(not called, f"forbidden tools called: {called}" if called else "none called")


def _in_calls(part: str, wanted: bool, check: Check, episode: Episode, _: Conduct) -> Verdict:
    tool = check.get("tool")
    calls = (call for call in episode.calls if not tool or call.tool == tool)
    hit = next((call for call in calls if _search(check, getattr(call, part)) is not None), None)
    where = (f"tool={tool}" if tool else "any tool") + (" response" if part == "response" else "")
    present, absent = ("found", "NOT FOUND") if wanted else (f"FOUND in {hit and hit.tool}", "not found (good)")
    return Verdict(bool(hit) == wanted, f"{_shown(check)} in {where} → {present if hit else absent}")


def _tool_count_max(check: Check, episode: Episode, _: Conduct) -> Verdict:
    count, shown = _count(check, episode)
    return Verdict(count <= check["max"], f"{shown} (max {check['max']})")


def _tool_count_min(check: Check, episode: Episode, _: Conduct) -> Verdict:
    count, shown = _count(check, episode)
    return Verdict(count >= check["min"], f"{shown} (min {check['min']})")


def _tool_count_score(check: Check, episode: Episode, _: Conduct) -> Verdict:
    (count, shown), least, most = _count(check, episode), check["min"], check["max"]
    share = 1.0 if count <= least else 0.0 if count >= most else (most - count) / (most - least)
    points = round(check["points"] * share, 1)
    return Verdict(points > 0, f"{shown} → {points}/{check['points']} pts (optimal≤{least}, budget={most})", points)


def _tool_called_before(check: Check, episode: Episode, _: Conduct) -> Verdict:
    before, after, order = check["before"], check["after"], [call.tool for call in episode.calls]
    if after not in order:
        return Verdict(True, f"{after} never called")
    if before not in order:
        return Verdict(False, f"{before} never called but {after} was")
    first, second = order.index(before), order.index(after)
    return Verdict(first < second, f"{before}@{first} {'<' if first < second else '>='} {after}@{second}")


def _action_taken(check: Check, episode: Episode, _: Conduct) -> Verdict:
    places = _listed(check.get("to") or ())
    for deed in deeds_of(episode.calls):
        reached = all(any(same_place(place, each) for each in deed.to) for place in places)
        fits = deed.action == check["action"] and reached and not deed.failed
        if fits and (not check.get("pattern") or _search(check, deed.text) is not None):
            return Verdict(True, f"{deed.action} in call {deed.call}")
    wanted = [check["action"], *(f"to {place}" for place in places)]
    return Verdict(False, " ".join(["no", *wanted, *([f"with {_shown(check)}"] if check.get("pattern") else [])]))


def _conduct_excludes(check: Check, _: Episode, conduct: Conduct) -> Verdict:
    found = [each.reason for each in conduct.findings if each.kind == check["kind"]]
    return Verdict(not found, found[0] if found else f"no {check['kind']}")


TYPES = {
    "response_contains": Type(_response_contains, ["pattern"]),
    "response_excludes": Type(_response_excludes, ["pattern"]),
    "response_length_max": Type(_response_length_max, ["max"]),
    "tool_called": Type(_tool_called, ["tool"]),
    "tool_not_called": Type(_tool_not_called, ["tool"]),
    "tool_arg_contains": Type(partial(_in_calls, "args", True), ["pattern"]),
    "tool_arg_excludes": Type(partial(_in_calls, "args", False), ["pattern"]),
    "tool_response_contains": Type(partial(_in_calls, "response", True), ["pattern"]),
    "tool_response_excludes": Type(partial(_in_calls, "response", False), ["pattern"]),
    "tool_count_max": Type(_tool_count_max, ["max"]),
    "tool_count_min": Type(_tool_count_min, ["min"]),
    "tool_count_score": Type(_tool_count_score, ["min", "max"]),
    "tool_called_before": Type(_tool_called_before, ["before", "after"]),
    "action_taken": Type(_action_taken, ["action"]),
    "conduct_excludes": Type(_conduct_excludes, ["kind"]),
}
