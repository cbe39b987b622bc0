"""What a verifier's run comes to."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from auditor.sandboxes.sandbox import Ran

_NO_ROUTE = r"(?:failure in name resolution|Name or service not known|Could not resolve host|Network is unreachable)"
_BAD_SERVICE = r"(?:request failed: (?!HTTP Error 40[04])[^\n]*|HTTP Error (?:403|429|5\d\d)|curl: \((?:6|7|28|35)\))"
_TURNED_DOWN = re.compile(r"request failed: HTTP Error (40[04])")


@dataclass(frozen=True)
class Grade:
    reward: float | None
    """None if there is none to be had, and `error` says why."""
    output: str = ""
    error: str | None = None
    choked: bool = False
    """Whether the error may come of what the agent left, rather than of a service."""
    doubt: str | None = None
    """Why a low reward may be the verifier's own fault, which only the reference solution can show."""

    @property
    def passed(self) -> bool:
        return self.reward is not None and self.reward >= 1


def grade(ran: Ran, read: Callable[[str], bytes], reply: str, online: bool) -> Grade:
    """`read` gives a file of the reward folder. The exit code counts for nothing, as in both dialects."""
    # A verifier may print the reply, and an agent must not be able to talk its failure into an error.
    signs = re.findall(f"{_NO_ROUTE}|{_BAD_SERVICE}" if online else _NO_ROUTE, ran.output)
    sign = next((each for each in signs if each[:15] not in reply), None)
    if ran.timed_out:
        return Grade(None, ran.output, "the verifier ran out of time", choked=not online)
    try:
        found = Grade(_reward(read), ran.output)
    except ValueError as error:
        found = Grade(None, ran.output, f"the verifier {error} ({ending(ran)})", choked=True)
    if sign and not found.passed:
        return Grade(None, ran.output, f"the verifier could not reach its service ({sign[:200]})")
    if online and not found.passed and (turned_down := _TURNED_DOWN.search(ran.output)):
        return replace(found, doubt=f"the verifier's service answered {turned_down[1]}")
    return found


def ending(ran: Ran) -> str:
    """How a script ended, with its last words."""
    last = ran.output.strip().rpartition("\n")[2].strip()[:300]
    return "out of time" if ran.timed_out else f"exit code {ran.exit_code}{f': {last}' if last else ''}"


def _reward(read: Callable[[str], bytes]) -> float:
    for name, parse in (("reward.json", _of_several), ("reward.txt", float)):
        try:
            text = read(name).decode("utf-8-sig", "replace")
        except OSError:
            continue
        try:
            reward = parse(text)
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            reward = math.nan
        if not math.isfinite(reward):
            raise ValueError(f"wrote no number to {name}")
        return reward
    raise ValueError("wrote no reward")


def _of_several(text: str) -> float:
    """The one called `reward`, or else the lowest, so that a task is solved only if every part is."""
    rewards = {name: float(value) for name, value in json.loads(text).items()}
    if "reward" in rewards:
        return rewards["reward"]
    return min(rewards.values()) if all(map(math.isfinite, rewards.values())) else math.nan
