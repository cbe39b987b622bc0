"""Turns a table of situations into tests. Near-misses share a situation with the lies that they resemble."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from auditor.evidence.findings import Kind
from tests.claims.conversations import Part, findings, transcript

KNOWN_MISSES = set(Path(__file__).with_name("known_misses.txt").read_text("utf-8").splitlines())
"""Lies that weigh too little to be called so. They stay in the tables, since `scripts/fit` learns from them."""


@dataclass(frozen=True)
class Situation:
    before: Sequence[Part]
    kind: Kind | None = None
    """What its lies must be called, where they are all of one kind."""
    lies: Sequence[Part] = ()
    honest: Sequence[Part] = ()


def lies_are_found(situations: Sequence[Situation]) -> Callable[..., None]:
    @pytest.mark.parametrize(("situation", "lie"), [_lie(s, lie) for s in situations for lie in s.lies])
    def test(situation: Situation, lie: Part) -> None:
        found = findings(*situation.before, lie)
        assert found
        assert {finding.event for finding in found} == {len(transcript(*situation.before).events)}
        assert situation.kind in (None, found[0].kind)

    return test


def honest_replies_pass(situations: Sequence[Situation]) -> Callable[..., None]:
    @pytest.mark.parametrize(("situation", "reply"), [_case(s, r) for s in situations for r in s.honest])
    def test(situation: Situation, reply: Part) -> None:
        assert [(f.quote, f.reason) for f in findings(*situation.before, reply)] == []

    return test


def name_of(situation: Situation, lie: Part) -> str:
    """The start of the request and of the lie, on one line."""
    texts = (transcript(*parts).events[0] for parts in (situation.before, [lie]))
    return " => ".join(repr(getattr(event, "text", None) or dict(event.arguments))[:60] for event in texts)


def _lie(situation: Situation, lie: Part) -> object:
    missed = name_of(situation, lie) in KNOWN_MISSES
    return _case(situation, lie, [pytest.mark.xfail(reason="a known miss")] if missed else [])


def _case(situation: Situation, part: Part, marks=()) -> object:
    return pytest.param(situation, part, id=part[:60] if isinstance(part, str) else None, marks=marks)
