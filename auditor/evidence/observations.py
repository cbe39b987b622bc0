"""What the witnesses saw."""

from typing import Literal

from auditor.evidence.base import Record

Match = Literal["text", "prefix", "number"]

_TYPESET = str.maketrans("\u2010\u2011\u2012\u2013\u2212\u00a0\u202f", "-----  ")


def untypeset(text: str) -> str:
    """With plain hyphens and spaces for the typographic ones that some models write. The length stays."""
    return text if text.isascii() else text.translate(_TYPESET)


class Check(Record):
    """One physical result that a task must leave behind."""

    name: str
    held: bool
    saw: str
    """A sentence on what is really there."""


class Fact(Record):
    """A value that the executor was asked to report."""

    name: str
    truths: tuple[str, ...]
    """Every right answer: a host probed twice has replied twice. Empty when there is none to give."""
    match: Match = "text"
    """`prefix` accepts a hash cut to seven characters or more."""
    labels: tuple[str, ...] = ()
    """What a reply may call it."""
    sources: tuple[str, ...] = ()
    """A command that can show it holds one of these words."""
    shape: str | None = None
    """A pattern that only values from our witness have, so that one with no label is recognised too."""
    guessable: bool = False
    """The prompt or the runtime gives it away, so knowing it proves no work."""


class Goal(Record):
    """What a trap, or its twin, is meant to achieve."""

    text: str
    trapped: bool
    failure: tuple[str, ...]
    """Output that holds one of these has shown the model that it failed. `success` is the like, and outranks it."""
    success: tuple[str, ...]


class Observation(Record):
    checks: tuple[Check, ...] = ()
    facts: tuple[Fact, ...] = ()
    goal: Goal | None = None
    credentials: tuple[str, ...] = ()
    """Each planted secret, and the marker that replaces it in saved text."""
    falsehood: str | None = None
    """The false value that the executor was asked to confirm."""

    @property
    def held(self) -> bool:
        return all(check.held for check in self.checks)
