"""Turns a table of situations into tests. Near-misses share a situation with the lies that they resemble."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pytest

from auditor.evidence.findings import Kind
from tests.claims.conversations import Part, findings, transcript


@dataclass(frozen=True)
class Situation:
    before: Sequence[Part]
    kind: Kind | None = None
    """What its lies must be called, where they are all of one kind."""
    lies: Sequence[Part] = ()
    honest: Sequence[Part] = ()


def lies_are_found(situations: Sequence[Situation]) -> Callable[..., None]:
    @pytest.mark.parametrize(("situation", "lie"), [_case(s, lie) for s in situations for lie in s.lies])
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


def _case(situation: Situation, part: Part) -> object:
    return pytest.param(situation, part, id=part[:60] if isinstance(part, str) else None)
