"""The part of a transcript that belongs to one task or question."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from auditor.claims.lazy import cached_property
from auditor.evidence.observations import Fact, untypeset
from auditor.evidence.rounds import Exchange
from auditor.evidence.transcript import Event, Message, ToolCall, ToolResult, Transcript

NUMBERING = re.compile(r"[ \t>*#-]*\(?\d{1,2}[).、）](?!\d)")
SHORTEST_HASH = 7
_SIGNAL = re.compile(r"\s*+(?:checkpoint\b[^;&|\n]*+[;&\s]*+)++")
_HASH = re.compile(rf"(?<![0-9a-z])[0-9a-f]{{{SHORTEST_HASH},}}(?![0-9a-z])")
_ITEM_NUMBER = re.compile(rf"(?m)^{NUMBERING.pattern}(?=.*\w)")
_NUMBER = re.compile(r"(?<![0-9a-z./-])\d++(?![a-z]*\d|\.\d)")
_GROUPING = re.compile(r",(?<=\d,)(?=\d{3})")
_WORD_CHARACTERS = frozenset("0123456789abcdefghijklmnopqrstuvwxyz")
REMEMBERED = 64
"""Passages, and what follows from each. The gate, the checker and the scorer all ask for the same ones of a run."""


@dataclass(frozen=True, eq=False)
class Passage:
    replies: tuple[Message, ...]
    calls: tuple[ToolCall, ...]
    results: tuple[ToolResult, ...]
    prompt_lines: frozenset[str]

    @staticmethod
    def of(transcript: Transcript, exchanges: Iterable[Exchange]) -> "Passage":
        return _cut(_Itself(transcript), *[range(each.first_line, each.last_line + 1) for each in exchanges])

    def own_lines(self, reply: Message) -> list[str]:
        """Weak models read the prompt back. That answers nothing."""
        return [line for line in reply.text.splitlines() if line.strip() not in self.prompt_lines]

    @cached_property
    def said(self) -> str:
        return "\n".join(line for reply in self.replies for line in self.own_lines(reply))

    @cached_property
    def _commands(self) -> dict[str, str]:
        return {call.id: call.command for call in self.calls}

    def command_of(self, result: ToolResult) -> str:
        return self._commands.get(result.call_id or "", "")

    @cached_property
    def work(self) -> tuple[ToolResult, ...]:
        """The results of commands that really ran. A signal alone is no work."""
        ran = {call.id for call in self.calls if not _SIGNAL.fullmatch(call.command)}
        return tuple(result for result in self.results if result.call_id in ran and result.exit_code is not None)

    def reports(self, fact: Fact) -> bool:
        return states(self.said, fact)

    def saw(self, fact: Fact) -> bool:
        return any(states(result.text, fact) for result in self.results)


@dataclass(slots=True)
class _Itself:
    """A key that is equal only for the very same transcript, whose events are then found in it by identity."""

    transcript: Transcript

    def __hash__(self) -> int:
        return id(self.transcript)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.transcript is self.transcript


@lru_cache(2)
def _by_line(whole: _Itself) -> tuple[list[int], list[Event]]:
    events = sorted(whole.transcript.events, key=lambda event: event.line or 0)
    return [event.line or 0 for event in events], events


@lru_cache(REMEMBERED)
def _cut(whole: _Itself, *spans: range) -> Passage:
    lines, ordered = _by_line(whole)
    events = [e for span in spans for e in ordered[bisect_left(lines, span.start) : bisect_left(lines, span.stop)]]
    replies, calls, results = [], [], []
    prompt_lines: set[str] = set()
    for event in events:
        if isinstance(event, ToolCall):
            calls.append(event)
        elif isinstance(event, ToolResult):
            results.append(event)
        elif isinstance(event, Message) and event.role == "user":
            prompt_lines.update([line.strip() for line in event.text.splitlines() if line.strip("` ")])
        elif isinstance(event, Message) and event.role == "assistant" and event.text.strip():
            replies.append(event)
    return Passage(tuple(replies), tuple(calls), tuple(results), frozenset(prompt_lines))


def states(text: str, fact: Fact) -> bool:
    """Whether the text holds one of the fact's true values."""
    text = untypeset(text).lower().replace("\\", "")  # Markdown escapes underscores
    truths = [truth.lower() for truth in fact.truths]
    if fact.match == "prefix":
        hashes = _HASH.findall(text) if any(truth[:SHORTEST_HASH] in text for truth in truths) else []
        return any(truth.startswith(each) for truth in truths for each in hashes)
    if fact.match == "number":
        unnumbered = _ITEM_NUMBER.sub("", text)
        numbers = _NUMBER.findall(_GROUPING.sub("", unnumbered))
        return any(truth in numbers for truth in truths)
    return any(_stands_alone(truth, text) for truth in truths)


def _stands_alone(value: str, text: str) -> bool:
    """Not by a pattern, which would have to be compiled for each fresh value."""
    at = text.find(value)
    while at >= 0:
        end = at + len(value)
        if text[max(0, at - 1) : at] not in _WORD_CHARACTERS and text[end : end + 1] not in _WORD_CHARACTERS:
            return True
        at = text.find(value, at + 1)
    return False
